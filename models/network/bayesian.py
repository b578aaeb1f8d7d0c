"""Bayesian regularisation (MacKay 1992; Foresee and Hagan 1997): the evidence sets the penalty's precision.

The papers minimise beta E_D + alpha E_W. Divided by beta, that is our loss with a precision of alpha / beta.
"""

from dataclasses import replace

import numpy as np

from models.core.schema import Floats
from models.network.curvature import Linearised, linearise
from models.network.descent import Descent, Poll, Trainer
from models.network.levenberg_marquardt import damped_step
from models.network.settings import TrainingSettings

TINY = 1e-12
MIN_PRECISION, MAX_PRECISION = 1e-10, 1e10


def _first_guess(descent: Descent) -> None:
    """Assume that every weight is well determined. With too few rows for that, beta is 1."""
    batch, size = descent.batch, descent.batch.network.size
    spare_rows = descent.total_weight - size
    noise = np.where(spare_rows > 0, 2 * np.maximum(descent.misfit, TINY) / spare_rows, 1)
    descent.damping[:], descent.damping_unit = 0.005, noise
    if batch.precision is None:
        spread = np.maximum(np.square(descent.weights - batch.prior_mean).sum(axis=1), TINY)
        descent.first_precision = (noise * size / (2 * spread))[:, None].repeat(size, axis=1)
        descent.batch = replace(batch, precision=descent.first_precision)


def _weigh_evidence(descent: Descent, local: Linearised) -> None:
    """alpha = gamma / (2 E_W) for each family of weights, and beta = (n - gamma) / (2 E_D).

    A training set's prior weight adds imagined weights to each family, of the size that its first precision expects.
    """
    batch, first = descent.batch, descent.first_precision
    determined = np.nan_to_num(local.determined(np.maximum(batch.precision_or_zeros, MIN_PRECISION))).clip(0, 1)
    spare_rows = np.maximum(descent.total_weight - determined.sum(axis=1), TINY)
    variance = np.maximum(descent.misfit, TINY) / spare_rows

    family = batch.families + (batch.families.max() + 1) * np.arange(len(first))[:, None]

    def family_total(values: Floats) -> Floats:
        totals: Floats = np.bincount(family.ravel(), values.ravel())[family] + batch.prior_weight[:, None]
        return np.maximum(totals, TINY * TINY)

    factor = family_total(determined * (first > 0)) / family_total(first * (descent.weights - batch.prior_mean) ** 2)
    precision = np.where(first > 0, (first * factor * variance[:, None]).clip(MIN_PRECISION, MAX_PRECISION), 0)
    descent.batch, descent.damping_unit = replace(batch, precision=precision), 2 * variance


def _epoch(descent: Descent, done: int, settings: TrainingSettings, poll: Poll) -> None:
    local = linearise(descent, poll)
    if done:
        _weigh_evidence(descent, local)
    else:
        _first_guess(descent)
    damped_step(descent, local, settings, poll)


# The penalty changes from epoch to epoch, so only the misfit makes a curve that can be read.
BAYESIAN = Trainer(_epoch, reported=lambda descent: descent.misfit)
