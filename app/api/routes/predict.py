"""/predict. A small request is answered on the event loop, a middling one in a thread, a large one by a helper."""

from collections.abc import Mapping
from typing import Any, get_args

from fastapi import APIRouter, Request, Response
from starlette.types import Receive, Scope

from app.api.backend import Backend, BackendDep
from app.api.bodies import validate
from app.api.files import FILE_CONTENT, read_options, receive_table
from app.api.predicting import (
    model_named_in,
    predict_arrow,
    predict_file,
    predict_json,
    predict_request,
    predict_table,
    read_request,
)
from app.api.replies import choose_format, file_content
from app.api.schemas.predictions import FormatQuery, PredictedColumns, PredictedRows, PredictFileQuery, PredictFormat
from app.services.drafting import is_heavy_file
from app.services.predictors import Served
from app.tables.arrow import is_arrow, open_arrow
from app.tables.options import ReadingOptions, refuse_options
from models.core.errors import InputError

_FORMATS = get_args(PredictFormat)
_INLINE_ROWS = 32
_INLINE_BYTES = 16_000
_THREAD_BYTES = 2_500_000
_THREAD_ROWS = 20_000

router = APIRouter(tags=["Predictions"])


def _file_parameters() -> list[dict[str, Any]]:
    fields = PredictFileQuery.model_json_schema()["properties"]
    first = dict.fromkeys(("format", "model", "level"))
    return [
        {
            "name": name,
            "in": "query",
            "description": schema.get("description", "") if name == "format" else "With a file only.",
            "schema": {key: value for key, value in schema.items() if key != "default"},
        }
        for name, schema in (first | fields).items()
    ]


@router.post(
    "/predict",
    response_model=PredictedRows | PredictedColumns,
    responses=file_content(_FORMATS[1:]),
    openapi_extra={
        "parameters": _file_parameters(),
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": {"$ref": "#/components/schemas/PredictRequest"}}} | FILE_CONTENT,
        },
    },
)
async def predict(request: Request, backend: BackendDep) -> Response:
    """A value and an interval for each row. No row depends on another, unless its series is the others' sum.

    Send JSON, or a CSV, workbook, Parquet or Arrow file with `model` in the query.
    """
    return await answer_prediction(request.scope, request.receive, dict(request.scope["headers"]), backend)


async def answer_prediction(
    scope: Scope, receive: Receive, headers: Mapping[bytes, bytes], backend: Backend
) -> Response:
    """The middleware calls this directly; the route above puts it in the OpenAPI document."""
    if headers.get(b"content-type") == b"application/json":
        first = await receive()  # nearly always the whole body, and Starlette's reader costs a tenth of a prediction
        body = first.get("body", b"")
        if first.get("more_body"):
            body += await Request(scope, receive).body()
    else:
        request = Request(scope, receive)
        sent = await receive_table(request)
        body = sent.content
        if not sent.is_json:
            return await _answer_file(body, read_options(PredictFileQuery, request, sent), scope, backend)
    query = validate(FormatQuery, dict(Request(scope).query_params), "query") if scope["query_string"] else None
    format = _format_of(query, headers)
    offloader = backend.offloader

    if len(body) > _THREAD_BYTES:
        reference = await offloader.run(model_named_in, body, heavy=True)
    else:
        asked = read_request(body)
        reference, n_rows = asked.model, asked.n_rows
        if n_rows <= _THREAD_ROWS:
            served = await backend.predictors.get(reference, predict_only=scope["predict_only"])
            if format in ("json", "csv") and n_rows <= _INLINE_ROWS and len(body) <= _INLINE_BYTES:
                return predict_request(served, asked, format)
            return await offloader.run(predict_request, served, asked, format, heavy=False)
    served = await backend.predictors.get(reference, predict_only=scope["predict_only"])
    return await offloader.run(predict_json, served, body, format, heavy=True)


async def _answer_file(content: bytes, query: PredictFileQuery, scope: Scope, backend: Backend) -> Response:
    served = await backend.predictors.get(query.model, predict_only=scope["predict_only"])
    format, offloader = _format_of(query, dict(scope["headers"])), backend.offloader
    if not is_arrow(content):
        return await offloader.run(predict_file, served, content, query, format, heavy=is_heavy_file(content))
    refuse_options(query, "Arrow or Parquet", *ReadingOptions.model_fields)
    reply = None
    if len(content) <= _THREAD_BYTES:
        reply = await offloader.run(_predict_if_light, served, content, query.level, format, heavy=False)
    return reply or await offloader.run(predict_arrow, served, content, query.level, format, heavy=True)


def _predict_if_light(served: Served, content: bytes, level: float, format: str) -> Response | None:
    """A small file may unpack to a large table, which only opening it shows."""
    try:
        table = open_arrow(content, _THREAD_BYTES, _THREAD_ROWS)
    except InputError as refusal:
        if refusal.code == "table_too_large":
            return None
        raise
    return predict_table(served, table, level, format)


def _format_of(query: FormatQuery | None, headers: Mapping[bytes, bytes]) -> str:
    if query and query.format:
        return query.format
    accept = headers.get(b"accept", b"*/*")
    return "json" if accept in (b"*/*", b"application/json") else choose_format(accept.decode("latin-1"), _FORMATS)
