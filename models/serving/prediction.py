"""Answering rows with a stored model."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Self

import numpy as np

from models.core.errors import ForbiddenError, InputError, Notice
from models.core.schema import Floats
from models.core.table import Cell
from models.data.cells import label_numbers, to_numbers
from models.data.hierarchy import Aggregate, find_aggregates
from models.data.panel import Paths
from models.data.paths import PLACES_KEPT
from models.evaluation.intervals import DEFAULT_LEVEL
from models.serving.bottom_up import expand_rows
from models.serving.inputs import Layout, match_columns
from models.serving.placing import Placer, Places
from models.serving.warnings import DriverRanges, check_constant
from models.stored.model import Model
from models.totals.sums import ErrorCorrelation

NEAREST_STEPS = 0.5  # a model of changes answers a time just after a row with that row's actual value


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

    hides_history = False

    def __init__(self, model: Model) -> None:
        self.model, self.card = model, model.card
        self.pipeline = model.pipeline()
        self.history = history = self.pipeline.history
        _ = self.pipeline.forecaster  # bound now, so that no request waits for it
        self._placer = Placer(model, history)
        self.groups, self.doubts = self._placer.groups, self._placer.doubts
        self.ranges = DriverRanges(model, history)
        self.error_correlation = model.error_correlation or ErrorCorrelation.usual(model.timeline)
        self.bottom_up = {each.group: np.array(each.parts) for each in model.aggregates or () if each.bottom_up}
        self.nbytes = (
            200_000
            + 20 * (history.drivers.nbytes + history.time.nbytes)
            + 1000 * sum(map(len, model.backtests.values()))
        )
        """A generous guess, for sizing caches."""
        self._layout = lru_cache(16)(partial(match_columns, model))
        self._multiplier = lru_cache(16)(model.calibration.multiplier)
        self._place_one = lru_cache(PLACES_KEPT, typed=True)(self._placer.place_one)

    @cached_property
    def aggregates(self) -> list[Aggregate]:
        """A model that was stored without them keeps its own answers for them, but does not count them twice."""
        stored = self.model.aggregates
        return find_aggregates(self.history, bottom_up=False) if stored is None else stored

    def hiding_history(self) -> Self:
        """The same model, for a caller who may see its forecasts but not the rows that it learnt from."""
        hiding = copy(self)
        hiding.hides_history = True
        return hiding

    def check_ahead(self, steps: float) -> None:
        """`steps` is how closely an answer follows its series' last row."""
        if self.hides_history and steps < NEAREST_STEPS:
            message = "A predict-only key can ask only about the future: half a step or more after a series' last row."
            raise ForbiddenError("key_predict_only", message)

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
            spellings += layout.time_parts.items()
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
        for name, known in self.card.categories.items():
            at = self.card.features.index(name)
            cells[at] = label_numbers(name, cells[at], known)
        drivers = to_numbers(cells, layout.drivers) if cells else np.empty((count, 0))
        places, labels = self._place(columns, layout, count, level)
        warnings = self.ranges.check(drivers, places.group) + places.warnings
        for given, name in layout.constants.items():
            warnings += check_constant(name, model.constants[name], columns[given])
        if self.bottom_up and not self.bottom_up.keys().isdisjoint(places.group.tolist()):
            interval = self._answer_by_parts(places, drivers, level, warnings)
        else:
            interval = self._answer(places, drivers, level)
        return Predictions(*interval, places.time_labels, labels, warnings)

    def _answer(self, places: Places, drivers: Floats, level: float) -> tuple[Floats, Floats, Floats]:
        self.check_ahead(places.nearest)
        values = self.pipeline.predict_rows(places.origin, places.group, places.time, drivers)
        if places.at_start is not None:
            values = np.where(places.at_start, self.model.bounds.hold(self.history.target[places.origin]), values)
        paths = Paths(places.origin, places.group, places.time[:, None], drivers[:, None])
        _, lower, upper = self.finish(paths, values[:, None], places.widths[:, None], level)
        return values, lower[:, 0], upper[:, 0]

    def _answer_by_parts(
        self, places: Places, drivers: Floats, level: float, warnings: list[Notice]
    ) -> tuple[Floats, Floats, Floats]:
        sums, drivers, notices = expand_rows(self.history, self.bottom_up, places, drivers)
        assert places.time_labels
        times = [places.time_labels[row] for row in sums.sum.tolist()]
        parts = self._placer.place(times, [self.model.group_labels[each] for each in sums.cells.group.tolist()], level)
        warnings += [notice for notice in (*notices, *self.doubts.about(parts.group)) if notice not in warnings]
        return sums.interval(*self._answer(parts, drivers, level), self.error_correlation)

    def _place(
        self, columns: Mapping[str, Sequence[Cell]], layout: Layout, count: int, level: float
    ) -> tuple[Places, Sequence[Cell] | None]:
        times = columns[layout.time] if layout.time else [None] * count
        if layout.time_parts and self.model.timeline and self.model.timeline.parts:
            times = self.model.timeline.parts.join_all([columns[name] for name in layout.time_parts])
        labels = columns[layout.group] if layout.group else [None] * count
        # Single rows ask about the same few years and groups again and again, whatever their drivers.
        if count == 1 and _is_short(times[0]) and _is_short(labels[0]):
            places = self._place_one(times[0], labels[0], level)
        else:
            places = self._placer.place(times, labels, level)
        return places, labels if self.card.group else None

    def finish(self, paths: Paths, values: Floats, widths: Floats, level: float) -> tuple[Floats, Floats, Floats]:
        """The values and their intervals, inside the model's bounds."""
        hold, calibration = self.pipeline.hold, self.model.calibration
        if self.pipeline.transforms:
            ordinary = partial(calibration.interval, widths=widths, group=paths.group[:, None])
            lower, upper = self.pipeline.interval(paths, values, ordinary, self._multiplier(level))
        else:
            lower, upper = calibration.interval(values, widths, paths.group[:, None])
        if np.count_nonzero(finite := np.isfinite(upper - lower)) < finite.size:
            rows = np.flatnonzero(~finite.reshape(len(values), -1).all(axis=1)) + 1
            raise InputError("no_finite_answer", "The model has no finite answer so far from its history.", rows=rows)
        return values, hold(lower, paths), hold(upper, paths)


def _is_short(cell: object) -> bool:
    """Whether it is fit to be kept as a key. A request's cell may be any JSON value."""
    return cell is None or isinstance(cell, (int, float)) or (isinstance(cell, str) and len(cell) < 100)
