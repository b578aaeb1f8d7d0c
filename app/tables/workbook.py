"""Workbooks: bytes to the grid of the sheet that holds the table."""

import io
import json
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import orjson

from app.tables import limits
from app.tables.cells import Kind, kind_of
from app.tables.text import Grid, tidy
from models.core.errors import InputError, Notice, listing
from models.core.table import Percent

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SAMPLE_CELLS = 5_000
_FRONT_MATTER = re.compile(
    r"cover|contents|notes?\b|read.?me|metadata|about|info|structure|legend|inhalt|titel|说明|目录", re.IGNORECASE
)
_FAR_CELL = "A stray cell far from the table does this. Delete it, or name the table's `sheet`."


@dataclass
class Sheet:
    name: str
    grid: Grid
    all_names: list[str]
    warnings: list[Notice] = field(default_factory=list)
    percents: list[Percent | None] = field(default_factory=list)
    """By column, what its cells' format says."""


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _COMPOUND_FILE))


def _damaged() -> InputError:
    return InputError("unreadable_file", "The file is damaged, or is an archive or a document, not xlsx, xls or ods.")


def _check_unpacked_size(content: bytes) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise _damaged() from error
    if size > limits.MAX_UNPACKED_BYTES:
        raise limits.too_large("The workbook", limits.MAX_UNPACKED_BYTES // 2**20, "MiB unpacked", "Save it as CSV.")


def _run_parser(content: bytes, wanted: str | None) -> bytes:
    request = json.dumps(
        {
            "sheet": wanted,
            "cells": limits.MAX_CELLS,
            "text": limits.MAX_TEXT_BYTES,
            "memory": limits.MAX_WORKBOOK_MEMORY,
        }
    )
    # -P keeps this folder's numbers.py, and the user's own files, off the import path.
    command = [sys.executable, "-P", str(Path(__file__).with_name("workbook_process.py")), request]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=limits.MAX_WORKBOOK_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise limits.too_large("Opening the workbook", limits.MAX_WORKBOOK_SECONDS, "seconds") from error
    if done.returncode and re.search(rb"memory allocation|MemoryError|capacity overflow", done.stderr):
        memory = f"cells or {limits.MAX_WORKBOOK_MEMORY // 2**20:,} MiB of memory"
        raise limits.too_large("The workbook's extent", limits.MAX_CELLS, memory, _FAR_CELL)
    if done.returncode:
        raise _damaged()
    return done.stdout


def _load(content: bytes, wanted: str | None) -> tuple[list[str], dict[str, Sheet]]:
    names: list[str] = []
    sheets: dict[str, Sheet] = {}
    sheet = Sheet("", [], names)
    for line in io.BytesIO(_run_parser(content, wanted)):
        match orjson.loads(line):
            case list(row):
                sheet.grid.append(row)
            case {"sheets": found}:
                names = [tidy(name) for name in found]
            case {"sheet": name, "first_row": first_row}:
                limits.check_size(first_row - limits.MAX_SPARE_ROWS, 1, f"Sheet {tidy(name)!r}")
                sheet = sheets[tidy(name)] = Sheet(tidy(name), [[]] * first_row, names)
            case {"merged_figures": cells}:
                message = f"A merged figure is repeated in each cell that it covers: {listing(cells, quoted=False)}."
                sheet.warnings.append(Notice("merged_cells", message))
            case {"unsaved_formulas": cells}:
                message = (
                    f"These formulas have no saved value, and are taken as missing: {listing(cells, quoted=False)}. "
                    "Open the workbook in a spreadsheet program and save it."
                )
                sheet.warnings.append(Notice("unsaved_formulas", message))
            case {"percents": percents}:
                sheet.percents = percents
            case {"error": "text"}:
                raise limits.too_large("The workbook's text", limits.MAX_TEXT_BYTES // 2**20, "MiB")
            case {"error": "extent"}:
                raise limits.too_large("The workbook's extent", limits.MAX_CELLS, "cells", _FAR_CELL)
            case {"error": "password"}:
                raise InputError("unreadable_file", "The workbook has a password. Save a copy without one.")
            case _:
                raise _damaged()
    return names, sheets


def _count_figures(grid: Grid) -> int:
    cells = islice(filter(lambda cell: cell != "", chain.from_iterable(grid)), _SAMPLE_CELLS)
    return sum(kind_of(cell) in (Kind.NUMBER, Kind.YEAR) for cell in cells)


def read_sheet(content: bytes, wanted: str | None) -> Sheet:
    """The sheet asked for, or else the first that has at least half as many figures as any other."""
    if content.startswith(_ZIP):
        _check_unpacked_size(content)
    names, sheets = _load(content, wanted)
    if wanted is not None and not sheets:
        raise InputError("unknown_sheet", f"There is no sheet {wanted!r}. The workbook has {listing(names, most=20)}.")
    figures = {name: _count_figures(sheet.grid) for name, sheet in sheets.items() if any(sheet.grid)}
    if not figures:
        raise InputError("empty_table", "The sheet is empty." if wanted else "The workbook has nothing in it.")
    tables = {name: count for name, count in figures.items() if count and not _FRONT_MATTER.match(name)} or figures
    most = max(tables.values())
    chosen = next(name for name, count in tables.items() if 2 * count >= most)
    others = [name for name, count in tables.items() if count and name != chosen]
    message = f"Read sheet {chosen!r}. There are figures on {listing(others)} too; set `sheet` to read one of those."
    sheets[chosen].warnings += [Notice("other_sheets", message)] if others else []
    return sheets[chosen]
