"""Which column of a table plays which part."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from models.core.errors import InputError, Notice, listing
from models.core.schema import Floats, Ints
from models.core.table import Cell, Column, Table, name_key
from models.data.cells import label_key

MAX_LABELS = 100
USUAL_LABELS = 30  # a column with more is used only if it is named
ROWS_PER_LABEL = 4
FEW_FIGURES = 8  # so many labels that look like numbers may be zones or routes
_FIGURE = re.compile(r"\W*\d[\d\s.,']*\W*")


def numbers_of(column: Column) -> Floats:
    """A numeric column, with NaN where a cell is missing."""
    return np.array(column.values, dtype=float)


def numeric_column(table: Table, name: str, part: str) -> Column:
    column = table.column(name)
    if column.is_numeric:
        return column
    row, cell = next(((row, cell) for row, cell in enumerate(column.values, 1) if cell is not None), (1, None))
    message = f"The {part} {column.name!r} must be numeric, but row {row} holds {cell!r:.40}."
    raise InputError("not_numeric", message, rows=[row], columns=[column.name])


def choose_drivers(
    candidates: list[Column],
    rows: Ints,
    time: Floats | None,
    group: Ints,
    *,
    named: bool,
    needed: Collection[str],
    takes_text: bool,
) -> tuple[dict[str, Floats], dict[str, list[str]], list[Notice]]:
    """Each usable driver's values at `rows`, and the labels of those that are text.

    Drivers that the user has `named` are left out only if constant, and those `needed` by a formula never are.
    """
    drivers: dict[str, Floats] = {}
    categories: dict[str, list[str]] = {}
    left_out: dict[str, list[str]] = {}
    for column in candidates:
        is_needed = name_key(column.name) in map(name_key, needed)
        if column.is_numeric:
            whole = numbers_of(column)
        else:
            labels, whole = _number_labels(column, rows)
            if not (named or (takes_text and _is_category(column, labels, whole[rows], time, group))):
                if len(labels) > 1:
                    left_out.setdefault("text_column", []).append(column.name)
                continue
            categories[column.name] = labels
        values = whole[rows]
        known = values[~np.isnan(values)]
        misses_a_series = time is not None and not np.bincount(group, ~np.isnan(values)).all()
        if 2 * len(known) < len(values) or misses_a_series:
            if named or is_needed:
                message = f"The driver {column.name!r} is empty in more than half of the rows, or in a whole series."
                raise InputError("driver_mostly_missing", message, columns=[column.name])
            left_out.setdefault("driver_mostly_missing", []).append(column.name)
        elif is_needed:
            drivers[column.name] = values
        elif known.min() == known.max():
            left_out.setdefault("constant_column", []).append(column.name)
        elif (
            not named
            and column.is_numeric
            and (_counts_rows(whole) or (time is not None and _copies_time(values, time, group)))
        ):
            left_out.setdefault("counter_column", []).append(column.name)
        else:
            drivers[column.name] = values
    notices = [Notice(code, WHY_LEFT_OUT[code].format(listing(names))) for code, names in left_out.items()]
    return drivers, {name: labels for name, labels in categories.items() if name in drivers}, notices


def driver_column(table: Table, name: str, *, takes_text: bool) -> Column:
    """Figures with a stray word among them are not a category."""
    column = table.column(name)
    if not takes_text or column.type != "text" or _is_mostly_figures(column.values):
        return numeric_column(table, name, "driver")
    if (count := len({label_key(cell) for cell in set(column.values) - {None}})) > MAX_LABELS:
        message = f"The text driver {column.name!r} has {count:,} labels; the limit is {MAX_LABELS}. Try it as `group`."
        raise InputError("too_many_categories", message, columns=[column.name])
    return column


def _is_mostly_figures(cells: Collection[Cell]) -> bool:
    distinct = [str(cell) for cell in set(cells) - {None}]
    return len(distinct) > FEW_FIGURES and 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in distinct) > len(distinct)


def _number_labels(column: Column, rows: Ints) -> tuple[list[str], Floats]:
    """The labels at `rows`, the commonest first, and each cell's place among them. Case and padding do not count."""
    counts = Counter(column.values[row] for row in rows)
    keys = {cell: label_key(cell) for cell in sorted(counts.keys() - {None}, key=str)}
    totals = Counter[str]()
    for cell, key in keys.items():
        totals[key] += counts[cell]
    places = {key: place for place, (key, _) in enumerate(totals.most_common())}
    spellings = {key: str(cell) for cell, key in reversed(keys.items())}
    numbers = {cell: places[key] for cell, key in keys.items()}
    return [spellings[key] for key in places], np.array([numbers.get(cell, np.nan) for cell in column.values], float)


def _is_category(column: Column, labels: list[str], numbers: Floats, time: Floats | None, group: Ints) -> bool:
    """Whether a text column that nobody named is a driver, and not a name, a note or a mark such as "provisional"."""
    if column.type != "text" or not 1 < len(labels) <= min(USUAL_LABELS, len(numbers) / ROWS_PER_LABEL):
        return False
    if np.isnan(numbers).mean() > 0.1 or _is_mostly_figures(labels):
        return False
    if time is None:
        return True
    order = np.lexsort((time, group))
    switches = np.bincount(group[order][1:], (np.diff(numbers[order]) != 0) & (np.diff(group[order]) == 0))
    return bool(switches.max() >= 2 * len(labels))


WHY_LEFT_OUT = {
    "driver_mostly_missing": "Not used, being empty in more than half of the rows or in a whole series: {}.",
    "text_column": "Not used, holding text that is not plainly a category: {}. Name it in `features` to use it as one.",
    "constant_column": "Not used, having the same value in every row: {}.",
    "target_leak": "Not used, being the target in other units or a part of it: {}. Name it in `features` to use it.",
    "counter_column": "Not used, being a row counter or a copy of the time: {}. Name it in `features` to use it.",
}


def _counts_rows(values: Floats) -> bool:
    ordered = np.sort(values)
    return bool(ordered[0] in (0, 1) and (np.diff(ordered) == 1).all())


def _copies_time(values: Floats, time: Floats, group: Ints) -> bool:
    """Whether, inside every series, the values rise by one a row or just as the time does."""
    order = np.lexsort((time, group))
    within = np.diff(group[order]) == 0
    rises = np.diff(values[order])[within]
    return bool(len(rises) and ((rises == 1).all() or np.allclose(rises, np.diff(time[order])[within])))
