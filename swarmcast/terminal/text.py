"""Values as short, inert text."""

import math
import re
from collections.abc import Iterable
from datetime import datetime

# Control characters, the marks that reverse a line's direction, and the halves of characters that cannot be encoded.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

MISSING = "-"


def inert(text: str) -> str:
    """Text that a terminal shows and does not obey."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def figures(values: Iterable[float | None]) -> list[str]:
    """Numbers with the same decimals, enough for four digits of a typical one and two of the smallest."""
    values = list(values)
    sizes = sorted(abs(value) for value in values if value) or [1]
    typical, smallest = (math.floor(math.log10(size)) for size in (sizes[len(sizes) // 2], sizes[0]))
    decimals = max(0, 3 - typical, min(1 - smallest, 6 - typical))
    form = ".4g" if decimals > 8 or sizes[-1] >= 1e15 else f",.{decimals}f"
    return [MISSING if value is None else format(value, form) for value in values]


def error_figures(metric: str, values: Iterable[float | None]) -> list[str]:
    if metric not in ("mape", "wape"):
        return figures(values)
    return [MISSING if value is None else f"{value:,.2%}" for value in values]


def label(cell: object) -> str:
    return MISSING if cell is None else str(cell)


def moment(when: datetime) -> str:
    return f"{when.astimezone():%Y-%m-%d %H:%M}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
