"""Years, round numbers and dates, as positions on one line."""

import calendar
from collections.abc import Sequence
from datetime import date
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from models.core.errors import InputError
from models.core.schema import Floats, Frozen, Ints
from models.core.table import Cell, Column
from models.data.cells import to_numbers

DAYS_PER_YEAR = 365.25
LONGEST_MONTH = 31


class Timeline(Frozen):
    """A position is a number of years, or of rounds. Methods see steps: `(position - start) / step`."""

    name: str
    unit: Literal["year", "round", "month", "day"]
    """`month` and `day` are dates. Dates a month or more apart count in months, so that all months are equal."""
    start: float = 0.0
    step: float = Field(1.0, gt=0)
    day: int = Field(LONGEST_MONTH, ge=1, le=LONGEST_MONTH)
    """The table's usual day of the month. A bare month means this day, and so does the end of a month too short."""

    @classmethod
    def of(cls, column: Column, group: Ints | None = None) -> Self:
        """Measure a column. `group` says which series each of its cells belongs to."""
        cells = [cell for cell in column.values if cell is not None]
        if column.type == "text" or not cells:
            raise InputError(
                "time_not_readable",
                f"The time column {column.name!r} must hold years, round numbers or dates.",
                columns=[column.name],
            )
        line = cls(name=column.name, unit="day" if column.type == "date" else _numeric_unit(column.name, cells))
        positions = line.position(cells)
        gap = _median_gap(positions, group)
        # Dates that all fall on one weekday, such as four-week periods, do not follow the months.
        if line.unit == "day" and gap * DAYS_PER_YEAR > 27.5 and np.ptp((positions * DAYS_PER_YEAR).round() % 7):
            line = cls(name=column.name, unit="month", day=_usual_day(cells))
            positions = line.position(cells)
            gap = max(1, round(12 * _median_gap(positions, group))) / 12
        return line.model_copy(update={"start": float(positions.min()), "step": gap})

    @property
    def is_dated(self) -> bool:
        return self.unit in ("month", "day")

    @property
    def steps_per_year(self) -> float:
        return 1 / self.step

    @property
    def frequency(self) -> str | None:
        names = {1: "year", 2: "half", 4: "quarter", 12: "month", 13: "four_weeks", 52: "week", 365: "day"}
        return names.get(round(self.steps_per_year)) if self.is_dated else None

    @property
    def weekdays(self) -> tuple[int, ...]:
        return tuple(range(7))

    def position(self, cells: Sequence[Cell]) -> Floats:
        if not self.is_dated:
            return to_numbers([cells], [self.name])[:, 0]
        return np.array([self._date_position(cell, row) for row, cell in enumerate(cells, 1)])

    def steps(self, cells: Sequence[Cell]) -> Floats:
        return (self.position(cells) - self.start) / self.step

    def label(self, steps: float) -> int | float | str:
        """The time as a user writes it."""
        position = self.start + float(steps) * self.step
        if not self.is_dated:
            position = round(position, 9)
            return int(position) if position.is_integer() else position
        try:
            if self.unit == "day":
                return date.fromordinal(round(position * DAYS_PER_YEAR)).isoformat()
            months, day = divmod(round(position * 12 * LONGEST_MONTH), LONGEST_MONTH)
            year, month = divmod(months, 12)
            return date(year, month + 1, min(day + 1, calendar.monthrange(year, month + 1)[1])).isoformat()
        except (ValueError, OverflowError):
            raise InputError("bad_time", "That time lies beyond the year 9999.", columns=[self.name]) from None

    def dates(self, steps: Floats) -> NDArray[np.datetime64]:
        """The day on which each step of a dated table falls."""
        position = self.start + steps * self.step
        if self.unit == "day":
            return np.asarray(np.datetime64("0000-12-31") + np.round(position * DAYS_PER_YEAR).astype(int))
        months, day = np.divmod(np.round(position * 12 * LONGEST_MONTH).astype(int), LONGEST_MONTH)
        month = np.datetime64("0000-01") + months
        return np.asarray(np.minimum(month.astype("M8[D]") + day, (month + 1).astype("M8[D]") - 1))

    def _date_position(self, cell: Cell, row: int) -> float:
        try:
            is_bare_month = len(str(cell)) == len("2030-06")
            day = date.fromisoformat(f"{cell}-01" if is_bare_month else str(cell))
        except ValueError:
            message = f"{self.name!r} takes dates such as 2030-06-30, not {cell!r:.40}."
            raise InputError("bad_time", message, rows=[row], columns=[self.name]) from None
        if is_bare_month:
            day = day.replace(day=min(self.day, _month_length(day)))
        if self.unit == "day":
            return day.toordinal() / DAYS_PER_YEAR
        counted = max(day.day, self.day) if day.day == _month_length(day) else day.day
        return day.year + (day.month - 1 + (counted - 1) / LONGEST_MONTH) / 12


def _month_length(day: date) -> int:
    return calendar.monthrange(day.year, day.month)[1]


def _usual_day(cells: Sequence[Cell]) -> int:
    days = [date.fromisoformat(str(cell)) for cell in set(cells)]
    if all(day.day == _month_length(day) for day in days):
        return LONGEST_MONTH
    return int(np.bincount([day.day for day in days]).argmax())


def _numeric_unit(name: str, cells: Sequence[Cell]) -> Literal["year", "round"]:
    numbers = np.array(cells, dtype=float)
    for day_digits in (1, 100):
        year, month = np.divmod(numbers // day_digits, 100)
        if ((year >= 1800) & (year <= 2200) & (month >= 1) & (month <= 12)).all():
            message = (
                f"{name!r} seems to hold dates packed as numbers ({cells[0]}). Write them as 2020-01-31 or 2020-01."
            )
            raise InputError("time_not_readable", message, columns=[name])
    return "year" if numbers.min() >= 1000 and numbers.max() <= 3000 else "round"


def _median_gap(positions: Floats, group: Ints | None) -> float:
    """The lower median, so that a step is a gap that really occurs."""
    group = np.zeros(len(positions), dtype=np.intp) if group is None else group
    order = np.lexsort((positions, group))
    gaps = np.diff(positions[order])[np.diff(group[order]) == 0]
    gaps = np.sort(gaps[gaps > 0])
    return float(gaps[(len(gaps) - 1) // 2]) if len(gaps) else 1.0
