"""The way of a comparison or a long training through the queue: split, the parts side by side, then combine."""

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from app.db.sessions import database_time
from app.db.tables import UNFINISHED, Job, Status, Step, Task
from app.services.queue.leases import record_progress


def add_parts(session: Session, job: Job, split: Task, count: int) -> None:
    session.delete(split)
    session.execute(insert(Task), [{"job_id": job.id, "step": Step.PART, "position": index} for index in range(count)])
    job.phase = "comparing" if job.kind == "compare" else "fitting"


def finish_part(session: Session, job: Job, part: Task, output: bytes) -> None:
    part.status = Status.SUCCEEDED
    part.output = output
    record_progress(session, job, part, 1.0)
    job.turn_at = database_time(session)
    unfinished = select(Task.position).where(Task.job_id == job.id, Task.status.in_(UNFINISHED)).limit(1)
    if session.scalar(unfinished) is None:
        session.add(Task(job_id=job.id, step=Step.COMBINE))
        job.phase = "ranking" if job.kind == "compare" else "scoring"


def part_outputs(session: Session, job_id: str) -> list[bytes]:
    """In the parts' own order, whichever finished first."""
    outputs = select(Task.output).where(Task.job_id == job_id, Task.step == Step.PART).order_by(Task.position)
    return [output for output in session.scalars(outputs) if output is not None]
