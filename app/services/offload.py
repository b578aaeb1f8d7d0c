"""Keeping slow work away from the event loop, so that small predictions stay quick.

A thread is enough for a few milliseconds of work. Anything longer would hold the GIL against the loop, and goes to a
helper process. Helpers start on first use, and one that dies is replaced.
"""

import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache
from typing import TypeVar, TypeVarTuple

from anyio import BrokenWorkerProcess, CapacityLimiter, to_process, to_thread
from threadpoolctl import threadpool_limits

from app.services.errors import UnavailableError

HEAVY_BYTES = 50_000
"""A table or document that is larger than this takes more than a few milliseconds of pure Python."""

_HELPERS = 2
_THREADS = 4

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


class Offloader:
    def __init__(self) -> None:
        # A helper would otherwise import from the current folder, which may hold the user's own `random.py`.
        os.environ["PYTHONSAFEPATH"] = "1"
        self._helpers = CapacityLimiter(_HELPERS)
        self._threads = CapacityLimiter(_THREADS)  # apart from the default ones, which a stuck database can use up

    async def run(self, work: Callable[[*_Arguments], _Result], *arguments: *_Arguments, heavy: bool) -> _Result:
        """Heavy work is pickled, as is its result: pass bytes rather than many small objects."""
        if not heavy:
            return await to_thread.run_sync(work, *arguments, limiter=self._threads)
        try:
            return await to_process.run_sync(
                _run_in_helper, os.getpid(), work, arguments, cancellable=True, limiter=self._helpers
            )
        except (BrokenWorkerProcess, MemoryError) as error:
            raise UnavailableError(
                "helper_lost",
                "The process that was working on this request died or ran out of memory. Nothing was stored. "
                "Try again, with less data if it happens twice.",
            ) from error


def _run_in_helper(parent: int, work: Callable[[*_Arguments], _Result], arguments: tuple[*_Arguments]) -> _Result:
    _settle_in(parent)
    try:
        return work(*arguments)
    except Exception as error:
        error.add_note(traceback.format_exc())  # pickling drops the traceback, which the log needs
        raise


@cache
def _settle_in(parent: int) -> None:
    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the API decides when helpers end
    if os.name == "posix":
        threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """An idle helper ends when its pipe closes. This ends a busy one whose API was killed."""
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(1)
