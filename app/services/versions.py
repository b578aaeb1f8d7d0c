"""Changing which model a name stands for: pin, roll back, rename, delete.

A version's number is never used twice, so `cars@3` means one model for ever, or none.
"""

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from app.db.sessions import lock_catalogue
from app.db.tables import ModelName, StoredModel
from app.services.errors import ConflictError
from app.services.models import ModelEntry, find_model, take_versions
from app.services.references import is_name
from models.core.errors import InputError


def pin(session: Session, *, name: str, version: int | None) -> ModelEntry:
    """Hold the name at a version whatever is trained later; with None, let it follow its newest again."""
    record = _lock_name(session, name)
    if version is not None:
        find_model(session, f"{name}@{version}")
    record.pinned_version = version
    return find_model(session, name)


def roll_back(session: Session, *, name: str) -> ModelEntry:
    """Pin the version before the one that answers now."""
    _lock_name(session, name)
    current = find_model(session, name).version
    earlier = select(func.max(StoredModel.version)).where(StoredModel.name == name, StoredModel.version < current)
    version = session.scalar(earlier)
    if version is None:
        raise ConflictError("no_earlier_version", f"Version {current} is the earliest that {name!r} has.")
    return pin(session, name=name, version=version)


def rename(session: Session, *, reference: str, name: str) -> ModelEntry:
    """A bare name takes all its versions along. One model becomes the new name's next version."""
    entry = _lock_model(session, reference)
    if entry.name == name:
        return entry
    if is_name(reference):
        _move_all(session, reference, name)
    else:
        _refuse_if_pinned(entry)
        version = take_versions(session, name)
        session.execute(update(StoredModel).where(StoredModel.id == entry.id).values(name=name, version=version))
    return find_model(session, entry.id)


def _move_all(session: Session, old_name: str, new_name: str) -> None:
    old = _lock_name(session, old_name)
    offset = take_versions(session, new_name, old.last_version) - old.last_version  # 0 unless the name had a past
    if _count_versions(session, new_name):
        raise ConflictError("name_taken", f"{new_name!r} already names a model. Move single versions to it instead.")
    moved = update(StoredModel).where(StoredModel.name == old_name)
    session.execute(moved.values(name=new_name, version=StoredModel.version + offset))
    pinned = old.pinned_version and old.pinned_version + offset
    session.execute(update(ModelName).where(ModelName.name == new_name).values(pinned_version=pinned))
    old.pinned_version = None


def delete_model(session: Session, *, reference: str, all_versions: bool) -> None:
    entry = _lock_model(session, reference)
    if all_versions:
        _lock_name(session, reference).pinned_version = None
        session.execute(delete(StoredModel).where(StoredModel.name == reference))
        return
    if is_name(reference) and (count := _count_versions(session, reference)) > 1:
        raise ConflictError(
            "several_versions",
            f"{reference!r} has {count} versions. Delete one as {reference}@{entry.version}, "
            "or all of them with all_versions=true.",
        )
    _refuse_if_pinned(entry)
    session.execute(delete(StoredModel).where(StoredModel.id == entry.id))


def _lock_name(session: Session, name: str) -> ModelName:
    _lock_model(session, name)
    if not is_name(name):
        raise InputError("name_needed", "This takes a model's name, without an id or a version.")
    return session.get_one(ModelName, name)


def _lock_model(session: Session, reference: str) -> ModelEntry:
    """Changes happen one after another, so a pin never points at a model that has gone."""
    lock_catalogue(session)
    return find_model(session, reference)


def _count_versions(session: Session, name: str) -> int:
    return session.execute(select(func.count()).where(StoredModel.name == name)).scalar_one()


def _refuse_if_pinned(entry: ModelEntry) -> None:
    if entry.pinned:
        raise ConflictError(
            "model_pinned", f"{entry.name!r} is pinned to version {entry.version}. Unpin it or pin another first."
        )
