"""The interactive reference. Its script and styles are served from here, so it works with no network."""

from importlib.resources import files

from anyio import to_thread
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from app.api.access import DOCS_ASSETS
from app.api.backend import BackendDep
from app.api.openapi import describe_api
from app.api.replies import location
from app.api.walkthrough import export_example

_SWAGGER_UI = {"tryItOutEnabled": True, "defaultModelsExpandDepth": 0, "validatorUrl": None}

router = APIRouter(include_in_schema=False)


def mount_assets(app: FastAPI) -> None:
    app.mount(DOCS_ASSETS, StaticFiles(directory=str(files("fastapi_offline") / "static")))


@router.get("/docs")
async def docs(request: Request) -> Response:
    assets = location(request, DOCS_ASSETS)
    page = get_swagger_ui_html(
        openapi_url=location(request, "/openapi.json"),
        title="swarmcast",
        swagger_js_url=f"{assets}/swagger-ui-bundle.js",
        swagger_css_url=f"{assets}/swagger-ui.css",
        swagger_favicon_url=f"{assets}/favicon.png",
        swagger_ui_parameters=_SWAGGER_UI,
    )
    page.headers["Content-Security-Policy"] = "frame-ancestors 'none'"  # its buttons delete things
    return page


@router.get("/openapi.json")
async def openapi(request: Request, backend: BackendDep) -> Response:
    app: FastAPI = request.app
    if app.openapi_schema is None:
        export = await backend.offloader.run(export_example, heavy=False)
        app.openapi_schema = await to_thread.run_sync(describe_api, app, export)
    return JSONResponse(app.openapi_schema | {"servers": [{"url": location(request, "") or "/"}]})
