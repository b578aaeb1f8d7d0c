"""Which column holds a table's time, and what its cells mean."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from models.core.errors import InputError, Notice, listing
from models.core.schema import Floats
from models.core.table import Cell, Column, Spelling, Table, name_key
from models.data.dates import (
    FIRST_YEAR,
    LAST_YEAR,
    Day,
    are_fiscal_years,
    find_day_first,
    full_years,
    interval_of,
    iso_week,
    parse_compact_date,
    parse_numbered_period,
    parse_period,
    parse_short_month,
    parse_short_year,
    plain_text,
    read_dates,
)
from models.data.timeline import count_periods

_YEAR_WORDS = "years?|yr|fy|jahr|jaar|ann[ée]e|año|ano|anno|rok|год"
_YEAR_WORD = re.compile(rf"(^|[\W_])({_YEAR_WORDS})($|[\W_])|^(年|年份|年度|연도)$")
_TIME_WORD = re.compile(
    rf"{_YEAR_WORD.pattern}|(^|[\W_])(date|time|periods?|round|perioden)($|[\W_])|^(时间|日期|轮次)$"
)
_WEEK_WORD = re.compile(r"week|(^|[\W_])(wk|kw)($|[\W_])|ww$|woche|semaine|semana|周")
_PART_WORD = re.compile(rf"{_WEEK_WORD.pattern}|month|quarter|qtr|yyyy|^ym$|monat|quartal|年月|月份|季度")
_MOST = 0.8  # of a column's cells must be times. The rest may be slips, which are reported.
_MAIN_INTERVAL = 2 / 3  # the share of months in a table that also sums them by quarter and year is 12 / 17
_SAMPLE = 500
_LATE_IN_A_CENTURY = 50  # years that are numbered from here on are hardly rounds


def find_time(table: Table, excluded: Collection[str] = ()) -> Column | None:
    """The column that is plainly the time, if any: dates first, then years by name, then years or rounds by look."""
    skipped = {name_key(name) for name in excluded}
    ranked = [(_rank(column), column) for column in table.columns if name_key(column.name) not in skipped]
    rank, column = max(ranked, key=lambda pair: pair[0], default=(0, None))
    return column if rank else None


def is_year_name(name: str) -> bool:
    return bool(_YEAR_WORD.search(_words(name)))


def is_week_name(name: str) -> bool:
    return bool(_WEEK_WORD.search(_words(name)))


def is_time_name(name: str) -> bool:
    return bool(_TIME_WORD.search(_words(name)) or _PART_WORD.fullmatch(_words(name)))


def _words(name: str) -> str:
    return name_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))  # FiscalYear is two words


def _rank(column: Column) -> float:
    cells, name = set(column.values) - {None}, _words(column.name)
    if column.type == "date":
        return 0 if not cells else 4 if len(cells) > 1 else 0.5  # one date throughout is an export's stamp
    if len(cells) < 2:
        return 0
    if column.type == "text":
        texts = [plain_text(cell) for cell in list(dict.fromkeys(filter(None, column.values)))[:_SAMPLE]]
        says_year = _YEAR_WORD.search(name) or all(text.startswith(("FY", "CY")) for text in texts)
        if says_year and all(parse_short_year(text) is not None for text in texts):
            return 3
        return (
            2.5
            if _short_months({text: text for text in texts}) or np.mean([_is_time(text) for text in texts]) >= _MOST
            else 0
        )
    distinct = np.sort(np.array(list(cells), dtype=float))
    are_years = (distinct >= FIRST_YEAR) & (distinct <= LAST_YEAR)
    are_dense = np.median(np.diff(distinct)) == 1 and not (distinct % 1).any()
    if (
        (_TIME_WORD.search(name) or _PART_WORD.search(name))
        and are_dense
        and (count_periods(distinct) or _packed_dates(distinct))
    ):
        return 3.5
    if _TIME_WORD.search(name):
        if are_years.mean() >= _MOST or (_YEAR_WORD.search(name) and _are_short_years(column.name, distinct)):
            return 3
        return int(are_dense and (distinct[0] in (0, 1) or name == "round"))
    if _PART_WORD.search(name) and _packed_dates(distinct):
        return 3
    return 2 if are_years.all() and are_dense else 0


def _is_time(text: str) -> bool:
    day = parse_period(text, fiscal=True)
    return not day.clock if day else parse_numbered_period(text) is not None


def read_time_column(column: Column, warnings: list[Notice]) -> Column:
    """The column as dates, or as numbers in time's order: whole years, rounds, or periods such as 202113."""
    cells = set(column.values) - {None}
    if not cells:
        raise _not_readable(column)
    if column.type == "date" or column.spelling in ("period_codes", "fiscal_quarters"):
        return column
    if column.type == "text":
        return _from_text(column, warnings)
    distinct = np.sort(np.array(list(cells), dtype=float))
    if _are_short_years(column.name, distinct):
        return _with_full_years(column, {int(year): int(year) for year in distinct}, warnings)
    if weeks := _iso_weeks(column.name, distinct):
        return _as_dates(column, weeks, "week_numbers")
    if dates := _packed_dates(distinct):
        return _as_dates(column, dates)
    return column


def _as_dates(column: Column, dates: Mapping[Cell, Cell], spelling: Spelling | None = None) -> Column:
    return Column(column.name, "date", [dates.get(cell) for cell in column.values], spelling=spelling)


