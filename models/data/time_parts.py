"""A time that is written in several columns: a year, and its month, quarter, week or period, and perhaps a day."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date
from typing import Literal, Self

from pydantic import Field

from models.core.errors import InputError, listing
from models.core.schema import Frozen, Name
from models.core.table import Cell, Column, name_key
from models.data.dates import (
    MONTHS_IN,
    full_year,
    parse_fiscal_year,
    parse_month_name,
    parse_short_year,
    parse_year,
    plain_text,
)

Part = Literal["month", "quarter", "half", "week", "period"]

_MOST_IN_A_YEAR: dict[Part, int] = {"month": 12, "quarter": 4, "half": 2, "week": 53, "period": 13}
_NAMES: dict[Part | Literal["day"], str] = {
    "month": "months?|mnth|mth|mon?|monat|maand|mois|mes|mês|mese|месяц|月份?|월",
    "quarter": "quarters?|qtr|q|quartal|kwartaal|trimestre|квартал|季度|분기",
    "half": "half|semester|halbjahr",
    "week": "weeks?|wk|kw|woche|kalenderwoche|semaine|semana|周",
    "period": "period|periode",
    "day": "day|dd|tag|dag|jour|d[ií]a|日|일",
}
_BEFORE_A_NAME = r"(?:(?:calendar|fiscal|iso|report(?:ing)?|rail)[\W_]?)?"
_AFTER_A_NAME = r"(?:[\W_]?(?:no|num|number|name|of.?(?:year|month)))?\.?"
_PREFIXES: dict[Part, str] = {
    "month": "M|Month", "quarter": "[QT]|Qtr|Quarter", "half": "[HS]", "week": "W|Wk|Week|[CK]W", "period": "P|Period",
}  # fmt: skip
_SUFFIXES: dict[Part, str] = {
    "month": "月份?|월",
    "quarter": r"Q|季度|\. Quartal|(?:st|nd|rd|th) quarter",
    "week": "周",
}
_ROMAN = ("I", "II", "III", "IV")
_MOST_STRAY = 0.2  # such as each year's row of totals


class TimeParts(Frozen):
    columns: tuple[Name, ...] = Field(min_length=2, max_length=3)
    """The year's, the part's, and perhaps the day's."""
    part: Part
    first_month: int = Field(1, ge=1, le=12)
    """Of a fiscal year. The months before it belong to the next calendar year."""
    spelling: Literal["period_codes", "fiscal_quarters"] | None = None
    """Where the parts are numbered within a year whose first day is not known."""

    @classmethod
    def find(cls, year: Column, others: Sequence[Column], *, named: bool = False) -> Self | None:
        """The finest of `others` that divides the year. Columns that the user has `named` need no telling names."""
        found = {part: column for column in reversed(others) if (part := part_held(column))}
        days = [column for column in others if _is_named(column, "day") and _runs_up_to(column, 31)]
        if named and not found:
            part = next(
                (
                    part
                    for part in ("quarter", "month", "period", "week")
                    if _runs_up_to(others[0], _MOST_IN_A_YEAR[part])
                ),
                None,
            )
            found, days = {part: others[0]} if part else {}, list(others[1:])
        if "month" in found and days:
            found = {"month": found["month"]}
        if not found:
            return None
        part = max(found, key=lambda each: len(set(found[each].values)))
        names = (year.name, found[part].name, *(day.name for day in days[: part == "month"]))
        if part == "month":
            return cls(columns=names, part=part, first_month=_first_month(year, found[part]))
        if part == "quarter" and year.spelling == "fiscal_years":
            return cls(columns=names, part=part, spelling="fiscal_quarters")
        return cls(columns=names, part=part, spelling="period_codes" if part == "period" else None)

    @property
    def is_dated(self) -> bool:
        return self.part != "week" and self.spelling is None

    def join(self, columns: Sequence[Sequence[Cell]]) -> list[Cell]:
        """Dates, or numbers such as 202152 for weeks and periods. None where a row's cells make no time."""
        rows = list(zip(*(map(str, cells) for cells in columns), strict=True))
        times = {row: self._time(*map(plain_text, row)) for row in set(rows)}
        return [times[row] for row in rows]

    def join_all(self, columns: Sequence[Sequence[Cell]]) -> list[Cell]:
        """As `join`, for a request: a row gives all of its time or none of it."""
        times = self.join(columns)
        for row, (time, *cells) in enumerate(zip(times, *columns, strict=True), 1):
            if time is None and any(cell is not None for cell in cells):
                message = f"In row {row}, {listing(self.columns)} make no time: {listing(cells)!s:.80}."
                raise InputError("bad_time", message, rows=[row], columns=self.columns)
        return times

    def _time(self, year_text: str, part_text: str, day_text: str = "1") -> Cell:
        short = parse_short_year(year_text) if len(year_text) > 1 else None  # 0 and 1 number the years
        year = parse_year(year_text) or parse_fiscal_year(year_text) or (short is not None and full_year(short))
        number = part_number(part_text, self.part)
        if not year or not number:
            return None
        if not self.is_dated:
            return 100 * year + number
        month = (number - 1) * MONTHS_IN[self.part] + 1
        try:
            return date(year + (month < self.first_month), month, int(day_text)).isoformat()
        except (ValueError, OverflowError):
            return None


