"""Series side by side on a grid, as (series, steps), and their moving averages along it."""

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.data.outliers import median
from models.data.panel import Panel
from models.data.series import differences

TINY = 1e-9
NEAR_ZERO = 0.02  # of a series' recent mean: lower values would rule its logarithms
RECENT_ROWS = 28
OFTEN = 0.25  # a series that changes in a smaller share of its rows moves in steps


def log_offsets(panel: Panel, values: Floats) -> Floats:
    """What to add to each series so that it has usable logarithms: nothing, unless it nears or crosses zero."""
    low, high = (extreme.reduceat(values, panel.first_rows) for extreme in (np.minimum, np.maximum))
    usual = latest(panel, values, RECENT_ROWS)[0].mean(axis=1)
    counts = np.logical_and.reduceat(values % 1 == 0, panel.first_rows)
    least = np.maximum(NEAR_ZERO * np.where(usual > 0, usual, high), counts)
    offsets: Floats = np.where(low < 0, np.maximum(high - low, -low / 10) - low, np.maximum(least - low, 0))
    return offsets


def moves_in_steps(panel: Panel, values: Floats) -> Mask:
    """The series that seldom move, and then mostly one way, as a fare does."""
    changes = differences(panel, values)
    moves, net, gross = (np.bincount(panel.series, each) for each in (changes != 0, changes, np.abs(changes)))
    return np.asarray((moves < OFTEN * (np.bincount(panel.series) - 1)) & (np.abs(net) >= gross / 2))


def latest(panel: Panel, values: Floats, width: int) -> tuple[Floats, Mask]:
    """Each series' last `width` steps, and which of them it reaches back to.

    Gaps are bridged by straight lines, and the steps before a series starts repeat its first value.
    """
    first, last = panel.time[panel.first_rows, None], panel.time[panel.last_rows, None]
    time = last + np.arange(1 - width, 1)
    apart = np.arange(len(first)) * (np.ptp(panel.time) + 1)  # lays the series end to end, for one interpolation
    grid = np.interp(np.maximum(time, first) + apart[:, None], panel.time + apart[panel.series], values)
    return grid, time > first - 0.5


def along_knots(knots: Floats, values: Floats, series: Ints, at: Floats) -> Floats:
    """Straight lines between each series' (series, knots) `values`, and level beyond the ends."""
    place = np.interp(at, knots, np.arange(len(knots)))
    before = np.minimum(place.astype(np.intp), len(knots) - 2)
    start = values[series, before]
    return np.asarray(start + (place - before) * (values[series, before + 1] - start))


def moving_sum(values: Floats, reach: int) -> Floats:
    """The sum over `reach` places to either side, at a cost that does not grow with it."""
    length = values.shape[-1]
    totals = np.zeros((*values.shape[:-1], length + 2 * reach + 1))
    np.cumsum(values, axis=-1, out=totals[..., reach + 1 : reach + 1 + length])
    totals[..., reach + 1 + length :] = totals[..., reach + length, None]
    return totals[..., 2 * reach + 1 :] - totals[..., :length]


def smooth(values: Floats, weights: Floats | Mask, reach: int) -> Floats:
    """The weighted mean under a triangle that spans twice `reach` to either side; 0 where nothing has weight."""
    total, weight = (moving_sum(moving_sum(each, reach), reach) for each in (values * weights, weights * 1.0))
    return np.where(weight > 1e-6, total, 0) / (np.abs(weight) + TINY)


def median_where(values: Floats, counted: Mask) -> Floats:
    """The median of each series' counted values, as (series, 1); 0 where none is counted."""
    return median(np.where(counted, values, np.nan))[..., None]


def median_slope(values: Floats, seen: Mask, lag: int) -> tuple[Floats, Floats]:
    """The median change a step over `lag` steps, and the changes' median distance from it, each as (series, 1)."""
    changes, counted = (values[:, lag:] - values[:, :-lag]) / lag, seen[:, lag:] & seen[:, :-lag]
    slope = median_where(changes, counted)
    return slope, median_where(np.abs(changes - slope), counted)


def calm_weights(residuals: Floats, counted: Mask, reach: int) -> tuple[Floats, Floats]:
    """Each step's weight in a fit, and the residuals' standard deviation around it.

    The weight is 1 in an ordinary stretch, and falls with the variance in a turbulent one such as a lockdown.
    """
    size = np.abs(residuals)
    usual = 1.5 * median_where(size, counted) + 1e-5
    local = np.maximum(1.25 * smooth(size, counted, reach), usual)
    return counted * (usual / local) ** 2, local


def outlier_weights(residuals: Floats, spread: Floats) -> Floats:
    """Cauchy's weights, at the width that keeps 95% of least squares' efficiency on normal errors."""
    return np.asarray(1 / (1 + (residuals / (2.4 * spread)) ** 2))
