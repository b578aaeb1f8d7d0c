"""Tables that are already typed: Parquet, and Arrow's stream and file (Feather) formats.

pyarrow takes a fifth of a second and some 50 MB to load, so it is imported on first use.
"""

import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any

import numpy as np

from app.tables.arrow_sizes import unpacked_bytes
from app.tables.limits import MAX_ROWS, MAX_UNPACKED_BYTES, check_size, too_large
from models.core.errors import InputError
from models.core.table import Cell

_PARQUET, _FILE, _MESSAGE = b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"
_FIRST_YEAR = 1800


def is_arrow(content: bytes) -> bool:
    return content.startswith((_FILE, _MESSAGE)) or is_parquet(content)


def is_parquet(content: bytes) -> bool:
    """A CSV file's first column may be called PAR1, but the byte after it is then no control character."""
    return content.startswith(_PARQUET) and (content.endswith(_PARQUET) or content[4:5] == b"\x15")


def open_arrow(content: bytes, most_bytes: int = MAX_UNPACKED_BYTES, most_rows: int = MAX_ROWS) -> Any:
    """A `pyarrow.Table` of plain columns, within the limits on size. Uncompressed Arrow is not copied."""
    with _readable():
        table = (
            _open_parquet(content, most_bytes, most_rows) if is_parquet(content) else _open_stream(content, most_bytes)
        )
        _check_shape(table.num_rows, table.num_columns, most_rows)
        _check_types(table.schema)
        table.validate(full=True)  # the format trusts its offsets
        _check_unpacked(sum(map(_viewed_bytes, table.columns)), most_bytes)
        return _with_pandas_index(table)


def cells_of(column: Any) -> list[Cell]:
    """Numbers, text, and dates as ISO text. NaN is missing, and true and false are 1 and 0."""
    import pyarrow as pa

    if (numbers := numbers_of(column)) is not None:
        return list(numbers.tolist())
    with _readable():
        cells: list[Cell] = []
        for chunk in column.chunks if column.type != pa.null() else ():
            coded = chunk if pa.types.is_dictionary(chunk.type) else _as_number(chunk).dictionary_encode()
            distinct = [*map(_cell, _as_number(coded.dictionary).to_pylist()), None]
            cells += map(distinct.__getitem__, coded.indices.cast(pa.int64()).fill_null(-1).to_numpy().tolist())
        return cells or [None] * len(column)


def numbers_of(column: Any) -> np.ndarray | None:
    """A column of numbers with none missing, as it lies in memory if possible."""
    import pyarrow as pa

    if column.null_count or not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        return None
    numbers: np.ndarray = _as_number(column).to_numpy()
    return None if np.isnan(numbers).any() else numbers


def write_arrow(
    columns: Mapping[str, Sequence[Cell] | np.ndarray], format: str, metadata: Mapping[str, str] | None = None
) -> bytes:
    """`format` is `parquet`, `arrow` for a stream, or `feather` for a file."""
    import pyarrow as pa

    table, sink = (
        pa.table(list(map(_array, columns.values())), list(columns), metadata=metadata),
        pa.BufferOutputStream(),
    )
    if format == "parquet":
        from pyarrow import parquet

        labels = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
        parquet.write_table(table, sink, use_dictionary=labels)  # measured numbers seldom repeat
    else:
        with (pa.ipc.new_file if format == "feather" else pa.ipc.new_stream)(sink, table.schema) as writer:
            writer.write_table(table)
    return bytes(sink.getvalue())


@contextmanager
def _readable() -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except InputError:
        raise
    except (
        pa.ArrowException,
        OSError,
        ValueError,
        LookupError,
        TypeError,
        OverflowError,
        EOFError,
        struct.error,
    ) as error:
        message = f"The file is damaged, or is not Parquet or Arrow that can be read: {str(error)[:200]!r}."
        raise InputError("unreadable_file", message) from None


def _open_parquet(content: bytes, most_bytes: int, most_rows: int) -> Any:
    import pyarrow as pa
    from pyarrow import parquet

    about = parquet.read_metadata(pa.BufferReader(content))
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    _check_shape(sum(group.num_rows for group in groups), about.num_columns, most_rows)
    _check_unpacked(sum(group.total_byte_size for group in groups), most_bytes)
    _check_types(about.schema.to_arrow_schema())
    # As dictionaries, a long text that every row repeats is held once.
    file = parquet.ParquetFile(pa.BufferReader(content), metadata=about, read_dictionary=about.schema.names)
    return file.read(use_threads=False)


