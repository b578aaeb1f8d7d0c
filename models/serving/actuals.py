"""A model's history, summed as a forecast's rows are, for charts and workbooks to show before them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from models.core.schema import Ints
from models.core.table import Cell
from models.data.hierarchy import counted_once
from models.data.paths import SLACK
from models.serving.future import Future, future_of
from models.serving.outlook import Outlook
from models.serving.prediction import Predictor
from models.serving.tally import Past


class Actual(NamedTuple):
    time: Cell
    group: Cell
    value: float


def actuals(
    predictor: Predictor, outlook: Outlook, among: Sequence[int] | None = None
) -> tuple[list[Actual], list[Actual]]:
    """The rows, and the totals if they were asked for. With `sum_by` there are only whole periods.

    `among` limits the rows to some group numbers. The totals still count every series.
    """
    future = future_of(predictor, outlook, scenarios=1)
    shown, labels = future.group[future.shown], predictor.model.group_labels
    wanted = shown if among is None else among
    rows = [row for group in wanted for row in _added(predictor, future, np.array([group]), labels[group])]
    counted = counted_once(shown, predictor.aggregates)
    return rows, list(_added(predictor, future, counted, None)) if outlook.totals else []


def _added(predictor: Predictor, future: Future, group: Ints, label: Cell) -> Iterator[Actual]:
    """Up to where the first of the series ends. One that has not begun adds nothing."""
    history, periods = predictor.history, future.periods
    if periods is None and len(group) == 1:
        rows = slice(history.first_rows[group[0]], history.last_rows[group[0]] + 1)
        for time, value in zip(history.time[rows].tolist(), history.target[rows].tolist(), strict=True):
            yield Actual(future.timeline.label(time), label, value)
        return
    past, end = Past.since(history, group, -np.inf), history.time[history.last_rows[group]].min()
    period = periods.number(past.time) if periods else np.round(past.time - end).astype(np.intp)
    whole = past.time < end + SLACK
    if periods:
        whole &= ~np.isin(period, periods.number(np.array([past.time.min() - 1, end + 1])))
    numbers, which = np.unique(period[whole], return_inverse=True)
    for number, value in zip(numbers.tolist(), np.bincount(which, past.value[whole]).tolist(), strict=True):
        yield Actual(periods.label(number) if periods else future.timeline.label(end + number), label, value)
