"""Taking tasks back from workers that have stopped, died or frozen."""

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from app.db.sessions import database_time
from app.db.tables import Job, Status, Task
from app.services.queue.lifecycle import fail
from models.core.errors import SwarmcastError

MAX_LOST_ATTEMPTS = 3


def has_expired_lease(session: Session) -> bool:
    return session.scalar(select(Task.job_id).where(Task.status == Status.RUNNING, _expired(session))) is not None


def sweep(session: Session) -> list[Job]:
    """Take back the tasks whose lease has run out, and return their jobs."""
    return _take_back(session, _expired(session), lost=True)


def release(session: Session, worker_id: str, *, lost: bool) -> list[Job]:
    """Take back one worker's task without waiting for its lease. Only a `lost` attempt counts against the job."""
    return _take_back(session, Task.worker_id == worker_id, lost=lost)


def _expired(session: Session) -> ColumnElement[bool]:
    return Task.lease_until < database_time(session)


def _take_back(session: Session, condition: ColumnElement[bool], *, lost: bool) -> list[Job]:
    abandoned = select(Task).where(Task.status == Status.RUNNING, condition)
    their_jobs = select(Job).where(Job.id.in_(abandoned.with_only_columns(Task.job_id))).order_by(Job.id)
    changed = []
    for job in session.scalars(their_jobs.with_for_update()).all():
        # Read again under the lock: a heartbeat or another sweeper may have come first.
        if tasks := session.scalars(abandoned.where(Task.job_id == job.id)).all():
            for task in tasks:
                task.status = Status.QUEUED
                task.lost_attempts += lost
                task.worker_id = task.lease_until = None
            _requeue_or_fail(session, job, max(task.lost_attempts for task in tasks))
            changed.append(job)
    return changed


def _requeue_or_fail(session: Session, job: Job, lost_attempts: int) -> None:
    if lost_attempts >= MAX_LOST_ATTEMPTS:
        message = (
            f"The worker died or stopped answering on each of {MAX_LOST_ATTEMPTS} attempts. The usual cause is too "
            "little memory: give the workers more, or make the job smaller."
        )
        fail(session, job, SwarmcastError("worker_lost", message))
    elif session.scalar(select(Task.position).where(Task.job_id == job.id, Task.status == Status.RUNNING)) is None:
        job.status = Status.QUEUED
        job.phase = None
