"""How a task's end is put into the database and the log."""

from collections.abc import Callable

import structlog
from sqlalchemy.orm import Session

from app.db.tables import Job, Status, Task
from app.services.queue.lifecycle import fail
from models.core.errors import SwarmcastError

Record = Callable[[Session, Job, Task], None]
"""Writes a task's outcome. It runs inside a fenced transaction, and may be tried more than once."""

log = structlog.get_logger()


def failure(error: Exception) -> Record:
    reason = _explain(error)
    return lambda session, job, _task: fail(session, job, reason)


def log_outcome(job: Job) -> None:
    if job.status == Status.SUCCEEDED:
        log.info("job succeeded", job_id=job.id, model_id=job.model_id, seconds=round(job.work_seconds, 3))
    elif job.error:
        log.warning("job failed", job_id=job.id, code=job.error["code"])


def log_lost(jobs: list[Job]) -> None:
    for job in jobs:
        log.warning("job lost its worker", job_id=job.id, attempt=job.attempt)
        log_outcome(job)


def _explain(error: Exception) -> SwarmcastError:
    if isinstance(error, SwarmcastError):
        return error
    if isinstance(error, MemoryError):
        return SwarmcastError("out_of_memory", "The worker ran out of memory. Give it more, or make the job smaller.")
    log.error("job crashed", exc_info=error)
    return SwarmcastError("internal_error", "The job met a fault in swarmcast. The worker's log has it, by job id.")
