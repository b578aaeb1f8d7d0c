"""Scoring stored models on the rows that have arrived since they were trained.

A backtest's origins move with every retraining, so two versions' backtests cannot be compared. Here nothing is
refitted, and all versions answer the same rows: those that none of them has seen.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.core.errors import InputError, Notice, listing
from models.core.progress import no_progress
from models.core.schema import Floats, Frozen, Ints
from models.core.table import Cell, Table, name_key
from models.data.cells import label_numbers
from models.data.columns import numbers_of, numeric_column
from models.data.dataset import Dataset, filter_rows
from models.data.paths import SLACK
from models.data.seasonality import season_length
from models.data.time_axis import times_along
from models.evaluation.backtest import Backtest, predict_baselines, prepare_backtest
from models.evaluation.metrics import Metrics
from models.evaluation.splits import Scheme, Split
from models.serving.future import timeline_of
from models.serving.prediction import Predictions, Predictor
from models.spec import Spec

REVISED = 0.02  # a last known row that has moved by more than this was revised, or is in other units
FEWEST_TO_JUDGE = 4  # times: the series of one time miss together


class TrackedRow(Frozen):
    time: Cell
    group: Cell = None
    horizon: int
    """Steps after the series' last training row."""
    actual: float
    value: float
    lower: float
    upper: float


class Record(Frozen):
    """How one model did."""

    trained_until: Cell
    metrics: Metrics
    """Given the drivers' real values, where the table has them."""
    bias: float
    """The mean of value less actual, so above 0 the model ran high."""
    bias_pct: float | None
    """The same as a percentage of the actuals."""
    coverage: float
    """The share of the actuals that fell inside their intervals."""


class Tracking(Record):
    level: float
    projected_drivers: Metrics
    """Given only what was known at training. The gap to `metrics` is the cost of not knowing the drivers."""
    baselines: dict[str, Metrics]
    """From the same last training rows."""
    rows: list[TrackedRow]
    warnings: list[Notice]


@dataclass(frozen=True)
class _Later:
    """A table's rows after a model's history, by group and then time."""

    row: Ints  # in the table
    group: Ints
    time: Floats
    actual: Floats
    drivers: Floats  # NaN where the table has none

    def among(self, rows: Ints) -> "_Later":
        kept = np.isin(self.row, rows)
        return _Later(self.row[kept], self.group[kept], self.time[kept], self.actual[kept], self.drivers[kept])


@np.errstate(all="ignore")
def track(predictors: Sequence[Predictor], table: Table, level: float) -> tuple[Tracking, list[Record]]:
    """The first model in full, and the record of each."""
    first, warnings = predictors[0], list[Notice]()
    if len(targets := {name_key(each.card.target) for each in predictors}) > 1:
        raise InputError("targets_differ", f"These models forecast different columns: {listing(sorted(targets))}.")
    later = [_later_rows(each, table, warnings) for each in predictors]
    shared = later[0].row
    for each in later[1:]:
        shared = np.intersect1d(shared, each.row)
    if not len(shared):
        ends = listing(dict.fromkeys(map(_trained_until, predictors)), quoted=False)
        message = f"The table has no {first.card.target!r} to score after the last training row, which is of {ends}."
        raise InputError("no_later_rows", message)

    scored = [_Scored(each, rows.among(shared), level, warnings) for each, rows in zip(predictors, later, strict=True)]
    own, records = scored[0], [each.record() for each in scored]
    backtest, found = own.backtest, own.found
    if records[0].coverage < level / 2 and len(np.unique(own.later.time)) >= FEWEST_TO_JUDGE:
        message = f"Only {records[0].coverage:.0%} of the actuals fell inside the {level:.0%} intervals. Train again."
        warnings.append(Notice("intervals_missed", message))
    columns = (backtest.horizon, backtest.actual, found.value, found.lower, found.upper)
    rows = zip(own.times, own.groups, *(column.tolist() for column in columns), strict=True)
    baselines = predict_baselines(backtest, no_progress)
    tracking = Tracking(
        **dict(records[0]),
        level=level,
        projected_drivers=backtest.measure(own.predict(own.projected).value),
        baselines={name: backtest.measure(each.true_drivers) for name, each in baselines.items()},
        rows=[TrackedRow(**dict(zip(TrackedRow.model_fields, row, strict=True))) for row in rows],
        warnings=list(dict.fromkeys(warnings)),
    )
    return tracking, records


