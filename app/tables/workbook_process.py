"""The program that opens one workbook: its bytes on standard input, JSON lines on standard output.

The parser allocates every cell between a sheet's corners, up to gigabytes, and ends the process when it cannot. So it
runs here, with a cap on memory. This file imports nothing of swarmcast, to start quickly.

Calamine reads the values of every format. It tells neither formulas nor number formats, so openpyxl looks at those in
the top of an xlsx sheet.
"""

import io
import json
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

# A program that writes formulas without their values does so throughout, so a sheet's top tells.
_CELLS_INSPECTED = 30_000
_LITERAL = re.compile(r'"[^"]*"|\\.')
_YEARS = range(1800, 2201)


def _cap_memory(most: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        current, ceiling = resource.getrlimit(resource.RLIMIT_AS)
        if current == resource.RLIM_INFINITY or current > most:
            with suppress(ValueError):  # macOS refuses
                resource.setrlimit(resource.RLIMIT_AS, (most, ceiling))


def _plain(cell: object) -> object:
    if type(cell) is int or (type(cell) is float and math.isfinite(cell)):
        return cell
    return cell.value if isinstance(cell, CellError) else str(cell).strip()


def _cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def _fill_merged(sheet: CalamineSheet, rows: list[list[Any]]) -> list[str]:
    """A merged value fills its rows. Only a figure fills its columns too, as titles and years span theirs."""
    (top, left), figures = sheet.start or (0, 0), []
    for (first_row, first_column), (last_row, last_column) in sorted(sheet.merged_cell_ranges):
        if not (0 <= first_row - top < len(rows) and 0 <= first_column - left < sheet.width):
            continue
        value = rows[first_row - top][first_column - left]
        is_figure = type(value) in (int, float) and not (value % 1 == 0 and int(value) in _YEARS)
        width = min(last_column - first_column + 1, left + sheet.width - first_column) if is_figure else 1
        for row in rows[first_row - top : last_row - top + 1]:
            row[first_column - left : first_column - left + width] = [value] * width
        figures += [_cell_name(first_row, first_column)] if is_figure else []
    return figures


@cache
def _open_xlsx(content: bytes, *, values: bool) -> Any:
    # openpyxl would load these if it could, which is slow, and reserves much of the memory that is allowed.
    sys.modules.update(dict.fromkeys(("numpy", "PIL")))  # type: ignore[arg-type]
    import openpyxl

    return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=values, keep_links=False)


def _top_cells(content: bytes, name: str, *, values: bool) -> Iterator[Any]:
    sheet = _open_xlsx(content, values=values)[name]
    sheet.reset_dimensions()  # some programs state them wrongly
    return islice((cell for row in sheet.iter_rows() for cell in row or [None]), _CELLS_INSPECTED)


def _percent_of(number_format: str) -> str | None:
    """A quoted % is only printed; a bare one also multiplies by 100."""
    return "fraction" if "%" in _LITERAL.sub("", number_format) else "points" if "%" in number_format else None


def _inspect(content: bytes, name: str, left: int) -> Iterator[Any]:
    marks: dict[int, Counter[str | None]] = defaultdict(Counter)
    formulas = set()
    for cell in _top_cells(content, name, values=False):
        if cell and cell.value is not None and cell.data_type in "nf":
            marks[cell.column - 1][_percent_of(cell.number_format)] += 1
            formulas |= {(cell.row, cell.column)} if cell.data_type == "f" else set()
    columns = range(left, max(marks, default=0) + 1)
    yield {"percents": [marks[column].most_common(1)[0][0] if marks[column] else None for column in columns]}
    for cell in _top_cells(content, name, values=True) if formulas else ():
        if cell and (cell.value is not None or cell.data_type != "n"):  # a formula may also give empty text
            formulas.discard((cell.row, cell.column))
    if formulas:
        yield {"unsaved_formulas": [_cell_name(row - 1, column - 1) for row, column in sorted(formulas)]}


def _messages(content: bytes, wanted: str | None, most_cells: int) -> Iterator[Any]:
    """An object for the workbook, then for each sheet an object and its rows."""
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    yield {"sheets": names}
    if wanted is not None:
        named = [sheet.name for sheet in sheets if sheet.name.strip().casefold() == wanted.strip().casefold()]
        names = named[:1] or [name for position, name in enumerate(names, 1) if str(position) == wanted]
    for name in names:
        try:
            sheet, knows_merges = workbook.get_sheet_by_name(name, load_merged_cells=True), True
        except MergedCellsNotSupported:
            sheet, knows_merges = workbook.get_sheet_by_name(name, load_merged_cells=False), False
        most_cells -= sheet.height * sheet.width
        if most_cells < 0:
            yield {"error": "extent"}
            return
        yield {"sheet": name, "first_row": sheet.start[0] if sheet.start else 0}
        rows = sheet.to_python(preserve_errors=True)
        if knows_merges and (figures := _fill_merged(sheet, rows)):
            yield {"merged_figures": figures}
        for row in rows:
            yield [_plain(cell) for cell in row] if row.count("") < len(row) else []
        if sheet.start and content.startswith(b"PK"):
            with suppress(Exception):  # ods, or an xlsx that only calamine can read: the values stand
                yield from _inspect(content, name, sheet.start[1])


def main() -> None:
    request = json.loads(sys.argv[1])
    _cap_memory(request["memory"])
    room = request["text"]
    try:
        for message in _messages(sys.stdin.buffer.read(), request["sheet"], request["cells"]):
            if isinstance(message, list) and (room := room - sum(len(c) for c in message if type(c) is str)) < 0:
                print(json.dumps({"error": "text"}))
                return
            print(json.dumps(message))
    except CalamineError as error:
        fault = "extent" if "limit exceeded" in str(error) else "damaged"
        print(json.dumps({"error": "password" if isinstance(error, PasswordError) else fault}))


if __name__ == "__main__":
    main()
