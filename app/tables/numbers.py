"""Numbers as people write them, read under both decimal marks so that the table can decide between the two."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from app.tables.options import Mark
from app.tables.text import Raw
from models.core.table import Column, Percent
from models.data.dates import NOTE

_LARGEST_INTEGER = 2**63 - 1
_LARGEST_WHOLE_FLOAT = 2**53
_CURRENCY = (
    r"(?:[A-Z]{1,2})?\$|[\u00a2-\u00a5\u20a0-\u20bf\u5143\u5186]|USD|EUR|GBP|CNY|RMB|JPY|CHF|CAD|AUD|INR|kr\.?|z\u0142"
)
# Eurostat's flags. `m`, `k` and `bn` multiply, so a number that has one is not taken at face value.
_FLAG = r"(?: (?!bn)[bcdefinprsuz]{1,3}| [EPR]|[er])"
_FIGURE = re.compile(
    rf"(?P<before>\([A-Z]\) ?)?(?P<open>\()?(?P<sign>[-+])? ?(?P<prefix>{_CURRENCY}|%)? ?(?P<late>[-(])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])??\.?)(?P<exponent>[eE][-+]?[0-9]{1,3})?(?:[.,]-)?"
    rf"(?: ?(?P<suffix>{_CURRENCY}|[%\u2030]))?(?P<close>\))?(?P<after>{_FLAG}?{NOTE}{{0,4}})"
)
_SIGNS = str.maketrans("\u2212\u2013\u2010\u2011\u2019", "----'")


def _digits_pattern(decimal: str, group: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}([{group}' ])\d{{3}}(?:\1\d{{3}})*"
    lakhs = rf"[1-9]\d?(?:[{group}]\d\d)+,\d{{3}}" if group == "," else "(?!)"
    return re.compile(rf"(?:\d*|{thousands}|{lakhs})(?:[{decimal}]\d*)?")


_WITH_POINT = _digits_pattern(".", ","), str.maketrans("", "", ",' ")
_WITH_COMMA = _digits_pattern(",", "."), str.maketrans(",", ".", ".' ")
_PADDED_MONTH = re.compile(r"0[1-9]\.(?:19|20)\d\d")


class Figure(NamedTuple):
    """A number's value if the decimal mark is a point, and if it is a comma; None where that cannot be."""

    point: int | float | None
    comma: int | float | None
    unit: str = ""
    flagged: bool = False
    bracketed: bool = False

    def under(self, mark: Mark) -> int | float | None:
        return self.point if mark == "." else self.comma


def _value(sign: str, digits: str, exponent: str, style: tuple[re.Pattern[str], dict[int, int | None]]) -> float | None:
    pattern, translation = style
    if not pattern.fullmatch(digits):
        return None
    text = sign + digits.translate(translation) + exponent
    value = float(text) if exponent or "." in text else int(text)
    return value if math.isfinite(value) else None


def parse_figure(text: str) -> Figure | None:
    match = _FIGURE.fullmatch(text if text.isascii() else text.translate(_SIGNS))
    if not match or _PADDED_MONTH.fullmatch(text):
        return None
    digits, exponent = match["digits"], match["exponent"] or ""
    bracketed = bool(match["open"] or match["late"] == "(")
    if bracketed != bool(match["close"]) or len(text) == 3 * bracketed:  # (1) is a footnote, not minus one
        return None
    sign = "-" if bracketed or "-" in (match["sign"], match["late"]) else ""
    point, comma = _value(sign, digits, exponent, _WITH_POINT), _value(sign, digits, exponent, _WITH_COMMA)
    if point is None and comma is None:
        return None
    unit = match["prefix"] or match["suffix"] or ""
    return Figure(point, comma, unit, bool(match["before"] or match["after"]), bracketed)


def number_column(name: str, values: Sequence[int | float | None]) -> Column:
    """A column of integers if every value is whole, however it was written."""
    if all(
        value is None
        or (
            abs(value) <= _LARGEST_INTEGER
            if isinstance(value, int)
            else value % 1 == 0 and abs(value) <= _LARGEST_WHOLE_FLOAT
        )
        for value in values
    ):
        return Column(name, "integer", [None if value is None else int(value) for value in values])
    return Column(name, "number", [None if value is None else float(value) for value in values])


def shared_percent(parts: Sequence[Column]) -> Percent | None:
    """The mark of a column that is made of these."""
    marks = {part.percent for part in parts if part.values.count(None) < len(part.values)}
    return marks.pop() if len(marks) == 1 else None


_NOT_PLAIN = str.maketrans("", "", "0123456789.,eE+-\n")
_ZERO_PADDED = re.compile(r"\n0[0-9]")
# A mark that cannot separate thousands: not three digits after it, or not one to three before it.
_DECISIVE = re.compile(r"[.,](?:(?![0-9]{3}\n)|(?<=[0-9]{4}.)|(?<=[\n+-]0.)|(?<=[\n+-].))")


@dataclass(frozen=True)
class PlainNumbers:
    """A column of bare numbers and blanks, converted in bulk. Most large files have no others."""

    values: Sequence[int | float | None]
    mark: Mark | None = None
    """The mark that `values` takes as decimal, if any cell has one."""
    decisive: bool = True
    """False if that mark could separate thousands in every cell."""


def plain_numbers(cells: Sequence[Raw]) -> PlainNumbers | None:
    try:
        joined = "\n" + "\n".join(cast(Sequence[str], cells)) + "\n"
    except TypeError:
        if any(isinstance(cell, str) and cell for cell in cells):
            return None
        return PlainNumbers([None if isinstance(cell, str) else cell for cell in cells])
    if joined.translate(_NOT_PLAIN) or _ZERO_PADDED.search(joined) or joined.count("\n") != len(cells) + 1:
        return None
    if len(joined) == len(cells) + 1 or ("." in joined and "," in joined):
        return None
    mark: Mark | None = "." if "." in joined else "," if "," in joined else None
    texts = joined[1:-1].replace(",", ".").split("\n") if mark == "," else cast(Sequence[str], cells)
    convert = float if mark or "e" in joined or "E" in joined else int
    try:
        values = [convert(text) if text else None for text in texts]
        if not math.isfinite(sum(map(abs, filter(None, values)))):
            return None
    except (ValueError, OverflowError):
        return None
    return PlainNumbers(values, mark, mark is None or _DECISIVE.search(joined) is not None)
