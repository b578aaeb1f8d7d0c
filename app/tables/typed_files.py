"""Datasets from and to Parquet and Arrow, whose columns already have names and types."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, get_args

from app.tables.arrow import cells_of, is_parquet, open_arrow, write_arrow
from app.tables.column_types import RawColumn
from app.tables.options import Reading, ReadingOptions, refuse_options
from app.tables.rows import check_name, raw_cells, read_columns
from models.core.errors import InputError
from models.core.table import Column, Percent, Spelling, Table

# What a download says of each column that Arrow's types do not, so that it comes back as the same table.
_MARKS = "swarmcast."


def read_typed_file(content: bytes, options: ReadingOptions) -> Reading:
    refuse_options(options, "Parquet or Arrow", "sheet", "table", "header_row", "encoding", "delimiter")
    table = open_arrow(content)
    if not table.num_rows or not table.num_columns:
        raise InputError("empty_table", "The file has no rows of data.")
    names, marks = list(map(check_name, table.column_names)), table.schema.metadata or {}

    def mark(name: str, kind: str, allowed: Sequence[str]) -> Any:
        found = marks.get(f"{_MARKS}{kind}.{name}".encode(), b"").decode(errors="replace")
        return found if found in allowed else None

    raws = [
        RawColumn(name, raw_cells(cells_of(column), name), percent=mark(name, "percent", get_args(Percent)))
        for name, column in zip(names, table.columns, strict=True)
    ]
    as_text = [*options.text_columns, *(name for name in names if mark(name, "type", ["text"]))]
    format: Literal["parquet", "arrow"] = "parquet" if is_parquet(content) else "arrow"
    reading = read_columns(raws, options.model_copy(update={"text_columns": as_text}), format)
    columns = (
        replace(each, spelling=each.spelling or mark(each.name, "spelling", get_args(Spelling)))
        for each in reading.table.columns
    )
    return replace(reading, table=Table(tuple(columns)))


def write_typed_file(table: Table, format: str) -> bytes:
    marks = {
        f"{_MARKS}{kind}.{column.name}": mark
        for column in table.columns
        for kind, mark in (("type", column.type), ("percent", column.percent), ("spelling", column.spelling))
        if mark
    }
    return write_arrow({column.name: _array(column) for column in table.columns}, format, marks)


def _array(column: Column) -> Any:
    import pyarrow as pa

    if column.type == "date":
        return pa.array(column.values, pa.string()).cast(pa.date32())
    return pa.array(column.values, {"integer": pa.int64(), "number": pa.float64(), "text": pa.string()}[column.type])
