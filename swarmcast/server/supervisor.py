"""Keeping worker processes running, and leaving none behind."""

import secrets
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

import structlog

from app.lifeline import child_process

POLL_SECONDS = 0.1
STOP_GRACE_SECONDS = 5.0
MIN_SECONDS_BETWEEN_STARTS = 1.0

log = structlog.get_logger()


@contextmanager
def supervised_workers(count: int) -> Iterator[None]:
    """Run workers for as long as the block does, replacing any that exits."""
    stopping = threading.Event()
    supervisors = [threading.Thread(target=_supervise, args=[stopping], daemon=True) for _ in range(count)]
    for supervisor in supervisors:
        supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        for supervisor in supervisors:
            supervisor.join()


def on_stop_signal(handler: Callable[[int, FrameType | None], None]) -> None:
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, handler)


def _supervise(stopping: threading.Event) -> None:
    worker_id = f"worker_{secrets.token_hex(8)}"
    while not stopping.is_set():
        started_at = time.monotonic()
        try:
            _run_once(worker_id, stopping)
        except OSError as error:
            log.error("cannot start a worker", reason=str(error))
        stopping.wait(started_at + MIN_SECONDS_BETWEEN_STARTS - time.monotonic())


def _run_once(worker_id: str, stopping: threading.Event) -> None:
    with child_process("worker", worker_id, grace_seconds=STOP_GRACE_SECONDS) as process:
        while not stopping.wait(POLL_SECONDS):
            if process.poll() is not None:
                log.warning("worker exited; starting another", pid=process.pid, exit_code=process.returncode)
                return
