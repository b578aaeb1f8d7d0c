"""How the latest jobs went. Workers are other processes, so the job rows are the only record that covers them all."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.db.tables import UNFINISHED, Job, Status

RECENT_JOBS = 500
_PERCENTILES = (50, 90, 100)


@dataclass(frozen=True)
class JobTimes:
    counts: dict[Status, int]
    seconds: dict[tuple[str, int], float]
    """By stage and percentile."""


def recent_job_times(session: Session) -> JobTimes:
    latest = select(Job.status, Job.created_at, Job.started_at, Job.finished_at).order_by(Job.id.desc())
    jobs = session.execute(latest.where(Job.finished_at.is_not(None)).limit(RECENT_JOBS)).all()
    counts = Counter(job.status for job in jobs)
    succeeded = [job for job in jobs if job.status == Status.SUCCEEDED]
    stages = {
        "waiting": [(job.started_at - job.created_at).total_seconds() for job in succeeded],
        "running": [(job.finished_at - job.started_at).total_seconds() for job in succeeded],
    }
    return JobTimes(
        {status: counts[status] for status in Status if status not in UNFINISHED},
        {
            (stage, percentile): float(np.percentile(seconds, percentile))
            for stage, seconds in stages.items()
            for percentile in _PERCENTILES
            if seconds
        },
    )
