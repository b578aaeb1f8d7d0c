"""Bayesian regularisation (MacKay 1992; Foresee and Hagan 1997): the evidence sets the penalty's strength.

The papers minimise beta E_D + alpha E_W. Divided by beta, that is a lesson's loss with a strength of alpha / beta.
"""

from dataclasses import replace

import numpy as np

from models.network.curvature import Linearised, linearise
from models.network.descent import Descent, Pulse, Trainer
from models.network.levenberg_marquardt import damped_step
from models.network.settings import TrainingSettings

TINY = 1e-12
MIN_STRENGTH, MAX_STRENGTH = 1e-10, 1e10


def _first_guess(descent: Descent) -> None:
    """Assume that every weight is well determined. With too few rows for that, beta is 1."""
    batch, size = descent.batch, descent.batch.network.size
    spare_rows = descent.total_weight - size
    noise = np.where(spare_rows > 0, 2 * np.maximum(descent.misfit(), TINY) / spare_rows, 1)
    descent.damping[:], descent.damping_unit = 0.005, noise
    if batch.strength is None:
        spread = np.maximum(np.square(descent.weights - batch.centre).sum(axis=1), TINY)
        descent.batch = replace(batch, strength=(noise * size / (2 * spread))[:, None].repeat(size, axis=1))


def _weigh_evidence(descent: Descent, local: Linearised) -> None:
    """alpha = gamma / (2 E_W) for each family of weights, and beta = (n - gamma) / (2 E_D)."""
    batch, strength = descent.batch, descent.batch.strength
    assert strength is not None
    determined = np.nan_to_num(local.determined(np.maximum(strength, MIN_STRENGTH))).clip(0, 1)
    spare_rows = np.maximum(descent.total_weight - determined.sum(axis=1), TINY)
    variance = np.maximum(descent.misfit(), TINY) / spare_rows

    penalised = strength > 0
    family = batch.families + (batch.families.max() + 1) * np.arange(len(strength))[:, None]
    family_determined = np.bincount(family.ravel(), (determined * penalised).ravel())[family]
    family_penalty = np.bincount(family.ravel(), (strength * (descent.weights - batch.centre) ** 2).ravel())[family]
    factor = variance[:, None] * np.maximum(family_determined, TINY) / np.maximum(family_penalty, TINY * strength)
    revised = np.where(penalised, (strength * factor).clip(MIN_STRENGTH, MAX_STRENGTH), 0)
    descent.batch, descent.damping_unit = replace(batch, strength=revised), 2 * variance


def _epoch(descent: Descent, done: int, settings: TrainingSettings, pulse: Pulse) -> None:
    local = linearise(descent, pulse)
    if done:
        _weigh_evidence(descent, local)
    else:
        _first_guess(descent)
    damped_step(descent, local, settings, pulse)


# The penalty changes from epoch to epoch, so only the misfit makes a curve that can be read.
BAYESIAN = Trainer(_epoch, reported=Descent.misfit)
