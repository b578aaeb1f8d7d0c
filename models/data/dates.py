"""Years, fiscal years, quarters, months, weeks and days, as agencies spell them. A period is dated by its first day."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Literal, NamedTuple, cast

import numpy as np
from dateutil import parser

NOTE = (
    r"(?: ?(?:\[[^\]]{1,30}\]|\((?:[A-Za-z]{1,4}\.?|\d{1,2}|[Pp]rovisional|[Rr]evised)\)"
    r"|[*\u2020\u2021]+)| \d{1,2}[)/])"
)
"""A pattern for one footnote mark after a value."""

FIRST_YEAR, LAST_YEAR = 1800, 2200
_CENTURY_TURN = 69  # as in POSIX: 69 is 1969, and 68 is 2068
_LATEST_MIDDLE = 60  # a run of two-digit years is centred before 2060
_REGULAR, _IRREGULAR = 0.8, 0.5  # shares of the steps from first to last that have a date
_Y = r"(?P<year>(?:1[89]|2[012])\d\d)"
_MONTH_RANGE = r" \([A-Za-z]{3,9} ?(?:to|[-\u2013]) ?[A-Za-z]{3,9}\)"
_NOTES = re.compile(rf"(?:{NOTE}|{_MONTH_RANGE}| (?i:[bepr]|provisional|revised)|(?<=\d)[epr]){{1,4}}$")
_CLOCK = re.compile(r"[T ]\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)? ?(?:Z|UTC|[-+]\d\d:?\d\d)?$", re.IGNORECASE)
_YEAR = re.compile(rf"(?:[FC]Y ?|[XYF]|YR|\([EPR]\) ?)?{_Y}(?:\.0+| ?年[度末底]?| ?년| ?г\.?|JJ00)?")  # noqa: RUF001
_FISCAL = re.compile(rf"(?:FY ?)?{_Y} ?[-/\u2013] ?(?P<end>\d\d|\d{{4}})(?:年度)?")
_SHORT_YEAR = re.compile(r"(?:[FC]Y ?)?'?(?P<year>\d\d?)(?:[-/\u2013](?P<end>\d\d))?")
_NUMBERED = re.compile(
    r"(?P<year>.+?)[-/ _]?(?P<part>(?:P|Period ?)\d\d?|Q[1-4])"
    r"|(?P<first>(?:P|Period ?)\d\d?|Q[1-4])[-/ ](?P<late>.+)"
)
_TWELVE_MONTHS = re.compile(rf"[A-Za-z]{{3,9}} {_Y} (?:to|[-\u2013]) [A-Za-z]{{3,9}} (?P<end>\d{{4}})")
_EITHER_ORDER = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)")
_NAMED_MONTH = re.compile(
    r"(?:[A-Za-z]{3,9},? )??(?:(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?[- /]?)?(?P<month>[^\W\d]{3,10})\.?[- /]?'?"
    r"(?:(?P<late_day>\d{1,2})(?:st|nd|rd|th)?(?:, ?|[- /]))?(?P<year>\d{4}|(?<=[-'])\d\d)"
)
_YEAR_THEN_MONTH = re.compile(rf"{_Y}[- /]?(?P<month>[^\W\d]{{3,10}})\.?(?:[- /](?P<day>\d\d?))?")
_MONTHS_SPAN = re.compile(r"(?P<first>[^\W\d]{3,10}) ?(?: to |[-\u2013]) ?(?P<last>[^\W\d]{3,10})")
_SHORT_MONTH = re.compile(r"(?P<month>[^\W\d]{3,10}) (?P<year>\d\d)|(?P<early>\d\d)-(?P<late>[^\W\d]{3,10})")
_ORDINALS = str.maketrans("一二三四", "1234")

Grain = Literal["day", "week", "month", "quarter", "half", "year"]
MONTHS_IN = {"day": 1, "month": 1, "quarter": 3, "half": 6, "year": 12}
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
        ("half", rf"[HS](?P<part>[12])[-/ ]?{_Y}"),
        ("quarter", r"Q(?P<part>[1-4])(?:[-/ ]| ?')(?P<year>\d\d)"),
        ("quarter", r"(?P<part>[1-4])Q(?P<year>\d\d)"),
        ("week", rf"{_Y}[-/ ]?(?:W|Wk ?|Week |[CK]W ?)(?P<part>\d\d?)"),
        ("week", rf"{_Y}年第?(?P<part>\d\d?)周"),
        ("week", rf"(?:W|Wk ?|Week |[CK]W ?)(?P<part>\d\d?)(?:[-/ ]|, ){_Y}"),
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
    short_year: bool = False
    """Whether the year had two digits, so that its century is a guess."""

    def read(self, day_first: bool | None) -> str | None:
        return self.day_first if day_first else self.month_first


def plain_text(cell: object) -> str:
    """A request's or a stored table's cell, ready to be parsed."""
    return " ".join(unicodedata.normalize("NFKC", str(cell)[:80]).split()).removesuffix(".0")


def parse_month_name(text: str) -> int | None:
    """Of a quarter such as Apr to Jun, the first."""
    text = _NOTES.sub("", text)
    if span := _MONTHS_SPAN.fullmatch(text):
        first, last = map(_MONTH_NAMES.month, span.groups())
        return first if first and first % 3 == 1 and last == first + 2 else None
    return _MONTH_NAMES.month(text.removesuffix("."))


def parse_short_month(text: str) -> Day | None:
    """Mar 20 or 20-Mar, which are days unless the column shows that they are months."""
    match = _SHORT_MONTH.fullmatch(text)
    month = match and _MONTH_NAMES.month(match["month"] or match["late"])
    return _certain(match["year"] or match["early"], month, 1, "month") if match and month else None


def parse_year(text: str) -> int | None:
    match = _YEAR.fullmatch(_NOTES.sub("", text))
    return int(match["year"]) if match and int(match["year"]) <= LAST_YEAR else None


def parse_fiscal_year(text: str) -> int | None:
    """The year in which a period such as 2019/20 starts."""
    text = _NOTES.sub("", text)
    match = _FISCAL.fullmatch(text) or _TWELVE_MONTHS.fullmatch(text)
    return int(match["year"]) if match and str(int(match["year"]) + 1).endswith(match["end"]) else None


def parse_short_year(text: str) -> int | None:
    """The two digits of 95, '95, FY95 or 95/96."""
    match = _SHORT_YEAR.fullmatch(text)
    if not match or (match["end"] and int(match["end"]) != (int(match["year"]) + 1) % 100):
        return None
    return int(match["year"])


