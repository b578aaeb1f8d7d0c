"""A reply's rows as sums of cells: a series' own steps, a period's steps, a sum's parts, or all the groups.

A cell is one series at one time. It is forecast, or it has happened and has no error.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.core.errors import InputError, Notice, listing
from models.core.schema import Floats, Ints, Mask
from models.core.table import Cell
from models.data.hierarchy import counted_once, describe, named_as_total
from models.data.panel import Panel
from models.data.paths import SLACK
from models.serving.future import Future
from models.serving.prediction import Predictor
from models.serving.trajectory import Trajectory
from models.totals.periods import MOST_STEPS
from models.totals.sums import Cells, Sums


@dataclass(frozen=True)
class Past:
    """Actual values at whole steps. A row that the table lacks lies on the line between its neighbours."""

    group: Ints
    time: Floats
    value: Floats
    is_gap: Mask

    @classmethod
    def since(cls, history: Panel, group: Ints, start: float) -> "Past":
        first, last = history.time[history.first_rows[group]], history.time[history.last_rows[group]]
        counts = np.maximum(0, np.floor(last - np.maximum(first, start) + SLACK) + 1).astype(np.intp)
        back = np.repeat(counts.cumsum(), counts) - 1 - np.arange(counts.sum())
        group, time = group.repeat(counts), last.repeat(counts) - back
        span = np.ptp(history.time) + 1
        known, wanted = history.group * span + history.time, group * span + time
        nearest = np.minimum(np.searchsorted(known, wanted - SLACK), len(known) - 1)
        is_gap = np.abs(known[nearest] - wanted) > SLACK
        value = np.where(is_gap, np.interp(wanted, known, history.target), history.target[nearest])
        return cls(group, time, value, is_gap)


class Ledger:
    """The cells that a forecast's rows are made from: the future's, then the past's."""

    def __init__(self, predictor: Predictor, future: Future, *, totals: bool) -> None:
        self.predictor, self.future, self.with_totals = predictor, future, totals
        time, start = future.time[future.is_new], np.inf
        if totals or future.bottom_up:
            _refuse_unshared_times(future)
        if totals or future.bottom_up or future.periods:
            start = future.periods.edge(time.min(), -1) - 1 if future.periods else time.min()
        self.past = past = Past.since(predictor.history, future.group, start)
        self.cells = Cells(
            np.append(future.row_group, past.group),
            np.append(time, past.time),
            np.append(future.elapsed[future.is_new], np.zeros(len(past.time))),
        )
        self.period = future.periods.number(self.cells.time) if future.periods else self.cells.tick
        if (self.period[len(time) :] >= self.period[: len(time)].min()).any():  # a row may count an actual value
            predictor.check_ahead(0)

    def entries(self, ahead: Floats, past: Floats | float = 0.0) -> Floats:
        """From (series, points, ...) to (cells, ...)."""
        before = np.broadcast_to(past, (len(self.past.time), *ahead.shape[2:]))
        return np.concatenate([ahead[self.future.is_new], before])

    @cached_property
    def by_series(self) -> "Tally":
        """One row for each shown series in each period of its future."""
        future, cells, span = self.future, self.cells, self.period.max() + 1
        place = np.full(len(self.predictor.model.group_labels), -1)
        place[future.group[future.shown]] = np.arange(future.shown.sum())
        key = place[cells.group] * span + self.period
        own = np.flatnonzero((key >= 0) & (cells.elapsed > 0))
        keys, first, row = np.unique(key[own], return_index=True, return_inverse=True)

        members = [np.flatnonzero(~np.isin(cells.group, list(future.bottom_up)))]
        wanted = [key[members[0]]]
        for whole, parts in future.bottom_up.items():
            members.append(np.flatnonzero(np.isin(cells.group, parts)))
            wanted.append(place[whole] * span + self.period[members[-1]])
        sums = _sums_with_keys(cells, np.concatenate(members), np.concatenate(wanted), keys)
        labels = self.predictor.model.group_labels
        groups = [labels[number] for number in cells.group[own[first]].tolist()]
        return Tally(self, sums, Sums(cells, own, row, len(keys)), self._time_labels(own[first]), groups)

    @cached_property
    def counted(self) -> Ints:
        return counted_once(self.future.group[self.future.shown], self.predictor.aggregates)

    @cached_property
    def total(self) -> "Tally":
        """One row for each period in which a counted series is forecast."""
        members = np.flatnonzero(np.isin(self.cells.group, self.counted))
        ahead = members[self.cells.elapsed[members] > 0]
        keys, first = np.unique(self.period[ahead], return_index=True)
        sums = _sums_with_keys(self.cells, members, self.period[members], keys)
        return Tally(self, sums, sums, self._time_labels(ahead[first]), [None] * len(keys))

    def warnings(self) -> list[Notice]:
        tallies = [self.by_series, *([self.total] if self.with_totals else [])]
        return [
            *self._gap_warnings(tallies),
            *self._start_warnings(),
            *(self.total_warnings() if self.with_totals else []),
        ]

    def total_warnings(self) -> list[Notice]:
        future, labels = self.future, self.predictor.model.group_labels
        left_out = set(future.group[future.shown].tolist()).difference(self.counted.tolist())
        warnings = [describe(each, labels) for each in self.predictor.aggregates if each.group in left_out]
        if len(self.counted) > 1 and (named := [labels[each] for each in self.counted if named_as_total(labels[each])]):
            message = f"{listing(named)} is not the sum of other series, so it is counted. If wrongly, choose `groups`."
            warnings.append(Notice("may_count_twice", message))
        is_counted = np.isin(future.group, self.counted)
        if len(early := future.group[is_counted & (future.last_time < future.last_time[is_counted].max() - SLACK)]):
            message = (
                f"These end before the others, and count as forecast from there: {listing(labels[n] for n in early)}. "
                "Leave a series that has closed out of `groups`."
            )
            warnings.append(Notice("groups_end_early", message))
        return warnings

    def _start_warnings(self) -> list[Notice]:
        periods, first = self.future.periods, self.predictor.history.time.min()
        if periods is None or periods.number(np.array([first - 1]))[0] < self.period[self.cells.elapsed > 0].min():
            return []
        message = (
            f"The table begins at {periods.timeline.label(first)}, so the first {periods.name}'s sum is not whole."
        )
        return [Notice("period_incomplete", message)]

    def _gap_warnings(self, tallies: Iterable["Tally"]) -> list[Notice]:
        past, labels = self.past, self.predictor.model.group_labels
        uses = np.bincount(np.concatenate([tally.sums.cell for tally in tallies]), minlength=len(self.period))
        if not len(gaps := np.flatnonzero(past.is_gap & (uses[len(self.future.row_group) :] > 0))):
            return []
        named = (
            f"{self.future.timeline.label(time)}" + ("" if labels[group] is None else f" ({labels[group]})")
            for time, group in zip(past.time[gaps], past.group[gaps], strict=True)
        )
        message = f"The sums need rows that the table lacks, so these are interpolated: {listing(named, quoted=False)}."
        return [Notice("gaps_filled", message)]

    def _time_labels(self, cell: Ints) -> list[Cell]:
        future = self.future
        numbers, first, which = np.unique(self.period[cell], return_index=True, return_inverse=True)
        if future.periods:
            labels = [future.periods.label(number) for number in numbers.tolist()]
        else:
            labels = [future.timeline.label(time) for time in self.cells.time[cell[first]]]
        return [labels[index] for index in which.tolist()]


