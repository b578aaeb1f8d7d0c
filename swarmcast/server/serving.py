"""`swarmcast serve`: the API in this process, and workers beside it."""

import gc

import structlog
import uvicorn

from app.logs import configure_logging
from app.settings import Settings
from swarmcast.server.listening import listen, url_of
from swarmcast.server.storage import prepare_database
from swarmcast.server.supervisor import exit_on_signals, supervised_workers

DRAIN_SECONDS = 3

log = structlog.get_logger()


def run_service(settings: Settings) -> None:
    exit_on_signals()  # uvicorn takes the signals over, and raises them again once it has drained
    configure_logging(settings)
    with listen(settings) as listener:
        prepare_database(settings)
        with supervised_workers(settings.workers):
            from app.api.main import create_app  # slow, so the workers start meanwhile

            config = uvicorn.Config(
                create_app(settings),
                log_config=None,
                access_log=False,
                server_header=False,
                ws="none",
                timeout_graceful_shutdown=DRAIN_SECONDS,
            )
            gc.freeze()  # a full collection would otherwise walk every imported module in the middle of a request
            url = url_of(listener)
            log.info("listening", url=url, docs=f"{url}/docs", workers=settings.workers)
            uvicorn.Server(config).run([listener])
