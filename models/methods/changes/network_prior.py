"""What a network's linear path believes before it sees a table, and how that belief yields to evidence."""

from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats
from models.data.series import ratio
from models.methods.changes.hyperparameters import TUNED
from models.methods.changes.network_inputs import by_input
from models.methods.changes.pooled_regression import PooledRegression


@dataclass(frozen=True)
class Examples:
    inputs: Floats  # (rows, inputs)
    target: Floats  # (rows,)
    weights: Floats  # (rows,)


@dataclass(frozen=True)
class Prior:
    prior_mean: Floats  # (inputs,)
    precision: Floats  # (inputs,)


def linear_prior(gain: Floats, lean: Floats, series: int, regression: PooledRegression) -> Prior:
    """`gain` brings each driver's rate to the size of the target's; it is 0 for a driver that never moved."""
    tuned = TUNED.network
    doubt, usual = 1 - regression.regression_weight, lean * tuned.total_elasticity / max(1, int(np.count_nonzero(gain)))
    elasticity = ratio(doubt * usual + regression.regression_weight * regression.elasticities, gain)
    momentum = (doubt * tuned.momentum[0], doubt * tuned.momentum[1], tuned.momentum[2])
    # The target's mean growth already holds the drivers' share of it, which must not be counted twice.
    prior_mean = by_input(momentum, np.zeros_like(gain), -tuned.momentum[2] * elasticity, elasticity)
    firmness = np.where(gain > 0, np.minimum(gain, tuned.max_leverage), 1) ** 2
    on_drivers = [
        precision * firmness
        for precision in (tuned.surprise_precision, tuned.growth_precision, tuned.elasticity_precision)
    ]
    return Prior(
        prior_mean,
        by_input((tuned.momentum_precision,) * 3, *on_drivers)
        * series**tuned.pool_power
        * tuned.regression_precision**regression.regression_weight,
    )


def yield_to_evidence(examples: Examples, prior: Prior) -> tuple[Floats, float]:
    """The prior's precisions as a few ridge regressions revise them, and the noise that these leave.

    A clean series weakens the whole prior, and a weight that the rows pull far from it is let go, as under Student's t.
    """
    tuned, inputs, weights = TUNED.network, examples.inputs, examples.weights
    surprise, weighted = examples.target - inputs @ prior.prior_mean, inputs.T * weights
    curvature, pull = weighted @ inputs, weighted @ surprise
    precision, noise = prior.precision, tuned.usual_noise
    for _ in range(4):
        shift = np.linalg.solve(curvature + np.diag(precision), pull)
        errors = surprise - inputs @ shift
        winsorised = weights / np.hypot(1, errors / tuned.huber)
        noise = float((winsorised @ errors**2 + tuned.first_noise) / (winsorised.sum() + 1))
        strain = prior.precision * shift**2 / tuned.usual_noise
        precision = (
            prior.precision * (noise / tuned.usual_noise) ** tuned.noise_power / (1 + strain / tuned.tail_degrees)
        )
    return precision, noise


def judge_steadiness(fading: Examples, steady: Examples, prior: Prior, fading_odds: float) -> float:
    """The probability that elasticities hold as the level rises, from the same rows seen either way."""
    noise_ratio = yield_to_evidence(fading, prior)[1] / yield_to_evidence(steady, prior)[1]
    log_odds = min(float(fading.weights.sum()), TUNED.network.independent_rows) * np.log(noise_ratio) / 2 - fading_odds
    return float(1 + np.tanh(log_odds / 2)) / 2
