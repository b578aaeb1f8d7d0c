"""A table in memory, whatever its shape, as the rows or columns that the service takes."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from importlib import import_module
from typing import Any, Protocol

from swarmcast.client.encoding import is_infinite, scalar
from swarmcast.client.errors import SwarmcastError

Columns = dict[str, list[Any]]
Row = dict[str, Any]

_NATIVE = {int, float, str, bool, type(None)}  # a float's NaN is written as null
_YEARS = range(1800, 2201)


class DataFrame(Protocol):
    """pandas's, which need not be installed."""

    @property
    def index(self) -> Any: ...
    @property
    def iloc(self) -> Any: ...


class ArrowTable(Protocol):
    """pyarrow's, Polars's, DuckDB's, or any other that offers Arrow's stream interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Table = Iterable[Mapping[str, Any]] | Mapping[str, Any] | DataFrame | ArrowTable
"""Rows, a list of cells for each column, a single row, a DataFrame, or an Arrow table."""


def is_arrow(table: object) -> bool:
    """pandas offers the interface too, but it leaves out an index of years."""
    return hasattr(table, "__arrow_c_stream__") and not hasattr(table, "iloc")


def arrow_stream(data: Any) -> bytes:
    pa = import_module("pyarrow")
    table, sink = pa.table(data), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def to_rows(table: Table) -> list[Row]:
    shaped = shape(table, keep_labels=True)
    if isinstance(shaped, list):
        return shaped
    return [dict(zip(shaped, cells, strict=True)) for cells in zip(*shaped.values(), strict=True)]


def shape(table: Any, *, keep_labels: bool = False) -> Columns | list[Row]:
    """Columns where that is possible, as they are quicker. `keep_labels` keeps a DataFrame's unnamed text index."""
    if is_arrow(table):
        table = import_module("pyarrow").table(table).to_pydict()
    if getattr(table, "ndim", None) == 1 and hasattr(table, "iloc") and table.index.inferred_type == "string":
        table = table.to_dict()  # a row taken from a DataFrame
    if hasattr(table, "iloc"):
        frame = table if table.ndim == 2 else table.to_frame("value" if table.name is None else table.name)
        return _columns([*_index_columns(frame, keep_labels), *frame.items()]) or [{} for _ in range(len(frame))]
    if isinstance(table, Mapping):
        if table and all(isinstance(cells, Iterable) and not isinstance(cells, str) for cells in table.values()):
            return _columns(list(table.items()))
        table = [table]
    rows = list(table)
    if not all(isinstance(row, Mapping) for row in rows):
        raise TypeError("A table is a list of dicts, a dict of lists or a pandas DataFrame.")
    if rows and rows[0] and all(row.keys() == rows[0].keys() for row in rows):
        return _columns([(name, [row[name] for row in rows]) for name in rows[0]])
    return [to_row(row, number) for number, row in enumerate(rows, 1)]


def to_row(row: Mapping[Any, Any], number: int = 1) -> Row:
    return {name: _cell(cell, number, name) for name, (_, cell) in zip(_names(row.keys()), row.items(), strict=True)}


def _columns(columns: list[tuple[Any, Any]]) -> Columns:
    names = _names(name for name, _ in columns)
    if any(isinstance(cells, Mapping) for _, cells in columns):  # its keys would be taken for its cells
        raise TypeError("A dict of dicts may hold rows or columns. Pass a DataFrame, or its to_dict('records').")
    indexes = [cells.index for _, cells in columns if hasattr(cells, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise TypeError("These Series have different indexes. Pass a DataFrame of them, which lines up their rows.")
    shaped = {name: _cells(cells, name) for name, (_, cells) in zip(names, columns, strict=True)}
    if len(set(map(len, shaped.values()))) > 1:
        raise SwarmcastError("ragged_columns", "Every column must have the same number of values.")
    return shaped


def _names(labels: Iterable[Any]) -> list[str]:
    """A header of several levels is joined. JSON would keep only the last of two columns with one name."""
    names = [
        " ".join(filter(None, (str(scalar(part)) for part in (label if isinstance(label, tuple) else [label]))))
        for label in labels
    ]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise SwarmcastError("column_repeated", f"Two columns are called {twice[0]!r}.", columns=twice)
    return names


def _cells(column: Any, name: str) -> list[Any]:
    is_numeric_array = getattr(getattr(column, "dtype", None), "kind", "O") in "iuf"
    cells: list[Any] = column.tolist() if is_numeric_array else list(column)
    if set(map(type, cells)) <= _NATIVE and math.inf not in cells and -math.inf not in cells:
        return cells
    return [_cell(cell, row, name) for row, cell in enumerate(cells, 1)]


def _cell(value: Any, row: int, name: str) -> Any:
    cell = scalar(value)
    if is_infinite(cell) or not (cell is None or isinstance(cell, int | float | str | Decimal)):
        message = f"Row {row} of {name!r} is {value!r:.40}; a cell is a finite number, a date, text or missing."
        raise SwarmcastError("bad_cell", message, rows=[row], columns=[name])
    return float(cell) if isinstance(cell, Decimal) else cell


def _index_columns(frame: Any, keep_labels: bool) -> list[tuple[Any, Any]]:
    """The levels of the index that say something about a row, as opposed to counting the rows."""
    columns, taken = [], {str(name).strip().casefold() for name in frame.columns}
    for level, given_name in enumerate(frame.index.names):
        labels = frame.index.get_level_values(level)
        name = _name_for(labels, keep_labels) if given_name is None else given_name
        if name is not None and str(name).strip().casefold() not in taken:
            columns.append((name, labels))
    return columns


def _name_for(labels: Any, keep_labels: bool) -> str | None:
    if labels.empty:
        return None
    if labels.inferred_type in ("integer", "floating"):
        return "year" if all(label in _YEARS for label in labels) else None
    if labels.inferred_type in ("datetime64", "datetime", "date", "period"):
        return "year" if isinstance(scalar(labels[0]), int) else "date"
    return "index" if keep_labels else None
