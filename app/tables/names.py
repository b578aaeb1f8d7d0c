"""Giving every column a name of its own."""

from collections import Counter

from app.tables.limits import MAX_NAME_CHARACTERS, too_large
from models.core.errors import Notice, listing
from models.core.table import name_key


def distinct_names(names: list[str], warnings: list[Notice]) -> list[str]:
    """Every holder of a repeated name is numbered, so that a spec which names it cannot get the wrong one."""
    if max(map(len, names), default=0) > MAX_NAME_CHARACTERS:
        raise too_large("A column's name", MAX_NAME_CHARACTERS, "characters", "Is `header_row` right?")
    counts = Counter(map(name_key, names))
    taken, distinct = set(counts), []
    for name in names:
        number, unique = 0, name
        while counts[name_key(name)] > 1 and name_key(unique) in taken:
            number += 1
            unique = f"{name} ({number})"
        taken.add(name_key(unique))
        distinct.append(unique)
    if renamed := [new for old, new in zip(names, distinct, strict=True) if old != new]:
        warnings.append(Notice("repeated_names", f"Columns that shared a name are numbered: {listing(renamed)}."))
    return distinct
