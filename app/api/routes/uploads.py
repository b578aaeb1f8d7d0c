"""Making a dataset: from a file, from rows, or from other datasets."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from app.api.backend import Backend, BackendDep
from app.api.bodies import check_depth, parse_exact_json, validate
from app.api.files import FILE_CONTENT, read_options, receive_table
from app.api.replies import location
from app.api.schemas.datasets import (
    AppendRequest,
    DatasetView,
    DryRun,
    JoinRequest,
    NewDataset,
    RowsUpload,
    UploadQuery,
)
from app.api.strict_route import StrictRoute
from app.services.datasets import Draft, load_sources, store_dataset
from app.services.drafting import draft_append, draft_from_file, draft_from_rows, draft_join, is_heavy_file
from app.services.offload import HEAVY_BYTES

router = APIRouter(prefix="/datasets", tags=["Datasets"], route_class=StrictRoute)

_UPLOAD_BODY = {
    "required": True,
    "content": FILE_CONTENT | {"application/json": {"schema": {"$ref": "#/components/schemas/RowsUpload"}}},
}


@router.post(
    "",
    status_code=201,
    response_model=NewDataset,
    responses={200: {"model": DryRun, "description": "A dry run"}},
    openapi_extra={"requestBody": _UPLOAD_BODY},
)
async def upload_dataset(
    request: Request, response: Response, query: Annotated[UploadQuery, Query()], backend: BackendDep
) -> Any:
    """Read a table from JSON rows, or from a CSV, TSV, workbook, Parquet or Arrow file, and say how it was read."""
    sent = await receive_table(request)
    content, name = sent.content, sent.file_name
    if sent.form_fields or sent.charset:
        query = read_options(UploadQuery, request, sent)
    if sent.is_json:
        name, draft = await backend.offloader.run(_draft_from_json, content, query, heavy=len(content) > HEAVY_BYTES)
    else:
        draft = await backend.offloader.run(draft_from_file, content, query, heavy=is_heavy_file(content))
    name = query.name or name
    if query.dry_run:
        return Response(_dry_run(draft, name).model_dump_json(), media_type="application/json")
    return await store_draft(request, response, backend, draft, name, reuse=query.reuse)


@router.post("/join", status_code=201)
async def join_datasets(request: Request, response: Response, body: JoinRequest, backend: BackendDep) -> NewDataset:
    """Set two datasets side by side, matching rows on key columns. Unmatched keys come back as warnings."""
    (left, right), labels = await backend.store.read(load_sources, [body.left, body.right])
    heavy = left.nbytes + right.nbytes > HEAVY_BYTES
    draft = await backend.offloader.run(draft_join, left, right, body, labels, heavy=heavy)
    return await store_draft(request, response, backend, draft, body.name)


@router.post("/append", status_code=201)
async def append_datasets(request: Request, response: Response, body: AppendRequest, backend: BackendDep) -> NewDataset:
    """Stack datasets, and rows given here, into a new dataset."""
    tables, labels = await backend.store.read(load_sources, body.datasets)
    size = sum(table.nbytes for table in tables) + len(await request.body())
    draft = await backend.offloader.run(draft_append, tables, body.rows, body, labels, heavy=size > HEAVY_BYTES)
    return await store_draft(request, response, backend, draft, body.name)


async def store_draft(
    request: Request, response: Response, backend: Backend, draft: Draft, name: str | None, *, reuse: bool = False
) -> NewDataset:
    dataset = await backend.store.write(store_dataset, draft=draft, name=name, reuse=reuse)
    response.headers["Location"] = location(request, f"/datasets/{dataset.id}")
    return NewDataset(**dict(DatasetView.model_validate(dataset)), preview=draft.preview)


def _draft_from_json(body: bytes, query: UploadQuery) -> tuple[str | None, Draft]:
    document = parse_exact_json(body)
    check_depth(document)
    upload = validate(RowsUpload, document)
    return upload.name, draft_from_rows(upload.rows, query)


def _dry_run(draft: Draft, name: str | None) -> DryRun:
    return DryRun.model_validate({**vars(draft), "name": name, "columns": draft.table.headings}, extra="ignore")