def parse_numbered_period(text: str) -> int | None:
    """202103 for 2021-P03 or Q3 2021/22. Neither says on which day its year starts, so neither is a date."""
    if not (match := _NUMBERED.fullmatch(text)):
        return None
    year_text, part = match["year"] or match["late"], match["part"] or match["first"]
    year = parse_fiscal_year(year_text) or (parse_year(year_text) if part[0] == "P" else None)
    number = int(part.lstrip("PQeriod "))
    return 100 * year + number if year and 1 <= number <= 13 else None


def full_year(short: int) -> int:
    return short + (1900 if short >= _CENTURY_TURN else 2000)


def full_years(short: Iterable[int]) -> dict[int, int]:
    """Centuries that keep two-digit years in one run: 60 to 20 is 1960 to 2020."""
    years = np.unique(list(short))
    first = years[np.diff(years, prepend=years[-1] - 100).argmax()]
    run = years + 100 * (years < first)
    century = 1900 if first + run.max() >= 2 * _LATEST_MIDDLE else 2000
    return dict(zip(years.tolist(), (century + run).tolist(), strict=True))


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
    return FIRST_YEAR <= cell <= LAST_YEAR and cell % 1 == 0


def _iso(year: str, month: int, day: int) -> str | None:
    try:
        return date(int(year) if len(year) == 4 else full_year(int(year)), month, day).isoformat()
    except ValueError:
        return None


def _certain(year: str, month: int, day: int, grain: Grain, clock: str = "") -> Day | None:
    iso = _iso(year, month, day)
    return Day(iso, iso, grain, clock, len(year) == 2) if iso else None


def iso_week(year: int, week: int) -> Day | None:
    with suppress(ValueError):
        monday = date.fromisocalendar(year, week, 1).isoformat()
        return Day(monday, monday, "week")
    return None


