"""Every failure becomes an RFC 9457 problem document here, and nowhere else."""

import errno
import re
from asyncio import CancelledError
from collections import defaultdict
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

import structlog
from fastapi import Response
from fastapi.exceptions import RequestValidationError
from pydantic import ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException
from starlette.requests import ClientDisconnect

from app.db.sessions import UNAVAILABLE, describe_failure, is_storage_full
from app.services.errors import ConflictError, NotFoundError, QueueFullError, UnavailableError
from models.core.errors import MAX_NAMED, ForbiddenError, SwarmcastError
from models.core.schema import Frozen

MEDIA_TYPE = "application/problem+json"
_MAX_DETAIL = 4000
_STATUS_OF = {ForbiddenError: 403, NotFoundError: 404, ConflictError: 409, QueueFullError: 429, UnavailableError: 503}
_HEADERS_OF = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}, 503: {"Retry-After": "2"}}
_FRAMEWORK_DETAIL = {404: "There is no such path. /docs lists the calls.", 405: "This path does not take that method."}
_MESSAGES = {
    "extra_forbidden": "unknown field",
    "decimal_type": "Input should be a valid number",
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), "Input should be an object"),
}
_UNION_MEMBER = re.compile(r"(constrained-)?(int|float|str|bool)|(dict|list|tuple|literal|function-\w+)\[.*\]")

log = structlog.get_logger()


class FieldFault(Frozen):
    field: str
    message: str


class Problem(Frozen):
    model_config = ConfigDict(extra="allow")

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str
    """Stable: branch on this, not on `detail`."""
    rows: list[int]
    """The rows at fault, counted from 1."""
    columns: list[str]
    errors: list[FieldFault] = Field(default=[])
    """The request's fields at fault."""
    request_id: str
    """Also on the service's log lines for this request."""


class HttpError(SwarmcastError):
    """A refusal that concerns HTTP itself."""

    def __init__(self, status: int, code: str, message: str, *, extensions: Mapping[str, Any] | None = None) -> None:
        super().__init__(code, message)
        self.status = status
        self.extensions = extensions or {}


def problem_response(error: BaseException, request_id: str) -> Response:
    faults = _faults(error.errors()) if isinstance(error, RequestValidationError) else []
    if faults:
        refusal = SwarmcastError("invalid_request", "; ".join(f"{fault.field}: {fault.message}" for fault in faults))
    else:
        refusal = _as_refusal(error)
    status = refusal.status if isinstance(refusal, HttpError) else _STATUS_OF.get(type(refusal), 422)
    problem = Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        detail=_printable(refusal.message),
        code=refusal.code,
        rows=refusal.rows,
        columns=[_printable(column) for column in refusal.columns],
        errors=faults,
        request_id=request_id,
        **(refusal.extensions if isinstance(refusal, HttpError) else {}),
    )
    headers = error.headers if isinstance(error, HTTPException) else _HEADERS_OF.get(status)
    return Response(problem.model_dump_json(), status, headers, MEDIA_TYPE)


def _as_refusal(error: BaseException) -> SwarmcastError:
    if isinstance(error, SwarmcastError):
        return error
    if isinstance(error, MultiPartException):  # Starlette converts it only behind its router, which /predict skips
        error = HTTPException(400, error.message)
    if isinstance(error, HTTPException):
        status = error.status_code
        return HttpError(status, HTTPStatus(status).name.lower(), _FRAMEWORK_DETAIL.get(status, error.detail))
    if isinstance(error, ClientDisconnect):
        return HttpError(400, "bad_request", "The connection closed before the body had arrived.")
    if isinstance(error, CancelledError):  # the server has run out of patience while draining
        return HttpError(503, "shutting_down", "The service stopped before it had answered. Try again shortly.")
    if is_storage_full(error) or (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)):
        log.error("storage is full", reason=describe_failure(error))
        return HttpError(507, "storage_full", "The service's disk is full. Nothing was stored.")
    if isinstance(error, UNAVAILABLE):
        log.error("database unavailable", reason=describe_failure(error))
        return HttpError(503, "database_unavailable", "The database does not answer. Try again shortly.")
    log.error("request failed", exc_info=error)
    return HttpError(500, "internal_error", "The service failed. Its log has the cause, under this request's id.")


def _faults(errors: Sequence[Mapping[str, Any]]) -> list[FieldFault]:
    """One for each field, without the input, which may be huge or not fit for JSON."""
    by_field: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
    for error in errors[:MAX_NAMED]:
        place = ".".join(str(part) for part in error["loc"] if not _UNION_MEMBER.fullmatch(str(part)))
        by_field[_printable(place.removeprefix("body."))].append(error)
    faults = []
    for field, found in by_field.items():
        # A field that takes several types fails once for each. Only the type that was sent is of interest.
        telling = [error for error in found if not error["type"].endswith("_type")]
        if telling or not any(other.startswith(f"{field}.") for other in by_field):
            message = " or ".join(dict.fromkeys(map(_plain, telling or found))).replace(" or Input should be ", " or ")
            faults.append(FieldFault(field=field, message=message))
    return faults


def _plain(error: Mapping[str, Any]) -> str:
    """pydantic's message, in JSON's terms."""
    message = _MESSAGES.get(error["type"], error["msg"]).removeprefix("Value error, ").replace(" after validation", "")
    return _printable(message.replace("an instance of dict", "an object").replace("an instance of list", "a list"))


def _printable(text: str) -> str:
    """Messages quote the caller, whose text may be long or hold a lone surrogate."""
    return text[:_MAX_DETAIL].encode(errors="replace").decode()
