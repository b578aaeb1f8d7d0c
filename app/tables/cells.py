"""What one cell is: blank, a mark for a missing value, a number, a year, a date or text."""

import re
from enum import Enum, auto

from app.tables.numbers import parse_figure
from app.tables.text import Raw, bare
from models.data.dates import is_year, parse_date


class Kind(Enum):
    BLANK = auto()
    MISSING = auto()
    NUMBER = auto()
    YEAR = auto()
    DATE = auto()
    TEXT = auto()


PERIODS = (Kind.YEAR, Kind.DATE)
VALUES = (Kind.NUMBER, *PERIODS)

_MISSING_SIGN = re.compile(
    r"[-\u2010-\u2015\u2212.\u2026\u00b7*/?_\u00d7]{1,5}|: ?[a-z@]{0,3}|[$\u00a3\u20ac] ?-"
    r"|\[[a-z]{1,3}\]|\((?:[a-z]|n[./]?a\.?)\)"
    r"|#?n/[ad]|n\. ?[adv]\.?|<na>|\\n",
    re.IGNORECASE,
)
# In a column of text these are ordinary values: NA is Namibia, and N a subway line.
_MISSING_WORDS = {"na", "nan", "nat", "nd", "null", "none", "missing", "not available", "x", "n", "u"}
# 09.2020 counts as a number here, so that it is of one kind with 10.2020.
_PLAIN_DECIMAL = re.compile(r"-?[0-9]{1,3}\.[0-9]+|[0-9]{5,15}(?:\.[0-9]+)?")


def is_missing_sign(text: str) -> bool:
    return _MISSING_SIGN.fullmatch(text) is not None


def is_missing(text: str) -> bool:
    """Whether tidy text stands for no value in a column of numbers or dates."""
    return not text or text.lower() in _MISSING_WORDS or is_missing_sign(text)


def kind_of(cell: Raw) -> Kind:
    if not isinstance(cell, str):
        return Kind.YEAR if is_year(cell) else Kind.NUMBER
    if _PLAIN_DECIMAL.fullmatch(cell):
        return Kind.NUMBER
    text = bare(cell)
    if is_missing(text):
        return Kind.MISSING if cell.strip() else Kind.BLANK
    if is_year(text):
        return Kind.YEAR
    if parse_figure(text):
        return Kind.NUMBER
    return Kind.DATE if parse_date(text) else Kind.TEXT
