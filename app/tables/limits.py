"""How large a table may be."""

from collections import Counter

import orjson

from models.core.errors import InputError
from models.core.table import Table

MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 20_000_000
MAX_CELL_CHARACTERS = 32_767  # what a spreadsheet's cell holds
MAX_NAME_CHARACTERS = 500  # what a spec can name
MAX_SPARE_ROWS = 1_000  # titles, header and notes, beyond MAX_ROWS
MAX_TEXT_BYTES = 128 * 2**20  # a join or a reshaping repeats cells, so small inputs can make a huge table
MAX_UNPACKED_BYTES = 256 * 2**20
MAX_WORKBOOK_MEMORY = 1536 * 2**20
MAX_WORKBOOK_SECONDS = 120


def too_large(subject: str, limit: int, unit: str, advice: str = "") -> InputError:
    return InputError("table_too_large", f"{subject} is over the limit of {limit:,} {unit}. {advice}".strip())


def check_size(rows: int, columns: int, subject: str = "The table") -> None:
    for size, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise too_large(subject, limit, unit)


def check_text_size(table: Table) -> None:
    """Repeated cells share their memory until the table is written out, so this is asked before that."""
    sizes = {
        column.name: sum(count * len(orjson.dumps(cell)) for cell, count in Counter(column.values).items() if cell)
        for column in table.columns
        if column.type == "text"
    }
    if sum(sizes.values()) > MAX_TEXT_BYTES:
        advice = f"Most of it is in {max(sizes, key=sizes.__getitem__)!r}."
        raise too_large("The table's text", MAX_TEXT_BYTES // 2**20, "MiB", advice)
