"""Cells as they come from a file, and the tidying of their text."""

import re
import unicodedata

Raw = str | int | float
"""A blank cell is the empty string. Only workbooks and JSON give real numbers."""
Grid = list[list[Raw]]

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\ufeff\ud800-\udfff]")
# Normalising would turn a footnote's raised digit into one more digit of the number.
_RAISED = re.compile(r"[\u00b9\u00b2\u00b3\u2070-\u207f\u02b0-\u02b8\u1d2c-\u1d61\u2460-\u2473]+\)?")
_LONGEST_VALUE = 80


def tidy(cell: Raw) -> str:
    """A cell as a label or a name: composed accents, single spaces, nothing invisible."""
    if not isinstance(cell, str):
        return str(cell).removesuffix(".0")
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())


def bare(cell: str) -> str:
    """A cell as a possible number or date: ASCII digits and signs where it has wide ones."""
    if len(cell) > _LONGEST_VALUE:
        cell = tidy(cell)
        if len(cell) > _LONGEST_VALUE:
            return "long text"
    if cell.isascii() and cell.isprintable():
        return " ".join(cell.split())
    return unicodedata.normalize("NFKC", _RAISED.sub("*", tidy(cell)))
