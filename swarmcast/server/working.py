"""`swarmcast worker`: workers without the API."""

import socket
import time

import click
import structlog

from app.db.sessions import Database
from app.logs import configure_logging
from app.services.queue.presence import count_workers
from app.settings import Settings
from swarmcast.server.storage import explaining_database_errors, prepare_database, storage_in_use
from swarmcast.server.supervisor import POLL_SECONDS, on_stop_signal, supervised_workers

log = structlog.get_logger()


def run_workers(settings: Settings) -> None:
    if settings.workers == 0:
        raise click.ClickException("SWARMCAST_WORKERS is 0, so there is nothing to run. Give --workers.")
    configure_logging(settings)
    prepare_database(settings)
    signals: list[int] = []
    on_stop_signal(lambda number, _frame: signals.append(number))
    with supervised_workers(settings.workers):
        log.info("working", workers=settings.workers, **storage_in_use(settings))
        while not signals:
            time.sleep(POLL_SECONDS)  # on Windows, Ctrl-C does not end a wait on a lock or a queue


def check_workers(settings: Settings) -> None:
    """A container's health check."""
    database = Database(settings.database)
    with explaining_database_errors(settings), database.read() as session:
        alive = count_workers(session, host=socket.gethostname())
    database.close()
    if not alive:
        raise click.ClickException("No worker on this machine is alive.")
    click.echo(f"Workers alive on this machine: {alive}.")
