"""The paths of drivers along which a model rolls its history forward."""

from collections.abc import Callable
from functools import lru_cache
from typing import Self, TypeVar

import numpy as np
from pydantic import Field

from models.core.schema import Count, Floats, Frozen, Ints, Mask, Number
from models.data.panel import Panel, Paths
from models.data.timeline import SLACK as SLACK

PLACES_KEPT = 128  # origins and times, for single rows
MAX_STEPS = 1000  # the furthest that any path runs from its origin
WEATHER = 0.8  # rain keeps less than this of a deviation to the next row, and a price or a population more
LEAST_MOVES = 20

T = TypeVar("T")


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
    stride: Count = Field(1, ge=1, le=1000)
    """The rows that one change spans. With a season that is a year's, since a few months or days show no trend."""
    least_persistence: Number = Field(0.0, ge=0, le=1)
    """A driver that keeps less of a deviation from row to row, as the weather does, returns to its last year's mean."""

    @classmethod
    def by_year(cls, steps_per_year: float) -> Self:
        yearly = cls()
        return cls(
            damping=yearly.damping ** (1 / steps_per_year), stride=round(steps_per_year), least_persistence=WEATHER
        )

    def project(self, history: Panel, origin: Ints, time: Floats) -> Floats:
        """Each driver at each (paths, points) `time`."""
        back = np.minimum(self.stride * np.arange(self.changes, -1, -1), history.position[origin][:, None])
        rows = origin[:, None] - back
        recent = history.drivers[rows]
        positive = (recent > 0).all(axis=1, keepdims=True)
        levels = np.log(recent, out=recent.copy(), where=positive)
        gaps = np.diff(history.time[rows])[:, :, None]
        changes = np.sort(np.diff(levels, axis=1) / np.where(gaps > 0, gaps, np.nan), axis=1)
        counts = -(-back[:, :1, None] // self.stride)
        middle = [np.take_along_axis(changes, index, axis=1) for index in (np.maximum(counts - 1, 0) // 2, counts // 2)]
        trend = np.nan_to_num(np.mean(middle, axis=0))

        elapsed = (time - history.time[origin][:, None])[:, :, None]
        moved = trend * self.damping * (1 - self.damping**elapsed) / (1 - self.damping)
        last = recent[:, -1:]
        lowest = np.where((recent >= 0).all(axis=1, keepdims=True), 0, -np.inf)
        grown = last * np.exp(np.clip(moved, -30, 30))
        projected: Floats = np.where(positive, grown, np.maximum(last + moved, lowest))
        if self.least_persistence and history.driver_names:
            persistence, mean = (each[history.series[origin], None] for each in self._noise(history))
            returning = mean + (last - mean) * persistence**elapsed
            projected = np.where(persistence < self.least_persistence, returning, projected)
        timeline = history.timeline
        if timeline and timeline.name in history.driver_names:  # the time may be a driver too, and it does not fade
            projected[..., history.driver_names.index(timeline.name)] = timeline.start + time * timeline.step
        return projected

    def _noise(self, history: Panel) -> tuple[Floats, Floats]:
        """Each series' drivers' persistence, by von Neumann's ratio, and their means over the last stride."""
        age = (history.last_rows[history.series] - np.arange(len(history)))[:, None]

        def mean_of(values: Floats, counted: Mask) -> Floats:
            total, count = (np.add.reduceat(each, history.first_rows) for each in (values * counted, 1.0 * counted))
            return np.asarray(total / np.maximum(count, 1))

        drivers, recent = history.drivers, age < self.changes * self.stride
        variance = mean_of((drivers - mean_of(drivers, recent)[history.series]) ** 2, recent)
        changes = mean_of(np.diff(drivers, axis=0, prepend=drivers[:1]) ** 2, recent & (history.position[:, None] > 0))
        persistence = 1 - changes / (2 * variance + 1e-300)
        # A price that has just made its first step has no persistence yet, but it seldom moves.
        moves = np.add.reduceat(
            recent & (np.diff(drivers, axis=0, prepend=drivers[:1]) != 0), history.first_rows, dtype=int
        )
        return np.where(moves >= LEAST_MOVES, persistence.clip(0, 1), 1), mean_of(drivers, age < self.stride)


Affine = Callable[[Ints, Floats, Floats], Floats]
"""From origins (paths,), times (paths, points) and inputs (paths, points, inputs) to (paths, points, outputs).

At a path's only point, the outputs are a constant plus a multiple of each input.
"""


def kept_by_place(compute: Callable[[Ints, Floats], T]) -> Callable[[Ints, Floats], T]:
    """The same function of (paths, 1) groups or origins and (paths, points) times, remembering single places.

    Single rows ask about the same few places again and again, whatever their drivers. Never change what it returns.
    """

    @lru_cache(PLACES_KEPT)
    def at(index: int, time: float) -> T:
        return compute(np.array([[index]]), np.array([[time]]))

    return lambda index, time: at(index.item(), time.item()) if time.size == 1 else compute(index, time)


def quick_for_one_row(affine: Affine, inputs: int) -> Affine:
    """The same function, which keeps its coefficients at single places, as `kept_by_place` does."""

    @lru_cache(PLACES_KEPT)
    def coefficients(origin: int, time: float) -> tuple[Floats, Floats]:
        found = affine(np.full(inputs + 1, origin), np.full((inputs + 1, 1), time), np.eye(inputs + 1)[:, None, 1:])
        return found[0, 0], found[1:, 0] - found[0, 0]

    def quick(origin: Ints, time: Floats, values: Floats) -> Floats:
        if time.size > 1:
            return affine(origin, time, values)
        constant, slopes = coefficients(origin.item(), time.item())
        return constant + values @ slopes

    return quick