@dataclass(frozen=True)
class Tally:
    ledger: Ledger
    sums: Sums
    own: Sums
    """Each row's own future steps, even where its value comes from its parts."""
    time: list[Cell]
    group: list[Cell]

    def add(self, ahead: Floats) -> Floats:
        """From (series, points, ...) to (rows, ...). The past adds nothing."""
        return self.sums.add(self.ledger.entries(ahead))

    def mean(self, ahead: Floats) -> Floats:
        counts = np.bincount(self.own.sum, minlength=self.own.count)
        return self.own.add(self.ledger.entries(ahead)) / counts[:, None]

    def mean_total(self, ahead: Floats) -> Floats:
        """The counted series' sum, on average over each row's future steps. NaN where one of them has none."""
        pieces, row = self.sums.by_series
        means = pieces.add(self.ledger.entries(ahead)) / pieces.add(self.ledger.entries(np.ones(ahead.shape)))
        return np.bincount(row, means).astype(float)

    def last_whole_period(self) -> Floats:
        """The actual sum of each row's series in their last whole period. NaN where the table holds none."""
        future, history = self.ledger.future, self.ledger.predictor.history
        periods = future.periods
        assert periods
        past = Past.since(history, future.group, future.last_time.min() - 2 * MOST_STEPS)
        latest = periods.number(history.time[history.last_rows] + 1) - 1
        counted = periods.number(past.time) == latest[past.group]
        actual = np.bincount(past.group[counted], past.value[counted], len(latest)).astype(float)
        actual = np.where(latest > periods.number(history.time.min(keepdims=True) - 1), actual, np.nan)
        (pieces, row), group = self.sums.by_series, self.ledger.cells.group
        return np.bincount(row, pieces.add(actual[group]) / pieces.add(np.ones(len(group)))).astype(float)

    @cached_property
    def last_cell(self) -> Ints:
        """Each row's last future step, as an index among the future's new points."""
        return np.asarray(self.own.cell[np.bincount(self.own.sum).cumsum() - 1])

    @cached_property
    def actual(self) -> list[float | None]:
        ledger = self.ledger
        nothing = np.zeros(ledger.future.time.shape)
        amounts, counts = (self.sums.add(ledger.entries(nothing, past)) for past in (ledger.past.value, 1.0))
        return [amount if count else None for amount, count in zip(amounts.tolist(), counts.tolist(), strict=True)]

    def interval(self, trajectory: Trajectory) -> tuple[Floats, Floats, Floats]:
        ledger, sides = self.ledger, (trajectory.value, trajectory.lower, trajectory.upper)
        value, lower, upper = (ledger.entries(side, ledger.past.value) for side in sides)
        return self.sums.interval(value, lower, upper, ledger.predictor.error_correlation)


def _sums_with_keys(cells: Cells, cell: Ints, key: Ints, keys: Ints) -> Sums:
    """One sum for each of the sorted `keys`. A cell with any other key is in none."""
    number = np.minimum(np.searchsorted(keys, key), len(keys) - 1)
    kept = keys[number] == key
    return Sums(cells, cell[kept], number[kept], len(keys))


def _refuse_unshared_times(future: Future) -> None:
    behind = future.last_time.max() - future.last_time
    if (np.abs(behind - behind.round()) > SLACK).any():
        message = (
            "The groups' rows fall at different times, so they cannot be added up. Choose `groups` that share them."
        )
        raise InputError("times_not_shared", message, columns=[future.timeline.name])
