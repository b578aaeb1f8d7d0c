"""Warnings that go with an answer: doubts about the model, and a request that reaches beyond what it has seen."""

from collections.abc import Sequence

import numpy as np

from models.core.errors import Notice, listing
from models.core.schema import Floats, Ints
from models.core.table import Cell
from models.data.cells import FEW_CELLS, label_key
from models.data.dataset import short_groups
from models.data.panel import Panel
from models.evaluation.intervals import Calibration
from models.pipeline.findings import unsettled_warnings
from models.pipeline.seasonality import SEASON_UNKNOWN
from models.stored.model import Model

# As shares of the range seen. A model of changes expects its drivers to move on; one of levels does not.
MARGINS = {"changes": 0.5, "levels": 0.1}
LEAST_MARGIN = 0.25  # of its size: an elasticity holds over a fare round, however little the fare has moved before


class Doubts:
    """What should make a reader doubt an answer. A model's other warnings only say how it was trained."""

    def __init__(self, model: Model) -> None:
        self._always = model.clear_defeat()
        self._always += [notice for notice in model.card.warnings if notice.code == SEASON_UNKNOWN]
        numbers = {label: number for number, label in enumerate(model.group_labels)}
        self._unsettled = {numbers.get(shock.group, 0): shock for shock in model.card.shocks if not shock.settled}
        rows = np.bincount(model.history.group) if model.timeline and model.fitted.needs_origin else np.empty(0)
        self._new = {int(number): model.group_labels[number] for number in np.flatnonzero(rows == 1)}

    def about(self, group: Ints) -> list[Notice]:
        asked = np.unique(group).tolist() if self._unsettled or self._new else ()
        notices = unsettled_warnings(self._unsettled[each] for each in asked if each in self._unsettled)
        if new := [self._new[each] for each in asked if each in self._new]:
            notices.append(short_groups(new))
        return notices + self._always


class DriverRanges:
    """Where each driver has been: in each series for a model of changes, in the whole table for one of levels."""

    def __init__(self, model: Model, history: Panel) -> None:
        self._by_group = model.fitted.needs_origin and len(history.first_rows) > 1
        starts = history.first_rows if self._by_group else history.first_rows[:1]
        low, high = np.minimum.reduceat(history.drivers, starts), np.maximum.reduceat(history.drivers, starts)
        is_switch = np.isin(history.driver_names, history.switches)
        margin = MARGINS[model.card.form] * (high - low)
        if model.fitted.needs_origin:
            margin = np.maximum(margin, LEAST_MARGIN * np.abs(high))
        low, high = (
            np.where(is_switch, 0, low - margin),
            np.where(is_switch, history.drivers.max(0, initial=1), high + margin),
        )
        self._middle, self._reach = (low + high) / 2, (high - low) / 2 + 1e-9 * np.abs(high)
        self._names = history.driver_names

    def check(self, drivers: Floats, group: Ints) -> list[Notice]:
        middle, reach = (self._middle[group], self._reach[group]) if self._by_group else (self._middle, self._reach)
        if len(drivers) > FEW_CELLS and not self._by_group:  # the extremes tell the same, and copy nothing
            drivers = np.array([drivers.min(axis=0), drivers.max(axis=0)])
        outside = np.abs(drivers - middle) > reach
        if not np.count_nonzero(outside):
            return []
        names = listing(name for name, flag in zip(self._names, outside.any(axis=0).tolist(), strict=True) if flag)
        return [Notice("driver_extrapolation", f"Far outside its history, so the answer is an extrapolation: {names}.")]


def check_horizon(calibration: Calibration, steps: float) -> list[Notice]:
    if steps <= max(1, calibration.horizon) + 0.5:
        return []
    message = (
        f"This looks {steps:.0f} steps ahead, and the backtest reached {calibration.horizon:.0f}. "
        "Beyond that the interval is an extrapolation."
    )
    return [Notice("horizon_extrapolation", message)]


def check_level(calibration: Calibration, level: float) -> list[Notice]:
    if calibration.errors * (1 - level) >= 1 - 1e-9:
        return []
    count = round(calibration.errors)
    few = f"About {count} independent errors are too few" if count > 1 else "The backtest has too few ordinary errors"
    message = (
        f"{few} to show the {100 * level:g}% interval, so it is widened by assuming that errors follow Student's t."
    )
    return [Notice("interval_assumed", message)]


def check_constant(name: str, constant: Cell, cells: Sequence[Cell]) -> list[Notice]:
    if all(cell is None or cell == constant or label_key(cell) == label_key(constant) for cell in cells):
        return []
    return [Notice("constant_changed", f"{name!r} was always {constant} in training, so changing it has no effect.")]
