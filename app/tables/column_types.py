"""Deciding what each column holds, and converting its cells."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from app.tables.cells import is_missing, is_missing_sign
from app.tables.labels import are_long_ids, are_numbered_labels
from app.tables.limits import MAX_CELL_CHARACTERS, too_large
from app.tables.numbers import Figure, PlainNumbers, number_column, parse_figure, plain_numbers
from app.tables.options import Mark, ReadingOptions
from app.tables.text import Raw, bare, tidy
from models.core.errors import InputError, Notice, listing
from models.core.table import Cell, Column, Percent, Spelling, name_key
from models.data.dates import (
    Day,
    are_fiscal_years,
    find_day_first,
    interval_of,
    parse_compact_date,
    parse_date,
    parse_fiscal_year,
    parse_period,
    parse_short_month,
    parse_year,
    read_dates,
)
from models.data.time_column import is_week_name

_MOST_STRAY = 0.2
_MARKS: tuple[Mark, ...] = (".", ",")
_CODE = re.compile(r"0\d+")
_LABEL_NUMBER = re.compile(r"\d{1,4}")
_DATE_NAME = re.compile(r"date|day|month|period|datum|日期|月份", re.IGNORECASE)
_ONLY_DATE_NAME = re.compile(
    r"(?:.*(?<! to)(?<!_to)[ _])?(?:date|datum|日期)|day|(?:week|month|period)(?:[ _](?:start|end|beginn)\w*)?"
)
_SERIAL_ZERO, _SERIALS = date(1899, 12, 30), range(25_569, 73_051)  # 1970 to 2099
_YEAR_AND_WEEK = re.compile(r"(?:19|20)[0-9]{2}[-/][0-9]{1,2}")
_YEAR_DOT_MONTH = re.compile(r"((?:19|20)[0-9]{2})\.([1-9]|1[0-2])")
_TRUTHS = {"true": 1, "false": 0}


@dataclass(frozen=True)
class RawColumn:
    name: str
    cells: Sequence[Raw]
    numeric: bool = False
    """Whether its place in the table already says that it holds numbers."""
    percent: Percent | None = None
    """What a workbook's format says."""


@dataclass
class Typed:
    columns: list[Column] = field(default_factory=list)
    decimal: Mark = "."
    day_first: bool | None = None
    intervals: list[Cell] | None = None
    """Each row's interval, where a column mixes years, quarters and months."""
    warnings: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class _Figures:
    """A column of numbers that waits for the table's decimal mark."""

    raw: RawColumn
    plain: PlainNumbers | None
    by_cell: dict[Raw, Figure]
    spelling: Spelling | None = None

    @property
    def mark(self) -> Mark | None:
        """The one that its own cells prove."""
        if self.plain:
            return self.plain.mark if self.plain.decisive else None
        votes = Counter[Mark]("." if f.comma is None else "," for f in self.by_cell.values() if None in f[:2])
        return votes.most_common(1)[0][0] if votes else None

    @property
    def doubtful(self) -> Raw | None:
        """A cell whose value depends on the mark."""
        if self.plain:
            mark = self.plain.mark
            return next(cell for cell in self.raw.cells if mark in str(cell)) if mark else None
        return next((cell for cell, figure in self.by_cell.items() if figure.point != figure.comma), None)


def type_columns(raws: list[RawColumn], rows: Sequence[int], options: ReadingOptions, delimiter: str | None) -> Typed:
    """`rows` are the file's row numbers, for messages."""
    typed = Typed(day_first=options.day_first)
    as_text = {name_key(name) for name in options.text_columns}
    if unknown := as_text - {name_key(raw.name) for raw in raws}:
        raise InputError("unknown_column", f"`text_columns` names {listing(sorted(unknown))}, which the table lacks.")
    found = [_text(raw) if name_key(raw.name) in as_text else _examine(raw, rows, typed) for raw in raws]
    proved = {each.mark for each in found if isinstance(each, _Figures)} - {None}
    shared = options.decimal or (proved.pop() if len(proved) == 1 else None)
    typed.decimal = shared or "."
    for each in found:
        if isinstance(each, _Figures):
            each = _numbers(
                each, options.decimal or each.mark or shared or _assume_mark(each, rows, delimiter), rows, typed
            )
        typed.columns.append(each)
    for at, (raw, column) in enumerate(zip(raws, typed.columns, strict=True)):
        if not raw.numeric and (
            are_long_ids(raw.cells, column) or are_numbered_labels(raw.cells, column, typed.columns)
        ):
            typed.columns[at] = _text(raw)
    if typed.intervals and not any(_tells_apart(each, typed.intervals) for each in typed.columns):
        typed.columns.append(Column("interval", "text", typed.intervals))
    return typed


