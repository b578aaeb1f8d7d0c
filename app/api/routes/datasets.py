"""Reading and deleting datasets."""

from typing import Annotated

import orjson
from fastapi import APIRouter, Query, Response

from app.api.backend import BackendDep
from app.api.replies import json_reply
from app.api.schemas.common import TIDY_UP, ListQuery, Page, ReferencePath
from app.api.schemas.datasets import DatasetView, ProfileQuery, RowsPage, RowsQuery
from app.api.strict_route import StrictRoute
from app.services import datasets
from app.services.offload import HEAVY_BYTES
from app.services.packing import CHUNK_ROWS, PackedTable, rows_of
from models.data.profile import Profile, profile_table

router = APIRouter(prefix="/datasets", route_class=StrictRoute)


@router.get("", tags=["Datasets"])
async def list_datasets(query: Annotated[ListQuery, Query()], backend: BackendDep) -> Page[DatasetView]:
    rows, cursor = await backend.store.read(datasets.list_datasets, **dict(query))
    return Page(items=[DatasetView.model_validate(row) for row in rows], next=cursor)


@router.get("/{dataset}", tags=["Datasets"])
async def get_dataset(dataset: ReferencePath, backend: BackendDep) -> DatasetView:
    return DatasetView.model_validate(await backend.store.read(datasets.find_dataset, dataset))


@router.get("/{dataset}/rows", tags=["Datasets"], response_model=RowsPage)
async def list_rows(dataset: ReferencePath, query: Annotated[RowsQuery, Query()], backend: BackendDep) -> Response:
    """The rows as they were read, in the table's order."""
    start = int(query.cursor)
    stop = start + query.limit
    stored, table = await backend.store.read(datasets.load_packed, dataset, start=start, stop=stop)
    cursor = str(stop) if stop < stored.n_rows else None
    heavy = table.nbytes > 10 * HEAVY_BYTES  # nearly all of it is done in C
    return json_reply(await backend.offloader.run(_page, table, start % CHUNK_ROWS, query.limit, cursor, heavy=heavy))


@router.get("/{dataset}/profile", tags=["Datasets"], response_model=Profile)
async def profile_dataset(
    dataset: ReferencePath, query: Annotated[ProfileQuery, Query()], backend: BackendDep
) -> Response:
    """Ranges, gaps, constant and near-duplicate columns, likely breaks, and correlations."""
    _, table = await backend.store.read(datasets.load_packed, dataset)
    heavy = table.nbytes > HEAVY_BYTES or len(table.headings) > 50  # it looks at every pair of columns
    return json_reply(await backend.offloader.run(_profile, table, query, heavy=heavy))


@router.delete("/{dataset}", tags=[TIDY_UP], status_code=204)
async def delete_dataset(dataset: ReferencePath, backend: BackendDep) -> None:
    """Refused while a job needs the dataset. Models that were trained on it go on working."""
    await backend.store.write(datasets.delete_dataset, reference=dataset)


def _page(table: PackedTable, skip: int, limit: int, cursor: str | None) -> bytes:
    return orjson.dumps({"items": rows_of(table.unpack(), skip, skip + limit), "next": cursor})


def _profile(table: PackedTable, query: ProfileQuery) -> bytes:
    return profile_table(table.unpack(), query.time, query.group).model_dump_json().encode()
