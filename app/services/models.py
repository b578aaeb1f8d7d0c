"""Storing and finding models. A name's models are its versions, numbered from 1."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Bundle, InstrumentedAttribute, Session, aliased

from app.db.sessions import lock_catalogue
from app.db.tables import UNFINISHED, Dataset, Job, ModelName, StoredModel
from app.services.packing import PackedModel
from app.services.pages import read_page
from app.services.references import is_id, is_name, not_found
from models.core.errors import Notice


@dataclass(frozen=True)
class ModelEntry:
    """What is known of a model without opening it."""

    id: str
    name: str | None
    version: int | None
    current: bool
    pinned: bool
    method: str
    target: str
    job_id: str | None
    dataset_id: str | None
    dataset_name: str | None
    created_at: datetime
    newest_version: int | None


_VERSIONED = re.compile(r"(?P<name>.+)@(?P<version>[0-9]{1,9})")
_sibling = aliased(StoredModel)
_newest_version = (
    select(func.max(_sibling.version)).where(_sibling.name == ModelName.name).correlate(ModelName).scalar_subquery()
)
_current_version = func.coalesce(ModelName.pinned_version, _newest_version)
_entry: Bundle[Any] = Bundle(
    "entry",
    StoredModel.id,
    StoredModel.name,
    StoredModel.version,
    func.coalesce(StoredModel.version == _current_version, False),
    func.coalesce(StoredModel.version == ModelName.pinned_version, False),
    StoredModel.method,
    StoredModel.target,
    StoredModel.job_id,
    StoredModel.dataset_id,
    select(Dataset.name).where(Dataset.id == StoredModel.dataset_id).scalar_subquery(),
    StoredModel.created_at,
    _newest_version,
)
_ENTRIES = select(_entry).select_from(StoredModel).outerjoin(ModelName)


def pin_warnings(entry: ModelEntry) -> list[Notice]:
    """For the model that answers to a name. A pin is easily forgotten, and then no retraining changes the answers."""
    if not entry.pinned or entry.version == entry.newest_version:
        return []
    message = f"{entry.name!r} is pinned to version {entry.version}, so the newer {entry.newest_version} is not used."
    return [Notice("pinned_to_older_version", message)]


def store_model(
    session: Session,
    *,
    model: PackedModel,
    name: str | None,
    job_id: str | None = None,
    dataset_id: str | None = None,
) -> StoredModel:
    """Add the model as its name's next version. It comes packed, which keeps the transaction short."""
    stored = StoredModel(
        name=name,
        version=None if name is None else take_versions(session, name, job_id=job_id),
        job_id=job_id,
        dataset_id=dataset_id,
        method=model.card["method"],
        target=model.card["target"],
        card=model.card,
        document=model.document,
    )
    session.add(stored)
    session.flush()
    return stored


def take_versions(session: Session, name: str, count: int = 1, *, job_id: str | None = None) -> int:
    """Use up `count` numbers and return the last.

    Versions follow the order of submission, so that a slow job never replaces the model of a later one: whatever
    overtakes unfinished jobs leaves a lower number for each of them.
    """
    lock_catalogue(session)
    record = session.get(ModelName, name) or ModelName(name=name, last_version=0)
    session.add(record)
    trainings = select(Job.id).where(Job.name == name, Job.kind == "train", Job.status.in_(UNFINISHED))
    unfinished = session.scalars(trainings.order_by(Job.created_at, Job.id)).all()
    reserved = {job: version for job, version in (record.reserved_versions or {}).items() if job in unfinished}
    if job_id in reserved:
        return int(reserved[job_id])
    for earlier in takewhile(lambda job: job != job_id, unfinished):
        if earlier not in reserved:
            reserved[earlier] = record.last_version = record.last_version + 1
    record.reserved_versions = reserved
    record.last_version += count
    session.flush()
    return record.last_version


def find_model(session: Session, reference: str) -> ModelEntry:
    """By id, by `name@version`, or by name: its pinned version, or else its newest."""
    row = session.scalar(_ENTRIES.where(_is_meant_by(reference)))
    if row is None:
        raise not_found("model", reference)
    return ModelEntry(*row)


def _is_meant_by(reference: str) -> ColumnElement[bool]:
    if is_id(reference):
        return StoredModel.id == reference
    if is_name(reference):
        version = select(_current_version).where(ModelName.name == reference).correlate(None).scalar_subquery()
        return (StoredModel.name == reference) & (StoredModel.version == version)
    if (versioned := _VERSIONED.fullmatch(reference)) and is_name(versioned["name"]):
        return (StoredModel.name == versioned["name"]) & (StoredModel.version == int(versioned["version"]))
    raise not_found("model", reference)


def find_models(session: Session, ids: Collection[str]) -> list[ModelEntry]:
    """Those of them that still exist."""
    return [ModelEntry(*row) for row in session.scalars(_ENTRIES.where(StoredModel.id.in_(ids)))]


def list_models(
    session: Session, *, name: str | None, limit: int, cursor: str | None
) -> tuple[list[ModelEntry], str | None]:
    query = _ENTRIES if name is None else _ENTRIES.where(StoredModel.name == name)
    rows, next_cursor = read_page(session, query, StoredModel.id, limit=limit, cursor=cursor)
    return [ModelEntry(*row) for row in rows], next_cursor


def load_card(session: Session, reference: str) -> tuple[ModelEntry, dict[str, Any]]:
    return _load(session, reference, StoredModel.card)


def load_document(session: Session, reference: str) -> tuple[ModelEntry, bytes]:
    return _load(session, reference, StoredModel.document)


def _load(session: Session, reference: str, part: InstrumentedAttribute[Any]) -> tuple[ModelEntry, Any]:
    row = session.execute(_ENTRIES.add_columns(part).where(_is_meant_by(reference))).first()
    if row is None:
        raise not_found("model", reference)
    return ModelEntry(*row[0]), row[1]
