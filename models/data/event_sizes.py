"""How large an event was, when its dates are known: intervention analysis (Box and Tiao 1975).

Each series' changes are regressed on those of the events' indicators, over several lags at once. A lag counts by how
quiet it is, so a seasonal series leans on the same month last year, or the same day last week, and needs no seasons.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.data.episodes import MEMORY_YEARS, explained_by_drivers
from models.data.outliers import (
    JUMP_DEVIATIONS,
    ShiftScale,
    by_series,
    deviation,
    is_intermittent,
    lagged_change,
    median,
    recent_rows,
    rows_a_year,
)
from models.data.panel import Panel
from models.data.paths import SLACK
from models.data.series import ratio

SIZE_SPREAD = 3.0  # in logs: a prior so wide that it only settles what the rows cannot
LEAST_NOISE = 1e-3
REWEIGHTINGS = 3
CAUCHY = 3.0  # deviations at which a change counts half
FEW_RUNS = 5  # an event that comes more often is a part of the calendar, with one size
LONGEST_YEARS = 5  # beyond so long, the old path says too little to measure each row by
UNEVEN = 2.5  # deviations by which an event's rows must differ from its size to be measured one by one
CYCLES_COMPARED = 3
NORMAL_80 = 1.28  # deviations within which 80% of normal errors lie
CELLS_AT_ONCE = 2_000_000
WEEKLY_ROWS = 56  # a daily event up to this long is measured against the week before, and a longer against last year


@dataclass(frozen=True)
class EventSizes:
    sizes: Floats
    """(series + 1, events) on the series' scale. The last row is the pool's."""
    is_learnt: Mask
    """(events,) whether any series shows it."""
    excess: Floats
    """(rows, events) how far an uneven event, such as a lockdown, lay from its size in each row."""


def cycles(panel: Panel) -> list[int]:
    """The lags, in steps, at which a season would repeat: a week and a year."""
    if panel.timeline and panel.timeline.frequency == "day":
        return [week := len(panel.timeline.weekdays), 52 * week]
    return [rows_a_year(panel)]


def runs_of(on: Mask) -> Ints:
    """(runs, 2) where each stretch starts, and where the next row is."""
    return np.flatnonzero(np.diff(on, prepend=False, append=False)).reshape(-1, 2)


def event_scale(panel: Panel, on: Floats) -> ShiftScale:
    """Percentages suit a series with zeros only if each lies in one of a few runs of a passing event."""
    scale = ShiftScale.of(panel, panel.target)
    is_bridged = np.zeros(len(panel), dtype=bool)
    for series in np.unique(panel.series[panel.target == 0]):
        start, stop = panel.first_rows[series], panel.last_rows[series] + 1
        for column in on[start:stop].T:
            for first, end in _bridged_runs(panel, column == 1):
                is_bridged[start + first : start + end] = True
    has_stray_zeros = np.bincount(panel.series, (panel.target == 0) & ~is_bridged) > 0
    is_sparse = is_intermittent(panel, np.where(is_bridged, scale.size[panel.series], panel.target))
    return ShiftScale(scale.logged & ~has_stray_zeros & ~is_sparse, scale.size)


def _bridged_runs(panel: Panel, on: Mask) -> Ints:
    """Those that can be measured row by row against the path before them."""
    runs = runs_of(on)
    is_short = np.diff(runs)[:, 0] <= LONGEST_YEARS * rows_a_year(panel)
    return np.asarray(runs[is_short & (runs[:, 0] >= 2) & (len(runs) <= FEW_RUNS)])


def measure_events(panel: Panel, scale: ShiftScale, on: Floats, stated: Floats, passes: Mask) -> EventSizes:
    """`on` is (rows, events). `stated` is NaN for a size to be learnt. `passes` marks the events that can end."""
    levels = scale.levels(panel.target, panel.series)
    unknown = np.isnan(stated)
    levels -= _explained_outside_events(panel, levels, on)

    sizes = np.tile(np.nan_to_num(stated), (len(panel.first_rows) + 1, 1))
    variances, excess = np.zeros_like(sizes[:-1]), np.zeros(on.shape)
    lags = sorted({1, recent_rows(panel), *cycles(panel)})
    for series, rows in _alike(panel, on):
        time, own, learnt = panel.time[rows[0]], on[rows[0]], np.ix_(series, unknown)
        sizes[learnt], variances[learnt] = _regress(levels[rows] - own @ sizes[-1], time, own[:, unknown], lags)
        cleared = levels[rows] - sizes[series] @ own.T
        for event in np.flatnonzero(passes & own.any(axis=0)):
            is_on = own[:, event] == 1
            extra, aftermath = _uneven_rows(panel, cleared, time, is_on, sizes[series, event])
            # The size is then what the event cost over all of its rows, as a planner would add it up.
            shift = _mean_shift(cleared - extra, extra, scale.logged[series]) * unknown[event]
            cleared -= extra - aftermath
            sizes[series, event] += shift
            excess[rows, event] = extra - aftermath - shift[:, None] * is_on
            variances[series, event] *= ~extra.any(axis=1)

    shown = variances < SIZE_SPREAD**2 / 4
    for event in np.flatnonzero(unknown & shown.any(axis=0)):
        for alike in (~scale.logged, scale.logged):  # a percentage and an amount do not pool
            pooled = _pooled(sizes[:-1, event][alike], variances[alike, event], shown[alike, event])
            sizes[np.append(alike, True), event] = pooled
    sizes[:, unknown & ~shown.any(axis=0)] = 0
    return EventSizes(sizes, unknown & shown.any(axis=0), excess)


def _explained_outside_events(panel: Panel, levels: Floats, on: Floats) -> Floats:
    """Learnt from changes over a whole cycle, which hold no season, and across which no event came or went."""
    lag = cycles(panel)[0]
    changes = lagged_change(panel, levels, lag)
    surprises = changes - median(by_series(panel, changes))[panel.series]
    spread = deviation(by_series(panel, surprises))
    switches = np.any([lagged_change(panel, column, lag) != 0 for column in on.T], axis=0)
    for column in on.T:  # an event that seldom comes may be uneven, and a driver must not be credited with that
        if len(runs := runs_of(column == 1)) <= FEW_RUNS * len(panel.first_rows):
            switches |= (column == 1) & (np.diff(runs).max(initial=0) <= LONGEST_YEARS * rows_a_year(panel))
    ordinary = ~switches & (np.abs(surprises) <= JUMP_DEVIATIONS * spread[panel.series])
    return explained_by_drivers(panel, levels, spread, ordinary, lag)[0]


def _alike(panel: Panel, on: Floats) -> Iterator[tuple[Ints, Ints]]:
    """The series that share their times and their events, as most do, and their rows as (series, rows)."""
    batches = defaultdict(list)
    for number, (first, end) in enumerate(zip(panel.first_rows, panel.last_rows + 1, strict=True)):
        batches[end - first, panel.time[first:end].tobytes(), on[first:end].tobytes()].append(number)
    for (length, *_), members in batches.items():
        for series in np.array_split(
            members, min(len(members), len(members) * on.shape[1] * length // CELLS_AT_ONCE + 1)
        ):
            yield series, panel.first_rows[series, None] + np.arange(length)


def _regress(levels: Floats, time: Floats, on: Floats, lags: list[int]) -> tuple[Floats, Floats]:
    """The sizes and their variances as (series, events), by iteratively reweighted least squares."""
    inputs = np.column_stack([on, time / max(float(np.ptp(time)), 1)])  # the last takes up the trend
    prior = np.eye(inputs.shape[1]) / SIZE_SPREAD**2
    coefficients, covariance = np.zeros((len(levels), len(prior))), np.linalg.inv(prior)[None]
    for done in range(REWEIGHTINGS if np.ptp(on, axis=0).any() else 0):
        moments, products = prior, np.zeros_like(coefficients)
        for lag in (lag for lag in lags if lag == 1 or lag + 3 <= len(time)):
            moves, changes = inputs[lag:] - inputs[:-lag], levels[:, lag:] - levels[:, :-lag]
            errors = changes - coefficients @ moves.T
            # A weekend is no outlier in a weekly pattern, so a lag's noise is the wider of two robust measures.
            wide = np.quantile(np.abs(errors), 0.8, axis=1) / NORMAL_80 * bool(done)
            noise = np.maximum(deviation(errors), wide).clip(LEAST_NOISE)[:, None]
            weights = 1 / (noise**2 + bool(done) * (errors / CAUCHY) ** 2)
            moments = moments + (moves.T * weights[:, None]) @ moves
            products += (weights * changes) @ moves
        covariance = np.linalg.inv(moments)
        coefficients = (covariance @ products[..., None])[..., 0]
    return coefficients[:, :-1], covariance.diagonal(axis1=1, axis2=2)[:, :-1]


def _uneven_rows(panel: Panel, levels: Floats, time: Floats, on: Mask, size: Floats) -> tuple[Floats, Floats]:
    """What is left of an event in each of its rows once its `size` is out, where that is plainly more than noise.

    Then the part of the event that outlived it. That stays in its rows, as the start of a shock of its own.
    """
    year = rows_a_year(panel)
    (extra, aftermath), is_uneven = np.zeros((2, *levels.shape)), np.zeros((len(levels), 1), dtype=bool)
    for first, end in _bridged_runs(panel, on):
        usable = [lag for lag in cycles(panel) if lag <= first]
        lag = (usable[-1] if end - first > WEEKLY_ROWS else usable[0]) if usable else 1
        before = (levels - extra)[:, :first]
        yearly = (before[:, year:] - before[:, :-year])[:, -MEMORY_YEARS * year :]
        growth = median(yearly)[:, None] / year if yearly.shape[1] >= 3 else np.zeros((len(levels), 1))
        # The median of a few cycles, since the last row before a declared start is often hit already.
        later = min(end + recent_rows(panel), len(time))
        behind = np.ceil((time[first:later] - time[first - 1]) / lag - SLACK)
        wanted = time[first:later, None] - lag * (behind[:, None] + np.arange(CYCLES_COMPARED))
        rows = time[:first].searchsorted(wanted - SLACK).clip(max=first - 1)
        earlier = before[:, rows] + growth[..., None] * (time[first:later, None] - time[rows])
        earlier[:, :, 1:][:, wanted[:, 1:] < time[0]] = np.nan
        gaps = levels[:, first:later] - median(earlier)
        extra[:, first:end] = gaps[:, : end - first]

        span = lag if first > lag + 2 else 1
        noise = deviation(before[:, span:] - before[:, :-span] - growth * span).clip(LEAST_NOISE)[:, None]
        chance = noise * np.sqrt(np.minimum(behind, 1 + behind * lag / year))
        is_uneven |= np.mean((gaps / chance)[:, : end - first] ** 2, axis=1, keepdims=True) > UNEVEN**2
        if later > end:
            left = median(gaps[:, end - first :])[:, None]
            aftermath[:, first:end] = left * (left * np.sign(size[:, None]) > UNEVEN * chance[:, -1:])
    return extra * is_uneven, aftermath * is_uneven


def _mean_shift(old_path: Floats, extra: Floats, logged: Mask) -> Floats:
    """For each series, over the rows that have an `extra`. In logs it is that of their sum."""
    weights = (extra != 0) * np.exp(old_path * logged[:, None])
    amounts = np.where(logged[:, None], np.expm1(extra * logged[:, None]), extra)
    mean = ratio((weights * amounts).sum(axis=1), weights.sum(axis=1))
    return np.asarray(np.log1p(mean, out=mean, where=logged))


def _pooled(sizes: Floats, variances: Floats, shown: Mask) -> Floats:
    """Each series' size, drawn toward the pool's as far as it is noise (empirical Bayes), and then the pool's."""
    if not shown.any():
        return np.zeros(len(sizes) + 1)
    mean = np.median(sizes[shown])
    variety = max(sizes[shown].var() - np.median(variances[shown]), sizes[shown].var() / 4, 1e-12)
    trust = shown * variety / (variety + variances)
    borrowed = np.clip(mean, -SIZE_SPREAD, SIZE_SPREAD)  # one line's closure is no guide to another's loss
    return np.append(np.where(shown, mean + trust * (sizes - mean), borrowed), borrowed)
