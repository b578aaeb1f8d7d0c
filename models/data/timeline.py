"""Years, round numbers and dates, as steps along a table's own calendar."""

import calendar
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from models.core.errors import InputError
from models.core.schema import Floats, Frozen, Ints
from models.core.table import Cell, Column, Spelling
from models.data.calendars import LONGEST_CYCLE, LONGEST_STRIDE, Days, day_of_month, find_cycle, weekday_of
from models.data.cells import to_numbers
from models.data.dates import (
    MONTHS_IN,
    Grain,
    full_year,
    iso_week,
    parse_compact_date,
    parse_fiscal_year,
    parse_numbered_period,
    parse_period,
    parse_short_month,
    parse_short_year,
    parse_year,
    plain_text,
)
from models.data.time_parts import TimeParts

DAYS_PER_YEAR = 365.25
SHORTEST_MONTH, LONGEST_MONTH = 28, 31
SLACK = 1e-6  # in steps: times closer than this are the same time

Frequency = Literal["year", "half", "quarter", "month", "four_weeks", "week", "day"]
_FREQUENCIES: dict[int, Frequency] = {
    1: "year", 2: "half", 4: "quarter", 12: "month", 13: "four_weeks", 52: "week", 53: "week", 365: "day",
}  # fmt: skip
_DAY_ZERO = np.datetime64("0000-12-31")  # of `date.toordinal`
_DAYS_ADRIFT = 6
_LABELS_KEPT = 20_000


