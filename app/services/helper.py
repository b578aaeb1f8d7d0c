"""What runs first in a helper process. It imports nothing of swarmcast, so that it is loaded ahead of the work."""

import gc
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import TypeVar, TypeVarTuple

from threadpoolctl import threadpool_limits

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")

# anyio leaves a helper without `__main__` unless the API's is a file, which under pip's launcher for Windows it is not.
# `inspect` needs one, and pydantic reads docstrings through it.
sys.modules.setdefault("__main__", ModuleType("__main__"))


def run_in_helper(api_pid: int, work: Callable[[*_Arguments], _Result], arguments: tuple[*_Arguments]) -> _Result:
    _settle_in(api_pid)
    imported = len(sys.modules)
    try:
        return work(*arguments)
    except Exception as error:
        error.add_note(traceback.format_exc())  # pickling drops the traceback, which the log needs
        raise
    finally:
        if len(sys.modules) > imported:  # a collection that walks matplotlib's modules takes as long as a report
            gc.collect()
            gc.freeze()


@cache
def _settle_in(api_pid: int) -> None:
    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the API decides when helpers end
    if os.name == "posix":  # elsewhere an orphan keeps its parent's id, and ends when its work does
        threading.Thread(target=_exit_with, args=[api_pid], daemon=True).start()


def _exit_with(api_pid: int) -> None:
    """An idle helper ends when its pipe closes. This ends a busy one whose API was killed."""
    while os.getppid() == api_pid:
        time.sleep(0.25)
    os._exit(1)
