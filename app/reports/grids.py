"""Paths through time as a table that fits a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Protocol

from models.core.table import Cell

MOST_COLUMNS = 6
MOST_TIMES = 60
MOST_PATHS = 200


class Estimate(Protocol):
    """A row of a forecast, of its totals or of its differences."""

    @property
    def time(self) -> Cell: ...
    @property
    def value(self) -> float: ...
    @property
    def lower(self) -> float: ...
    @property
    def upper(self) -> float: ...


class Point(NamedTuple):
    time: Cell
    value: Any
    lower: float
    upper: float


@dataclass(frozen=True)
class Grid:
    columns: list[Cell]
    rows: list[tuple[Cell, list[Estimate | None]]]
    note: str
    """What was left out."""


def grid_of(paths: Mapping[Any, Sequence[Estimate]]) -> Grid:
    """A few paths stand side by side, with time running down. More take a row each, at a few of the times."""
    by_time = {name: {row.time: row for row in rows} for name, rows in islice(paths.items(), MOST_PATHS)}
    every: list[Any] = list({time for rows in by_time.values() for time in rows})
    every.sort()
    side_by_side = len(paths) <= MOST_COLUMNS
    most = MOST_TIMES if side_by_side else MOST_COLUMNS
    stride = -(-len(every) // most)
    times = every[::-stride][::-1]
    notes = [f"{len(times)} of {len(every):,} times are shown."] * (len(times) < len(every))
    notes += [f"The first {MOST_PATHS} of {len(paths):,} series are shown."] * (len(paths) > MOST_PATHS)
    if side_by_side:
        rows = [(time, [path.get(time) for path in by_time.values()]) for time in times]
    else:
        rows = [(name, [path.get(time) for time in times]) for name, path in by_time.items()]
    return Grid(list(by_time) if side_by_side else times, rows, " ".join(notes))
