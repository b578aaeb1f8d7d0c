"""Accepting, reading and deleting jobs. What happens in between belongs to `app.services.queue`."""

import hashlib
from collections.abc import Collection
from dataclasses import asdict, dataclass

import orjson
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app.db.sessions import lock_catalogue
from app.db.tables import UNFINISHED, Dataset, Job, JsonObject, Status
from app.services.datasets import labels_from
from app.services.errors import ConflictError, QueueFullError
from app.services.packing import PackedTable
from app.services.pages import read_page
from app.services.queue.lifecycle import cancel, enqueue
from app.services.queue.statistics import queue_statistics
from app.services.references import find, not_found
from models.core.errors import InputError, Notice
from models.jobs.plan import validate
from models.spec import Spec

_FRUITLESS = (Status.FAILED, Status.CANCELLED)


@dataclass(frozen=True)
class CheckedSpec:
    """A spec that fits its table, with its seed filled in."""

    kind: str
    spec: JsonObject
    warnings: list[Notice]
    estimated_seconds: float


@dataclass(frozen=True)
class Idempotency:
    key: str
    body_sha256: str


def idempotency_of(key: str, body: JsonObject) -> Idempotency:
    """Bodies that differ only in spacing or in the order of their fields are the same."""
    return Idempotency(key, hashlib.sha256(orjson.dumps(body, option=orjson.OPT_SORT_KEYS)).hexdigest())


def check_spec(table: PackedTable, spec: Spec) -> CheckedSpec:
    plan = validate(table.unpack(), spec)
    resolved = plan.spec.model_dump(mode="json", exclude_unset=True)
    return CheckedSpec(spec.kind, resolved, plan.warnings, plan.estimated_seconds)


def find_repeated(session: Session, idempotency: Idempotency) -> Job | None:
    """The job that an earlier request with this key made, unless it came to nothing."""
    job = session.scalar(select(Job).where(Job.idempotency_key == idempotency.key, Job.status.not_in(_FRUITLESS)))
    if job is not None and job.body_sha256 != idempotency.body_sha256:
        raise InputError(
            "idempotency_key_reused", f"This Idempotency-Key made {job.id} from another body. Use a new key."
        )
    return job


def submit_job(
    session: Session,
    *,
    checked: CheckedSpec,
    dataset_id: str,
    name: str | None,
    idempotency: Idempotency | None,
    max_queued: int,
) -> Job:
    # The lock keeps the dataset from being deleted under the job, and puts twin requests one after the other.
    dataset = find(session, Dataset, dataset_id, lock=True)
    if idempotency and (repeated := find_repeated(session, idempotency)):
        return repeated
    if queue_statistics(session).queued >= max_queued:
        raise QueueFullError(
            "queue_full", f"{max_queued:,} jobs are waiting, which is the limit (SWARMCAST_MAX_QUEUED_JOBS). Try later."
        )
    warnings = [asdict(notice) for notice in (*labels_from(dataset), *checked.warnings)]
    job = Job(kind=checked.kind, name=name, dataset_id=dataset_id, spec=checked.spec, warnings=warnings)
    job.estimated_seconds = checked.estimated_seconds
    if idempotency:
        spent = update(Job).where(Job.idempotency_key == idempotency.key, Job.status.in_(_FRUITLESS))
        session.execute(spent.values(idempotency_key=None))
        job.idempotency_key, job.body_sha256 = idempotency.key, idempotency.body_sha256
    return enqueue(session, job)


def find_job(session: Session, reference: str) -> Job:
    return find(session, Job, reference)


def list_jobs(
    session: Session, *, status: Status | None, name: str | None, limit: int, cursor: str | None
) -> tuple[list[Job], str | None]:
    query = select(Job)
    if status is not None:
        query = query.where(Job.status == status)
    if name is not None:
        query = query.where(Job.name == name)
    return read_page(session, query, Job.id, limit=limit, cursor=cursor)


def still_unfinished(session: Session, ids: Collection[str]) -> set[str]:
    return set(session.scalars(select(Job.id).where(Job.id.in_(ids), Job.status.in_(UNFINISHED))))


def load_outcome(session: Session, reference: str) -> str | bytes:
    """The id of a training's model, or the JSON of a comparison."""
    job = find_job(session, reference)
    if job.status != Status.SUCCEEDED:
        reason = f" {job.error['message']}" if job.error else ""
        raise ConflictError("job_not_succeeded", f"The job has no result: its status is {job.status}.{reason}")
    outcome = job.model_id or session.scalar(select(Job.result).where(Job.id == job.id))
    if outcome is None:
        raise not_found("job", reference)
    return outcome


def cancel_job(session: Session, *, reference: str) -> Job:
    job = find(session, Job, reference, lock=True)
    return cancel(session, job.id) or job


def delete_job(session: Session, *, reference: str) -> None:
    """Its model stays."""
    lock_catalogue(session)
    job = find(session, Job, reference, lock=True)
    if job.status in UNFINISHED:
        raise ConflictError("job_active", f"The job is {job.status}. Cancel it first.")
    session.delete(job)
