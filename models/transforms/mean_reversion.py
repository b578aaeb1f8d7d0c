"""Series that return to a mean: noise around a level, and counts with many zeros.

A model of changes goes on from the last row, which in such a series is mostly chance. So its forecast is replaced by a
first-order autoregression, and only its answer to the drivers is kept. A series qualifies when the Dickey-Fuller test
rejects a random walk, and neither a trend nor a driver explains it.
"""

from typing import ClassVar, Literal

import numpy as np

from models.core.forecast import Interval
from models.core.schema import Floats, Ints, Mask
from models.data.outliers import is_intermittent, lagged_change
from models.data.panel import Panel, Paths
from models.spec import Recipe
from models.transforms.own_path import OwnPath
from models.transforms.shifts import Vector, by_group

LATEST_ROWS = 120
MIN_ROWS = 12  # in fewer, a random walk passes for noise too often
VON_NEUMANN = 3.5  # over the root of the rows: 1 for twelve, where noise has 2 and a random walk about 0.5
DICKEY_FULLER = -2.7  # a random walk passes about one time in twelve
CLEAR_TREND = 2.5  # as a t-ratio
CLEAR_DRIVER = 3.0  # stricter, because several are tried
MOST_PERSISTENCE = 0.8  # beyond it the mean is too loosely known to be worth returning to
TRENDING_MEMORY = 0.9  # of the mean of counts whose rate is moving: about the last twenty rows
LIGHT_TAILS = 1.06  # the multiplier assumes heavy tails, and normal noise needs this much more for the same 80%
HELD_SHARE, USUAL_MULTIPLIER = (
    0.8,
    1.47,
)  # an 80% interval reaches at least this far, and must hold whole counts


class MeanReversion(OwnPath):
    kind: Literal["mean-reversion"] = "mean-reversion"
    mean: Vector
    """By group number, as are the rest."""
    persistence: Vector
    """The share of a distance from the mean that is left a step later."""
    spread: Vector
    """The mean absolute error far ahead; 0 for a series that does not return to a mean."""

    component = "return to the mean"
    counts_only: ClassVar[bool] = False

    @classmethod
    def fit(cls, history: Panel, recipe: Recipe) -> "MeanReversion | None":
        if history.timeline is None:
            return None
        panel = history.take(history.last_rows[history.series] - np.arange(len(history)) < LATEST_ROWS)
        target, series, count = panel.target, panel.series, np.bincount(panel.series)
        persistence, error = _slopes(panel, target - lagged_change(panel, target), target)
        returns = (persistence - 1 < DICKEY_FULLER * error) & (count >= MIN_ROWS) & (not cls.counts_only)
        # The test is fooled by a first row far from the rest, which von Neumann's ratio is not.
        centred = target - (np.bincount(series, target) / count)[series]
        changes = np.nan_to_num(lagged_change(panel, target))
        returns &= np.bincount(series, changes**2) > VON_NEUMANN / np.sqrt(count) * np.bincount(series, centred**2)
        intermittent = is_intermittent(panel, target)
        if not (returns | intermittent).any():
            return None
        # Least squares makes a short series look less persistent than it is; chance alone must not move a forecast.
        persistence = (persistence + (1 + 3 * persistence) / count).clip(0, 1)
        persistence *= persistence**2 / (persistence**2 + error**2 + 1e-12)
        trend, trend_error = _slopes(panel, panel.time, target)
        trends = np.abs(trend) * np.sqrt((1 - persistence) / (1 + persistence)) > CLEAR_TREND * trend_error
        chosen = intermittent | (returns & ~trends & (persistence < MOST_PERSISTENCE))
        chosen &= ~_is_driven(panel)
        if not chosen.any():
            return None

        weights = np.where(trends[series], TRENDING_MEMORY ** (panel.last_rows[series] - np.arange(len(panel))), 1)
        mean = np.bincount(series, weights * target) / np.bincount(series, weights)
        distance = np.abs(target - mean[series])
        spread = np.bincount(series, weights * distance) / np.bincount(series, weights)
        independent = np.maximum(count * (1 - persistence) / (1 + persistence), 3)
        spread *= LIGHT_TAILS * np.sqrt((independent + 1) / (independent - 1))
        for each in np.flatnonzero(chosen & intermittent):
            held = np.quantile(
                distance[panel.first_rows[each] : panel.last_rows[each] + 1], HELD_SHARE, method="higher"
            )
            spread[each] = max(spread[each], held / USUAL_MULTIPLIER)
        return MeanReversion(
            mean=by_group(panel, mean),
            persistence=by_group(panel, np.minimum(persistence, MOST_PERSISTENCE)),
            spread=by_group(panel, spread * chosen),
        )

    def own_path(self, paths: Paths, history: Panel) -> tuple[Mask, Floats]:
        group, last = paths.group[:, None], history.target[paths.origin[:, None]]
        return self.spread[group] > 0, self.mean[group] + (last - self.mean[group]) * self._kept(paths, history)

    def widen(self, interval: Interval, paths: Paths, history: Panel) -> Interval:
        """The error stops growing, and is of the data's own size."""
        group = paths.group[:, None]
        mean, spread, kept = self.mean[group], self.spread[group], self._kept(paths, history)
        # A season or a population, put back outside, scales the error as it does the mean.
        path = self.own_path(paths, history)[1]
        scaled = np.where((mean > spread / 4) & (path > 0), np.abs(interval.value / path), 1)
        width = interval.multiplier * spread * scaled * np.sqrt(1 - np.minimum(kept, self.persistence[group]) ** 2)
        return interval._replace(
            lower=np.where(spread > 0, interval.value - width, interval.lower),
            upper=np.where(spread > 0, interval.value + width, interval.upper),
        )

    def _kept(self, paths: Paths, history: Panel) -> Floats:
        elapsed = np.maximum(paths.time - history.time[paths.origin[:, None]], 0)
        return np.asarray(self.persistence[paths.group[:, None]] ** elapsed)


class SparseCounts(MeanReversion):
    """For a method that smooths noise by itself, but in logs, where zeros have no place."""

    counts_only = True


def _slopes(panel: Panel, inputs: Floats, outputs: Floats) -> tuple[Floats, Floats]:
    """Each series' least-squares slope and its standard error, from the rows where both are known."""
    known = ~np.isnan(inputs + outputs)
    series: Ints = panel.series[known]

    def sums(values: Floats) -> Floats:
        return np.bincount(series, values, len(panel.first_rows)).astype(float)

    count = sums(np.ones(len(series))).clip(1)
    x, y = (values - (sums(values) / count)[series] for values in (inputs[known], outputs[known]))
    varies = sums(x * x) > 0
    squares = np.where(varies, sums(x * x), 1)
    slope = sums(x * y) / squares
    error = np.sqrt(sums((y - slope[series] * x) ** 2) / (count - 2).clip(1)) / np.sqrt(squares)
    return slope, np.where(varies, error, 1e100)


def _is_driven(panel: Panel) -> Mask:
    driven = np.zeros(len(panel.first_rows), dtype=bool)
    for driver in panel.drivers.T:
        slope, error = _slopes(panel, lagged_change(panel, driver), lagged_change(panel, panel.target))
        driven |= np.abs(slope) > CLEAR_DRIVER * error
    return driven
