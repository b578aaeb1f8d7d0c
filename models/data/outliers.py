"""The one rule for what is extraordinary: a distance from the median, in robust standard deviations.

The deviation is the scaled median absolute deviation, as in Hampel's identifier. Everything here works on all the
series of a panel at once.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.data.panel import Panel
from models.data.series import means, medians

MAD_TO_DEVIATION = 1.48  # for normal data
JUMP_DEVIATIONS = 5.0  # twenty normal changes reach this in about one series in a hundred
LEAST_JUMP = 0.05  # in logs. However smooth a series, less than this is no shock to a planner
YEARS_FOR_SEASON, SEASON_DOUBT = 3, 0.2  # with fewer years, a jump this small may be a season that was misjudged
LEAP = 0.45  # in logs: up by a half, or down by a third
LEAST_SPREAD = 0.25  # of the usual change, so that a very smooth series is not flagged for a ripple
LARGEST_ROUND = 0.12  # in logs: the most that counts as the usual move of a series that mostly stands still
FROZEN_SHARE = 0.3  # of its changes are zero in a series that moves in rounds, as a fare does
MIN_CHANGES = 5  # fewer cannot say what is usual
ZERO = 1e-4  # of a series' mean size: where a zero stands on the scale of logs
NEAR_ZERO = 0.01  # of a series' mean size
ROWS_SAMPLED = 256  # evenly spaced; a median of more adds nothing but time


def median(values: Floats) -> Floats:
    """Along the last axis, ignoring NaN; 0 where nothing is left."""
    ordered, count = np.sort(values), np.count_nonzero(~np.isnan(values), axis=-1, keepdims=True)
    low, high = (np.take_along_axis(ordered, middle, -1) for middle in (np.maximum(count - 1, 0) // 2, count // 2))
    return np.asarray(np.nan_to_num(low + high)[..., 0] / 2)


def deviation(distances: Floats) -> Floats:
    """The robust standard deviation of distances from a centre, along the last axis."""
    return MAD_TO_DEVIATION * median(np.abs(distances))


def winsorise(values: Floats, series: Ints, count: int, deviations: float, among: Mask | slice = slice(None)) -> Floats:
    """Cut each of `count` series' values back to so many deviations from their median, as measured `among` some.

    Stored models' predictions rest on this arithmetic.
    """
    middle = medians(values[among], series[among], count)[series]
    distance, owner = np.abs(values - middle)[among], series[among]
    # A fare that is frozen in most years has no median deviation.
    spread = np.maximum(MAD_TO_DEVIATION * medians(distance, owner, count), means(distance, owner, count) / 2)
    reach = deviations * spread[series]
    return np.clip(values, middle - reach, middle + reach)


def by_series(panel: Panel, values: Floats) -> Floats:
    """(series, rows) for the robust statistics: each series' values or an even sample of them, padded with NaN."""
    lengths = (panel.last_rows - panel.first_rows + 1)[:, None]
    places = np.arange(min(ROWS_SAMPLED, lengths.max()))
    places = np.where(lengths > ROWS_SAMPLED, places * lengths // ROWS_SAMPLED, places)
    return np.where(places < lengths, values[panel.first_rows[:, None] + np.minimum(places, lengths - 1)], np.nan)


def lagged_change(panel: Panel, values: Floats, lag: Ints | int = 1) -> Floats:
    """Each row less the one `lag` rows before it in its series, or NaN."""
    return np.where(panel.position >= lag, values - values[np.maximum(np.arange(len(panel)) - lag, 0)], np.nan)


def is_intermittent(panel: Panel, values: Floats) -> Mask:
    """(series,) whether it is at or near zero time and again, so that a zero is nothing unusual."""
    lengths = panel.last_rows - panel.first_rows + 1
    size = np.add.reduceat(np.abs(values), panel.first_rows) / lengths
    idle = np.abs(values) <= NEAR_ZERO * size[panel.series]
    switches = np.add.reduceat(np.abs(lagged_change(panel, idle.astype(float))) == 1, panel.first_rows)
    never_negative = np.minimum.reduceat(values, panel.first_rows) >= 0
    return np.asarray(never_negative & (switches >= np.maximum(4, lengths / 20)))


@dataclass(frozen=True)
class ShiftScale:
    """Where a shock is a shift: the logs of a series that is never negative, else multiples of its mean size."""

    logged: Mask  # (series,)
    size: Floats  # (series,)

    @classmethod
    def of(cls, panel: Panel, values: Floats) -> Self:
        size = np.add.reduceat(np.abs(values), panel.first_rows) / (panel.last_rows - panel.first_rows + 1)
        return cls(np.minimum.reduceat(values, panel.first_rows) >= 0, size.clip(1e-150))

    def levels(self, values: Floats, series: Ints) -> Floats:
        multiples = values / self.size[series]
        return np.log(np.where(multiples > 0, multiples, ZERO), out=multiples, where=self.logged[series])

    def values(self, levels: Floats, series: Ints) -> Floats:
        return np.asarray(self.size[series] * np.exp(levels, out=levels.copy(), where=self.logged[series]))


@dataclass(frozen=True)
class Departures:
    """How far each row lies from the median of the rows just before it, allowing for the series' usual growth."""

    distance: Floats  # (rows,) NaN in a series' first row
    growth: Floats  # (series,) per step
    spread: Floats  # (series,) the robust standard deviation of `distance`

    @classmethod
    def of(cls, panel: Panel, levels: Floats) -> Self:
        series, lengths = panel.series, panel.last_rows - panel.first_rows + 1
        lag = np.clip(lengths // 4, 1, rows_a_year(panel))[series]
        growth = median(by_series(panel, lagged_change(panel, levels, lag) / lagged_change(panel, panel.time, lag)))
        flat = levels - growth[series] * panel.time
        before, _ = medians_around(panel, flat, recent_rows(panel))
        distance = (flat - before) / np.sqrt(np.maximum(lagged_change(panel, panel.time), 1))
        spread = np.maximum(deviation(by_series(panel, distance)), LEAST_SPREAD * np.abs(growth))
        # A series that rises and then falls has a spread wide enough to hide even a halving. Its turns do not.
        turns = deviation(by_series(panel, lagged_change(panel, lagged_change(panel, levels)))) / np.sqrt(2)
        if recent_rows(panel) == 1:
            spread = np.minimum(spread, np.maximum(turns, LEAP / JUMP_DEVIATIONS))

        moves = np.abs(by_series(panel, lagged_change(panel, levels)))
        frozen = np.count_nonzero(moves == 0, axis=1) > FROZEN_SHARE * np.count_nonzero(moves >= 0, axis=1)
        usual_round = np.minimum(median(np.where(moves > 0, moves, np.nan)), LARGEST_ROUND)
        return cls(distance, growth, np.maximum(spread, frozen * usual_round))

    def beyond(self, deviations: float, panel: Panel) -> Mask:
        return np.asarray(np.abs(self.distance) > np.maximum(deviations * self.spread, LEAST_JUMP)[panel.series])


def rows_a_year(panel: Panel) -> int:
    """At least 1. Rounds count as years."""
    return max(1, round(panel.timeline.steps_per_year)) if panel.timeline else 1


def recent_rows(panel: Panel) -> int:
    """How many rows show the present level: one year or quarter, three months, five weeks, or fifteen days."""
    year = rows_a_year(panel)
    return 1 if year < 12 else 3 if year < 50 else 5 if year < 200 else 15


def medians_around(panel: Panel, values: Floats, window: int) -> tuple[Floats, Floats]:
    """The median of the odd number of rows before each row, and of as many from it on. A series' ends are repeated."""
    if window == 1:
        return values[np.arange(len(panel)) - (panel.position > 0)], values
    from scipy.ndimage import median_filter

    copies = np.ones(len(panel), dtype=np.intp)
    copies[panel.first_rows] += window
    copies[panel.last_rows] += window
    centred = median_filter(values.repeat(copies), window)
    places = np.arange(len(panel)) + window * (2 * panel.series + 1)
    return centred[places - window // 2 - 1], centred[places + window // 2]


def find_jumps(panel: Panel, values: Floats) -> Mask:
    """The rows at which a column leaves its path by far more than it usually does."""
    levels = ShiftScale.of(panel, values).levels(values, panel.series)
    return jumps_among(Departures.of(panel, levels), panel, values)


def jumps_among(departures: Departures, panel: Panel, values: Floats) -> Mask:
    judged = (panel.last_rows - panel.first_rows >= MIN_CHANGES) & ~is_intermittent(panel, values)
    jumps: Mask = departures.beyond(JUMP_DEVIATIONS, panel) & judged[panel.series]
    if 1 < (year := rows_a_year(panel)) < 200:
        has_few_years = (panel.last_rows - panel.first_rows < YEARS_FOR_SEASON * year)[panel.series]
        jumps &= ~has_few_years | (np.abs(departures.distance) > SEASON_DOUBT)
    if not jumps.any():
        return jumps
    # An ordinary step toward zero is large in logs, and no jump. Nor is a count of 0 where 3 is usual.
    changes = lagged_change(panel, values)
    usual = median(by_series(panel, changes))
    surprises = changes - usual[panel.series]
    spread = deviation(by_series(panel, surprises))
    is_low = np.fmin(values, values - changes) < np.maximum(spread, JUMP_DEVIATIONS * np.abs(usual))[panel.series]
    is_ordinary = np.abs(surprises) <= (np.maximum(JUMP_DEVIATIONS * spread, np.abs(usual)) / 2)[panel.series]
    return np.asarray(jumps & ~(is_low & is_ordinary))
