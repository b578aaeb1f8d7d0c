"""A first look at a table: ranges, gaps, constant and near-duplicate columns, likely breaks and correlations."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from models.core.errors import InputError, Notice
from models.core.schema import Floats, Frozen, Ints
from models.core.table import Cell, Column, ColumnType, Table
from models.data.columns import numbers_of
from models.data.correlations import Correlations, Pair, correlations
from models.data.episodes import find_breaks
from models.data.panel import Panel
from models.data.time_axis import find_time_columns, stated_time, time_column_of
from models.data.time_column import read_time_column
from models.data.timeline import Timeline

NEAR_DUPLICATE = 0.999
MOST_COLUMNS_COMPARED = 200
MOST_SERIES_CHECKED = 5000  # for breaks: groups times columns
MOST_LISTED = 100


class ColumnProfile(Frozen):
    name: str
    type: ColumnType
    missing: int
    distinct: int
    minimum: Cell
    maximum: Cell
    median: float | None


class Gap(Frozen):
    """Two neighbouring times that are more than a step and a half apart."""

    group: Cell
    after: Cell
    before: Cell


class Break(Frozen):
    column: str
    group: Cell
    time: Cell
    row: int
    previous: float
    value: float


class Profile(Frozen):
    n_rows: int
    time: str | None
    group: str | None
    columns: list[ColumnProfile]
    constant_columns: list[str]
    near_duplicates: list[Pair]
    time_gaps: list[Gap]
    breaks: list[Break]
    correlations: Correlations
    warnings: list[Notice]


def profile_table(table: Table, time: str | None = None, group: str | None = None) -> Profile:
    group_column = table.column(group) if group else None
    warnings: list[Notice] = []
    time_column, sources = _read_time(table, time, group, warnings)
    numeric = [
        each for each in table.columns if each.is_numeric and each.name not in sources and each is not group_column
    ]
    if len(numeric) > MOST_COLUMNS_COMPARED:
        numeric = numeric[:MOST_COLUMNS_COMPARED]
        warnings.append(Notice("profile_cut_short", f"Only the first {len(numeric)} numeric columns are compared."))
    values = {column.name: numbers_of(column) for column in numeric}

    gaps: list[Gap] = []
    breaks: list[Break] = []
    if time_column:
        group_column = group_column or _find_group(table, time_column)
        series = _split_series(time_column, group_column)
        if series is None:
            warnings.append(Notice("repeated_time", "Times repeat, so gaps and breaks are not sought. Set `group`."))
        else:
            checked = dict(islice(series.items(), max(1, MOST_SERIES_CHECKED // max(1, len(values)))))
            gaps, breaks = _gaps(series, time_column), _breaks(checked, time_column, values)
            if len(checked) < len(series):
                warnings.append(
                    Notice("profile_cut_short", f"Only the first {len(checked)} series are searched for breaks.")
                )

    columns = [_describe(column) for column in table.columns]
    found = correlations(list(values), np.column_stack([*values.values(), np.empty((table.n_rows, 0))]))
    return Profile(
        n_rows=table.n_rows,
        time=time_column.name if time_column else None,
        group=group_column.name if group_column else None,
        columns=columns,
        constant_columns=[column.name for column in columns if column.distinct == 1],
        near_duplicates=[pair for pair in found.strong_pairs if abs(pair.r) >= NEAR_DUPLICATE],
        time_gaps=gaps[:MOST_LISTED],
        breaks=breaks[:MOST_LISTED],
        correlations=found,
        warnings=warnings,
    )


def _read_time(
    table: Table, time: str | None, group: str | None, warnings: list[Notice]
) -> tuple[Column | None, Sequence[str]]:
    """The time, and the columns that it comes from."""
    try:
        if not (found := stated_time(table, time) if time else find_time_columns(table, [group or ""], group)):
            return None, ()
        sources = [found] if isinstance(found, str) else found.columns
        return read_time_column(time_column_of(table, found), warnings), sources
    except InputError as error:
        if time:
            raise
        warnings.append(Notice(error.code, error.message))
        return None, ()


def _describe(column: Column) -> ColumnProfile:
    cells = [cell for cell in column.values if cell is not None]
    ordered = [] if column.type == "text" else sorted(cells)
    middle = ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1] if column.is_numeric else []
    return ColumnProfile(
        name=column.name,
        type=column.type,
        missing=len(column.values) - len(cells),
        distinct=len(set(cells)),
        minimum=ordered[0] if ordered else None,
        maximum=ordered[-1] if ordered else None,
        median=sum(float(cell) / len(middle) for cell in middle) if middle else None,
    )


def _find_group(table: Table, time: Column) -> Column | None:
    """The first text column that makes repeated times unique."""
    if len(set(time.values)) == table.n_rows:
        return None
    labels = islice((column for column in table.columns if column.type == "text"), 20)
    return next((each for each in labels if len(set(zip(each.values, time.values, strict=True))) == table.n_rows), None)


Series = dict[Cell, tuple[Ints, Floats]]
"""By label, a series' rows and their times in steps, both in time order."""


def _split_series(time: Column, group: Column | None) -> Series | None:
    rows = np.flatnonzero([cell is not None for cell in time.values])
    labels: Sequence[Cell] = [group.values[row] if group else None for row in rows]
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    codes = np.array([numbers[label] for label in labels], dtype=np.intp)
    steps = Timeline.of(time, codes).steps([time.values[row] for row in rows])
    order = np.lexsort((steps, codes))
    if ((np.diff(steps[order]) == 0) & (np.diff(codes[order]) == 0)).any():
        return None
    parts = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
    return {label: (rows[part], steps[part]) for label, part in zip(numbers, parts, strict=True)}


def _gaps(series: Series, time: Column) -> list[Gap]:
    return [
        Gap(group=label, after=time.values[rows[at]], before=time.values[rows[at + 1]])
        for label, (rows, steps) in series.items()
        for at in np.flatnonzero(np.diff(steps) > 1.5)[:MOST_LISTED]
    ]


def _breaks(series: Series, time: Column, columns: dict[str, Floats]) -> list[Break]:
    found, timeline, labels = [], Timeline.of(time), list(series)
    all_rows, steps = map(np.concatenate, zip(*series.values(), strict=True))
    group = np.repeat(np.arange(len(labels)), [len(rows) for rows, _ in series.values()])
    for name, values in columns.items():
        known = ~np.isnan(values[all_rows])
        if not len(rows := all_rows[known]):
            continue
        panel = Panel(values[rows], np.empty((len(rows), 0)), steps[known], group[known], (), timeline)
        for at in find_breaks(panel, panel.target)[:MOST_LISTED]:
            row, label = int(rows[at]), labels[panel.group[at]]
            previous, value = values[rows[at - 1]], values[row]
            found.append(
                Break(column=name, group=label, time=time.values[row], row=row + 1, previous=previous, value=value)
            )
    return found