class _Scored:
    """One model's answers for the later rows, as `/predict` gives them."""

    def __init__(self, predictor: Predictor, later: _Later, level: float, warnings: list[Notice]) -> None:
        self.predictor, self.later, self.level = predictor, later, level
        labels = {time: timeline_of(predictor).label(time) for time in set(later.time.tolist())}
        self.times = [labels[time] for time in later.time.tolist()]
        self.groups = [predictor.model.group_labels[number] for number in later.group.tolist()]
        origin, gaps = predictor.history.last_rows[later.group], np.isnan(later.drivers)
        self.projected = predictor.pipeline.project_drivers(origin, later.time[:, None])[:, 0]
        if gaps.any():
            names = listing(name for name, gap in zip(predictor.card.features, gaps.T, strict=True) if gap.any())
            warnings.append(Notice("drivers_projected", f"Where the table lacks {names}, the projection stands in."))
        drivers = np.where(gaps, self.projected, later.drivers)
        self.found, self.backtest = self.predict(drivers), _as_backtest(predictor, replace(later, drivers=drivers))

    def predict(self, drivers: Floats) -> Predictions:
        card = self.predictor.card
        columns: dict[str, Sequence[Cell]] = dict(zip(card.features, drivers.T.tolist(), strict=True))
        for name, labels in card.categories.items():
            columns[name] = [labels[round(number)] for number in drivers[:, card.features.index(name)].tolist()]
        columns |= {timeline_of(self.predictor).name: self.times} | ({card.group: self.groups} if card.group else {})
        return self.predictor.predict(columns, self.level)

    def record(self) -> Record:
        actual, found = self.later.actual, self.found
        bias, size = float(np.mean(found.value - actual)), float(np.abs(actual).mean())
        return Record(
            trained_until=_trained_until(self.predictor),
            metrics=self.backtest.measure(found.value),
            bias=bias,
            bias_pct=100 * bias / size if size else None,
            coverage=float(np.mean((found.lower <= actual) & (actual <= found.upper))),
        )


def _trained_until(predictor: Predictor) -> Cell:
    return timeline_of(predictor).label(predictor.history.time.max())


def _later_rows(predictor: Predictor, table: Table, warnings: list[Notice]) -> _Later:
    card, history, timeline = predictor.card, predictor.history, timeline_of(predictor)
    actual = numbers_of(numeric_column(table, card.target, "target"))
    labels = table.column(card.group).values if card.group else [None] * table.n_rows
    row = filter_rows(table, Spec.model_validate({"target": card.target, "filter": card.spec.get("filter", {})}))
    times = times_along(timeline, table, row, warnings)
    row = row[np.isfinite(actual[row]) & np.array([times[each] is not None for each in row], dtype=bool)]
    group = predictor.groups.numbers([labels[each] for each in row], must_be_known=False)
    if unknown := dict.fromkeys(labels[each] for each in row[group < 0]):
        warnings.append(Notice("unknown_group", f"Not known to the model, and so not scored: {listing(unknown)}."))
    row, group = row[group >= 0], group[group >= 0]
    time = timeline.steps([times[each] for each in row]) if len(row) else np.empty(0)
    last = history.last_rows[group]
    seen = history.target[last]
    is_revised = (np.abs(time - history.time[last]) < SLACK) & (np.abs(actual[row] - seen) > REVISED * np.abs(seen))
    if is_revised.any():
        message = (
            f"These rows differ from the model's own last rows: {listing((row[is_revised] + 1).tolist())}. "
            "Part of its error may be a revision, or a change of units."
        )
        warnings.append(Notice("history_revised", message))

    order = np.lexsort((time, group))
    order = order[time[order] > history.time[last[order]] + SLACK]
    row, group, time = row[order], group[order], time[order]
    again = (np.diff(group, prepend=-1) == 0) & (np.diff(time, prepend=0) < SLACK)
    if len(repeats := row[again & (np.diff(actual[row], prepend=0) != 0)]):
        message = f"{timeline.name!r} has {times[repeats[0]]} more than once for one series."
        raise InputError("repeated_time", message, rows=repeats + 1, columns=[timeline.name])
    row, group, time = row[~again], group[~again], time[~again]
    drivers = np.column_stack(
        [*(_driver(predictor, table, name, row) for name in card.features), np.empty((len(row), 0))]
    )
    return _Later(row, group, time, actual[row], drivers)


def _has(table: Table, name: str) -> bool:
    return name_key(name) in (name_key(column.name) for column in table.columns)


def _driver(predictor: Predictor, table: Table, name: str, row: Ints) -> Floats:
    values = np.full(len(row), np.nan)
    if _has(table, name):
        cells = [table.column(name).values[each] for each in row]
        given = np.array([cell is not None for cell in cells], dtype=bool)
        if labels := predictor.card.categories.get(name):
            values[given] = label_numbers(name, [cell for cell in cells if cell is not None], labels)
        elif given.any():
            values = numbers_of(numeric_column(table, name, "driver"))[row]
    return values


def _as_backtest(predictor: Predictor, later: _Later) -> Backtest:
    """One split whose training rows are the model's history, so that baselines and metrics are the backtest's own."""
    history, card = predictor.history, predictor.card
    panel = replace(
        history,
        target=np.append(history.target, later.actual),
        drivers=np.concatenate([history.drivers, later.drivers]),
        time=np.append(history.time, later.time),
        group=np.append(history.group, later.group),
    )
    order = np.lexsort((panel.time, panel.group))
    dataset = Dataset(
        panel.take(order), order, card.target, card.group, constants={}, ceiling=None, column_names=[], warnings=[]
    )
    split = Split(np.flatnonzero(order < len(history)), np.flatnonzero(order >= len(history)))
    stated = card.spec.get("season")
    season = season_length(history.timeline, stated if isinstance(stated, int) else None)
    return prepare_backtest(dataset, Scheme("holdout", "later rows", [split], looks_ahead=True, season=season))
