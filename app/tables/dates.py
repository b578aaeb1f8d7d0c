"""Years, fiscal years, quarters, months and days, as agencies spell them. A period is dated by its first day."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Literal, NamedTuple, cast

from dateutil import parser

from app.tables.text import NOTE

_FIRST_YEAR, _LAST_YEAR = 1800, 2200
_CENTURY_TURN = 69  # as in POSIX: 69 is 1969, and 68 is 2068
_Y = r"(?P<year>(?:1[89]|2[012])\d\d)"
_NOTES = re.compile(rf"(?:{NOTE}| (?i:[bepr]|provisional|revised)|(?<=\d)[epr]){{1,4}}$")
_CLOCK = re.compile(r"[T ]\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)? ?(?:Z|UTC|[-+]\d\d:?\d\d)?$", re.IGNORECASE)
_YEAR = re.compile(rf"(?:[FC]Y ?|[XYF]|YR|\([EPR]\) ?)?{_Y}(?:\.0+| ?年[度末底]?| ?년| ?г\.?|JJ00)?")  # noqa: RUF001
_FISCAL = re.compile(rf"(?:FY ?)?{_Y} ?[-/\u2013] ?(?P<end>\d\d|\d{{4}})(?:年度)?")
_TWELVE_MONTHS = re.compile(rf"[A-Za-z]{{3,9}} {_Y} (?:to|[-\u2013]) [A-Za-z]{{3,9}} (?P<end>\d{{4}})")
_EITHER_ORDER = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)")
_NAMED_MONTH = re.compile(
    r"(?:[A-Za-z]{3,9},? )??(?:(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?[- /]?)?(?P<month>[^\W\d]{3,10})\.?[- /]?"
    r"(?:(?P<late_day>\d{1,2})(?:st|nd|rd|th)?(?:, ?|[- /]))?(?P<year>\d{4}|(?<=-)\d\d)"
)
_YEAR_THEN_MONTH = re.compile(rf"{_Y}[- /]?(?P<month>[^\W\d]{{3,10}})\.?(?:[- /](?P<day>\d\d?))?")
_ORDINALS = str.maketrans("一二三四", "1234")

Grain = Literal["day", "month", "quarter", "half"]
_MONTHS_IN = {"day": 1, "month": 1, "quarter": 3, "half": 6}
_SPELLINGS: list[tuple[Grain, re.Pattern[str]]] = [
    (cast(Grain, grain), re.compile(pattern, re.IGNORECASE))
    for grain, pattern in (
        ("day", rf"{_Y}(?:[-/.年년]) ?(?P<part>\d\d?)[-/.月월] ?(?P<day>\d\d?)[日일.]?"),
        ("month", rf"{_Y}(?:[-/]|[- ]?MM?|[年년] ?)(?P<part>\d\d?)(?:月份?|월)?"),
        ("month", rf"(?P<part>\d\d?)[-/.]{_Y}"),
        ("quarter", rf"{_Y}[-/ :]?(?:Q|KW0|K|T|Quarter |Qtr ?)(?P<part>[1-4])"),
        ("quarter", rf"{_Y}[ 年]第?(?P<part>[1-4])(?:季度|(?:st|nd|rd|th) quarter|e kwartaal)"),
        ("quarter", rf"(?:Q|T|Quarter )(?P<part>[1-4])[-/ ]?{_Y}"),
        ("quarter", rf"(?P<part>[1-4])(?:Q|\. Quartal|(?:st|nd|rd|th) quarter)[-/ ]?{_Y}"),
        ("half", rf"{_Y}[- ]?[HS](?P<part>[12])"),
    )
]  # fmt: skip
_OTHER_MONTH_NAMES = (
    "januar januari janvier enero", "februar februari février febrero", "märz mär mrz maart mars marzo", "avril abril",
    "mai mei mayo", "juni juin junio", "juli juillet julio", "augustus août agosto", "septembre septiembre",
    "oktober okt octobre octubre", "novembre noviembre", "dezember dez décembre diciembre",
)  # fmt: skip


class _MonthNames(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, *others.split())  # type: ignore[misc]  # the stubs allow only three names
        for english, others in zip(parser.parserinfo.MONTHS, _OTHER_MONTH_NAMES, strict=True)
    ]


_MONTH_NAMES = _MonthNames()


class Day(NamedTuple):
    """A date if the day comes first, and if the month does; None where that cannot be."""

    day_first: str | None
    month_first: str | None
    grain: Grain = "day"
    clock: str = ""


def parse_year(text: str) -> int | None:
    match = _YEAR.fullmatch(_NOTES.sub("", text))
    return int(match["year"]) if match and int(match["year"]) <= _LAST_YEAR else None


def parse_fiscal_year(text: str) -> int | None:
    """The year in which a period such as 2019/20 starts."""
    text = _NOTES.sub("", text)
    match = _FISCAL.fullmatch(text) or _TWELVE_MONTHS.fullmatch(text)
    return int(match["year"]) if match and str(int(match["year"]) + 1).endswith(match["end"]) else None


def are_fiscal_years(texts: Iterable[str]) -> bool:
    """2011-12 is a fiscal year beside 2012-13, and December beside 2011-11 or alone."""
    texts = set(texts)
    fiscal = {text for text in texts if parse_fiscal_year(text)}
    if not fiscal or any(parse_date(text) for text in texts - fiscal):
        return False
    return len(fiscal) > 1 or any("/" in text or not parse_date(text) for text in fiscal)


def is_year(cell: str | float) -> bool:
    if isinstance(cell, str):
        return bool(parse_year(cell) or (parse_fiscal_year(cell) and not parse_date(cell)))
    return _FIRST_YEAR <= cell <= _LAST_YEAR and cell % 1 == 0


def _iso(year: str, month: int, day: int) -> str | None:
    century = 0 if len(year) == 4 else 1900 if int(year) >= _CENTURY_TURN else 2000
    try:
        return date(century + int(year), month, day).isoformat()
    except ValueError:
        return None


def _certain(iso: str | None, grain: Grain, clock: str) -> Day | None:
    return Day(iso, iso, grain, clock) if iso else None


def parse_date(text: str) -> Day | None:
    text = _NOTES.sub("", text)
    clock = found[0] if (found := _CLOCK.search(text)) else ""
    text = text.removesuffix(clock) if text.isascii() else text.removesuffix(clock).translate(_ORDINALS)
    for grain, pattern in _SPELLINGS:
        if match := pattern.fullmatch(text):
            month = (int(match["part"]) - 1) * _MONTHS_IN[grain] + 1
            return _certain(_iso(match["year"], month, int(match["day"]) if grain == "day" else 1), grain, clock)
    if match := _EITHER_ORDER.fullmatch(text):
        first, separator, second, year = match.groups()
        if separator == ".":  # nobody who writes points puts the month first, and 1.2.10 is a section's number
            return _certain(_iso(year, int(second), int(first)), "day", clock) if len(text) >= 8 else None
        day = Day(_iso(year, int(second), int(first)), _iso(year, int(first), int(second)), "day", clock)
        return day if day.day_first or day.month_first else None
    if match := _NAMED_MONTH.fullmatch(text) or _YEAR_THEN_MONTH.fullmatch(text):
        named, day_text = _MONTH_NAMES.month(match["month"]), match["day"] or match.groupdict().get("late_day")
        if named:
            return _certain(_iso(match["year"], named, int(day_text or 1)), "day" if day_text else "month", clock)
    return None


def parse_compact_date(number: int) -> str | None:
    """20200131 or 202001, which are dates only where the column's name says so."""
    digits = str(number)
    if len(digits) not in (6, 8) or number < 0 or not is_year(int(digits[:4])):
        return None
    return _iso(digits[:4], int(digits[4:6]), int(digits[6:] or 1))
