"""What a network's linear path believes before it sees a table, and how that belief yields to evidence."""

from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats
from models.data.series import ratio
from models.methods.changes.hyperparameters import TUNED
from models.methods.changes.network_inputs import by_input


@dataclass(frozen=True)
class Examples:
    inputs: Floats  # (rows, inputs)
    target: Floats  # (rows,)
    weights: Floats  # (rows,)


@dataclass(frozen=True)
class Prior:
    prior_mean: Floats  # (inputs,)
    precision: Floats  # (inputs,)


def linear_prior(gain: Floats, lean: Floats) -> Prior:
    """`gain` brings each driver's rate to the size of the target's; it is 0 for a driver that never moved."""
    tuned = TUNED.network
    elasticity = ratio(lean * tuned.total_elasticity / max(1, int(np.count_nonzero(gain))), gain)
    # The target's mean growth already holds the drivers' share of it, which must not be counted twice.
    prior_mean = by_input(tuned.momentum, np.zeros_like(gain), -tuned.momentum[2] * elasticity, elasticity)
    firmness = np.where(gain > 0, np.minimum(gain, tuned.max_leverage), 1) ** 2
    on_drivers = [
        precision * firmness
        for precision in (tuned.surprise_precision, tuned.growth_precision, tuned.elasticity_precision)
    ]
    return Prior(prior_mean, by_input((tuned.momentum_precision,) * 3, *on_drivers))


def yield_to_evidence(examples: Examples, prior: Prior) -> Floats:
    """The prior's precisions as a few ridge regressions revise them.

    A clean series weakens the whole prior, and a weight that the rows pull far from it is let go, as under Student's t.
    """
    tuned, inputs, weights = TUNED.network, examples.inputs, examples.weights
    surprise, weighted = examples.target - inputs @ prior.prior_mean, inputs.T * weights
    curvature, pull = weighted @ inputs, weighted @ surprise
    precision = prior.precision
    for _ in range(4):
        shift = np.linalg.solve(curvature + np.diag(precision), pull)
        errors = surprise - inputs @ shift
        winsorised = weights / np.hypot(1, errors / tuned.huber)
        noise = float((winsorised @ errors**2 + tuned.first_noise) / (winsorised.sum() + 1))
        strain = prior.precision * shift**2 / tuned.usual_noise
        precision = (
            prior.precision * (noise / tuned.usual_noise) ** tuned.noise_power / (1 + strain / tuned.tail_degrees)
        )
    return precision
