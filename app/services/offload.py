"""Keeping slow work away from the event loop, so that small predictions stay quick.

A thread is enough for a few milliseconds of work. Anything longer would hold the GIL against the loop, and goes to a
helper process. Helpers start on first use, and one that dies is replaced. Work on bulky input queues for helpers of its
own, so a small report never waits behind large uploads.
"""

import os
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from anyio import BrokenWorkerProcess, CapacityLimiter, to_process, to_thread

from app.services.errors import UnavailableError
from app.services.helper import run_in_helper

HEAVY_BYTES = 50_000
"""A table or document that is larger than this takes more than a few milliseconds of pure Python."""

_BULKY_BYTES = 2_000_000  # a second or two of reading
_HELPERS = 2  # for each of the two queues
_THREADS = 4

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


class Offloader:
    def __init__(self) -> None:
        # A helper would otherwise import from the current folder, which may hold the user's own `random.py`.
        os.environ["PYTHONSAFEPATH"] = "1"
        self._helpers = CapacityLimiter(_HELPERS)
        self._bulk_helpers = CapacityLimiter(_HELPERS)
        self._threads = CapacityLimiter(_THREADS)  # apart from the default ones, which a stuck database can use up

    async def run(self, work: Callable[[*_Arguments], _Result], *arguments: *_Arguments, heavy: bool) -> _Result:
        """Heavy work is pickled, as is its result: pass bytes rather than many small objects."""
        if not heavy:
            return await to_thread.run_sync(work, *arguments, limiter=self._threads)
        helpers = self._bulk_helpers if _size(arguments) > _BULKY_BYTES else self._helpers
        try:
            return await to_process.run_sync(
                run_in_helper, os.getpid(), work, arguments, cancellable=True, limiter=helpers
            )
        except (BrokenWorkerProcess, MemoryError) as error:
            raise UnavailableError(
                "helper_lost",
                "The process that was working on this request died or ran out of memory. Nothing was stored. "
                "Try again, with less data if it happens twice.",
            ) from error


def _size(argument: object) -> int:
    if isinstance(argument, list | tuple):
        return sum(map(_size, argument))
    return len(argument) if isinstance(argument, bytes) else getattr(argument, "nbytes", 0)
