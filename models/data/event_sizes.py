"""How large an event was, when its dates are known: intervention analysis (Box and Tiao 1975).

Each series' changes are regressed on those of the events' indicators, over several lags at once. A lag counts by how
quiet it is, so a seasonal series leans on the same month last year, or the same day last week, and needs no seasons.
"""

from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.data.episodes import MEMORY_YEARS, driver_effects
from models.data.outliers import Departures, Scale, deviation, lagged_change, median, recent_rows, rows_a_year
from models.data.panel import Panel

SIZE_SPREAD = 3.0  # in logs: a prior so wide that it only settles what the rows cannot
LEAST_NOISE = 1e-3
REWEIGHTINGS = 3
CAUCHY = 3.0  # deviations at which a change counts half
FEW_RUNS = 5  # an event that comes more often is a part of the calendar, with one size
LONGEST_YEARS = 5  # beyond so long, the old path says too little to measure each row by
UNEVEN = 2.5  # deviations by which an event's rows must differ from its size to be measured one by one
CYCLES_COMPARED = 3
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


def measure_events(panel: Panel, scale: Scale, on: Floats, stated: Floats, passes: Mask) -> EventSizes:
    """`on` is (rows, events). `stated` is NaN for a size to be learnt. `passes` marks the events that can end."""
    levels = scale.levels(panel.target, panel.series)
    unknown = np.isnan(stated)
    switches = np.any([np.nan_to_num(lagged_change(panel, column)) for column in on.T], axis=0)
    departures = Departures.of(panel, levels)
    ordinary = ~switches & ~departures.beyond(2 * UNEVEN, panel)
    levels -= driver_effects(panel, levels, departures.spread, ordinary)[0]
    spans = [slice(first, last + 1) for first, last in zip(panel.first_rows, panel.last_rows, strict=True)]

    sizes = np.tile(np.nan_to_num(stated), (len(spans) + 1, 1))
    lags = sorted({1, recent_rows(panel), *cycles(panel)})
    known = levels - on @ sizes[-1]
    fits = np.array([_regress(known[rows], panel.time[rows], on[rows][:, unknown], lags) for rows in spans])
    sizes[:-1, unknown] = fits[:, 0]
    variances = np.zeros((len(spans), len(stated)))
    variances[:, unknown] = fits[:, 1]

    excess = np.zeros(on.shape)
    for series, rows in enumerate(spans):
        time, own = panel.time[rows], on[rows]
        cleared = levels[rows] - own @ sizes[series]
        for event in np.flatnonzero(passes & own.any(axis=0)):
            extra = _uneven_rows(panel, cleared, time, own[:, event] == 1)
            if (uneven := extra != 0).any():
                cleared -= extra
                # The size is then what the event cost over all of its rows, as a planner would add it up.
                shift = _mean_shift(cleared[uneven], extra[uneven], logged=scale.logged[series]) * unknown[event]
                sizes[series, event] += shift
                excess[rows, event] = extra - shift * (own[:, event] == 1)
                variances[series, event] = 0

    shown = variances < SIZE_SPREAD**2 / 4
    for event in np.flatnonzero(unknown & shown.any(axis=0)):
        sizes[:, event] = _pooled(sizes[:-1, event], variances[:, event], shown[:, event])
    sizes[:, unknown & ~shown.any(axis=0)] = 0
    return EventSizes(sizes, unknown & shown.any(axis=0), excess)


def _regress(levels: Floats, time: Floats, on: Floats, lags: list[int]) -> tuple[Floats, Floats]:
    """One series' sizes and their variances, by iteratively reweighted least squares."""
    table = np.column_stack([on, time / max(float(np.ptp(time)), 1), levels])
    pairs = [table[lag:] - table[:-lag] for lag in lags if lag == 1 or lag + 3 <= len(table)]
    count = on.shape[1] + 1
    coefficients, covariance = np.zeros(count), np.eye(count) * SIZE_SPREAD**2
    for done in range(REWEIGHTINGS if np.ptp(on, axis=0).any() else 0):
        moments = np.diag(np.append(np.full(count, SIZE_SPREAD**-2), 0))
        for changes in pairs:
            errors = changes[:, -1] - changes[:, :-1] @ coefficients
            # A weekend is no outlier in a weekly pattern, so a lag's noise is the wider of two robust measures.
            wide = float(np.quantile(np.abs(errors), 0.8)) / 1.3 if done else 0.0
            noise = max(float(deviation(errors)), wide, LEAST_NOISE)
            weights = 1 / (noise**2 + bool(done) * (errors / CAUCHY) ** 2)
            moments += (changes.T * weights) @ changes
        covariance = np.linalg.inv(moments[:-1, :-1])
        coefficients = covariance @ moments[:-1, -1]
    return coefficients[:-1], covariance.diagonal()[:-1]


def _uneven_rows(panel: Panel, levels: Floats, time: Floats, on: Mask) -> Floats:
    """What is left of an event in each of its rows once its size is out, if that is plainly more than noise."""
    year, runs = rows_a_year(panel), runs_of(on)
    extra, is_uneven = np.zeros(len(levels)), False
    for first, end in runs if len(runs) <= FEW_RUNS else ():
        if first < 2 or end - first > LONGEST_YEARS * year:
            continue
        usable = [lag for lag in cycles(panel) if lag <= first]
        lag = (usable[-1] if end - first > WEEKLY_ROWS else usable[0]) if usable else 1
        before = (levels - extra)[:first]
        yearly = (before[year:] - before[:-year])[-MEMORY_YEARS * year :]
        growth = float(np.median(yearly)) / year if len(yearly) >= 3 else 0
        back = lag * np.ceil((time[first:end] - time[first - 1]) / lag - 1e-6)
        # The median of a few cycles, since the last row before a declared start is often hit already.
        backs = back[:, None] + lag * np.arange(CYCLES_COMPARED)
        earlier = np.interp(time[first:end, None] - backs, time[:first], before, left=np.nan) + growth * backs
        old_path = np.where(np.isnan(earlier[:, 0]), before[0], median(earlier))
        extra[first:end] = levels[first:end] - old_path
        changes = before[lag:] - before[:-lag] - growth * lag if first > lag + 2 else np.diff(before)
        chance = max(float(deviation(changes)), LEAST_NOISE) * np.sqrt(np.minimum(back / lag, 1 + back / year))
        is_uneven |= bool(np.mean((extra[first:end] / chance) ** 2) > UNEVEN**2)
    return extra * is_uneven


def _mean_shift(old_path: Floats, extra: Floats, *, logged: bool) -> float:
    return float(np.log(np.average(np.exp(extra), weights=np.exp(old_path))) if logged else extra.mean())


def _pooled(sizes: Floats, variances: Floats, shown: Mask) -> Floats:
    """Each series' size, drawn toward the pool's as far as it is noise (empirical Bayes), and then the pool's."""
    mean = sizes[shown].mean()
    variety = max(sizes[shown].var() - np.median(variances[shown]), sizes[shown].var() / 4, 1e-12)
    trust = shown * variety / (variety + variances)
    return np.append(mean + trust * (sizes - mean), mean)
