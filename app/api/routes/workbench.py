"""The workbench's page and its files."""

import mimetypes
from importlib.resources import files

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from app.api.access import WORKBENCH_ASSETS
from app.api.replies import location
from app.workbench.shell import shell_reply

_CHECK_FIRST = {"Cache-Control": "no-cache"}  # or an upgrade would leave a browser with a mix of old and new modules

router = APIRouter(include_in_schema=False)


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_CHECK_FIRST)
        return response


def mount_assets(app: FastAPI) -> None:
    # Python asks Windows' registry, where other programs often call a script plain text, which a browser will not run.
    for suffix, media_type in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(media_type, suffix)
    app.mount(WORKBENCH_ASSETS, _Assets(packages=[("app.workbench", "static")]))


@router.get("/")
async def workbench(request: Request) -> Response:
    return shell_reply(location(request, ""))


@router.get(f"{WORKBENCH_ASSETS}/report.css")
def report_styles() -> Response:
    styles = (files("app.reports") / "templates" / "style.css").read_bytes()
    return Response(styles, headers=_CHECK_FIRST, media_type="text/css")
