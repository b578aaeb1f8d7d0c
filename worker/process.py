"""One worker process, from its start by the supervisor to its exit."""

import gc
import os
import signal
import sys
import threading
import time
from importlib import import_module

import structlog

from app.broker import WORK_TASK, Broker, create_celery
from app.db.sessions import UNAVAILABLE, Database
from app.lifeline import when_parent_lets_go
from app.logs import configure_logging
from app.services.queue.recovery import release
from app.settings import Settings
from worker.heartbeat import Heartbeat
from worker.outcomes import log_lost
from worker.runner import RETRY_SECONDS, Runner

SWITCH_SECONDS = 0.0005  # a short job beside a long one gives up the GIL often, and by default waits 5 ms each time

log = structlog.get_logger()


def run_worker(worker_id: str) -> None:
    settings = Settings()
    configure_logging(settings)
    database = Database(settings.database, stall_seconds=settings.lease_seconds)
    runner = Runner(worker_id, settings, database, Broker(settings.broker))
    when_parent_lets_go(runner.retire)
    _release_predecessor(database, worker_id)
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        # The handler may interrupt a transaction, which must be able to end before the task is handed back.
        signal.signal(stop_signal, lambda *_: threading.Thread(target=runner.retire, daemon=True).start())

    celery = create_celery(settings.broker)
    celery.set_default()  # Celery's own default app would run any celeryconfig.py in the current folder

    @celery.task(name=WORK_TASK)  # type: ignore[untyped-decorator]
    def work() -> None:
        runner.work()

    _warm_up()
    sys.setswitchinterval(SWITCH_SECONDS)
    threading.Thread(target=Heartbeat(runner).run, name="heartbeat", daemon=True).start()
    log.debug("worker started", worker_id=worker_id, pid=os.getpid())
    # The solo pool runs tasks in this process, with no fork. Its event loop can go deaf after a Redis outage, so
    # the plain blocking loop is used.
    celery.WorkController(
        pool_cls="solo",
        concurrency=1,
        use_eventloop=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _warm_up() -> None:
    """The core imports this on first use. Every job needs it, and the first should not be the one to wait."""
    import_module("scipy.special")
    gc.freeze()  # no collection need walk the imported modules again


def _release_predecessor(database: Database, worker_id: str) -> None:
    """A replacement has the id of the worker that died, whose job therefore need not wait out the lease."""
    while True:
        try:
            with database.write() as session:
                jobs = release(session, worker_id, lost=True)
            return log_lost(jobs)
        except UNAVAILABLE:
            time.sleep(RETRY_SECONDS)
