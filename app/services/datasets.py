"""Storing, reading and deleting datasets. A stored dataset never changes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from app.db.sessions import lock_catalogue
from app.db.tables import UNFINISHED, Dataset, DatasetChunk, Job, JsonObject
from app.services.errors import ConflictError
from app.services.packing import CHUNK_ROWS, Heading, PackedTable, pack_table, rows_of
from app.services.pages import read_page
from app.services.provenance import inherited_labels, labels_of
from app.services.references import find, not_found
from app.tables.limits import check_text_size
from models.core.errors import Notice, listing
from models.core.table import Cell, Table

PREVIEW_ROWS = 5


@dataclass(frozen=True)
class Draft:
    """A table that has been read, and is ready to store."""

    table: PackedTable
    sha256: str
    n_rows: int
    preview: list[dict[str, Cell]]
    how_read: JsonObject | None
    warnings: Sequence[Notice]


def draft_dataset(table: Table, warnings: Sequence[Notice], how_read: JsonObject | None = None) -> Draft:
    check_text_size(table)
    packed = pack_table(table)
    sha256 = packed.sha256()
    warnings = list(dict.fromkeys([*labels_of(sha256), *warnings]))
    return Draft(packed, sha256, table.n_rows, rows_of(table, 0, PREVIEW_ROWS), how_read, warnings)


def labels_from(*datasets: Dataset) -> list[Notice]:
    return inherited_labels(notice["code"] for dataset in datasets for notice in dataset.warnings)


def store_dataset(session: Session, *, draft: Draft, name: str | None, reuse: bool = False) -> Dataset:
    """With `reuse`, the same table is not stored again, unless its name has since moved on to another."""
    if reuse:
        same = Dataset.name == name if name else Dataset.name.is_(None) & (Dataset.sha256 == draft.sha256)
        newest = session.scalar(select(Dataset).where(same).order_by(Dataset.id.desc()).limit(1))
        if newest is not None and newest.sha256 == draft.sha256:
            return newest
    dataset = Dataset(
        name=name,
        sha256=draft.sha256,
        n_rows=draft.n_rows,
        columns=[asdict(heading) for heading in draft.table.headings],
        how_read=draft.how_read,
        warnings=[asdict(notice) for notice in draft.warnings],
    )
    session.add(dataset)
    session.flush()
    chunks = [
        {"dataset_id": dataset.id, "first_row": index * CHUNK_ROWS, "cells": cells}
        for index, cells in enumerate(draft.table.chunks)
    ]
    if chunks:
        session.execute(insert(DatasetChunk), chunks)
    return dataset


def find_dataset(session: Session, reference: str) -> Dataset:
    return find(session, Dataset, reference)


def list_datasets(
    session: Session, *, name: str | None, limit: int, cursor: str | None
) -> tuple[list[Dataset], str | None]:
    query = select(Dataset) if name is None else select(Dataset).where(Dataset.name == name)
    return read_page(session, query, Dataset.id, limit=limit, cursor=cursor)


def load_packed(
    session: Session, reference: str, *, start: int = 0, stop: int | None = None
) -> tuple[Dataset, PackedTable]:
    """The dataset, and the chunks that hold its rows from `start` up to `stop`."""
    dataset = find(session, Dataset, reference)
    stop = dataset.n_rows if stop is None else min(stop, dataset.n_rows)
    first_rows = range(start - start % CHUNK_ROWS, stop, CHUNK_ROWS)
    chunks = session.scalars(
        select(DatasetChunk.cells)
        .where(DatasetChunk.dataset_id == dataset.id)
        .where(DatasetChunk.first_row >= first_rows.start, DatasetChunk.first_row < stop)
        .order_by(DatasetChunk.first_row)
    ).all()
    if len(chunks) < len(first_rows):  # deleted between the two statements
        raise not_found("dataset", reference)
    return dataset, PackedTable([Heading(**column) for column in dataset.columns], chunks)


def load_sources(session: Session, references: Sequence[str]) -> tuple[list[PackedTable], list[Notice]]:
    """The tables to make a new one from, and the labels that it takes over."""
    datasets, tables = zip(*(load_packed(session, reference) for reference in references), strict=True)
    return list(tables), labels_from(*datasets)


def delete_dataset(session: Session, *, reference: str) -> None:
    """Models carry all that they need, so only an unfinished job stands in the way."""
    lock_catalogue(session)
    dataset = find(session, Dataset, reference, lock=True)
    users = session.scalars(select(Job.id).where(Job.dataset_id == dataset.id, Job.status.in_(UNFINISHED))).all()
    if users:
        raise ConflictError(
            "dataset_in_use", f"The dataset is needed by unfinished jobs: {listing(users)}. Wait for them, or cancel."
        )
    session.delete(dataset)