def _tells_apart(column: Column, intervals: list[Cell]) -> bool:
    return name_key(column.name) == "interval" or (
        len(set(zip(column.values, intervals, strict=True))) == len(set(column.values)) == len(set(intervals))
    )


def _examine(raw: RawColumn, rows: Sequence[int], typed: Typed) -> Column | _Figures:
    if plain := plain_numbers(raw.cells):
        dates = _dotted_months(raw) or _compact_dates(raw.name, plain) or _serial_dates(raw.name, plain, typed)
        return dates or _Figures(raw, plain, {})
    counts = Counter(raw.cells)
    texts = {cell: bare(cell) for cell in counts if isinstance(cell, str)}
    texts = {cell: text for cell, text in texts.items() if not is_missing(text)}
    real = {cell: Figure(cell, cell) for cell in counts if not isinstance(cell, str)}
    held = sum(counts[cell] for cell in (*texts, *real))
    if not held:
        has_words = any(str(cell).strip().isalpha() for cell in counts)
        return _text(raw) if has_words and not raw.numeric else Column(raw.name, "number", [None] * len(raw.cells))
    if not real and {text.lower() for text in texts.values()} <= _TRUTHS.keys():
        return number_column(raw.name, [_TRUTHS.get(texts.get(str(cell), "").lower()) for cell in raw.cells])

    if is_week_name(raw.name) and not real and all(map(_YEAR_AND_WEEK.fullmatch, texts.values())):
        weeks = {cell: int(text[:4]) * 100 + int(text[5:]) for cell, text in texts.items()}
        if max(week % 100 for week in weeks.values()) > 12:
            return Column(raw.name, "integer", [weeks.get(str(cell)) for cell in raw.cells])

    def covers(cells: Sequence[Raw]) -> bool:
        """Whether these cells make the column, and the rest are strays."""
        count = sum(counts[cell] for cell in cells)
        return count > 0 and held - count <= max(1, _MOST_STRAY * held)

    figures: dict[Raw, Figure] = {cell: figure for cell, text in texts.items() if (figure := parse_figure(text))} | real
    if not raw.numeric and len(figures) < len(texts) + len(real):
        fiscal = are_fiscal_years(texts.values())
        years = {cell: parse_year(text) or (fiscal and parse_fiscal_year(text)) for cell, text in texts.items()}
        yearly: dict[Raw, Figure] = {cell: Figure(year, year) for cell, year in years.items() if year}
        days = {cell: day for cell, text in texts.items() if cell not in yearly and (day := parse_date(text))}
        periods: dict[Raw, Day] = {
            cell: day for cell in (*yearly, *real) if (day := parse_period(bare(tidy(cell)), fiscal=True))
        }
        periods |= days.items()
        intervals = Counter(map(interval_of, periods.values()))
        if covers(list(periods)) and len(intervals) > 1 and intervals.most_common(2)[1][1] > 1:
            message = f"{raw.name!r} mixes {listing(intervals, quoted=False)} times. Choose one kind with `filter`."
            typed.warnings.append(Notice("mixed_intervals", message))
            typed.intervals = [interval_of(periods[cell]) if cell in periods else None for cell in raw.cells]
            return _text(raw)
        if covers([*yearly, *real]) and yearly.keys() - figures.keys():
            if fiscal:
                typed.warnings.append(Notice("fiscal_years", f"{raw.name!r} gives each fiscal year its first year."))
            return _Figures(raw, None, yearly | real, "fiscal_years" if fiscal else None)
        if covers(list(days)) and len(days) >= len(figures):
            return _dates(raw, days, rows, typed)
    # Short whole numbers among words may be names, as of bus routes. Other figures are measurements.
    measured = any(not _LABEL_NUMBER.fullmatch(tidy(cell)) for cell in figures)
    mostly_figures = covers(list(figures)) or (measured and 2 * sum(counts[cell] for cell in figures) >= held)
    if raw.numeric or (mostly_figures and not _are_labels(texts, figures, counts)):
        return _Figures(raw, None, figures)
    numbered = (cell for cell in (*texts, *real) if cell in figures or texts[str(cell)][0].isdigit())
    if 2 * sum(counts[cell] for cell in numbered) > held and not (
        texts and all(map(parse_short_month, texts.values()))
    ):
        message = f"{raw.name!r} is kept as text: it holds codes, or numbers mixed with words. It cannot be a driver."
        typed.warnings.append(Notice("mixed_column", message))
    return _text(raw)


