"""Sheets in one plain style. Text is only ever written as text, so none of it becomes a formula, a link or a number."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from io import BytesIO
from typing import Any, Literal, Self

import numpy as np
from xlsxwriter import Workbook

from app.reports.formatting import width_in_letters
from app.tables.limits import too_large
from models.core.table import Cell

MAX_ROWS = 1_048_575  # what a sheet holds below its header
_EPOCH = date(1899, 12, 30)
_DATE = re.compile(r"(19[1-9]|[2-9]\d\d)\d-\d\d-\d\d")  # spreadsheets disagree about dates up to 1900
_SAMPLE = 200
_SIGNIFICANT_DIGITS = 4
_MOST_LETTERS = 90
_LINE_POINTS = 15
_RIGHT = {"align": "right", "indent": 2}  # clear of a filter's button
_HEADER = {"bold": True, "font_color": "white", "bg_color": "#1f5fa8", "text_wrap": True, "valign": "vcenter"}


@dataclass(frozen=True)
class Field:
    """A column of a sheet. A `label` is a name, an `amount` a figure, and `prose` is wrapped."""

    title: str
    cells: Sequence[Cell]
    kind: Literal["label", "time", "amount", "share", "prose"] = "label"
    like: Sequence[Cell] = ()
    """Amounts to take the number of places from, so that columns which are read together agree."""

    @property
    def number_format(self) -> str:
        if self.kind in ("amount", "share"):
            return "+0.0%;-0.0%;0%" if self.kind == "share" else _amount_format(self.like or self.cells)
        return _time_format(self.cells) if self.kind == "time" else "General"


@cache
def serial_of(time: Cell) -> Cell:
    """A date as the number that a spreadsheet keeps for it. Any other time stays as it is."""
    return (date.fromisoformat(time) - _EPOCH).days if isinstance(time, str) and _DATE.fullmatch(time) else time


def _amount_format(cells: Sequence[Cell]) -> str:
    """Enough places for the column's smaller figures. The cells keep all their digits."""
    sizes = [abs(cell) for cell in _sample(cells) if cell and not isinstance(cell, str)]
    places = _SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(np.quantile(sizes, 0.25))) if sizes else 0
    return "General" if places > 8 or max(sizes, default=0) >= 1e15 else f"#,##0.{'0' * places}".rstrip(".")


def _time_format(cells: Sequence[Cell]) -> str:
    dates = {cell for cell in cells if isinstance(cell, str) and _DATE.fullmatch(cell)}
    return "General" if not dates else "yyyy-mm" if all(day.endswith("-01") for day in dates) else "yyyy-mm-dd"


class Spreadsheet:
    """Rows go to disk as they are written, so each sheet is written from the top down."""

    def __init__(self, title: str) -> None:
        self._file = BytesIO()
        self.book = Workbook(self._file, {"constant_memory": True})
        self.book.set_properties({"title": title})
        self._styles: dict[tuple[Any, ...], Any] = {}

    def style(self, **properties: Any) -> Any:
        key = tuple(properties.items())
        return self._styles.get(key) or self._styles.setdefault(key, self.book.add_format(properties))

    def add_sheet(self, name: str) -> Any:
        sheet = self.book.add_worksheet(name)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_footer("&L&A&R&P / &N")
        return sheet

    def add_table(self, name: str, fields: Sequence[Field]) -> None:
        """A sheet of one table under one row of headers, ready to filter or to pivot."""
        sheet = self.add_sheet(name)
        end = self.write_table(sheet, fields)
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
        sheet.autofilter(0, 0, end - 1, len(fields) - 1)

    def write_table(self, sheet: Any, fields: Sequence[Field], top: int = 0) -> int:
        """Returns the first row below it."""
        if (count := len(fields[0].cells)) > MAX_ROWS - top:
            raise too_large(f"The sheet {sheet.name!r}", MAX_ROWS, "rows", "Ask for fewer `groups`.")
        widths = list(map(_width, fields))
        sheet.set_row(top, _height([field.title for field in fields], [width - 3 for width in widths]) + 4)
        for at, (field, width) in enumerate(zip(fields, widths, strict=True)):
            sheet.set_column(at, at, width)
            side = _RIGHT if field.kind in ("amount", "share") else {}
            sheet.write_string(top, at, field.title, self.style(**_HEADER, **side))
        styles = [self._style_of(field) for field in fields]
        columns = [map(serial_of, field.cells) if field.kind == "time" else field.cells for field in fields]
        has_prose = any(field.kind == "prose" for field in fields)
        write: dict[type, Callable[..., object]] = {str: sheet.write_string}
        for row, cells in enumerate(zip(*columns, strict=True), top + 1):
            if has_prose:
                sheet.set_row(row, _height(cells, widths))
            for at, cell in enumerate(cells):
                if cell is not None:
                    write.get(type(cell), sheet.write_number)(row, at, cell, styles[at])
        return top + 1 + count

    def write_line(self, sheet: Any, row: int, text: str, *, across: int, letters: float, **style: Any) -> None:
        """A paragraph over the first columns, which are so many letters wide."""
        size = style.get("font_size", 11) / 11
        look = self.style(text_wrap=True, valign="top", **style)
        sheet.set_row(row, size * _height([text], [letters / size]) + 3)
        sheet.merge_range(row, 0, row, across - 1, "", look)
        sheet.write_string(row, 0, text, look)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.book.close()  # which also removes the rows' temporary files

    @property
    def content(self) -> bytes:
        """Once it is closed."""
        return self._file.getvalue()

    def _style_of(self, field: Field) -> Any:
        if field.kind in ("amount", "share"):
            return self.style(num_format=field.number_format, **_RIGHT)
        return self.style(num_format=field.number_format, align="left", valign="top", text_wrap=field.kind == "prose")


def _sample(cells: Sequence[Cell]) -> Sequence[Cell]:
    return cells[:: max(1, len(cells) // _SAMPLE)]


def _width(field: Field) -> float:
    """A header may take two lines, and leaves room for its filter's button."""
    cells = [cell for cell in _sample(field.cells) if cell is not None]
    if field.kind in ("amount", "share"):
        shown = field.number_format.partition(".")[2]
        cells = [f"{cell:,.{len(shown)}f}"[:20] for cell in cells]
    header = max(width_in_letters(field.title) / 1.7, *map(width_in_letters, [*field.title.split(), ""]))
    return min(_MOST_LETTERS, max(12, header + 5, *(width_in_letters(str(cell)) + 5 for cell in cells)))


def _height(cells: Iterable[Cell], widths: Iterable[float]) -> float:
    """Spreadsheets do not all fit a row to its wrapped text by themselves."""
    lines = (math.ceil(width_in_letters(str(cell)) / width) for cell, width in zip(cells, widths, strict=True))
    return min(400, _LINE_POINTS * max(1, *lines))
