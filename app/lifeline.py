"""Child processes that stop in good order when their parent asks or dies, in the same way on every platform.

The parent holds the child's standard input open. That closes however the parent ends, kill -9 included, and it needs
no signal, which Windows cannot send.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def child_process(
    module: str, *arguments: str, grace_seconds: float, **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a module for as long as the block does, then give it so long to stop before it is killed."""
    with subprocess.Popen(
        # -P keeps the current folder, which may hold someone's own app.py or models.py, off the import path.
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        # These two keep the terminal's Ctrl-C from the child. Each platform ignores the other's.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **options,
    ) as process:
        try:
            yield process
        finally:
            try:
                process.communicate(timeout=grace_seconds)  # closes its input
            except subprocess.TimeoutExpired:
                process.kill()


def when_parent_lets_go(stop: Callable[[], object]) -> None:
    """In the child: call `stop`, from a thread of its own, once the parent has closed the pipe."""
    # The pipe must not stay standard input. Numerical libraries inspect that as they load, and on Windows they would
    # wait for our read to end (numpy issue 24290).
    pipe = os.dup(0)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)

    def wait() -> None:
        os.read(pipe, 1)
        stop()

    threading.Thread(target=wait, name="lifeline", daemon=True).start()
