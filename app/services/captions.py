"""Where a report comes from, in the words that it prints."""

from datetime import UTC, datetime

from sqlalchemy.orm import Session

from app.db.tables import Dataset
from app.services.jobs import find_job
from app.services.models import ModelEntry

Source = list[tuple[str, str]]

_UNKNOWN = "not in this store"


def model_source(entry: ModelEntry) -> Source:
    """An imported model has no job or dataset here, and was trained at some earlier time."""
    return [
        ("Model", _named(entry.name and f"{entry.name}, version {entry.version}", entry.id)),
        ("Dataset", entry.dataset_name or entry.dataset_id or _UNKNOWN),
        ("Trained" if entry.job_id or entry.dataset_id else "Stored", _day(entry.created_at)),
        ("Date", _day(datetime.now(UTC))),
    ]


def job_source(session: Session, reference: str) -> tuple[str, Source]:
    """After the job's id."""
    job = find_job(session, reference)
    dataset = session.get(Dataset, job.dataset_id) if job.dataset_id else None
    return job.id, [
        ("Job", _named(job.name, job.id)),
        ("Dataset", (dataset.name or dataset.id) if dataset else _UNKNOWN),
        ("Run", _day(job.finished_at or job.created_at)),
        ("Date", _day(datetime.now(UTC))),
    ]


def _named(name: str | None, identifier: str) -> str:
    return f"{name} ({identifier})" if name else identifier


def _day(moment: datetime) -> str:
    return moment.date().isoformat()