def parse_date(text: str) -> Day | None:
    text = _NOTES.sub("", text)
    clock = found[0] if (found := _CLOCK.search(text)) else ""
    text = text.removesuffix(clock) if text.isascii() else text.removesuffix(clock).translate(_ORDINALS)
    for grain, pattern in _SPELLINGS:
        if match := pattern.fullmatch(text):
            if grain == "week":
                return iso_week(int(match["year"]), int(match["part"]))
            month = (int(match["part"]) - 1) * MONTHS_IN[grain] + 1
            return _certain(match["year"], month, int(match["day"]) if grain == "day" else 1, grain, clock)
    for year, span in ((text[-4:], text[:-5]), (text[:4], text[5:])):
        if _MONTHS_SPAN.fullmatch(span) and parse_year(year) and (first_month := parse_month_name(span)):
            return _certain(year, first_month, 1, "quarter")
    if match := _EITHER_ORDER.fullmatch(text):
        first, separator, second, year = match.groups()
        if separator == ".":  # nobody who writes points puts the month first, and 1.2.10 is a section's number
            return _certain(year, int(second), int(first), "day", clock) if len(text) >= 8 else None
        day = Day(
            _iso(year, int(second), int(first)), _iso(year, int(first), int(second)), "day", clock, len(year) == 2
        )
        return day if day.day_first or day.month_first else None
    if match := _NAMED_MONTH.fullmatch(text) or _YEAR_THEN_MONTH.fullmatch(text):
        named, day_text = _MONTH_NAMES.month(match["month"]), match["day"] or match.groupdict().get("late_day")
        if named:
            return _certain(match["year"], named, int(day_text or 1), "day" if day_text else "month", clock)
    return None


def parse_compact_date(number: float, *, quarterly: bool = False) -> Day | None:
    """20200131, 202001 or 2020.01; and among quarters 20201 or 2020.1. Only the column can say that these are dates."""
    if not FIRST_YEAR <= number < 1e8:
        return None
    digits = f"{number:.{1 if quarterly else 2}f}".replace(".", "") if number % 1 else str(int(number))
    year, part, day = digits[:4], digits[4:6], digits[6:]
    if not is_year(int(year)) or round(number, 1 if quarterly else 2) != number or (number % 1 and number > LAST_YEAR):
        return None
    if quarterly and len(digits) == 5:
        return _certain(year, 3 * int(part) - 2, 1, "quarter")
    return _certain(year, int(part), int(day or 1), "day" if day else "month") if len(digits) in (6, 8) else None


def parse_period(text: str, *, fiscal: bool = False) -> Day | None:
    """A date or a year. With `fiscal`, 2011-12 is a year."""
    if year := parse_year(text) or (fiscal and parse_fiscal_year(text)):
        return _certain(str(year), 1, 1, "year")
    return parse_date(text)


def interval_of(day: Day) -> str:
    """Days count with months, as a spreadsheet turns some months into their first day."""
    names = {"year": "annual", "half": "half-yearly", "quarter": "quarterly", "week": "weekly"}
    return names.get(day.grain, "monthly")


def find_day_first(days: Mapping[str, Day]) -> bool | None:
    """The order that some date proves, or else the only one that gives a regular series."""
    if proved := {day.month_first is None for day in days.values() if None in day[:2]}:
        return proved.pop() if len(proved) == 1 else None
    shares = {order: _regularity(list(read_dates(days, order).values())) for order in (True, False)}
    return next((order for order in shares if shares[order] >= _REGULAR and shares[not order] < _IRREGULAR), None)


def _regularity(dates: list[str | None]) -> float:
    days = np.unique(np.array(dates, dtype="M8[D]")).astype(int)
    return float(np.median(np.diff(days)) * (len(days) - 1) / np.ptp(days)) if len(days) > 2 else 0.0


def read_dates(days: Mapping[str, Day], day_first: bool | None) -> dict[str, str | None]:
    """Each cell's date, with two-digit years in one run."""
    dates = {cell: day.read(day_first) for cell, day in days.items()}
    if short := {cell: iso for cell, iso in dates.items() if iso and days[cell].short_year}:
        years = full_years(int(iso[2:4]) for iso in short.values())
        dates |= {cell: _iso(str(years[int(iso[2:4])]), int(iso[5:7]), int(iso[8:])) for cell, iso in short.items()}
    return dates
