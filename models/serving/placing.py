"""Where a request's rows stand in a model's series and time. None of it depends on their drivers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.core.errors import InputError, Notice
from models.core.schema import Floats, Ints, Mask
from models.core.table import Cell
from models.data.panel import Panel
from models.data.paths import MAX_STEPS, SLACK, rows_before
from models.data.timeline import Timeline
from models.serving.inputs import GroupIndex
from models.serving.warnings import Doubts, check_horizon, check_level
from models.stored.model import Model

MAX_POINTS = 2_000_000
"""Rows times steps ahead in one request, for a method that walks through every step."""

_SEEN = Notice("time_in_history", "The model was fitted on this time, so the answer flatters it. See its backtest.")
_NEW_GROUP = Notice(
    "unknown_group", "A row's group is missing or new to the model, so it is treated as an average one."
)


@dataclass(frozen=True, slots=True)
class Places:
    group: Ints
    time: Floats
    origin: Ints
    """The history's row that each follows; -1 for a model that needs none."""
    at_start: Mask | None
    """The rows that ask for their series' first time. Nothing comes before it, so they get its value."""
    widths: Floats
    """Half of each interval's width."""
    time_labels: Sequence[Cell] | None
    warnings: list[Notice]
    nearest: float = math.inf
    """The fewest steps by which a row follows its series' last."""


class Placer:
    def __init__(self, model: Model, history: Panel) -> None:
        self.groups, self.doubts = GroupIndex(model), Doubts(model)
        self._model, self._history = model, history
        self._needs_origin = model.fitted.needs_origin
        # The last entry serves a group that the model has not seen.
        self._last_time = np.append(history.time[history.last_rows], history.time.max())

    def place_one(self, time: Cell, label: Cell, level: float) -> Places:
        return self.place([time], [label], level)

    def place(self, times: Sequence[Cell], labels: Sequence[Cell], level: float) -> Places:
        model, calibration = self._model, self._model.calibration
        warnings = check_level(calibration, level)
        if model.card.group is None:
            group = np.zeros(len(labels), dtype=np.intp)
        else:
            group = self.groups.numbers(labels, must_be_known=self._needs_origin)
            warnings += [_NEW_GROUP] if group.min() < 0 and not model.card.settings.get("preset") else []
        widths = calibration.multiplier(level) * calibration.scale[group]
        warnings += self.doubts.about(group)
        if model.timeline is None:
            return Places(group, np.zeros(len(group)), np.full(len(group), -1), None, widths, None, warnings)

        times, time = self._read_times(model.timeline, times, group)
        elapsed = time - self._last_time[group]
        nearest = float(elapsed.min())
        in_history = nearest < SLACK
        warnings += check_horizon(calibration, elapsed.max())
        warnings += [_SEEN] if in_history else []
        origin, at_start = np.full(len(group), -1), None
        if self._needs_origin:
            origin = self._history.last_rows[group]
            if in_history:
                at_start = np.abs(time - self._history.time[self._history.first_rows[group]]) < SLACK
                time = time + at_start * 2 * SLACK
                origin = self._rows_before(group, time)
            elapsed = time - self._history.time[origin]
        check_reach(elapsed.max(), len(time) if model.fitted.walks else 1, model.timeline.name)
        return Places(
            group, time, origin, at_start, calibration.widen(widths, group, time, elapsed), times, warnings, nearest
        )

    def _read_times(self, timeline: Timeline, cells: Sequence[Cell], group: Ints) -> tuple[Sequence[Cell], Floats]:
        """A row with no time means its series' next step."""
        missing = cells.count(None)
        if not missing:
            return cells, timeline.steps(cells)
        ends = self._last_time[group]
        if missing == len(cells) and not np.ptp(ends):
            label = timeline.label(ends[0] + 1)
            return [label] * missing, timeline.steps([label]).repeat(missing)
        following = {end: timeline.label(end + 1) for end in np.unique(ends).tolist()}
        cells = [following[end] if cell is None else cell for cell, end in zip(cells, ends.tolist(), strict=True)]
        return cells, timeline.steps(cells)

    def _rows_before(self, group: Ints, time: Floats) -> Ints:
        origin = rows_before(self._history, group, time)
        if len(rows := np.flatnonzero(origin < 0)):
            message = "A model of changes cannot look back to before its series' first row."
            raise InputError("time_before_history", message, rows=rows + 1, columns=[self._model.card.time or ""])
        return origin


def check_reach(steps: float, paths: int, time_name: str) -> None:
    if steps > MAX_STEPS:
        message = f"That is {steps:,.0f} steps ahead; the limit is {MAX_STEPS:,}."
        raise InputError("horizon_too_far", message, columns=[time_name])
    if steps * paths > MAX_POINTS:
        message = f"Rows times steps ahead is {steps * paths:,.0f}; the limit is {MAX_POINTS:,}. Send fewer rows."
        raise InputError("request_too_large", message)
