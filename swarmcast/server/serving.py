"""`swarmcast serve`: the API in this process, and workers beside it."""

import gc

import structlog
import uvicorn
from starlette.types import ASGIApp

from app.logs import configure_logging
from app.settings import Settings
from swarmcast.server.listening import listen, url_of
from swarmcast.server.request_timeout import protocol_with_timeout
from swarmcast.server.storage import prepare_database, storage_in_use
from swarmcast.server.supervisor import on_stop_signal, supervised_workers

DRAIN_SECONDS = 3

log = structlog.get_logger()


def run_service(settings: Settings) -> None:
    configure_logging(settings)
    with listen(settings) as listener:
        prepare_database(settings)
        config = uvicorn.Config(
            lambda: _load_app(settings, url_of(listener)),
            factory=True,
            http=protocol_with_timeout(settings.request_timeout_seconds),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        server = uvicorn.Server(config)
        on_stop_signal(server.handle_exit)  # uvicorn raises the signal again after draining, which must not kill us
        with supervised_workers(settings.workers):
            server.run([listener])


def _load_app(settings: Settings, url: str) -> ASGIApp:
    from app.api.main import create_app  # slow, so the workers are started first

    app = create_app(settings)
    gc.freeze()  # a full collection would otherwise walk every imported module in the middle of a request
    log.info("listening", url=url, docs=f"{url}/docs", workers=settings.workers, **storage_in_use(settings))
    return app
