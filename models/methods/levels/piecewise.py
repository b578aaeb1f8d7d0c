"""Rising, piecewise-linear changes of scale that tame skewed drivers and targets."""

import numpy as np

from models.core.schema import Array, Floats, Frozen

REACH = 1e4  # a rescaling runs straight on for this many times its training range, and is flat beyond
RANK_SHARE = 0.7
OUTER_SLOPE = 1 / 3
DRIVER_KNOTS, TARGET_KNOTS = 9, 33
DECIMALS = 7


class PiecewiseLinear(Frozen):
    """Straight lines between points."""

    knots: Array
    values: Array

    def __call__(self, points: Floats) -> Floats:
        return np.interp(points, self.knots, self.values)


def settle(scores: Floats) -> Floats:
    """Drop the last digits, which alone tell one choice of units from another, before a search magnifies them."""
    return scores.round(DECIMALS)


def _extended(knots: Floats, values: Floats, slope_below: float, slope_above: float) -> PiecewiseLinear:
    reach = REACH * (knots[-1] - knots[0])
    return PiecewiseLinear(
        knots=np.r_[knots[0] - reach, knots, knots[-1] + reach],
        values=np.r_[values[0] - reach * slope_below, values, values[-1] + reach * slope_above],
    )


def toward_ranks(scores: Floats) -> PiecewiseLinear:
    """Move a driver's standard scores most of the way to its standardised ranks."""
    ordered = np.sort(scores)
    knots = np.unique(np.quantile(ordered, np.linspace(0, 1, DRIVER_KNOTS)))
    if len(knots) == 1:
        return PiecewiseLinear(knots=knots, values=np.zeros(1))
    ranks = ordered.searchsorted(knots, "left") + ordered.searchsorted(knots, "right")
    ranked = np.interp(ordered, knots, ranks)
    values = RANK_SHARE * (ranks - ranked.mean()) / ranked.std() + (1 - RANK_SHARE) * knots
    return _extended(knots, values, OUTER_SLOPE, OUTER_SLOPE)


def power_scale(target: Floats, power: float) -> tuple[Floats, PiecewiseLinear]:
    """Standard scores of the target to a power, 0 meaning its logarithm, and the rescaling that leads back.

    A target with zeros takes the square root in place of the logarithm, and one with negative values stays as it is.
    Outside the training range the way back is a straight line, so that no prediction grows exponentially.
    """
    low, high = target.min(), target.max()
    power = 1 if low < 0 else max(power, 0.5) if low == 0 else power
    if high - low <= 1e-6 * abs(high):
        power = 1
    if low == high:
        return np.zeros(len(target)), PiecewiseLinear(knots=np.zeros(1), values=target[:1])
    steps = np.linspace(0, 1, 2 if power == 1 else TARGET_KNOTS)
    levels = (
        np.geomspace(low, high, len(steps))
        if power == 0
        else (low**power + steps * (high**power - low**power)) ** (1 / power)
    )
    shares = np.interp(target, levels, steps)
    knots = (steps - shares.mean()) / shares.std()
    slopes = np.diff(levels) / np.diff(knots)
    return settle(np.interp(shares, steps, knots)), _extended(knots, levels, slopes[0], slopes[-1])


def unbiased(back: PiecewiseLinear, errors: Floats) -> PiecewiseLinear:
    """Average the way back over errors of this size: the mean of a square or an exponential is above its centre."""
    spread = np.sqrt(3 * np.mean(errors**2))
    inner = back.knots[1:-1]
    values = back.values.copy()
    values[1:-1] = (back(inner - spread) + 4 * back(inner) + back(inner + spread)) / 6  # Gauss-Hermite, 3 points
    return PiecewiseLinear(knots=back.knots, values=np.maximum.accumulate(values))