def _open_stream(content: bytes, most_bytes: int) -> Any:
    """A file is read as a stream of the messages that were measured, since its own index could point anywhere."""
    import pyarrow as pa

    stream = pa.py_buffer(content)[content.index(_MESSAGE) :]
    messages = [message for message in pa.ipc.MessageReader.open_stream(stream) if message.type != "schema"]
    _check_unpacked(sum(map(unpacked_bytes, messages)), most_bytes)
    if content.startswith(_FILE):
        messages.sort(key=lambda message: message.type != "dictionary")  # Polars writes these last
        stream = b"".join(part.serialize() for part in (pa.ipc.open_file(content).schema, *messages))
    return pa.ipc.open_stream(stream, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


def _check_shape(rows: int, columns: int, most_rows: int) -> None:
    if rows > most_rows:
        raise too_large("The table", most_rows, "rows")
    check_size(rows, columns)


def _check_unpacked(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise too_large("Unpacked, the file", most_bytes, "bytes")


def _viewed_bytes(column: Any) -> int:
    """Many string views may point at the same bytes. Each view is 16 bytes, and starts with its length."""
    import pyarrow as pa

    chunks = column.chunks if column.type == pa.string_view() else ()
    views = (np.frombuffer(chunk.buffers()[1], np.uint32, 4 * len(chunk)) for chunk in chunks if len(chunk))
    return sum(int(view[::4].sum(dtype=np.uint64)) for view in views)


def _check_types(schema: Any) -> None:
    from pyarrow import types

    texts = (types.is_string, types.is_large_string, types.is_string_view)
    numbers = (types.is_floating, types.is_integer, types.is_decimal, types.is_boolean)
    for field in schema:
        kind = field.type.value_type if types.is_dictionary(field.type) else field.type
        if (field.metadata or {}).get(b"ARROW:extension:name") == b"pandas.period" or "pandas.period" in str(kind):
            message = f"The column {field.name!r:.80} holds pandas periods. Save them as dates, with `to_timestamp`."
            raise InputError("bad_cell", message, columns=[field.name])
        if not any(test(kind) for test in (*numbers, *texts, types.is_date, types.is_timestamp, types.is_null)):
            message = f"The column {field.name!r:.80} is {kind!s:.80}. A column holds numbers, dates or text."
            raise InputError("bad_cell", message, columns=[field.name])
    if twice := [name for name in schema.names if schema.get_field_index(name) < 0]:
        raise InputError("column_repeated", f"Two columns are called {twice[0]!r:.80}.", columns=twice[:1])


def _with_pandas_index(table: Any) -> Any:
    """pandas keeps an index of consecutive years in the metadata alone, and makes a column of mere row numbers."""
    for index in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict):
            name = index["name"] or ("year" if index["start"] >= _FIRST_YEAR else None)
            labels = range(index["start"], index["stop"], index["step"])
            if name and name not in table.column_names and len(labels) == table.num_rows:
                table = table.add_column(0, str(name), [np.array(labels)])
        elif index == "__index_level_0__" and index in table.column_names:
            numbers = numbers_of(table[index])
            if numbers is not None and numbers.min(initial=_FIRST_YEAR) < _FIRST_YEAR:
                table = table.drop_columns(index)
    return table


def _as_number(column: Any) -> Any:
    """By way of text, a float32's 0.1 stays 0.1."""
    import pyarrow as pa

    if column.type == pa.float32() or pa.types.is_decimal(column.type):
        return column.cast(pa.string()).cast(pa.float64())
    return column.cast(pa.int8()) if column.type == pa.bool_() else column


def _cell(value: Any) -> Cell:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    cell: Cell = value.isoformat() if hasattr(value, "isoformat") else value
    return None if cell != cell else cell


def _array(cells: Sequence[Cell] | np.ndarray) -> Any:
    """A column of both numbers and text becomes text."""
    import pyarrow as pa

    try:
        if isinstance(cells, list) and cells and cells[0] is cells[-1] and cells.count(cells[0]) == len(cells):
            return pa.repeat(cells[0], len(cells))  # as the next step's time is, and ten times as quickly
        return pa.array(cells)
    except (pa.ArrowException, OverflowError):
        return pa.array([None if cell is None else str(cell) for cell in cells])
