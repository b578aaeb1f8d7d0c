"""Sending a file, or a table of any size, to /predict."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson

from swarmcast.client.connection import Connection
from swarmcast.client.encoding import given, plain
from swarmcast.client.errors import ServiceError
from swarmcast.client.files import File, read_file
from swarmcast.client.results import Predictions
from swarmcast.client.tables import Columns, Row, Table, arrow_stream, is_arrow, shape

# Well inside the service's limits on a request's rows and bytes.
BATCH_ROWS = 50_000
BATCH_CELLS = 1_000_000


def predict(connection: Connection, data: File | Table, reading: dict[str, Any], **settings: Any) -> Predictions:
    if isinstance(data, str | os.PathLike | bytes):
        return _gather([orjson.loads(send(connection, data, reading, "json", **settings))])
    if is_arrow(data) and not reading:
        answers = predict_arrow(connection, data, **settings)
        return Predictions.model_validate(_about(answers) | answers.to_pydict())
    table = _shape(data, reading)
    if isinstance(table, dict):
        n_rows, width = len(next(iter(table.values()))), len(table)
    else:
        n_rows, width = len(table), max(map(len, table), default=1)
    replies = []
    for part in _batches(n_rows, width):
        batch = {name: cells[part] for name, cells in table.items()} if isinstance(table, dict) else table[part]
        with _counting_rows_from(part.start):
            replies.append(orjson.loads(_send_table(connection, batch, "json", settings)))
        settings["model"] = replies[0]["model_id"]  # a name may move on to a new version between two batches
    return _gather(replies)


def predict_arrow(connection: Connection, data: Any, **settings: Any) -> Any:
    import pyarrow as pa

    table = pa.table(data if is_arrow(data) else shape(data))
    replies = []
    for part in _batches(table.num_rows, table.num_columns):
        with _counting_rows_from(part.start):
            replies.append(
                pa.ipc.open_stream(send(connection, arrow_stream(table[part]), {}, "arrow", **settings)).read_all()
            )
        settings["model"] = _about(replies[0])["model_id"]
    abouts = list(map(_about, replies))
    about = abouts[0] | {"warnings": _distinct_warnings(abouts)}
    return pa.concat_tables(replies, promote_options="permissive").replace_schema_metadata(
        {"swarmcast": orjson.dumps(about)}
    )


def _about(answers: Any) -> dict[str, Any]:
    return dict(orjson.loads(answers.schema.metadata[b"swarmcast"]))


def _batches(n_rows: int, width: int) -> list[slice]:
    size = min(BATCH_ROWS, BATCH_CELLS // max(width, 1) + 1)
    return [slice(start, start + size) for start in range(0, max(n_rows, 1), size)]


@contextmanager
def _counting_rows_from(start: int) -> Iterator[None]:
    try:
        yield
    except ServiceError as error:
        if start and error.rows:
            error.rows = [start + row for row in error.rows]
            error.message = f"In the batch that starts at row {start + 1}: {error.message}"
        raise


def send(connection: Connection, data: File | Table, reading: dict[str, Any], format: str, **settings: Any) -> bytes:
    """One request, whatever its size."""
    if isinstance(data, str | os.PathLike | bytes):
        query = {**reading, **settings, "format": format}
        return connection.send("POST", "/predict", repeatable=True, body=read_file(data), query=query)
    return _send_table(connection, _shape(data, reading), format, settings)


def _shape(data: Table, reading: dict[str, Any]) -> Columns | list[Row]:
    if reading:
        raise TypeError(f"Unexpected argument {', '.join(reading)}: reading options apply only to a file.")
    return shape(data)


def _send_table(connection: Connection, table: Columns | list[Row], format: str, settings: dict[str, Any]) -> bytes:
    body = {**plain(given(**settings)), "columns" if isinstance(table, dict) else "rows": table}
    return connection.send("POST", "/predict", repeatable=True, body=body, query={"format": format})


def _gather(replies: list[dict[str, Any]]) -> Predictions:
    columns: Columns = {}
    for reply in replies:
        rows = reply.pop("predictions", None)
        batch = {name: [row[name] for row in rows] for name in rows[0]} if rows else reply.pop("columns")
        for name, cells in batch.items():
            columns.setdefault(name, []).extend(cells)
    return Predictions.model_validate({**replies[0], **columns, "warnings": _distinct_warnings(replies)})


def _distinct_warnings(replies: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return list({(each["code"], each["message"]): each for reply in replies for each in reply["warnings"]}.values())