def _are_labels(texts: dict[str, str], figures: dict[Raw, Figure], counts: Counter[Raw]) -> bool:
    """Codes such as 007; or lines 1, 2 and A, where the words recur just as the numbers do."""
    words = [cell for cell in texts if cell not in figures]
    recurring = bool(words) and min(counts[cell] for cell in (*words, *figures)) > 1
    padded = any(_CODE.fullmatch(text) for text in texts.values())
    return (recurring or padded) and all(tidy(cell).isdigit() or not isinstance(cell, str) for cell in figures)


def _text(raw: RawColumn) -> Column:
    labels = {cell: tidy(cell) for cell in set(raw.cells)}
    if max(map(len, labels.values()), default=0) > MAX_CELL_CHARACTERS:
        raise too_large(f"A cell of {raw.name!r}", MAX_CELL_CHARACTERS, "characters")
    kept = {cell: label for cell, label in labels.items() if label and not is_missing_sign(label)}
    return Column(raw.name, "text", [kept.get(cell) for cell in raw.cells])


def _dotted_months(raw: RawColumn) -> Column | None:
    """2020.1 to 2020.12. As numbers, October would be January."""
    dates: dict[Raw, Cell] = {}
    for cell in filter(None, raw.cells):
        if not (match := _YEAR_DOT_MONTH.fullmatch(str(cell).strip())):
            return None
        dates[cell] = f"{match[1]}-{match[2]:0>2}-01"
    if not {"9", "10"} <= {str(cell).strip()[5:] for cell in dates}:
        return None
    return Column(raw.name, "date", [dates.get(cell) for cell in raw.cells], spelling="dotted_months")


def _compact_dates(name: str, plain: PlainNumbers) -> Column | None:
    if not _DATE_NAME.search(name):
        return None
    days = {value: parse_compact_date(value) for value in set(plain.values) if value is not None}
    dates = {value: day.day_first for value, day in days.items() if day and value % 1 == 0}
    # 202104 followed by 202201 numbers the quarters.
    if not days or len(dates) < len(days) or (max(dates) - min(dates) > 50 and max(v % 100 for v in dates) == 4):
        return None
    return Column(name, "date", [None if value is None else dates[value] for value in plain.values])


def _serial_dates(name: str, plain: PlainNumbers, typed: Typed) -> Column | None:
    """A spreadsheet shows 45292 for a date that has lost its format."""
    if not _ONLY_DATE_NAME.fullmatch(name_key(name)):
        return None
    serials = {value for value in plain.values if value is not None}
    if not serials or not all(value % 1 == 0 and int(value) in _SERIALS for value in serials):
        return None
    dates = {value: (_SERIAL_ZERO + timedelta(value)).isoformat() for value in serials}
    message = f"{name!r} is read as a spreadsheet's day numbers: {min(serials):.0f} is {dates[min(serials)]}."
    typed.warnings.append(Notice("serial_dates", message))
    return Column(name, "date", [None if value is None else dates[value] for value in plain.values])


