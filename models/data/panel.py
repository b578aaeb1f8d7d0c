"""The arrays that methods learn from and predict along."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.core.table import Cell
from models.data.timeline import Timeline


@dataclass(frozen=True)
class Panel:
    """Rows sorted by group, then time. A subset keeps its parent's group numbers, so some may be absent."""

    target: Floats  # (rows,)
    drivers: Floats  # (rows, drivers)
    time: Floats  # (rows,) counted in steps, a step being the median gap; the row's number in a table without time
    group: Ints  # (rows,)
    driver_names: tuple[str, ...]
    timeline: Timeline | None = None
    group_labels: Sequence[Cell] = (None,)  # by group number
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)  # a text driver holds its label's place here
    target_name: str = ""

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def first_rows(self) -> Ints:
        """Where each series that is present starts."""
        return np.flatnonzero(np.diff(self.group, prepend=-1))

    @cached_property
    def last_rows(self) -> Ints:
        return np.asarray(np.append(self.first_rows[1:], len(self)) - 1)

    @cached_property
    def series(self) -> Ints:
        """Each row's series, numbered from 0 among those present."""
        return np.repeat(np.arange(len(self.first_rows)), self.last_rows - self.first_rows + 1)

    @cached_property
    def position(self) -> Ints:
        """How many rows of its own series come before each row."""
        return np.asarray(np.arange(len(self)) - self.first_rows[self.series])

    @cached_property
    def switches(self) -> list[str]:
        """The drivers that have no values in between: those of text, and those that are only ever 0 or 1."""
        is_flag = ((self.drivers == 0) | (self.drivers == 1) | np.isnan(self.drivers)).all(axis=0)
        return [name for name, flag in zip(self.driver_names, is_flag, strict=True) if flag or name in self.categories]

    def take(self, rows: Ints | Mask) -> "Panel":
        return replace(self, **{name: getattr(self, name)[rows] for name in ("target", "drivers", "time", "group")})

    def keep_drivers(self, kept: list[int]) -> "Panel":
        if kept == list(range(len(self.driver_names))):
            return self
        names = tuple(self.driver_names[index] for index in kept)
        return replace(self, drivers=self.drivers[:, kept], driver_names=names)


@dataclass(frozen=True)
class Occurrence:
    """When an event is on, in steps."""

    name: str
    first: float
    last: float | None  # None if it lasts
    log_factor: float | None  # None for the size that was learnt under its name
    groups: Sequence[int] | None = None  # None for all

    def holds(self, group: Ints, time: Floats) -> Mask:
        on = (time > self.first - 1e-6) & (time < (np.inf if self.last is None else self.last + 1e-6))
        return on if self.groups is None else on & np.isin(group, self.groups)


@dataclass(slots=True)
class Paths:
    """Futures to predict. Each starts after one row of the history and visits its points in order.

    Points are at most about one step apart, and may be closer. A short path is padded by repeating its last point,
    so a point with no time elapsed must change nothing. Models of levels read only `group` and `drivers`.
    """

    origin: Ints  # (paths,) the history's row that each path follows; for a model of levels, -1 if there is none
    group: Ints  # (paths,) -1 for a group that the model has not seen
    time: Floats  # (paths, points)
    drivers: Floats  # (paths, points, drivers)
    events: tuple[Occurrence, ...] = ()  # those that a scenario adds


Forecaster = Callable[[Paths], Floats]
"""Gives the target at every point of every path, as (paths, points). One path's answer never depends on another."""
