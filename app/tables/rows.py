"""From JSON rows to a table. Numbers stay exact, and text is typed as a file's would be."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Literal

from app.tables.column_types import RawColumn, type_columns
from app.tables.limits import check_size
from app.tables.names import distinct_names
from app.tables.options import DEFAULT_OPTIONS, HowRead, Reading, ReadingOptions, refuse_options
from app.tables.reshaping import columns_from
from app.tables.text import Raw, tidy
from models.core.errors import InputError, Notice
from models.core.table import Table, name_key
from models.data.cells import LARGEST

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def read_rows(rows: Sequence[Mapping[str, object]], options: ReadingOptions = DEFAULT_OPTIONS) -> Reading:
    refuse_options(options, "JSON rows", "sheet", "table", "header_row", "encoding", "delimiter")
    spellings: dict[str, list[str]] = {}
    for name in dict.fromkeys(chain.from_iterable(rows)):
        spellings.setdefault(name_key(check_name(name)), []).append(name)
    if not spellings:
        raise InputError("empty_table", "The rows hold no columns.")
    check_size(len(rows), len(spellings))
    return read_columns(
        [RawColumn(tidy(spelt[0]), _cells(rows, spelt)) for spelt in spellings.values()], options, "json"
    )


def check_name(name: str) -> str:
    if _UNSTORABLE.search(name) or not tidy(name):
        raise InputError("bad_column_name", f"{name!a:.60} cannot name a column.")
    return tidy(name)


def read_columns(
    raws: list[RawColumn], options: ReadingOptions, format: Literal["json", "parquet", "arrow"]
) -> Reading:
    warnings: list[Notice] = []
    names = distinct_names([raw.name for raw in raws], warnings)
    raws = [replace(raw, name=name) for raw, name in zip(raws, names, strict=True)]
    typed = type_columns(raws, range(1, len(raws[0].cells) + 1), options, None)
    table = Table(tuple(typed.columns))
    if options.columns_from:
        table = columns_from(table, options.columns_from, warnings)
    how = HowRead(
        format=format,
        decimal=typed.decimal,
        day_first=typed.day_first,
        reshaping=["columns_from"] if options.columns_from else [],
    )
    return Reading(table, how, [*warnings, *typed.warnings])


def _cells(rows: Sequence[Mapping[str, object]], spellings: list[str]) -> list[Raw]:
    name, *others = spellings
    cells: list[Any] = [row.get(name) for row in rows]
    for number, row in enumerate(rows, 1) if others else ():
        if len(given := [row[spelt] for spelt in spellings if spelt in row]) > 1:
            message = f"Row {number} gives {name!r} twice, in two spellings."
            raise InputError("column_repeated", message, rows=[number], columns=[name])
        cells[number - 1] = given[0] if given else None
    return raw_cells(cells, name)


def raw_cells(cells: list[Any], name: str) -> list[Raw]:
    if set(map(type, cells)) == {float} and math.hypot(*cells) <= LARGEST:
        return cells
    if set(map(type, cells)) == {str} and not any(map(_UNSTORABLE.search, set(cells))):
        return cells
    return [_raw(cell, number, name) for number, cell in enumerate(cells, 1)]


def _raw(cell: object, row: int, name: str) -> Raw:
    if cell is None:
        return ""
    if isinstance(cell, int | float) and abs(cell) <= LARGEST:
        return int(cell) if isinstance(cell, bool) else cell
    if isinstance(cell, str) and not _UNSTORABLE.search(cell):
        return cell
    message = (
        f"Row {row} of {name!r} must be null, a finite number of at most {LARGEST:g}, "
        "or text with no NUL or lone surrogate."
    )
    raise InputError("bad_cell", message, rows=[row], columns=[name])
