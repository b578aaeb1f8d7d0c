"""Routes that read their JSON strictly, and refuse a query or a body that they would ignore."""

import json
from collections.abc import Callable, Coroutine
from decimal import Decimal
from typing import Any, ClassVar

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel

from app.api.bodies import check_depth, limit_body, parse_exact_json, require_json, validate
from app.services.offload import HEAVY_BYTES
from models.core.schema import Frozen

MAX_SETTINGS_BYTES = 2**20
"""For a JSON body that holds no table."""


class _ParsedRequest(Request):
    document: Any = None

    async def json(self) -> Any:
        return self.document


class StrictRoute(APIRoute):
    keeps_decimals: ClassVar[bool] = False

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        reads_query = any(dependant.query_params for dependant in (self.dependant, *self.dependant.dependencies))
        reads_own_body = "requestBody" in (self.openapi_extra or {})

        async def check_and_handle(request: Request) -> Response:
            if not reads_query:
                validate(Frozen, dict(request.query_params), "query")
            return await handle(request if reads_own_body else await self._parsed(request))

        return check_and_handle

    async def _parsed(self, original: Request) -> Request:
        request = _ParsedRequest(original.scope, limit_body(original.receive, None, MAX_SETTINGS_BYTES))
        if body := await request.body():
            require_json(original.headers.get("content-type", ""))
            # FastAPI asks for the document only under this type.
            request.scope["headers"] = [(b"content-type", b"application/json"), *request.scope["headers"]]
            schema: Any = self.body_field.field_info.annotation if self.body_field else Frozen
            if len(body) > HEAVY_BYTES:  # it may hold so many faults that listing them would stall the event loop
                await request.app.state.backend.offloader.run(_check, schema, body, self.keeps_decimals, heavy=True)
            request.document = _parse(body, self.keeps_decimals)
            if schema is Frozen and request.document:
                validate(Frozen, request.document)
        return request


class DecimalRoute(StrictRoute):
    """Numbers keep every digit that was sent."""

    keeps_decimals = True


def _parse(body: bytes, keeps_decimals: bool) -> Any:
    document = parse_exact_json(body)
    check_depth(document)
    return json.loads(body, parse_float=Decimal) if keeps_decimals else document


def _check(schema: type[BaseModel], body: bytes, keeps_decimals: bool) -> None:
    validate(schema, _parse(body, keeps_decimals))