def _dates(raw: RawColumn, days: dict[str, Day], rows: Sequence[int], typed: Typed) -> Column:
    if len({day.clock for day in days.values()}) > 1 and len({day[:2] for day in days.values()}) < len(days):
        typed.warnings.append(Notice("times_of_day", f"{raw.name!r} is kept as text: it has several times in a day."))
        return _text(raw)
    day_first = typed.day_first
    if day_first is None and (doubtful := [cell for cell, day in days.items() if day.day_first != day.month_first]):
        proved = {day.month_first is None for day in days.values() if None in day[:2]}
        if not proved and len(days) == 1 < len(raw.cells):  # an export's stamp, the same in every row
            return _text(raw)
        if (day_first := find_day_first(days)) is None:
            row = rows[raw.cells.index(doubtful[0])]
            cause = "mixes both orders" if proved else "could have the day first or the month first"
            message = f"{raw.name!r} {cause}, as in {doubtful[0]!r} in row {row}. Set `day_first` to true or false."
            raise InputError("ambiguous_dates", message, rows=[row], columns=[raw.name])
        typed.day_first = day_first
    read: dict[Raw, Cell] = dict(read_dates(days, day_first).items())
    _report_strays(raw, read, "date", rows, typed)
    spelling: Spelling | None = None
    if any(day.day_first != day.month_first for day in days.values()):
        spelling = "day_first" if day_first else "month_first"
    return Column(raw.name, "date", [read.get(cell) for cell in raw.cells], spelling=spelling)


def _assume_mark(figures: _Figures, rows: Sequence[int], delimiter: str | None) -> Mark:
    """With no proof in the table: a point, unless the separator leaves it open. Semicolons suggest decimal commas."""
    cell = figures.doubtful
    if cell is None or delimiter == ",":
        return "."
    # 987 beside 1.234 looks like thousands.
    has_hundreds = any(isinstance(other, str) and len(other) == 3 and other.isdigit() for other in figures.raw.cells)
    if "," not in str(cell) and delimiter != ";" and not has_hundreds:
        return "."
    if real := [abs(cell) for cell in figures.by_cell if not isinstance(cell, str)]:
        # The two readings of "1,234 [p]" differ a thousandfold, so a workbook's real numbers beside it tell.
        sizes = {mark: abs(figures.by_cell[cell].under(mark) or 0) for mark in _MARKS}
        if len(near := [mark for mark in _MARKS if min(real) / 10 <= sizes[mark] <= max(real) * 10]) == 1:
            return near[0]
    name, row = figures.raw.name, rows[figures.raw.cells.index(cell)]
    message = f"{cell!r} in row {row} of {name!r} could hold thousands or decimals. Set `decimal` to `.` or `,`."
    raise InputError("ambiguous_decimal", message, rows=[row], columns=[name])


def _numbers(figures: _Figures, mark: Mark, rows: Sequence[int], typed: Typed) -> Column:
    raw, by_cell = figures.raw, figures.by_cell
    if figures.plain:
        if figures.plain.mark in (None, mark):
            return replace(number_column(raw.name, figures.plain.values), percent=raw.percent)
        by_cell = {cell: figure for cell in set(raw.cells) if (figure := parse_figure(str(cell)))}
    read = {cell: figure.under(mark) for cell, figure in by_cell.items()}
    _report_strays(raw, read, "number", rows, typed)
    if len(units := {figure.unit for figure in by_cell.values()} - {""}) > 1:
        typed.warnings.append(Notice("mixed_units", f"{raw.name!r} mixes {listing(sorted(units))}; none is converted."))
    if bracketed := [cell for cell, figure in by_cell.items() if figure.bracketed]:
        typed.warnings.append(Notice("brackets", f"In {raw.name!r}, {bracketed[0]} and its like are read as negative."))
    percent = raw.percent or ("points" if units == {"%"} else None)
    if percent == "fraction":  # 40% typed as text, among a workbook's 0.4
        read |= {cell: value / 100 for cell, value in read.items() if value and by_cell[cell].unit == "%"}
    column = number_column(raw.name, [read.get(cell) for cell in raw.cells])
    return replace(column, percent=percent, spelling=figures.spelling)


def _report_strays(raw: RawColumn, read: Mapping[Raw, Cell], kind: str, rows: Sequence[int], typed: Typed) -> None:
    strays = {cell for cell in set(raw.cells) if read.get(cell) is None and not is_missing(bare(str(cell)))}
    if places := [
        f"row {row} ({tidy(cell)!r:.40})" for row, cell in zip(rows, raw.cells, strict=True) if cell in strays
    ]:
        message = f"Not a {kind}, and so taken as missing, in column {raw.name!r}: {listing(places, quoted=False)}."
        typed.warnings.append(Notice("stray_text", message))
