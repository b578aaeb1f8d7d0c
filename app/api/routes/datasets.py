"""Reading and deleting datasets."""

from typing import Annotated

import orjson
from fastapi import APIRouter, Query, Request, Response

from app.api.backend import BackendDep
from app.api.replies import choose_format, file_content, file_reply, json_reply
from app.api.schemas.common import TIDY_UP, ListQuery, Page, ReferencePath
from app.api.schemas.datasets import DatasetView, ProfileQuery, RowsPage, RowsQuery
from app.api.strict_route import StrictRoute
from app.services import datasets
from app.services.offload import HEAVY_BYTES
from app.services.packing import CHUNK_ROWS, PackedTable, rows_of
from app.tables.typed_files import write_typed_file
from app.tables.writing import write_csv
from models.core.errors import InputError, listing
from models.data.profile import Profile, profile_table

router = APIRouter(prefix="/datasets", route_class=StrictRoute)

_FILE_FORMATS = ("csv", "parquet", "feather", "arrow")


@router.get("", tags=["Datasets"])
async def list_datasets(query: Annotated[ListQuery, Query()], backend: BackendDep) -> Page[DatasetView]:
    rows, cursor = await backend.store.read(datasets.list_datasets, **dict(query))
    return Page(items=[DatasetView.model_validate(row) for row in rows], next=cursor)


@router.get("/{dataset}", tags=["Datasets"])
async def get_dataset(dataset: ReferencePath, backend: BackendDep) -> DatasetView:
    return DatasetView.model_validate(await backend.store.read(datasets.find_dataset, dataset))


@router.get("/{dataset}/rows", tags=["Datasets"], response_model=RowsPage, responses=file_content(_FILE_FORMATS))
async def list_rows(
    request: Request, dataset: ReferencePath, query: Annotated[RowsQuery, Query()], backend: BackendDep
) -> Response:
    """The rows as they were read, in the table's order: a page of JSON, or all of them as a file."""
    format = query.format or choose_format(request.headers.get("accept", ""), ("json", *_FILE_FORMATS))
    if format != "json":
        if given := sorted(request.query_params.keys() & {"limit", "cursor"}):
            raise InputError("setting_without_effect", f"{listing(given)} would have no effect on a file of all rows.")
        stored, table = await backend.store.read(datasets.load_packed, dataset)
        heavy = table.nbytes > HEAVY_BYTES or format != "csv"  # pyarrow is slow to load
        return file_reply(await backend.offloader.run(_file, table, format, heavy=heavy), stored.id, format)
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


def _file(packed: PackedTable, format: str) -> bytes:
    table = packed.unpack()
    if format == "csv":
        return write_csv({column.name: column.values for column in table.columns})
    return write_typed_file(table, format)


def _profile(table: PackedTable, query: ProfileQuery) -> bytes:
    return profile_table(table.unpack(), query.time, query.group).model_dump_json().encode()
