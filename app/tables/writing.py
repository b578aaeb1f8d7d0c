"""Tables as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from models.core.table import Cell

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@\uff1d\uff0b\uff0d\uff20]")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, whatever the quotes.
_FORMULA_INSIDE = re.compile(r"(?<=[;\t\r\n])(?=[=@]|[-+][^\d\s])")


def _as_text(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    return ("'" if _FORMULA.match(cell) else "") + _FORMULA_INSIDE.sub("'", cell)


def write_csv(columns: Mapping[str, Sequence[Cell]]) -> bytes:
    """UTF-8, with the byte-order mark that Excel needs if any character is beyond ASCII."""
    buffer = io.StringIO(newline="")
    writer = csv.writer(buffer)
    writer.writerow(map(_as_text, columns))
    writer.writerows(zip(*(map(_as_text, cells) for cells in columns.values()), strict=True))
    text = buffer.getvalue()
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")
