"""The paths of drivers along which a model rolls its history forward."""

import numpy as np

from models.core.schema import Floats, Ints
from models.data.panel import Panel, Paths
from models.data.timeline import Timeline
from models.methods.base import Forecaster

SLACK = 1e-6  # in steps: times closer than this are the same time
CELLS_AT_ONCE = 100_000
TREND_CHANGES = 5
TREND_DAMPING = 0.9


def rows_before(history: Panel, group: Ints, time: Floats) -> Ints:
    """The latest row of each `group` that is earlier than `time`, or -1."""
    span = np.ptp(history.time) + 2
    within = np.clip(time - history.time.min() - SLACK, -0.5, span - 1)
    rows = np.searchsorted(history.group * span + history.time - history.time.min(), group * span + within) - 1
    return np.where(history.group[rows] == group, rows, -1)


def predict_levels(forecaster: Forecaster, group: Ints, time: Floats, drivers: Floats) -> Floats:
    """A model of levels needs no path and no origin."""
    return forecaster(Paths(group, group, time[:, None], drivers[:, None]))[:, 0]


def predict_along_smooth_paths(
    forecaster: Forecaster, history: Panel, origin: Ints, time: Floats, drivers: Floats, *, walks: bool
) -> Floats:
    """Reach each row from its origin: in one stride, or by whole steps for a method that `walks`."""
    points = max(1, int((time - history.time[origin]).max() + 0.5)) if walks else 1
    if len(origin) > 1 and len(origin) * points * (drivers.shape[1] + 1) > CELLS_AT_ONCE:
        values = np.empty(len(origin))
        # Rows that go about equally far share a call, so that little of it is padding.
        for half in np.array_split(np.argsort(time - history.time[origin], kind="stable"), 2):
            values[half] = predict_along_smooth_paths(
                forecaster, history, origin[half], time[half], drivers[half], walks=walks
            )
        return values
    route = _smooth_path(history, origin, time, drivers, points) if walks else (time[:, None], drivers[:, None])
    return forecaster(Paths(origin, history.group[origin], *route))[:, -1]


def _smooth_path(history: Panel, origin: Ints, time: Floats, drivers: Floats, points: int) -> tuple[Floats, Floats]:
    """The times and drivers on the way to each row, with every driver growing at a steady rate."""
    start = history.time[origin, None]
    elapsed = time[:, None] - start
    # Less than half a step joins the stride before it: a fare round that comes a few days late is still one round.
    whole = np.arange(1.0, points + 1)
    travelled = np.where(whole + 0.5 > elapsed, elapsed, whole)
    share = (travelled / elapsed)[:, :, None]
    before, after = history.drivers[origin][:, None], drivers[:, None]
    positive = np.minimum(before, after) > 0
    ratio = np.divide(after, before, out=np.ones_like(after), where=positive)
    return start + travelled, np.where(positive, before * ratio**share, before + (after - before) * share)


def project_drivers(history: Panel, origin: Ints, time: Floats, timeline: Timeline | None = None) -> Floats:
    """Each driver at each (paths, points) `time`: its median recent change, fading, and never changing sign."""
    back = np.minimum(np.arange(TREND_CHANGES, -1, -1), history.position[origin][:, None])
    rows = origin[:, None] - back
    recent = history.drivers[rows]
    positive = (recent > 0).all(axis=1, keepdims=True)
    levels = np.log(recent, out=recent.copy(), where=positive)
    gaps = np.diff(history.time[rows])[:, :, None]
    changes = np.sort(np.diff(levels, axis=1) / np.where(gaps > 0, gaps, np.nan), axis=1)
    counts = back[:, :1, None]
    middle = [np.take_along_axis(changes, index, axis=1) for index in (np.maximum(counts - 1, 0) // 2, counts // 2)]
    trend = np.nan_to_num(np.mean(middle, axis=0))

    elapsed = (time - history.time[origin][:, None])[:, :, None]
    moved = trend * TREND_DAMPING * (1 - TREND_DAMPING**elapsed) / (1 - TREND_DAMPING)
    last = recent[:, -1:]
    lowest = np.where((recent >= 0).all(axis=1, keepdims=True), 0, -np.inf)
    grown = last * np.exp(np.clip(moved, -30, 30))
    projected: Floats = np.where(positive, grown, np.maximum(last + moved, lowest))
    if timeline and timeline.name in history.driver_names:  # the time may be a driver too, and it does not fade
        projected[..., history.driver_names.index(timeline.name)] = timeline.start + time * timeline.step
    return projected