def _are_short_years(name: str, distinct: Floats) -> bool:
    """98, 99, 0, 1 under any name; 85 to 99 under a year's."""
    if len(distinct) < 2 or distinct[0] < 0 or distinct[-1] > 99 or (distinct % 1).any():
        return False
    gaps = np.diff(distinct)
    wraps = distinct[0] + 100 - distinct[-1] <= np.median(gaps) < gaps.max() / 2
    return bool(wraps or (distinct[0] >= _LATE_IN_A_CENTURY and is_year_name(name)))


def _with_full_years(column: Column, short: Mapping[Cell, int], warnings: list[Notice]) -> Column:
    years = full_years(short.values())
    message = f"{column.name!r} is read as the years {min(years.values())} to {max(years.values())}."
    warnings.append(Notice("two_digit_years", message))
    values: list[Cell] = [years[short[cell]] if cell in short else None for cell in column.values]
    return Column(column.name, "integer", values, spelling="two_digit_years")


def _iso_weeks(name: str, distinct: Floats) -> dict[Cell, Cell]:
    """Mondays. Weeks that are numbered in another way, such as always to 52, stay numbered periods."""
    most = count_periods(distinct)
    if not most or not (most > 26 or is_week_name(name)):
        return {}
    weeks = {number: iso_week(*divmod(int(number), 100)) for number in distinct.tolist()}
    skips_a_week = any(
        n % 100 == 52 and n + 49 in weeks and n + 1 not in weeks and iso_week(int(n // 100), 53) for n in weeks
    )
    mondays: dict[Cell, Cell] = {number: week.day_first for number, week in weeks.items() if week}
    return mondays if len(mondays) == len(weeks) and not skips_a_week else {}


def _packed_dates(distinct: Floats) -> dict[Cell, Cell]:
    if distinct[0] < FIRST_YEAR or (distinct[0] <= LAST_YEAR and not distinct[0] % 1):
        return {}
    if count_periods(distinct) == 4 and np.ptp(distinct) > 50:  # 202104 and then 202201 are no months
        return {}
    for quarterly in (True, False):
        if parse_compact_date(distinct[0], quarterly=quarterly):
            days = {number: parse_compact_date(number, quarterly=quarterly) for number in distinct.tolist()}
            if len(days) > 1 and all(days.values()):
                return {number: day.day_first for number, day in days.items() if day}
    return {}


def _from_text(column: Column, warnings: list[Notice]) -> Column:
    texts = {str(cell): plain_text(cell) for cell in dict.fromkeys(column.values) if cell is not None}
    short: dict[Cell, int] = {
        cell: year for cell, text in texts.items() if (year := parse_short_year(text)) is not None
    }
    if len(short) == len(texts):
        if not is_year_name(column.name) and all(map(str.isdigit, texts.values())):  # 01, 02, ...
            numbers: list[Cell] = [short.get(cell) for cell in column.values]
            return read_time_column(Column(column.name, "integer", numbers), warnings)
        return _with_full_years(column, short, warnings)
    numbered: dict[Cell, int] = {cell: found for cell, text in texts.items() if (found := parse_numbered_period(text))}
    if len(numbered) >= _MOST * len(texts):
        spelling: Spelling = "fiscal_quarters" if "Q" in str(next(iter(numbered))) else "period_codes"
        return Column(column.name, "integer", [numbered.get(cell) for cell in column.values], spelling=spelling)
    fiscal = are_fiscal_years(text for text in texts.values() if "-" in text or "/" in text or " to " in text)
    days = {cell: day for cell, text in texts.items() if (day := parse_period(text, fiscal=fiscal))}
    days = days or _short_months(texts)
    if len(days) < _MOST * len(texts) or len({day.clock for day in days.values()}) > 1:
        raise _not_readable(column)
    days = _of_one_interval(column, days, warnings)
    day_first = find_day_first(days)
    if day_first is None and any(day.day_first != day.month_first for day in days.values()):
        message = f"{column.name!r} could have the day first or the month first. Write its dates as 2020-01-31."
        raise InputError("ambiguous_dates", message, columns=[column.name])
    dates = _as_dates(column, dict(read_dates(days, day_first).items()))
    if any(day.grain != "year" for day in days.values()):
        return dates
    years: list[Cell] = [None if cell is None else int(str(cell)[:4]) for cell in dates.values]
    return replace(dates, type="integer", values=years, spelling="fiscal_years" if fiscal else None)


def _short_months(texts: dict[str, str]) -> dict[str, Day]:
    """Jan 20, Feb 20 and so on. Days without a year would not run through the months in order."""
    days = {cell: day for cell, text in texts.items() if (day := parse_short_month(text))}
    if len(days) < max(4, len(texts)):
        return {}
    gaps = np.diff(np.array(list(read_dates(days, None).values()), dtype="M8[D]").astype("M8[M]")).astype(int)
    return days if np.mean(np.isin(np.abs(gaps), (1, 3))) >= _MOST else {}


def _of_one_interval(column: Column, days: dict[str, Day], warnings: list[Notice]) -> dict[str, Day]:
    counts = Counter(map(interval_of, days.values()))
    if len(counts) == 1:
        return days
    main, count = counts.most_common(1)[0]
    mixture = f"{column.name!r} mixes {listing(sorted(counts), quoted=False)} times"
    if count < _MAIN_INTERVAL * len(days):
        message = f"{mixture}. Choose the rows of one kind with `filter`."
        raise InputError("mixed_intervals", message, columns=[column.name])
    warnings.append(Notice("mixed_intervals", f"{mixture}. The {main} rows are used. Choose others with `filter`."))
    return {cell: day for cell, day in days.items() if interval_of(day) == main}


def _not_readable(column: Column) -> InputError:
    message = f"The time column {column.name!r} must hold years, round numbers or dates."
    return InputError("time_not_readable", message, columns=[column.name])
