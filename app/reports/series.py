"""The series that a chart has room for: their history, the backtest's forecasts of it, and the fan beyond it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from app.reports.marks import Mark, marks_of
from models.core.errors import InputError, Notice
from models.core.schema import Frozen
from models.core.table import Cell
from models.evaluation.metrics import measure
from models.evaluation.scores import Evaluation, PredictedRow
from models.serving.actuals import Actual
from models.serving.outlook import ForecastRow, Outlook
from models.serving.prediction import Predictor
from models.serving.scenarios import forecast
from models.stored.model import Model

MOST_SERIES = 32
MOST_HISTORY = 240
FAN_LEVELS = (0.8, 0.95)
FAN_STEPS = (3, 28)

_Row = TypeVar("_Row", ForecastRow, Actual)


class Line(Frozen):
    time: list[Cell]
    value: list[float | None]


class Band(Frozen):
    level: float
    lower: list[float]
    upper: list[float]


class Fan(Line):
    """The steps after the last row, with every driver projected."""

    bands: list[Band]


class Series(Frozen):
    group: Cell
    n_rows: int
    error: float | None
    """The last evaluation's metric for this series alone, with true drivers. Null where the backtest is a sample."""
    history: Line
    """The latest rows."""
    rolling: list[Line]
    """The backtest's forecasts from each origin, with true drivers. Each starts at its origin's actual value."""
    held_out: Line
    """The predictions of a holdout or of cross-validation, with true drivers."""
    fan: Fan | None
    marks: list[Mark]


def largest_series(model: Model, among: Iterable[int]) -> list[int]:
    """The group numbers with the largest latest values, in the order of their names."""
    panel, numbers = model.panel(), list(among)
    sizes = np.abs(panel.target[panel.last_rows[numbers]])
    largest = [numbers[index] for index in np.argsort(-sizes, kind="stable")[:MOST_SERIES]]
    return sorted(largest, key=lambda number: _line_2_before_line_10(model.group_labels[number]))


def recent_history(model: Model, number: int, most: int = MOST_HISTORY) -> Line:
    history, timeline = model.history, model.timeline
    assert timeline
    rows = np.flatnonzero(np.equal(history.group, number))[-most:]
    return Line(time=[timeline.label(steps) for steps in history.time[rows]], value=history.target[rows].tolist())


def describe_series(model: Model) -> tuple[list[Series], list[Notice]]:
    """The series to draw, and the warnings that go with their fans."""
    if model.timeline is None:
        return [], []
    numbers = largest_series(model, range(len(model.group_labels)))
    try:
        fans, notices = _fans(model, [model.group_labels[number] for number in numbers])
    except InputError as refusal:
        fans, notices = {}, [Notice(refusal.code, f"There is no forecast to draw. {refusal.message}")]
    series, evaluation = [], model.card.evaluations[-1]
    for number in numbers:
        label, history = model.group_labels[number], recent_history(model, number)
        own = {scheme: [row for row in rows if row.group == label] for scheme, rows in model.backtests.items()}
        error = _own_error(evaluation, len(model.backtests[evaluation.scheme]), own[evaluation.scheme])
        rolling, drawn = own.pop("rolling", []), set(history.time)
        held_out = [row for rows in own.values() for row in rows if row.time in drawn]
        series.append(
            Series(
                group=label,
                n_rows=model.history.group.count(number),
                error=error,
                history=history,
                rolling=_from_each_origin(model, history, [row for row in rolling if row.time in drawn]),
                held_out=Line(time=[row.time for row in held_out], value=[row.predicted for row in held_out]),
                fan=fans.get(label),
                marks=marks_of(model, number, history.time),
            )
        )
    told = {notice.code for notice in model.card.warnings}
    return series, [notice for notice in notices if notice.code not in told]


def by_group(rows: Iterable[_Row]) -> dict[Cell, list[_Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.group].append(row)
    return groups


def one_of_each_kind(notices: Iterable[Notice]) -> list[Notice]:
    """The fullest warning of each code, since every scenario and level words its own."""
    kinds = defaultdict(list)
    for notice in notices:
        kinds[notice.code].append(notice)
    return [max(alike, key=lambda notice: len(notice.message)) for alike in kinds.values()]


def _line_2_before_line_10(label: Cell) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(label).casefold())


def _own_error(evaluation: Evaluation, n_stored: int, rows: list[PredictedRow]) -> float | None:
    if n_stored < evaluation.true_drivers.n:
        return None
    actual, predicted = np.array([(row.actual, row.predicted) for row in rows], dtype=float).reshape(-1, 2).T
    error: float | None = getattr(measure(actual, predicted), evaluation.metric)
    return error


def _fans(model: Model, labels: list[Cell]) -> tuple[dict[Cell, Fan], list[Notice]]:
    predictor, steps = Predictor(model), int(np.clip(round(model.calibration.horizon), *FAN_STEPS))
    outlook = Outlook(rounds=steps).model_copy(update={"groups": labels if model.card.group else None})
    forecasts = [forecast(predictor, outlook.model_copy(update={"level": level})) for level in FAN_LEVELS]
    by_level = {each.level: by_group(each.scenarios["baseline"]) for each in forecasts}
    fans = {
        label: Fan(
            time=[row.time for row in rows],
            value=[row.value for row in rows],
            bands=[
                Band(level=level, lower=[row.lower for row in at[label]], upper=[row.upper for row in at[label]])
                for level, at in by_level.items()
            ],
        )
        for label, rows in by_level[FAN_LEVELS[0]].items()
    }
    return fans, one_of_each_kind(notice for each in forecasts for notice in each.warnings)


def _from_each_origin(model: Model, history: Line, rows: list[PredictedRow]) -> list[Line]:
    assert model.timeline
    steps, splits = model.timeline.steps(history.time), defaultdict(list)
    for row in rows:
        splits[row.split].append(row)
    lines = []
    for scored in splits.values():
        first = history.time.index(scored[0].time)
        horizons = np.maximum(1, np.round(steps[first] - steps[:first]))
        origin = np.flatnonzero(horizons >= (scored[0].horizon or 1))[-1:].tolist()
        lines.append(
            Line(
                time=[history.time[at] for at in origin] + [row.time for row in scored],
                value=[history.value[at] for at in origin] + [row.predicted for row in scored],
            )
        )
    return lines
