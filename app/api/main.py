"""Putting the HTTP service together. `create_app` is a uvicorn factory."""

import sys
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from app.api.access import WORKBENCH_ASSETS
from app.api.backend import Backend
from app.api.middleware import Middleware
from app.api.routes import (
    charts,
    datasets,
    decisions,
    docs,
    examples,
    fares,
    forecast,
    jobs,
    models,
    operations,
    predict,
    session,
    uploads,
    workbench,
)
from app.logs import configure_logging
from app.settings import Settings

RESOURCES = (
    examples,
    uploads,
    datasets,
    jobs,
    models,
    predict,
    forecast,
    fares,
    decisions,
    charts,
    operations,
    session,
    docs,
    workbench,
)
_SWITCH_SECONDS = 0.0005


def create_app(settings: Settings | None = None) -> Middleware:
    """Without settings, they come from the environment, and so does the logging."""
    if settings is None:
        settings = Settings()
        configure_logging(settings)
    # The event loop gives up the GIL several times in a request, and by default waits 5 ms for it each time.
    sys.setswitchinterval(_SWITCH_SECONDS)

    backend = Backend(settings)
    app = FastAPI(
        title="swarmcast",
        version=version("swarmcast"),
        lifespan=backend.running,
        openapi_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError, Exception), _leave_to_middleware),
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.backend = backend
    for resource in RESOURCES:
        app.include_router(resource.router)
    docs.mount_assets(app)
    workbench.mount_assets(app)
    paths = [route.path for resource in RESOURCES for route in resource.router.routes]
    return Middleware(app, backend, [*paths, WORKBENCH_ASSETS])


async def _leave_to_middleware(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 405:  # the router names only one route's methods
        routes = (route for resource in RESOURCES for route in resource.router.routes)
        path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
        methods = {method for route in routes if route.path_regex.match(path) for method in route.methods}
        error.headers = {"Allow": ", ".join(sorted(methods or {"GET"}))}
    raise error
