"""What a network's linear path believes before it sees a table, and how that belief yields to evidence."""

from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats
from models.data.series import ratio
from models.methods.changes.network_inputs import by_input
from models.methods.changes.pooled_regression import PooledRegression

# Damped momentum, with elasticities that add up to a little. Precisions are counted in rows.
MOMENTUM = (0.1, 0.25, 0.6)
TOTAL_ELASTICITY = 0.3
MOMENTUM_PRECISION, SURPRISE_PRECISION, MEAN_GROWTH_PRECISION, ELASTICITY_PRECISION = 4.0, 10.0, 3.0, 10.0
REGRESSION_PRECISION = 300.0  # a prior that was read from a clear rule is this much firmer
MAX_LEVERAGE = 5.0  # a driver that moves this much less than the target may have a large elasticity
USUAL_NOISE = 0.3  # the mean squared error at which the precisions apply as they stand
FIRST_NOISE = 0.03  # counted as one more row, so that an exact fit never removes the prior
EVIDENCE = 0.7  # the precisions follow the noise to this power
POOL_POWER = 0.25  # series share their shocks, so a pool holds less evidence than its rows suggest
TAIL_DEGREES = 10.0
MAX_WITNESSES = 20  # more rows come from a pool, whose series are not independent
HUBER = 0.6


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
    doubt, usual = 1 - regression.regression_weight, lean * TOTAL_ELASTICITY / max(1, int(np.count_nonzero(gain)))
    elasticity = ratio(doubt * usual + regression.regression_weight * regression.elasticities, gain)
    momentum = (doubt * MOMENTUM[0], doubt * MOMENTUM[1], MOMENTUM[2])
    # The target's mean growth already holds the drivers' share of it, which must not be counted twice.
    prior_mean = by_input(momentum, np.zeros_like(gain), -MOMENTUM[2] * elasticity, elasticity)
    firmness = np.where(gain > 0, np.minimum(gain, MAX_LEVERAGE), 1) ** 2
    on_drivers = [
        precision * firmness for precision in (SURPRISE_PRECISION, MEAN_GROWTH_PRECISION, ELASTICITY_PRECISION)
    ]
    return Prior(
        prior_mean,
        by_input((MOMENTUM_PRECISION,) * 3, *on_drivers)
        * series**POOL_POWER
        * REGRESSION_PRECISION**regression.regression_weight,
    )


def yield_to_evidence(examples: Examples, prior: Prior) -> tuple[Floats, float]:
    """The prior's precisions as a few ridge regressions revise them, and the noise that these leave.

    A clean series weakens the whole prior, and a weight that the rows pull far from it is let go, as under Student's t.
    """
    inputs, weights = examples.inputs, examples.weights
    surprise, weighted = examples.target - inputs @ prior.prior_mean, inputs.T * weights
    curvature, pull = weighted @ inputs, weighted @ surprise
    precision, noise = prior.precision, USUAL_NOISE
    for _ in range(4):
        shift = np.linalg.solve(curvature + np.diag(precision), pull)
        errors = surprise - inputs @ shift
        winsorised = weights / np.hypot(1, errors / HUBER)
        noise = float((winsorised @ errors**2 + FIRST_NOISE) / (winsorised.sum() + 1))
        strain = prior.precision * shift**2 / USUAL_NOISE
        precision = prior.precision * (noise / USUAL_NOISE) ** EVIDENCE / (1 + strain / TAIL_DEGREES)
    return precision, noise


def judge_steadiness(fading: Examples, steady: Examples, prior: Prior, fading_odds: float) -> float:
    """The probability that elasticities hold as the level rises, from the same rows seen either way."""
    noise_ratio = yield_to_evidence(fading, prior)[1] / yield_to_evidence(steady, prior)[1]
    log_odds = min(float(fading.weights.sum()), MAX_WITNESSES) * np.log(noise_ratio) / 2 - fading_odds
    return float(1 + np.tanh(log_odds / 2)) / 2
