"""How a job enters the queue, and how it leaves."""

from sqlalchemy import delete
from sqlalchemy.orm import Session

from app.db.sessions import database_time
from app.db.tables import UNFINISHED, Job, Status, Step, Task
from models.core.errors import SwarmcastError

SHORT_JOB_SECONDS = 2.0
"""A training estimated at no more than this runs in one piece. Any job this short may run beside a long one."""


def enqueue(session: Session, job: Job) -> Job:
    """Add a new job with its first task. Wake a worker once the transaction has committed."""
    job.created_at = job.turn_at = database_time(session)
    session.add(job)
    session.flush()
    in_parts = job.kind == "compare" or (job.estimated_seconds or 0) > SHORT_JOB_SECONDS
    session.add(Task(job_id=job.id, step=Step.SPLIT if in_parts else Step.TRAIN))
    session.flush()
    return job


def lock_job(session: Session, job_id: str) -> Job | None:
    return session.get(Job, job_id, with_for_update=True, populate_existing=True)


def cancel(session: Session, job_id: str) -> Job | None:
    """A job that has already ended is left as it is. A worker finds out at its next heartbeat."""
    job = lock_job(session, job_id)
    if job is not None and job.status in UNFINISHED:
        _end(session, job, Status.CANCELLED)
    return job


def succeed(session: Session, job: Job) -> None:
    job.progress = 1.0
    _end(session, job, Status.SUCCEEDED)


def fail(session: Session, job: Job, error: SwarmcastError) -> None:
    job.error = {"code": error.code, "message": error.message, "rows": error.rows, "columns": error.columns}
    _end(session, job, Status.FAILED)


def _end(session: Session, job: Job, status: Status) -> None:
    """Without its tasks, no worker can write to the job again."""
    job.status = status
    job.phase = None
    job.finished_at = database_time(session)
    session.execute(delete(Task).where(Task.job_id == job.id))
