"""From the body of /predict to its reply. These are pure, so they run on the loop, in a thread or in a helper."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
from fastapi import Response

from app.api.bodies import check_depth, parse_json, validate
from app.api.replies import answer_headers, answered_by, file_reply, file_stem, json_reply
from app.api.schemas.predictions import PredictFileQuery, PredictRequest
from app.services.predictors import Served
from app.tables.arrow import cells_of, numbers_of, open_arrow, write_arrow
from app.tables.options import Reading, ReadingOptions
from app.tables.reading import read_file
from app.tables.writing import write_csv
from models.core.errors import InputError, Notice
from models.core.table import name_key
from models.data.timeline import Timeline
from models.serving.prediction import Predictions

MAX_ROWS = 250_000


def read_request(body: bytes) -> PredictRequest:
    return validate(PredictRequest, parse_json(body))


def model_named_in(body: bytes) -> str:
    asked = read_request(body)
    _check_size(asked.n_rows)
    return asked.model


def predict_json(served: Served, body: bytes, format: str) -> Response:
    return predict_request(served, read_request(body), format)


def predict_request(served: Served, asked: PredictRequest, format: str) -> Response:
    _check_size(asked.n_rows)
    try:
        if asked.rows:
            found = served.predictor.predict_rows(asked.rows, asked.level)
        else:
            found = served.predictor.predict(asked.columns or {}, asked.level)
    except (InputError, RecursionError):
        check_depth(asked.rows or asked.columns)  # no deep body can succeed, so a good one need not pay for this
        raise
    return _reply(served, found, found.warnings, asked.level, format, by_row=bool(asked.rows))


def predict_file(served: Served, content: bytes, query: PredictFileQuery, format: str) -> Response:
    reading = _read_for(served.predictor.model.timeline, content, query)
    _check_size(reading.table.n_rows)
    found = served.predictor.predict({column.name: column.values for column in reading.table.columns}, query.level)
    return _reply(served, found, [*reading.warnings, *found.warnings], query.level, format, by_row=True)


def _read_for(timeline: Timeline | None, content: bytes, options: ReadingOptions) -> Reading:
    """A few rows cannot show how their times are written, but the model remembers."""
    if timeline and options.day_first is None and timeline.spelling in ("day_first", "month_first"):
        options = options.model_copy(update={"day_first": timeline.spelling == "day_first"})
    reading = read_file(content, options)
    is_numbered = timeline and (timeline.periods or timeline.spelling == "week_numbers")
    dated = {name_key(column.name) for column in reading.table.columns if column.type == "date"}
    if timeline and is_numbered and name_key(timeline.name) in dated:  # 202203 is not March
        return read_file(content, options.model_copy(update={"text_columns": [*options.text_columns, timeline.name]}))
    return reading


def predict_arrow(served: Served, content: bytes, level: float, format: str) -> Response:
    return predict_table(served, open_arrow(content), level, format)


def predict_table(served: Served, table: Any, level: float, format: str) -> Response:
    """A driver's numbers go to the model as an array, and never become Python objects."""
    _check_size(table.num_rows)
    card = served.predictor.card
    measured = {name_key(name) for name in card.features if name not in card.categories}
    columns: dict[str, Any] = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        numbers = numbers_of(column) if name_key(name) in measured else None
        columns[name] = cells_of(column) if numbers is None else numbers
    found = served.predictor.predict(columns, level)
    return _reply(served, found, found.warnings, level, format, by_row=True)


def _check_size(n_rows: int) -> None:
    if n_rows > MAX_ROWS:
        raise InputError("too_many_rows", f"{n_rows:,} rows are more than the limit of {MAX_ROWS:,} for one request.")


def _reply(
    served: Served, found: Predictions, warnings: Sequence[Notice], level: float, format: str, *, by_row: bool
) -> Response:
    warnings = [*served.labels, *warnings]
    columns: dict[str, Any] = {}
    if found.times is not None:
        columns["time"] = found.times
    if found.groups is not None:
        columns["group"] = found.groups
    as_lists = format == "csv" or (format == "json" and by_row)
    for name, array in (("value", found.value), ("lower", found.lower), ("upper", found.upper)):
        columns[name] = array.tolist() if as_lists else np.ascontiguousarray(array)
    reply = answered_by(served.entry)
    reply["level"] = level
    if format != "json":
        about = {"swarmcast": orjson.dumps(reply | {"warnings": warnings}).decode()}
        content = write_csv(columns) if format == "csv" else write_arrow(columns, format, about)
        stem = f"{file_stem(served.entry)}-predictions"
        return file_reply(content, stem, format, answer_headers(served.entry, warnings))
    if by_row:
        reply["predictions"] = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    else:
        reply["columns"] = columns
    reply["warnings"] = warnings
    return json_reply(orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY))