def part_number(text: str, part: Part) -> int | None:
    """3 for 3, 03, M03 or March."""
    pattern = rf"(?:(?:{_PREFIXES[part]}) ?|第)?([0-9]{{1,2}})(?:{_SUFFIXES.get(part, '')})?"
    if match := re.fullmatch(pattern, text, re.IGNORECASE):
        return int(match[1]) if 1 <= int(match[1]) <= _MOST_IN_A_YEAR[part] else None
    if part == "quarter" and text in _ROMAN:
        return _ROMAN.index(text) + 1
    return parse_month_name(text) if part == "month" else None


def part_spelt(texts: Collection[str]) -> Part | None:
    """What labels such as Jan or Q1 name. M1 and P1 could as well be lines, so only months' names and quarters do."""
    for part in ("month", "quarter"):
        known = [text for text in texts if not re.fullmatch(r"[MT]?\d+|[IV]+", text) and part_number(text, part)]
        if len(known) > 1 and len(texts) - len(known) <= max(1, _MOST_STRAY * len(texts)):
            return part
    return None


def part_held(column: Column) -> Part | None:
    cells = set(column.values) - {None}
    if not 1 < len(cells) <= 60:
        return None
    texts = set(map(plain_text, cells))
    for part in _MOST_IN_A_YEAR:
        strays = sum(part_number(text, part) is None for text in texts) if _is_named(column, part) else len(texts)
        if strays <= (0 if column.is_numeric else max(1, _MOST_STRAY * len(texts))) and len(texts) - strays > 1:
            return (part_spelt(texts) or part) if part == "period" else part
    return part_spelt(texts)


def _is_named(column: Column, part: Part | Literal["day"]) -> bool:
    pattern = rf"{_BEFORE_A_NAME}(?:{_NAMES[part]}){_AFTER_A_NAME}"
    return re.fullmatch(pattern, name_key(column.name)) is not None


def _runs_up_to(column: Column, most: int) -> bool:
    texts = [plain_text(cell) for cell in set(column.values) - {None}]
    return len(texts) > 1 and all(text.isdecimal() and 1 <= int(text) <= most for text in texts)


def _first_month(year: Column, month: Column) -> int:
    """Where the rows of a year run from April to March, the year is a fiscal one."""
    numbers = {cell: part_number(plain_text(cell), "month") for cell in set(month.values)}
    orders: dict[Cell, list[int]] = {}
    for own, cell in dict.fromkeys(zip(year.values, month.values, strict=True)):
        if number := numbers[cell]:
            orders.setdefault(own, []).append(number)
    starts = Counter(
        run[0]
        for order in orders.values()
        for run in (order, order[::-1])
        if len(run) in (4, 12) and all((later - run[0]) % 12 == at * 12 // len(run) for at, later in enumerate(run))
    )
    first = starts.most_common(1)[0][0] if starts else None
    if year.spelling == "fiscal_years" and first is None:
        message = f"{year.name!r} holds fiscal years, and the rows' order does not show in which month they start."
    elif year.spelling != "fiscal_years" and first not in (1, None):
        message = (
            f"The months of each {year.name!r} start at month {first}, so it is a fiscal year, which may be named by "
            "its start or its end. Write it as 2019/20."
        )
    else:
        return first or 1
    raise InputError("ambiguous_dates", f"{message} A column of dates would also do.", columns=[year.name, month.name])
