"""Signing a browser in and out."""

import time

from fastapi import APIRouter, Request, Response

from app.api.access import bearer_key
from app.api.backend import BackendDep
from app.api.replies import location
from app.api.sessions import COOKIE, LIFETIME_SECONDS, issue_session
from app.api.strict_route import StrictRoute
from models.core.schema import Frozen

router = APIRouter(prefix="/session", tags=["Operations"], route_class=StrictRoute)


class SessionView(Frozen):
    needs_key: bool
    """Whether the service has keys."""


@router.get("")
async def get_session(backend: BackendDep) -> SessionView:
    """Answers only a caller who may use every call."""
    return SessionView(needs_key=bool(backend.settings.api_keys))


@router.post("", status_code=204)
async def sign_in(request: Request, response: Response, backend: BackendDep) -> None:
    """Trade the bearer key for a cookie, with which a browser opens the workbench and the reports."""
    if backend.settings.api_keys:
        # Behind a proxy that ends TLS, only the page's origin shows that the browser is on HTTPS.
        secure = request.headers.get("origin", str(request.url)).startswith("https:")
        session = issue_session(bearer_key(dict(request.scope["headers"])), time.time())
        response.set_cookie(COOKIE, session, LIFETIME_SECONDS, path=_path(request), secure=secure, httponly=True)


@router.delete("", status_code=204)
async def sign_out(request: Request, response: Response) -> None:
    response.delete_cookie(COOKIE, path=_path(request))


def _path(request: Request) -> str:
    return location(request, "") or "/"
