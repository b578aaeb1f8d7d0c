"""The queue at a glance, for readiness, metrics and the limit on its length."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.db.sessions import database_time
from app.db.tables import Job, Status
from app.services.queue.presence import count_workers


@dataclass(frozen=True)
class QueueStatistics:
    queued: int
    running: int
    oldest_wait_seconds: float
    workers: int


def queue_statistics(session: Session) -> QueueStatistics:
    queued, oldest = session.execute(
        select(func.count(), func.min(Job.turn_at)).where(Job.status == Status.QUEUED)
    ).one()
    return QueueStatistics(
        queued=queued,
        running=session.execute(select(func.count()).where(Job.status == Status.RUNNING)).scalar_one(),
        oldest_wait_seconds=(database_time(session) - oldest).total_seconds() if queued else 0.0,
        workers=count_workers(session),
    )
