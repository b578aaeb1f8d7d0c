"""The tables. Large values are deferred and come last in their row, so that lists never read them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Double, Enum, ForeignKey, Index, MetaData, Text, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, registry

from app.db.columns import UtcDateTime, new_id, utc_now

JsonObject = dict[str, Any]


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (Status.QUEUED, Status.RUNNING)


class Step(StrEnum):
    TRAIN = "train"
    SPLIT = "split"
    PART = "part"
    COMBINE = "combine"


def _by_value(members: type[StrEnum]) -> Enum:
    return Enum(members, native_enum=False, length=16, values_callable=lambda _: [member.value for member in members])


class Base(DeclarativeBase):
    # SQLite can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    registry = registry(
        metadata=metadata,
        type_annotation_map={
            str: Text,
            float: Double,
            datetime: UtcDateTime,
            JsonObject: JSON(none_as_null=True),  # not jsonb, which reorders keys and rewrites numbers
            list[JsonObject]: JSON,
            Status: _by_value(Status),
            Step: _by_value(Step),
        },
    )


class Dataset(Base):
    __tablename__ = "datasets"
    __table_args__ = (Index(None, "name", "id"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: new_id("ds"))
    name: Mapped[str | None]
    sha256: Mapped[str]
    n_rows: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    columns: Mapped[list[JsonObject]]
    how_read: Mapped[JsonObject | None]
    warnings: Mapped[list[JsonObject]] = mapped_column(default=list)


class DatasetChunk(Base):
    """A run of a dataset's rows, so that one page is read without the rest."""

    __tablename__ = "dataset_chunks"

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True)
    first_row: Mapped[int] = mapped_column(primary_key=True)
    cells: Mapped[bytes]


class Job(Base):
    """What a user asked for, and how it went. Only `app.services.queue` changes its state."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "status", "turn_at"), Index(None, "name", "id"))

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: new_id("job"))
    kind: Mapped[str]
    name: Mapped[str | None]
    dataset_id: Mapped[str | None] = mapped_column(ForeignKey("datasets.id", ondelete="SET NULL"), index=True)
    model_id: Mapped[str | None]  # not a foreign key: a job's record outlives its model
    idempotency_key: Mapped[str | None] = mapped_column(unique=True)
    body_sha256: Mapped[str | None]

    status: Mapped[Status] = mapped_column(default=Status.QUEUED)
    phase: Mapped[str | None]
    progress: Mapped[float] = mapped_column(default=0.0)
    attempt: Mapped[int] = mapped_column(default=0)
    work_seconds: Mapped[float] = mapped_column(default=0.0)  # summed over workers
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    turn_at: Mapped[datetime] = mapped_column(default=utc_now)  # when it last joined the back of the queue
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    spec: Mapped[JsonObject]
    warnings: Mapped[list[JsonObject]] = mapped_column(default=list)
    error: Mapped[JsonObject | None]
    result: Mapped[bytes | None] = mapped_column(deferred=True)
    estimated_seconds: Mapped[float | None]


class Task(Base):
    """What a worker claims: a short training, or one step of a job in parts. It is deleted when its job ends."""

    __tablename__ = "tasks"
    __table_args__ = (Index(None, "status", "job_id", "position"),)

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    step: Mapped[Step] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True, default=0)
    status: Mapped[Status] = mapped_column(default=Status.QUEUED)
    progress: Mapped[float] = mapped_column(default=0.0)
    attempt: Mapped[int] = mapped_column(default=0)
    lost_attempts: Mapped[int] = mapped_column(default=0)  # an orderly shutdown is not one
    worker_id: Mapped[str | None]
    lease_until: Mapped[datetime | None]
    output: Mapped[bytes | None] = mapped_column(deferred=True)


class ModelName(Base):
    __tablename__ = "model_names"

    name: Mapped[str] = mapped_column(primary_key=True)
    last_version: Mapped[int] = mapped_column(default=0)  # never goes down, so a number is never used twice
    pinned_version: Mapped[int | None]
    reserved_versions: Mapped[JsonObject | None]  # by job id, for unfinished jobs that a later model has overtaken


class StoredModel(Base):
    __tablename__ = "models"
    __table_args__ = (UniqueConstraint("name", "version"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: new_id("mdl"))
    name: Mapped[str | None] = mapped_column(ForeignKey("model_names.name"))
    version: Mapped[int | None]
    job_id: Mapped[str | None] = mapped_column(ForeignKey("jobs.id", ondelete="SET NULL"), index=True)
    dataset_id: Mapped[str | None] = mapped_column(ForeignKey("datasets.id", ondelete="SET NULL"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    method: Mapped[str]
    target: Mapped[str]
    card: Mapped[JsonObject] = mapped_column(deferred=True)
    document: Mapped[bytes] = mapped_column(deferred=True)


class Worker(Base):
    """A worker process, which counts as present until `alive_until`."""

    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    host: Mapped[str]
    pid: Mapped[int]
    alive_until: Mapped[datetime]
