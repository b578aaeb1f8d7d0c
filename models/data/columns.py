"""Which column of a table plays which part."""

import re
from collections.abc import Collection

import numpy as np

from models.core.errors import InputError, Notice, listing
from models.core.schema import Floats, Ints
from models.core.table import Column, Table, name_key

_TIME_WORD = re.compile(
    r"(^|[\W_])(years?|yr|fy|date|time|periods?|round|jahr|jaar|perioden|ann[ée]e|año|ano|anno|rok|год)($|[\W_])"
    r"|^(年|年份|年度|时间|日期|轮次|연도)$"
)


def numbers_of(column: Column) -> Floats:
    """A numeric column, with NaN where a cell is missing."""
    return np.array(column.values, dtype=float)


def find_time(table: Table, excluded: Collection[str] = ()) -> Column | None:
    """The column that is plainly the time, if any: dates first, then years by name, then years or rounds by look."""
    skipped = {name_key(name) for name in excluded}
    ranked = [(_time_rank(column), column) for column in table.columns if name_key(column.name) not in skipped]
    rank, column = max(ranked, key=lambda pair: pair[0], default=(0, None))
    return column if rank else None


def _time_rank(column: Column) -> int:
    if not column.is_numeric:
        return 4 if column.type == "date" else 0
    values = numbers_of(column)
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) < 2:
        return 0
    are_years = distinct[0] >= 1800 and distinct[-1] <= 2200
    are_dense = np.median(np.diff(distinct)) == 1 and not (distinct % 1).any()
    name = name_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name))  # FiscalYear is two words
    if _TIME_WORD.search(name):
        return 3 if are_years else int(are_dense and (distinct[0] in (0, 1) or name == "round"))
    return 2 if are_years and are_dense else 0


def numeric_column(table: Table, name: str, part: str) -> Column:
    column = table.column(name)
    if column.is_numeric:
        return column
    row, cell = next(((row, cell) for row, cell in enumerate(column.values, 1) if cell is not None), (1, None))
    message = f"The {part} {column.name!r} must be numeric, but row {row} holds {cell!r:.40}."
    raise InputError("not_numeric", message, rows=[row], columns=[column.name])


def choose_drivers(
    candidates: list[Column], rows: Ints, time: Floats | None, group: Ints, *, named: bool, needed: Collection[str]
) -> tuple[dict[str, Floats], list[Notice]]:
    """Each usable driver's values at `rows`.

    Drivers that the user has `named` are left out only if constant, and those `needed` by a formula never are.
    """
    drivers: dict[str, Floats] = {}
    left_out: dict[str, list[str]] = {}
    for column in candidates:
        if not column.is_numeric:
            if len({column.values[row] for row in rows}) > 1:
                left_out.setdefault("text_column", []).append(column.name)
            continue
        is_needed = name_key(column.name) in map(name_key, needed)
        whole = numbers_of(column)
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
        elif not named and (_counts_rows(whole) or (time is not None and _copies_time(values, time, group))):
            left_out.setdefault("counter_column", []).append(column.name)
        else:
            drivers[column.name] = values
    return drivers, [Notice(code, WHY_LEFT_OUT[code].format(listing(names))) for code, names in left_out.items()]


WHY_LEFT_OUT = {
    "driver_mostly_missing": "Not used, being empty in more than half of the rows or in a whole series: {}.",
    "text_column": "Not used, holding no numbers or not only numbers: {}.",
    "constant_column": "Not used, having the same value in every row: {}.",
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
