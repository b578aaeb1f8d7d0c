"""Claiming a task, and proving at each write that the claim still stands."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.db.sessions import database_time
from app.db.tables import UNFINISHED, Job, JsonObject, Status, Step, Task
from app.services.queue.lifecycle import SHORT_JOB_SECONDS, lock_job


class ClaimLostError(Exception):
    """The job has ended, or the task has been given to another worker."""


@dataclass(frozen=True)
class Claim:
    """One attempt at one task, with what a worker needs to know of its job."""

    job_id: str
    step: Step
    position: int
    attempt: int
    dataset_id: str | None
    spec: JsonObject
    seconds_spent: float
    """The work that the job's earlier tasks took."""


def has_waiting_task(session: Session) -> bool:
    return session.scalar(select(Task.job_id).where(Task.status == Status.QUEUED).limit(1)) is not None


def next_in_turn(session: Session, *, short_only: bool = False) -> str | None:
    """The job that has waited longest for a worker.

    A job in parts goes to the back after each, so a later job waits for one part and not for all of them.
    """
    waiting = select(Task.job_id).where(Task.job_id == Job.id, Task.status == Status.QUEUED).exists()
    jobs = select(Job.id).where(Job.status.in_(UNFINISHED), waiting)
    if short_only:
        jobs = jobs.where(Job.estimated_seconds <= SHORT_JOB_SECONDS)
    return session.scalar(jobs.order_by(Job.turn_at, Job.id).limit(1))


def claim_task(session: Session, job_id: str, *, worker_id: str, lease_seconds: float) -> Claim | None:
    """Take the job's first waiting task, unless other workers were quicker."""
    job = lock_job(session, job_id)
    task = session.scalar(
        select(Task).where(Task.job_id == job_id, Task.status == Status.QUEUED).order_by(Task.position).limit(1)
    )
    if job is None or task is None:
        return None
    now = database_time(session)
    task.status = Status.RUNNING
    task.attempt += 1
    task.worker_id = worker_id
    task.lease_until = now + timedelta(seconds=lease_seconds)
    job.status = Status.RUNNING
    job.phase = job.phase or "preparing"
    job.attempt = max(job.attempt, task.attempt)
    job.started_at = job.started_at or now
    job.turn_at = now
    return Claim(job.id, task.step, task.position, task.attempt, job.dataset_id, job.spec, job.work_seconds)


def fence(session: Session, claim: Claim) -> tuple[Job, Task]:
    """Lock the job for the rest of the transaction, if this attempt still holds its task."""
    job = lock_job(session, claim.job_id)
    task = session.get(Task, (claim.job_id, claim.step, claim.position), populate_existing=True)
    if job is None or task is None or task.status != Status.RUNNING or task.attempt != claim.attempt:
        raise ClaimLostError
    return job, task


def renew(session: Session, claim: Claim, *, lease_seconds: float, phase: str | None, share: float) -> None:
    """The heartbeat: extend the lease and record how far the task has come."""
    job, task = fence(session, claim)
    task.lease_until = database_time(session) + timedelta(seconds=lease_seconds)
    record_progress(session, job, task, share)
    if phase is not None and not (job.kind == "compare" and task.step == Step.PART):
        job.phase = phase


def record_progress(session: Session, job: Job, task: Task, share: float) -> None:
    """A job is as far on as the mean of its current step's tasks. It never goes back, and 1 means done."""
    task.progress = share
    mean = session.scalar(select(func.avg(Task.progress)).where(Task.job_id == job.id, Task.step == task.step))
    job.progress = max(job.progress, min(mean or 0.0, 0.99))
