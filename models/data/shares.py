"""Whether a target is a share of a whole, and so has a ceiling that nobody need state."""

import re
from collections.abc import Iterable

from models.core.schema import Floats
from models.core.table import Column, name_key

_SHARE = re.compile(r"\b(shares?|proportion|fraction|penetration|anteil|aandeel)\b|anteil\b|占比|比重|份额|分担率")
_PERCENT = re.compile(r"%|\b(percent|percentage|per cent|pct)\b|百分比")
# These may pass 100%, or are no share at all.
_NO_PART = re.compile(
    r"\b(growth|change|increase|inflation|yoy|index|recovery|ratio|baseline|pre|vs|versus|normal|crowding|load|price"
    r"|capacity|gdp|(of|on|to) (19|20)\d\d|per share|(bike|cycle|car|ride|scooter) shares? (?!of|pct|percent|%)\w+"
    r"|^(bike|car|ride) share$)\b|增长|增速|指数"
)


def ceiling_of_share(target: Column, values: Floats, notes: Iterable[object]) -> float | None:
    """1 or 100. `notes` are the cells that every row shares, such as a column of units."""
    spelt = " ".join([target.name, *(note for note in notes if isinstance(note, str))])
    words = name_key(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", spelt))
    marked = target.percent
    in_points = marked == "points" or (not marked and bool(_PERCENT.search(words)))
    if values.min() < 0 or _NO_PART.search(words) or not (marked or in_points or _SHARE.search(words)):
        return None
    if values.max() <= 1 and not in_points:
        return 1.0
    return 100.0 if values.max() <= 100 and marked != "fraction" else None
