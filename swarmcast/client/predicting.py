"""Sending a file, or a table of any size, to /predict."""

import os
from typing import Any

import orjson

from swarmcast.client.connection import Connection
from swarmcast.client.encoding import given, plain
from swarmcast.client.errors import ServiceError
from swarmcast.client.files import File, read_file
from swarmcast.client.results import Predictions
from swarmcast.client.tables import Columns, Row, Table, shape

# Well inside the service's limits on a request's rows and bytes.
BATCH_ROWS = 50_000
BATCH_CELLS = 1_000_000


def predict(connection: Connection, data: File | Table, reading: dict[str, Any], **settings: Any) -> Predictions:
    if isinstance(data, str | os.PathLike | bytes):
        return _gather([orjson.loads(send(connection, data, reading, "json", **settings))])
    table = _shape(data, reading)
    if isinstance(table, dict):
        n_rows, width = len(next(iter(table.values()))), len(table)
    else:
        n_rows, width = len(table), max(map(len, table), default=1)
    size = min(BATCH_ROWS, BATCH_CELLS // max(width, 1) + 1)
    replies = []
    for start in range(0, max(n_rows, 1), size):
        part = slice(start, start + size)
        batch = {name: cells[part] for name, cells in table.items()} if isinstance(table, dict) else table[part]
        try:
            replies.append(orjson.loads(_send_table(connection, batch, "json", settings)))
        except ServiceError as error:
            if start and error.rows:
                error.rows = [start + row for row in error.rows]
                error.message = f"In the batch that starts at row {start + 1}: {error.message}"
            raise
        settings["model"] = replies[0]["model_id"]  # a name may move on to a new version between two batches
    return _gather(replies)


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
    warnings = []
    for reply in replies:
        rows = reply.pop("predictions", None)
        batch = {name: [row[name] for row in rows] for name in rows[0]} if rows else reply.pop("columns")
        for name, cells in batch.items():
            columns.setdefault(name, []).extend(cells)
        warnings += [warning for warning in reply["warnings"] if warning not in warnings]
    return Predictions.model_validate({**replies[0], **columns, "warnings": warnings})
