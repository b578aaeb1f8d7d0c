"""Figures that name things, and would lose what tells them apart if they were read as numbers."""

import re
from collections import Counter
from collections.abc import Sequence

from app.tables.text import Raw
from models.core.table import Column, Table, name_key
from models.data.time_column import find_time

_FLOAT_DIGITS = 17
_LARGEST_INTEGER = 2**63 - 1
_ENDS_IN_ZERO = re.compile(r"\d+[.,]\d+0")
_LABEL_NAME = re.compile(
    r"(?:.*[\W_])?(?:route|line|id|code|zone|section|stop|station|linie|ligne|línea|linea|线路)(?:[\W_]?(?:no|number))?\.?"
)


def are_long_ids(cells: Sequence[Raw], read: Column) -> bool:
    """Whole numbers beyond 64 bits, with digits that a float would drop."""
    if read.type != "number" or max(filter(None, read.values), default=0) < _LARGEST_INTEGER:  # type: ignore[operator]
        return False
    whole = {text for cell in set(cells) if (text := str(cell).strip()).isdecimal()}
    return len(set(map(float, whole))) < len(whole) or any(len(text.strip("0")) > _FLOAT_DIGITS for text in whole)


def are_numbered_labels(cells: Sequence[Raw], read: Column, table: Sequence[Column]) -> bool:
    """Routes 1.1, 1.10 and 1.2: by the column's name, or because nothing else tells the table's series apart."""
    if read.type != "number":
        return False
    is_named = _LABEL_NAME.fullmatch(name_key(read.name))
    if not is_named and 2 * len(set(cells)) > len(cells):
        return False
    counts = Counter(str(cell).strip() for cell in cells if cell != "")
    if not any(map(_ENDS_IN_ZERO.fullmatch, counts)):
        return False
    if is_named:
        return True
    decimals = {len(re.split("[.,]", text)[-1]) for text in counts}
    time = find_time(Table(tuple(table)))
    if time is None or len(decimals) == 1 or min(counts.values()) == 1:
        return False
    keys = [
        each.values
        for each in table
        if each is time or (each.type != "number" and 2 * len(set(each.values)) <= len(cells))
    ]
    return len(set(zip(*keys, strict=True))) < len(set(zip(cells, *keys, strict=True))) == len(cells)
