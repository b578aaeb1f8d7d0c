"""Waking workers through Celery.

A message names no job: the worker that gets it asks the database what is next. So a message that arrives twice does
no harm, and one that is lost is made up for by any idle worker.
"""

import threading
from contextlib import suppress
from queue import Empty, Full, Queue

import structlog
from celery import Celery
from sqlalchemy import make_url

from app.urls import celery_redis_settings

WORK_TASK = "swarmcast.work"
QUEUE_NAME = "swarmcast"

_MAX_UNSENT = 256

log = structlog.get_logger()


def create_celery(url: str) -> Celery:
    """The settings that the API and the workers share."""
    celery = Celery("swarmcast", set_as_current=False, fixups=[])
    celery.conf.update(
        task_default_queue=QUEUE_NAME,
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_timeout=1,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
    )
    if url.startswith("sqlite:///"):
        options = {"path": make_url(url).database, "max_retries": 0}
        transport = "app.sqlite_transport:Transport"
        celery.conf.update(broker_url="localhost", broker_transport=transport, broker_transport_options=options)
    else:
        celery.conf.update(celery_redis_settings(url))
    return celery


class Broker:
    """Sends from a thread of its own, so that a broker that is down or frozen delays nobody."""

    def __init__(self, url: str) -> None:
        self._celery = create_celery(url)
        self._unsent: Queue[None] = Queue(_MAX_UNSENT)
        self._closed = False
        self._sender = threading.Thread(target=self._send_until_closed, name="broker", daemon=True)
        self._sender.start()
        self.wake_workers()  # connects ahead of the first job, and covers any that a crash left unannounced

    def wake_workers(self, count: int = 1) -> None:
        """Call it after the commit. It neither blocks nor raises."""
        with suppress(Full):
            for _ in range(count):
                self._unsent.put_nowait(None)

    def is_reachable(self) -> bool:
        """Blocks for up to two seconds."""
        try:
            with self._celery.connection_for_write() as connection:
                connection.connect().create_channel(connection.connection)
        except Exception:  # each transport has errors of its own
            return False
        return True

    def close(self) -> None:
        self._closed = True
        self.wake_workers()
        self._sender.join(timeout=1)

    def _send_until_closed(self) -> None:
        failing = False
        while not self._closed:
            self._unsent.get()
            try:
                with self._celery.connection_for_write() as connection:
                    while not self._closed:
                        self._celery.send_task(WORK_TASK, connection=connection, ignore_result=True)
                        failing = False
                        self._unsent.get()
            except Exception as error:  # whatever went wrong, the job is safe in the database
                if not failing:
                    log.warning("broker unreachable", reason=str(error))
                failing = True
                self._drop_unsent()

    def _drop_unsent(self) -> None:
        with suppress(Empty):
            while True:
                self._unsent.get_nowait()
