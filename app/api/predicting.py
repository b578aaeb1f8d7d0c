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
from app.tables.reading import read_file
from app.tables.writing import write_csv
from models.core.errors import InputError, Notice
from models.serving.prediction import Predictions

MAX_ROWS = 250_000


def read_request(body: bytes) -> PredictRequest:
    return validate(PredictRequest, parse_json(body))


def model_named_in(body: bytes) -> str:
    asked = read_request(body)
    _check_size(asked.n_rows)
    return asked.model


def predict_json(served: Served, body: bytes, as_csv: bool) -> Response:
    return predict_request(served, read_request(body), as_csv)


def predict_request(served: Served, asked: PredictRequest, as_csv: bool) -> Response:
    _check_size(asked.n_rows)
    try:
        if asked.rows:
            found = served.predictor.predict_rows(asked.rows, asked.level)
        else:
            found = served.predictor.predict(asked.columns or {}, asked.level)
    except (InputError, RecursionError):
        check_depth(asked.rows or asked.columns)  # no deep body can succeed, so a good one need not pay for this
        raise
    return _reply(served, found, found.warnings, asked.level, "csv" if as_csv else "rows" if asked.rows else "columns")


def predict_file(served: Served, content: bytes, query: PredictFileQuery, as_csv: bool) -> Response:
    reading = read_file(content, query)
    _check_size(reading.table.n_rows)
    found = served.predictor.predict({column.name: column.values for column in reading.table.columns}, query.level)
    return _reply(served, found, [*reading.warnings, *found.warnings], query.level, "csv" if as_csv else "rows")


def _check_size(n_rows: int) -> None:
    if n_rows > MAX_ROWS:
        raise InputError("too_many_rows", f"{n_rows:,} rows are more than the limit of {MAX_ROWS:,} for one request.")


def _reply(served: Served, found: Predictions, warnings: Sequence[Notice], level: float, shape: str) -> Response:
    warnings = [*served.labels, *warnings]
    columns: dict[str, Any] = {}
    if found.times is not None:
        columns["time"] = found.times
    if found.groups is not None:
        columns["group"] = found.groups
    for name, array in (("value", found.value), ("lower", found.lower), ("upper", found.upper)):
        columns[name] = np.ascontiguousarray(array) if shape == "columns" else array.tolist()
    if shape == "csv":
        return file_reply(
            write_csv(columns), f"{file_stem(served.entry)}-predictions", shape, answer_headers(served.entry, warnings)
        )

    reply = answered_by(served.entry)
    reply["level"] = level
    if shape == "columns":
        reply["columns"] = columns
    else:
        reply["predictions"] = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    reply["warnings"] = warnings
    return json_reply(orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY))
