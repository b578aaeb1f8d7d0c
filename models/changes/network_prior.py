"""What a network's linear path believes before it sees a table, and how that belief yields to evidence."""

from dataclasses import dataclass

import numpy as np

from models.changes.network_inputs import by_input
from models.changes.plain_rule import PlainRule
from models.changes.series import ratio
from models.schema import Floats

# Damped momentum, with elasticities that add up to a little. Strengths are counted in rows.
MOMENTUM = (0.1, 0.25, 0.6)
TOTAL_ELASTICITY = 0.3
MOMENTUM_STRENGTH, SURPRISE_STRENGTH, PACE_STRENGTH, ELASTICITY_STRENGTH = 4.0, 10.0, 3.0, 10.0
RULE_STRENGTH = 300.0  # a prior that was read from a clear rule is this much firmer
MAX_LEVERAGE = 5.0  # a driver that moves this much less than the target may have a large elasticity
USUAL_NOISE = 0.3  # the mean squared error at which the strengths apply as they stand
FIRST_NOISE = 0.03  # counted as one more row, so that an exact fit never removes the prior
EVIDENCE = 0.7  # the strengths follow the noise to this power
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
    centre: Floats  # (inputs,)
    strength: Floats  # (inputs,)


def linear_prior(gain: Floats, lean: Floats, series: int, rule: PlainRule) -> Prior:
    """`gain` brings each driver's rate to the size of the target's; it is 0 for a driver that never moved."""
    doubt, usual = 1 - rule.clarity, lean * TOTAL_ELASTICITY / max(1, int(np.count_nonzero(gain)))
    elasticity = ratio(doubt * usual + rule.clarity * rule.elasticities, gain)
    momentum = (doubt * MOMENTUM[0], doubt * MOMENTUM[1], MOMENTUM[2])
    # The target's pace already holds the drivers' share of it, which must not be counted twice.
    centre = by_input(momentum, np.zeros_like(gain), -MOMENTUM[2] * elasticity, elasticity)
    firmness = np.where(gain > 0, np.minimum(gain, MAX_LEVERAGE), 1) ** 2
    on_drivers = [strength * firmness for strength in (SURPRISE_STRENGTH, PACE_STRENGTH, ELASTICITY_STRENGTH)]
    return Prior(
        centre, by_input((MOMENTUM_STRENGTH,) * 3, *on_drivers) * series**POOL_POWER * RULE_STRENGTH**rule.clarity
    )


def yield_to_evidence(examples: Examples, prior: Prior) -> tuple[Floats, float]:
    """The prior's strengths as a few ridge regressions revise them, and the noise that these leave.

    A clean series weakens the whole prior, and a weight that the rows pull far from it is let go, as under Student's t.
    """
    inputs, weights = examples.inputs, examples.weights
    surprise, weighted = examples.target - inputs @ prior.centre, inputs.T * weights
    curvature, pull = weighted @ inputs, weighted @ surprise
    strength, noise = prior.strength, USUAL_NOISE
    for _ in range(4):
        shift = np.linalg.solve(curvature + np.diag(strength), pull)
        errors = surprise - inputs @ shift
        calm = weights / np.hypot(1, errors / HUBER)
        noise = float((calm @ errors**2 + FIRST_NOISE) / (calm.sum() + 1))
        strain = prior.strength * shift**2 / USUAL_NOISE
        strength = prior.strength * (noise / USUAL_NOISE) ** EVIDENCE / (1 + strain / TAIL_DEGREES)
    return strength, noise


def judge_steadiness(fading: Examples, steady: Examples, prior: Prior, fading_odds: float) -> float:
    """The probability that elasticities hold as the level rises, from the same rows seen either way."""
    noise_ratio = yield_to_evidence(fading, prior)[1] / yield_to_evidence(steady, prior)[1]
    log_odds = min(float(fading.weights.sum()), MAX_WITNESSES) * np.log(noise_ratio) / 2 - fading_odds
    return float(1 + np.tanh(log_odds / 2)) / 2
