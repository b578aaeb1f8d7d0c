"""A job's progress: a bar in a terminal, and now and then a line in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from swarmcast.client import Job
from swarmcast.terminal.screen import Screen
from swarmcast.terminal.text import inert

IDLE_SECONDS = 5.0
"""How long a job may wait before we ask whether there is a worker at all."""


@contextmanager
def watching(screen: Screen, count_workers: Callable[[], int | None] | None = None) -> Iterator[Callable[[Job], None]]:
    """Gives the callback for `progress`."""
    columns = (TextColumn("{task.description:<12}", markup=False), BarColumn(), TaskProgressColumn())
    is_live = screen.notes.is_interactive
    bar = Progress(*columns, TimeElapsedColumn(), console=screen.notes, redirect_stdout=False, disable=not is_live)
    task = bar.add_task("queued", total=1)
    ask_at = time.monotonic() + IDLE_SECONDS
    logged: set[tuple[str, int]] = set()

    def update(job: Job) -> None:
        nonlocal count_workers
        stage = (job.phase if job.status == "running" else None) or job.status
        bar.update(task, description=inert(stage), completed=job.progress)
        if not is_live and (step := (stage, int(job.progress * 10))) not in logged:
            logged.add(step)
            screen.note(f"{job.id} {job.progress:4.0%} {stage}")
        if count_workers and job.status == "queued" and time.monotonic() > ask_at:
            if count_workers() == 0:
                screen.note("The service has no worker, so the job waits. Start one with `swarmcast worker`.")
            count_workers = None

    if is_live:
        with bar:
            yield update
    else:
        yield update