class Timeline(Frozen):
    """A position is a number of years, or of rounds. Methods see steps: `(position - start) / step`."""

    name: str
    unit: Literal["year", "round", "month", "day"]
    """`month` and `day` are dates. Dates a month or more apart count in months, so that all months are equal."""
    start: float = 0.0
    step: float = Field(1.0, gt=0)
    day: int = Field(LONGEST_MONTH, ge=1, le=LONGEST_MONTH)
    """The table's usual day of the month. A bare month means this day, and so does the end of a month too short."""
    cycle: tuple[Annotated[int, Field(ge=1, le=LONGEST_STRIDE)], ...] = Field((), max_length=LONGEST_CYCLE)
    """Where steps differ in length: the days from each to the next, from `start` on, over and over."""
    regular: bool = False
    """Whether steps are shorter than a year and every row is on one. A request's times then fall on steps too."""
    periods: int = Field(0, ge=0, le=99)
    """How many numbered periods a year has, where times are written as 202113 and have no dates."""
    spelling: Spelling | None = None
    parts: TimeParts | None = None
    """The columns that make the time, where there are several."""

    @classmethod
    def of(cls, column: Column, group: Ints | None = None, parts: TimeParts | None = None) -> Self:
        """Measure a column from `read_time_column`. `group` says which series each of its cells belongs to."""
        cells = [cell for cell in column.values if cell is not None]
        group = np.zeros(len(cells), dtype=np.intp) if group is None else group
        line = cls(name=column.name, unit="day", spelling=column.spelling, parts=parts)
        if column.type == "date":
            return line._through(np.array(cells, dtype="M8[D]"), group)
        numbers = np.array(cells, dtype=float)
        periods = count_periods(numbers)
        if column.spelling == "fiscal_quarters" or (column.spelling == "period_codes" and np.ptp(numbers) < 50):
            periods = 4 if column.spelling == "fiscal_quarters" else 13  # one year's rows need not reach its end
        line = line._with(unit="year" if periods or 1000 <= numbers.min() <= numbers.max() <= 3000 else "round")
        return line._with(periods=periods)._measured(
            numbers // 100 + (numbers % 100 - 1) / periods if periods else numbers, group
        )

    def _through(self, days: Days, group: Ints) -> Self:
        distinct, at = np.unique(days, return_inverse=True)
        ordinals = (distinct - _DAY_ZERO).astype(float)
        line = self._measured(ordinals[at] / DAYS_PER_YEAR, group)
        gap = round(line.step * DAYS_PER_YEAR)
        if (cycle := find_cycle(distinct)) and gap <= max(cycle):
            return line._with(cycle=cycle, step=sum(cycle) / len(cycle) / DAYS_PER_YEAR, regular=True)
        # Dates that all fall on one weekday, such as four-week periods, do not follow the months.
        if gap >= 28 and (np.ptp(ordinals % 7) or not np.ptp(day_of_month(distinct))):
            line = self._with(unit="month", day=_usual_day(distinct))
            line = line._measured(np.array([line._position(day) for day in distinct.tolist()])[at], group)
            line = line._with(step=max(1, round(12 * line.step)) / 12)
            # Months that are dated by a working day near their start or end are months all the same.
            if line.frequency == "month" and np.ptp(day_of_month(distinct)) <= _DAYS_ADRIFT:
                first = distinct[0].item()
                start = line._position(first.replace(day=min(line.day, _month_end(first).day)))
                return line._with(start=start, regular=True)
        steps = np.array([line._step(day) for day in distinct.tolist()])
        return line._with(regular=bool(line.step < 0.9 and np.allclose(steps, steps.round(), rtol=0, atol=SLACK)))

    def _measured(self, positions: Floats, group: Ints) -> Self:
        return self._with(start=float(positions.min()), step=_median_gap(positions, group))

    def _with(self, **fields: object) -> Self:
        return self.model_copy(update=fields)

    @property
    def is_dated(self) -> bool:
        return self.unit in ("month", "day")

    @property
    def steps_per_year(self) -> float:
        """A round counts as a year."""
        return round(1 / self.step, 6)

    @property
    def frequency(self) -> Frequency | None:
        count = self.steps_per_year
        if self.unit == "round" or count > 400:
            return None
        if sum(self.cycle) == 7:
            return "day"
        return _FREQUENCIES.get(round(count)) if abs(count - round(count)) <= 0.02 * count else None

    @property
    def weekdays(self) -> tuple[int, ...]:
        """The weekdays that a table of days has rows for. Monday is 0."""
        if sum(self.cycle) != 7:
            return tuple(range(7))
        return tuple(sorted(weekday_of(self.dates(np.arange(len(self.cycle), dtype=float))).tolist()))

    # From steps to times

    def dates(self, steps: Floats) -> Days:
        """The day on which each step falls. A year starts on 1 January, and numbered periods divide it evenly."""
        steps = np.asarray(steps, dtype=float)
        if self.cycle:
            turns, within = np.divmod(steps, len(self.cycle))
            offsets = _offsets(self.cycle)
            days = self._first_ordinal + turns * offsets[-1] + np.interp(within, np.arange(len(offsets)), offsets)
            return np.asarray(_DAY_ZERO + np.round(days).astype(int))
        position = self.start + steps * self.step
        if self.unit == "day":
            return np.asarray(_DAY_ZERO + np.round(position * DAYS_PER_YEAR).astype(int))
        months, day = np.divmod(np.round(position * 12 * LONGEST_MONTH).astype(int), LONGEST_MONTH)
        month = np.datetime64("0000-01") + months
        return np.asarray(np.minimum(month.astype("M8[D]") + day, (month + 1).astype("M8[D]") - 1))

    def label(self, steps: float) -> int | float | str:
        """The time as a user writes it."""
        return _label(self, float(steps))

    # From times, in any spelling that a file may use, to steps

    def steps(self, cells: Sequence[Cell]) -> Floats:
        """The one step that each cell names."""
        if not self.is_dated:
            return (self._numbers(cells) - self.start) / self.step
        texts, found = list(map(str, cells)), {}
        for text in dict.fromkeys(texts):
            try:
                found[text] = self._named_step(text)
            except InputError as error:
                error.rows = [texts.index(text) + 1]
                raise
        return np.array([found[text] for text in texts])

    def span(self, cell: Cell) -> tuple[float, float]:
        """The first and last step of a period: 2020 is twelve steps of a monthly table."""
        if self.is_dated:
            first, last, _ = self._period(cell)
            return self._span(first, last)
        if self.periods and (year := _whole_year(plain_text(cell))):
            return self.span(100 * year + 1)[0], self.span(100 * year + self.periods)[0]
        step = float(self.steps([cell])[0])
        return step, step

    def end(self, cell: Cell) -> float:
        """The step at which a plan reaches a time. A period is reached at its end."""
        if self.is_dated and not self.regular and self._period(cell)[2] == "month":
            return self._named_step(cell)
        return self.span(cell)[1]

    def until(self, cell: Cell, last: Floats) -> Floats:
        """Where series that end at `last` are forecast to: exactly to a date, but to the last step inside a period."""
        end = np.full(len(last), self.end(cell))
        if self.is_dated and self.step <= 1 and self._period(cell)[2] != "day":
            return np.asarray(last + np.floor(end - last + SLACK))
        return end

    def _numbers(self, cells: Sequence[Cell]) -> Floats:
        if str in set(map(type, cells)):
            read = {cell: self._number(cell, cells) for cell in {cell for cell in cells if isinstance(cell, str)}}
            cells = [read[cell] if isinstance(cell, str) else cell for cell in cells]
        numbers = to_numbers([cells], [self.name])[:, 0]
        if self.spelling == "two_digit_years":
            return np.array([full_year(int(year)) + year % 1 if 0 <= year < 100 else year for year in numbers])
        if not self.periods:
            return numbers
        year, period = np.divmod(numbers, 100)
        if len(rows := np.flatnonzero((year < 1000) | (period < 1) | (period > self.periods))):
            raise self._bad_time(cells[rows[0]], rows + 1)
        return np.asarray(year + (period - 1) / self.periods)

    def _number(self, cell: str, cells: Sequence[Cell]) -> float:
        text = plain_text(cell)
        with suppress(ValueError):
            return float(text)
        if self.periods and (number := parse_numbered_period(text)):
            return number
        year = _whole_year(text) or parse_short_year(text)
        if year is None or self.unit != "year":
            raise self._bad_time(cell, [cells.index(cell) + 1])
        return year if year >= 100 else full_year(year)

    def _named_step(self, cell: Cell) -> float:
        first, last, grain = self._period(cell)
        if grain == "month" and not self.regular:
            return self._step(first.replace(day=min(self.day, last.day)))
        if grain == "day" and self.frequency != "day" and not (self.regular and self.unit == "month"):
            return self._step(first)
        low, high = self._span(first, last)
        low, high = math.ceil(low - SLACK), math.floor(high + SLACK)
        if low == high or (low < high and grain == "month"):
            return high
        if low > high and grain == "day":
            message = f"{cell!s:.40} is a {first:%A}, and the table has no rows for those."
            raise InputError("bad_time", message, columns=[self.name])
        raise self._bad_time(cell)

    def _span(self, first: date, last: date) -> tuple[float, float]:
        if not self.regular:
            return self._step(first), self._step(last)
        if self.unit == "month":
            return self._step_holding(first), self._step_holding(last)
        low, high = math.ceil(self._step(first) - SLACK), math.floor(self._step(last) + SLACK)
        return (low if self.frequency == "day" else min(low, high)), high

    def _step_holding(self, day: date) -> int:
        """A month or a quarter is the same one whichever of its days dates it."""
        months, start = max(1, round(12 * self.step)), math.floor(12 * self.start + SLACK)
        return (12 * day.year + day.month - 1 - (start - start % months)) // months

    def _step(self, day: date) -> float:
        if not self.cycle:
            return (self._position(day) - self.start) / self.step
        offsets = _offsets(self.cycle)
        turns, within = divmod(day.toordinal() - self._first_ordinal, int(offsets[-1]))
        return turns * len(self.cycle) + float(np.interp(within, offsets, np.arange(len(offsets))))

    @property
    def _first_ordinal(self) -> int:
        return round(self.start * DAYS_PER_YEAR)

    def _position(self, day: date) -> float:
        if self.unit == "day":
            return day.toordinal() / DAYS_PER_YEAR
        counted = max(day.day, self.day) if day == _month_end(day) else day.day
        return day.year + (day.month - 1 + (counted - 1) / LONGEST_MONTH) / 12

    def share_of_rows(self, start: Cell, end: Cell) -> float:
        """How much of the rows that they touch lies between two times. The rows' own dates stand for whole rows."""
        first, last = self.span(start)[0], self.span(end)[1]
        if not self.is_dated or self.frequency in ("day", None):
            return 1.0
        begins, ends = self._period(start)[0], self._period(end)[1]
        if (begins.isoformat(), ends.isoformat()) == (self.label(first), self.label(last)):
            return 1.0
        share = ((ends - begins).days + 1) / ((last - first + 1) * self.step * DAYS_PER_YEAR)
        return share if share < SHORTEST_MONTH / LONGEST_MONTH else 1.0

    def _period(self, cell: Cell) -> tuple[date, date, Grain]:
        """The first and last day of what a cell names."""
        text = plain_text(cell)
        with suppress(ValueError, OverflowError):
            first, grain = self._first_day(text)
            if grain in ("day", "week"):
                return first, first + timedelta(6 * (grain == "week")), grain
            years, month = divmod(first.month + MONTHS_IN[grain] - 2, 12)
            return first, _month_end(date(first.year + years, month + 1, 1)), grain
        raise self._bad_time(cell)

    def _first_day(self, text: str) -> tuple[date, Grain]:
        if text[4::3] == "--":
            with suppress(ValueError):
                return date.fromisoformat(text), "day"
        if len(text) == 4 and text.isdigit():
            return date(int(text), 1, 1), "year"
        if self.spelling == "week_numbers" and re.fullmatch(r"\d{4}[-/]\d\d", text):
            text = text[:4] + text[5:]
        if self.spelling == "dotted_months" and re.fullmatch(r"\d{4}\.\d\d?", text):
            if text.endswith(".1"):  # as a number, 2020.10 loses its zero on the way
                message = f"{text} could be January or October. Write it as {text[:4]}-01 or {text[:4]}-10."
                raise InputError("ambiguous_dates", message, columns=[self.name])
            text = text.replace(".", "-")
        found = parse_period(text) or (parse_short_month(text) if self.unit == "month" else None)
        if not found and self.parts and (year := parse_fiscal_year(text)):
            return date(year, self.parts.first_month, 1), "year"
        if not found and self.frequency == "week" and len(text) == 6:
            found = iso_week(*divmod(int(text), 100))
        if not (found := found or parse_compact_date(float(text), quarterly=self.frequency == "quarter")):
            raise ValueError(text)
        readings = set(filter(None, found[:2]))
        if len(readings) > 1 and self.spelling in ("day_first", "month_first"):
            readings = {str(found.read(self.spelling == "day_first"))}
        if len(readings) > 1:
            message = f"{text!r} could have the day first or the month first. Write it as {found.day_first} is written."
            raise InputError("ambiguous_dates", message, columns=[self.name])
        return date.fromisoformat(readings.pop()), found.grain

    def _bad_time(self, cell: Cell, rows: Sequence[int] | Ints = ()) -> InputError:
        message = f"{cell!r:.40} is not one time of {self.name!r}, which has times such as {self.label(0)}."
        message += "" if self.is_dated else f" A period is named by its last {self.unit} alone."
        return InputError("bad_time", message, rows=rows, columns=[self.name])


