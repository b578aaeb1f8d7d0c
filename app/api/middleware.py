"""The one middleware, outside FastAPI's own: request id, access, body limit, problems, log line and metrics.

It hands /predict straight to its handler, because routing and dependency injection would cost more than the prediction.
"""

import itertools
import re
import secrets
from asyncio import CancelledError
from collections.abc import Collection, Iterable, Mapping
from time import perf_counter

import orjson
import structlog
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars, clear_contextvars

from app.api.access import Access
from app.api.backend import Backend
from app.api.bodies import discard_body, limit_body
from app.api.problems import problem_response
from app.api.routes.predict import answer_prediction
from app.services.errors import NotFoundError
from app.workbench.shell import shell_reply

_SAFE_REQUEST_ID = re.compile(rb"[\w.:-]{1,100}")

log = structlog.get_logger()


class Middleware:
    def __init__(self, app: ASGIApp, backend: Backend, paths: Iterable[str]) -> None:
        self._app = app
        self._backend = backend
        self._access = Access(backend.settings)
        self._root_path = backend.settings.root_path
        self._segments = frozenset(map(_first_segment, paths))
        self._id_prefix = secrets.token_hex(4).encode()
        self._counter = itertools.count(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = perf_counter()
        headers = dict(scope["headers"])
        request_id = self._request_id(headers.get(b"x-request-id"))
        path = _strip_prefix(scope, self._root_path, self._segments)
        predicting = path == "/predict" and scope["method"] == "POST"
        status, admitted = 0, False

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if not status:
                status = message["status"]
                message["headers"] += ((b"x-request-id", request_id), (b"x-content-type-options", b"nosniff"))
            await send(message)

        if not predicting:
            _bind(request_id)
        try:
            scope["predict_only"] = self._access.check(scope["method"], path, headers, (scope.get("server") or [""])[0])
            receive = limit_body(receive, headers.get(b"content-length"), self._backend.settings.max_body_bytes)
            admitted = True
            if predicting:
                response = await answer_prediction(scope, receive, headers, self._backend)
                await response(scope, receive, send_with_id)
                return self._backend.metrics.count_prediction(perf_counter() - started)
            if b"%2f" in scope.get("raw_path", b"").lower():  # the router would take `cars%2Fpin` for two segments
                raise NotFoundError("not_found", "No id or name holds a slash.")
            await self._app(scope, receive, send_with_id)
        except (Exception, CancelledError) as error:
            if status:  # too late for a problem document
                raise
            if not admitted:
                await discard_body(receive, headers)
            _bind(request_id)
            response = problem_response(error, request_id.decode())
            if _is_navigation(scope, headers):
                response = _as_page(response, scope["root_path"], path)
            await response(scope, receive, send_with_id)
        route = path if predicting else getattr(scope.get("route"), "path", "other")
        return self._record(scope["method"], path, route, status, perf_counter() - started)

    def _request_id(self, given: bytes | None) -> bytes:
        if given and _SAFE_REQUEST_ID.fullmatch(given):
            return given
        return b"%s-%x" % (self._id_prefix, next(self._counter))

    def _record(self, method: str, path: str, route: str, status: int, seconds: float) -> None:
        self._backend.metrics.count_request(method, route, status, seconds)
        write = log.debug if method in ("GET", "HEAD") and status < 400 else log.info  # probes and polls are noise
        shown = path[:300].encode("unicode_escape").decode()
        write("request", method=method, path=shown, status=status, ms=round(seconds * 1000, 1))


def _is_navigation(scope: Scope, headers: Mapping[bytes, bytes]) -> bool:
    """Programs ask for `text/html` too, and want a problem document. Only a browser's address bar asks for XHTML."""
    return scope["method"] == "GET" and b"application/xhtml+xml" in headers.get(b"accept", b"")


def _as_page(problem: Response, root: str, path: str) -> Response:
    page = shell_reply(root, status=problem.status_code, detail=orjson.loads(problem.body)["detail"], path=path)
    page.headers.update({name: value for name, value in problem.headers.items() if not name.startswith("content-")})
    return page


def _bind(request_id: bytes) -> None:
    clear_contextvars()
    bind_contextvars(request_id=request_id.decode())


def _strip_prefix(scope: Scope, root_path: str, segments: Collection[str]) -> str:
    """The path below the proxy's prefix. Some proxies strip it; the scope is left with it, as ASGI has it.

    A prefix may be spelt like one of our paths' first `segments`. Then /forecast is the call, and /forecast/ is home.
    Otherwise a slash at the end is dropped, since many clients do not follow a redirect with their body.
    """
    prefix = scope["root_path"] = root_path or scope.get("root_path", "")
    path: str = scope["path"]
    if prefix and f"{path}/".startswith(f"{prefix}/"):
        below = path[len(prefix) :]
        if _first_segment(prefix) not in segments or (below and _first_segment(below) in segments):
            path = below
    path = path.removesuffix("/") or "/"
    scope["path"] = prefix + path
    return path


def _first_segment(path: str) -> str:
    return path[1:].partition("/")[0]
