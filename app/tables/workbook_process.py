"""The program that opens one workbook: its bytes on standard input, JSON lines on standard output.

The parser allocates every cell between a sheet's corners, up to gigabytes, and ends the process when it cannot. So it
runs here, with a cap on memory. This file imports nothing of swarmcast, to start quickly.
"""

import io
import json
import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)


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
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        most_cells -= sheet.height * sheet.width
        if most_cells < 0:
            yield {"error": "extent"}
            return
        yield {"sheet": name, "first_row": sheet.start[0] if sheet.start else 0}
        for row in sheet.to_python(preserve_errors=True):
            yield [_plain(cell) for cell in row] if row.count("") < len(row) else []


def main() -> None:
    request = json.loads(sys.argv[1])
    _cap_memory(request["memory"])
    try:
        for message in _messages(sys.stdin.buffer.read(), request["sheet"], request["cells"]):
            print(json.dumps(message))
    except CalamineError as error:
        fault = "extent" if "limit exceeded" in str(error) else "damaged"
        print(json.dumps({"error": "password" if isinstance(error, PasswordError) else fault}))


if __name__ == "__main__":
    main()