def count_periods(numbers: Floats) -> int:
    """The highest period among numbers such as 202113, or 0 if they are not all of that kind."""
    year, period = np.divmod(numbers, 100)
    are_packed = (year >= 1800) & (year <= 2200) & (period >= 1) & (period <= 53) & (period % 1 == 0)
    return int(period.max()) if are_packed.all() else 0


@lru_cache(_LABELS_KEPT)
def _label(line: Timeline, steps: float) -> int | float | str:
    position = round(line.start + steps * line.step, 9)
    if line.periods:
        year, period = divmod(round(position * line.periods), line.periods)
        if line.spelling == "fiscal_quarters":
            return f"{year}/{(year + 1) % 100:02}-Q{period + 1}"
        return f"{year}-P{period + 1:02}" if line.spelling == "period_codes" else 100 * year + period + 1
    if not line.is_dated:
        return int(position) if position.is_integer() else position
    day = line.dates(np.array(steps)).item() if abs(position) < 20_000 else None
    if not isinstance(day, date):
        raise InputError("bad_time", "That time lies beyond the year 9999.", columns=[line.name])
    if line.spelling == "week_numbers":
        return 100 * day.isocalendar().year + day.isocalendar().week
    return day.isoformat()


@lru_cache(64)
def _offsets(cycle: tuple[int, ...]) -> Floats:
    return np.cumsum((0, *cycle), dtype=float)


def _whole_year(text: str) -> int | None:
    return parse_year(text) or parse_fiscal_year(text)


def _month_end(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def _usual_day(days: Days) -> int:
    if (day_of_month(days) == LONGEST_MONTH).all():
        return LONGEST_MONTH
    return int(np.bincount((days - days.astype("M8[M]")).astype(int) + 1).argmax())


def _median_gap(positions: Floats, group: Ints) -> float:
    """The lower median, so that a step is a gap that really occurs."""
    order = np.lexsort((positions, group))
    gaps = np.diff(positions[order])[np.diff(group[order]) == 0]
    gaps = np.sort(gaps[gaps > 0])
    return float(gaps[(len(gaps) - 1) // 2]) if len(gaps) else 1.0
