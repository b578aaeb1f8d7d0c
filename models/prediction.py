"""Answering rows with a stored model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from models.cautions import DriverRanges, check_constant, check_horizon, check_level
from models.cells import to_numbers
from models.errors import InputError, Notice
from models.inputs import GroupIndex, match_columns
from models.model import Model
from models.paths import SLACK, predict_along_smooth_paths, predict_levels, rows_before
from models.schema import Floats, Ints
from models.table import Cell
from models.workload import MAX_STEPS

DEFAULT_LEVEL = 0.8
MAX_POINTS = 10_000_000
"""Rows times steps ahead, in one request."""

_SEEN = Notice("time_in_history", "The model was fitted on this time, so the answer flatters it. See its backtest.")
_NEW_GROUP = Notice(
    "unknown_group", "A row's group is missing or new to the model, so it is treated as an average one."
)


@dataclass(slots=True)
class Predictions:
    value: Floats
    lower: Floats
    upper: Floats
    times: Sequence[Cell] | None
    groups: Sequence[Cell] | None
    warnings: list[Notice]


class Predictor:
    """A model made ready to answer quickly. Build it once; any thread may use it."""

    def __init__(self, model: Model) -> None:
        self.model, self.card = model, model.card
        self.history = history = model.panel()
        self.forecaster = model.fitted.bind(history)
        self.groups = GroupIndex(model)
        self.ranges = DriverRanges(model, history)
        self.nbytes = (
            200_000
            + 20 * (history.drivers.nbytes + history.time.nbytes)
            + 1000 * sum(map(len, model.backtests.values()))
        )
        """A generous guess, for sizing caches."""
        self._of_changes = model.card.form == "changes"
        # The last entry serves a group that the model has not seen.
        self._last_time = np.append(history.time[history.last_rows], history.time.max())
        self._layout = lru_cache(16)(partial(match_columns, model))
        self._widths = lru_cache(16)(lambda level: model.calibration.multiplier(level) * model.calibration.scale)

    def predict_rows(self, rows: Sequence[Mapping[str, Cell]], level: float = DEFAULT_LEVEL) -> Predictions:
        if len(rows) == 1:
            return self._predict({name: (cell,) for name, cell in rows[0].items()}, 1, level)
        # Rows may spell a name differently, or leave out the time, so each spelling of a whole row is matched.
        layouts = {names: self._layout(names) for names in set(map(tuple, rows))}
        if len(layouts) == 1:
            cells = zip(*(row.values() for row in rows), strict=True)
            return self._predict(dict(zip(rows[0], cells, strict=True)), len(rows), level)
        card, columns = self.card, dict[str, list[Cell]]()
        for number, row in enumerate(rows):
            layout = layouts[tuple(row)]
            spellings = [*zip(layout.drivers, card.features, strict=True), *layout.constants.items()]
            for given, name in (*spellings, (layout.time, card.time), (layout.group, card.group)):
                if given and name:
                    if name not in columns:
                        columns[name] = [None] * len(rows)
                    columns[name][number] = row[given]
        return self._predict(columns, len(rows), level)

    def predict(self, columns: Mapping[str, Sequence[Cell]], level: float = DEFAULT_LEVEL) -> Predictions:
        lengths = set(map(len, columns.values()))
        if len(lengths) > 1:
            raise InputError("ragged_columns", "Every column must have the same number of values.")
        return self._predict(columns, max(lengths, default=0), level)

    @np.errstate(all="ignore")
    def _predict(self, columns: Mapping[str, Sequence[Cell]], count: int, level: float) -> Predictions:
        if not count:
            raise InputError("no_rows", "There is no row to predict.")
        model, layout = self.model, self._layout(tuple(columns))
        cells = [columns[name] for name in layout.drivers]
        drivers = to_numbers(cells, layout.drivers) if cells else np.empty((count, 0))
        warnings = check_level(model.calibration, level)
        for given, name in layout.constants.items():
            warnings += check_constant(name, model.constants[name], columns[given])

        labels = None
        if self.card.group is None:
            group = np.zeros(count, dtype=np.intp)
        else:
            labels = columns[layout.group] if layout.group else [None] * count
            group = self.groups.numbers(labels, must_be_known=self._of_changes)
            warnings += [_NEW_GROUP] if group.min() < 0 and not self.card.settings.get("preset") else []
        warnings += self.ranges.check(drivers, group)

        if model.timeline is None:
            times, elapsed, values = None, None, predict_levels(self.forecaster, group, np.zeros(count), drivers)
        else:
            times, time = self._read_times(columns[layout.time] if layout.time else [None] * count, group)
            values, elapsed = self._forecast(group, time, drivers, warnings)
        return Predictions(*self.finish(values, self._widths(level)[group], elapsed), times, labels, warnings)

    def finish(self, values: Floats, widths: Floats, elapsed: Floats | None) -> tuple[Floats, Floats, Floats]:
        """The values and their intervals, inside the model's bounds."""
        hold = self.model.bounds.hold
        values = hold(values)
        lower, upper = self.model.calibration.interval(values, widths, elapsed)
        if np.count_nonzero(finite := np.isfinite(upper - lower)) < finite.size:
            rows = np.flatnonzero(~finite.reshape(len(values), -1).all(axis=1)) + 1
            raise InputError("no_finite_answer", "The model has no finite answer so far from its history.", rows=rows)
        return values, hold(lower), hold(upper)

    def _read_times(self, cells: Sequence[Cell], group: Ints) -> tuple[Sequence[Cell], Floats]:
        timeline = self.model.timeline
        assert timeline
        if None in cells:
            following = {number: timeline.label(self._last_time[number] + 1) for number in set(group.tolist())}
            cells = [
                following[number] if cell is None else cell for cell, number in zip(cells, group.tolist(), strict=True)
            ]
        return cells, timeline.steps(cells)

    def _forecast(self, group: Ints, time: Floats, drivers: Floats, warnings: list[Notice]) -> tuple[Floats, Floats]:
        history = self.history
        elapsed = time - self._last_time[group]
        ahead = elapsed.tolist()
        in_history, furthest = min(ahead) < SLACK, max(ahead)
        warnings += check_horizon(self.model.calibration, furthest)
        warnings += [_SEEN] if in_history else []
        check_reach(furthest, len(time) if self._of_changes else 1, self.card.time)
        if not self._of_changes:
            return predict_levels(self.forecaster, group, time, drivers), elapsed
        origin = history.last_rows[group]
        if in_history:
            origin = rows_before(history, group, time)
            if len(rows := np.flatnonzero(origin < 0)):
                message = (
                    "A model of changes needs an earlier row to start from; this time is its series' first, or before."
                )
                raise InputError("time_before_history", message, rows=rows + 1, columns=[self.card.time or ""])
            elapsed = time - history.time[origin]
            check_reach(float(elapsed.max()), len(time), self.card.time)
        return predict_along_smooth_paths(self.forecaster, history, origin, time, drivers), elapsed


def check_reach(steps: float, paths: int, time_name: str | None) -> None:
    if steps > MAX_STEPS:
        message = f"That is {steps:,.0f} steps ahead; the limit is {MAX_STEPS:,}."
        raise InputError("horizon_too_far", message, columns=[time_name or ""])
    if steps * paths > MAX_POINTS:
        message = f"Rows times steps ahead is {steps * paths:,.0f}; the limit is {MAX_POINTS:,}. Send fewer rows."
        raise InputError("request_too_large", message)
