"""What events and shocks share: shifts of a series on its own scale, and how they are stored."""

from functools import cached_property
from typing import Annotated, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, StrictBool, model_validator

from models.core.schema import Array, Floats, Frozen, Ints
from models.data.outliers import ShiftScale
from models.data.panel import Panel
from models.data.paths import SLACK


def _flat(values: Floats) -> Floats:
    if values.ndim != 1:
        raise ValueError("must be a flat list of numbers")
    return values


Vector = Annotated[Array, AfterValidator(_flat)]


def by_group(history: Panel, by_series: NDArray[np.generic], otherwise: float | Floats = 0) -> Floats:
    """By group number. The last entry serves a group that was not seen."""
    values = np.full(
        (max(len(history.group_labels), history.group[-1] + 1) + 1, *np.shape(by_series)[1:]), otherwise, dtype=float
    )
    values[history.group[history.first_rows]] = by_series
    return values


class StepFunction(Frozen):
    """A value for each group and time, which holds from one knot to the next. It is 0 before a group's first knot."""

    group: Vector
    time: Vector
    value: Vector

    @classmethod
    def through(cls, history: Panel, values: Floats) -> Self:
        """It takes these values in the history's rows, and keeps each series' last."""
        knots = values != np.where(history.position > 0, np.roll(values, 1), 0)
        return cls(group=history.group[knots], time=history.time[knots], value=values[knots])

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.group.shape == self.time.shape == self.value.shape:
            raise ValueError("needs a group, a time and a value for each knot")
        return self

    @cached_property
    def _knots(self) -> NDArray[np.complex128]:
        return np.asarray(self.group + 1j * (self.time - SLACK))  # complex numbers sort by one part, then the other

    def at(self, group: Ints, time: Floats) -> Floats:
        if not self.value.size:
            return np.zeros(time.shape)
        knot = self._knots.searchsorted(group + 1j * time) - 1
        return np.where((knot >= 0) & (self.group[knot] == group), self.value[knot], 0)


class Rescaling(NamedTuple):
    factor: Floats
    addend: Floats

    def __call__(self, values: Floats) -> Floats:
        return values * self.factor + self.addend


class StoredShiftScale(Frozen):
    """By group number: a shift is the log of a factor where `logged`, and else a multiple of `size`."""

    logged: list[StrictBool]
    size: Vector

    @classmethod
    def of(cls, history: Panel, scale: ShiftScale) -> Self:
        return cls(logged=(by_group(history, scale.logged, 1) > 0).tolist(), size=by_group(history, scale.size, 1))

    @cached_property
    def _scale(self) -> ShiftScale:
        return ShiftScale(np.array(self.logged), self.size)

    def taken_off(self, values: Floats, group: Ints, shifts: Floats) -> Floats:
        """A row that fell to zero comes back too, which no division could do."""
        return np.where(shifts == 0, values, self._scale.values(self._scale.levels(values, group) - shifts, group))

    def adding(self, group: Ints, shifts: Floats) -> Rescaling:
        logged = self._scale.logged[group]
        return Rescaling(np.exp(shifts * logged), np.where(logged, 0, shifts * self.size[group]))
