"""The paths of drivers along which a model rolls its history forward."""

import numpy as np
from pydantic import Field

from models.core.schema import Count, Floats, Frozen, Ints, Number
from models.data.panel import Panel, Paths
from models.data.timeline import SLACK as SLACK

MAX_STEPS = 1000  # the furthest that any path runs from its origin


def rows_before(history: Panel, group: Ints, time: Floats) -> Ints:
    """The latest row of each `group` that is earlier than `time`, or -1."""
    span = np.ptp(history.time) + 2
    within = np.clip(time - history.time.min() - SLACK, -0.5, span - 1)
    rows = np.searchsorted(history.group * span + history.time - history.time.min(), group * span + within) - 1
    return np.where(history.group[rows] == group, rows, -1)


def steady_paths(history: Panel, ends: Paths, points: int) -> Paths:
    """The way to the single point of each path, by whole steps, with every driver growing at a steady rate."""
    origin = ends.origin
    start = history.time[origin, None]
    elapsed = ends.time - start
    # Less than half a step joins the stride before it: a fare round that comes a few days late is still one round.
    whole = np.arange(1.0, points + 1)
    travelled = np.where(whole + 0.5 > elapsed, elapsed, whole)
    share = (travelled / elapsed)[:, :, None]
    before, after = history.drivers[origin][:, None], ends.drivers
    positive = np.minimum(before, after) > 0
    ratio = np.divide(after, before, out=np.ones_like(after), where=positive)
    drivers = np.where(positive, before * ratio**share, before + (after - before) * share)
    return Paths(origin, ends.group, start + travelled, drivers)


class DriverProjection(Frozen):
    """A driver's future where no scenario gives it: its median recent change, fading, and never changing sign.

    It is stored with each model. The defaults are those of models that were stored without it.
    """

    changes: Count = Field(5, ge=1, le=100)
    """How many recent changes the median is of: enough to outvote a shock and its rebound."""
    damping: Number = Field(0.9, gt=0, lt=1)
    """The share of the change that is left after each step. No trend is trusted for ever."""

    def project(self, history: Panel, origin: Ints, time: Floats) -> Floats:
        """Each driver at each (paths, points) `time`."""
        back = np.minimum(np.arange(self.changes, -1, -1), history.position[origin][:, None])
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
        moved = trend * self.damping * (1 - self.damping**elapsed) / (1 - self.damping)
        last = recent[:, -1:]
        lowest = np.where((recent >= 0).all(axis=1, keepdims=True), 0, -np.inf)
        grown = last * np.exp(np.clip(moved, -30, 30))
        projected: Floats = np.where(positive, grown, np.maximum(last + moved, lowest))
        timeline = history.timeline
        if timeline and timeline.name in history.driver_names:  # the time may be a driver too, and it does not fade
            projected[..., history.driver_names.index(timeline.name)] = timeline.start + time * timeline.step
        return projected
