"""Reading request bodies within their limits, and parsing JSON strictly."""

import json
from collections.abc import Mapping
from itertools import islice
from typing import Any, TypeVar

import orjson
from anyio import move_on_after
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.types import Message, Receive

from app.api.problems import HttpError
from models.core.errors import MAX_NAMED, InputError

CURL_TYPE = "application/x-www-form-urlencoded"
"""curl and urllib call whatever they send a form, so this type says as little as none."""
MAX_JSON_DEPTH = 32
MAX_JSON_CONTAINERS = 2_000_000

_DISCARD_SECONDS = 2
_LONG_INTEGER = 19  # digits
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_MAX_FIELDS = 100
_Schema = TypeVar("_Schema", bound=BaseModel)


def limit_body(receive: Receive, content_length: bytes | None, limit: int) -> Receive:
    """The server holds a body to its declared length, so only one without needs counting."""
    if content_length is not None:
        _check_size(int(content_length), limit)
        return receive
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        _check_size(received, limit)
        return message

    return counting


async def discard_body(receive: Receive, headers: Mapping[bytes, bytes]) -> None:
    """Closing a connection on a client that is still sending shows it a broken pipe, and not the refusal."""
    if headers.get(b"connection", b"").lower() == b"close" and b"expect" not in headers:
        with move_on_after(_DISCARD_SECONDS):
            while (await receive()).get("more_body"):
                pass


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HttpError(413, "body_too_large", f"The body is larger than this call's limit of {limit:,} bytes.")


def is_json(content_type: str) -> bool:
    media_type = _media_type(content_type)
    return media_type == "application/json" or (media_type.startswith("application/") and media_type.endswith("+json"))


def require_json(content_type: str) -> None:
    if not is_json(content_type) and _media_type(content_type) not in ("", CURL_TYPE):
        raise HttpError(415, "unsupported_media_type", "Send JSON with the header `Content-Type: application/json`.")


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def parse_json(body: bytes) -> Any:
    """Refuses NaN, infinities, lone surrogates and bytes that are not UTF-8."""
    # An empty list takes twenty times the memory of its text.
    if len(body) > 3 * MAX_JSON_CONTAINERS and body.count(b"[") + body.count(b"{") > MAX_JSON_CONTAINERS:
        raise InputError("json_too_large", f"The JSON has more than {MAX_JSON_CONTAINERS:,} lists and objects.")
    try:
        return orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))  # Windows tools put a byte order mark first
    except orjson.JSONDecodeError as error:
        if "depth" in error.msg:
            raise _too_deep() from None
        if "memory" in error.msg:
            raise MemoryError from None
        raise InputError("invalid_json", f"The body is not valid JSON: {error}.") from None


def parse_exact_json(body: bytes) -> Any:
    """orjson rounds an integer beyond 64 bits, which would make two long ids one."""
    document = parse_json(body)
    if b"0" * _LONG_INTEGER not in body.translate(_DIGITS_AS_ZEROS):
        return document
    check_depth(document)
    return json.loads(body)


def check_depth(document: object) -> None:
    level = [document]
    for _ in range(MAX_JSON_DEPTH + 1):
        if {list, dict}.isdisjoint(map(type, level)):
            return
        containers = [value for value in level if isinstance(value, list | dict)]
        level = [inner for outer in containers for inner in (outer.values() if isinstance(outer, dict) else outer)]
    raise _too_deep()


def _too_deep() -> InputError:
    return InputError("json_too_deep", f"The JSON is nested deeper than the limit of {MAX_JSON_DEPTH} levels.")


def validate(schema: type[_Schema], document: object, where: str = "body") -> _Schema:
    """For what FastAPI does not read itself; a fault is reported just as if it had."""
    if isinstance(document, dict) and len(document) > _MAX_FIELDS:  # listing a million faults would take seconds
        unknown = islice((name for name in document if name not in schema.model_fields), MAX_NAMED)
        document = {name: document[name] for name in (*schema.model_fields, *unknown) if name in document}
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        faults = error.errors(include_input=False, include_context=False, include_url=False)[:MAX_NAMED]
        raise RequestValidationError([{**fault, "loc": (where, *fault["loc"])} for fault in faults]) from None
