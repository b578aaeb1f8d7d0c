"""From JSON rows to a table. Numbers stay exact, and text is typed as a file's would be."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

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
    refuse_options(options, "JSON rows", "sheet", "header_row", "encoding", "delimiter")
    spellings: dict[str, list[str]] = {}
    for name in dict.fromkeys(chain.from_iterable(rows)):
        if _UNSTORABLE.search(name) or not tidy(name):
            raise InputError("bad_column_name", f"{name!a:.60} cannot name a column.")
        spellings.setdefault(name_key(tidy(name)), []).append(name)
    if not spellings:
        raise InputError("empty_table", "The rows hold no columns.")
    check_size(len(rows), len(spellings))

    warnings: list[Notice] = []
    names = distinct_names([tidy(spelt[0]) for spelt in spellings.values()], warnings)
    raws = [RawColumn(name, _cells(rows, spelt)) for name, spelt in zip(names, spellings.values(), strict=True)]
    typed = type_columns(raws, range(1, len(rows) + 1), options, None)
    table = Table(tuple(typed.columns))
    if options.columns_from:
        table = columns_from(table, options.columns_from, warnings)
    how = HowRead(
        format="json",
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
    if set(map(type, cells)) == {float} and math.hypot(*cells) <= LARGEST:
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
