"""Stored models, their versions, and their way in and out."""

from dataclasses import asdict
from typing import Annotated

import orjson
from fastapi import APIRouter, Depends, Path, Query, Request, Response

from app.api.backend import Backend, BackendDep
from app.api.bodies import check_depth, parse_json, require_json
from app.api.replies import choose_format, file_content, file_reply, file_stem, json_reply, location
from app.api.schemas.common import TIDY_UP, ListQuery, ModelPath, Page
from app.api.schemas.models import DeleteQuery, ImportQuery, ModelSummary, ModelView, Pinning, Renaming, ReportQuery
from app.api.strict_route import StrictRoute
from app.reports.caption import Caption
from app.reports.model_data import ModelReport
from app.reports.rendering import model_report, model_report_json
from app.services import models, versions
from app.services.captions import model_source
from app.services.offload import HEAVY_BYTES
from app.services.packing import PackedModel, pack_model
from models.serving import importing
from models.stored.model import Model


async def _with_format(request: Request, query: Annotated[ReportQuery, Query()]) -> ReportQuery:
    format = query.format or choose_format(request.headers.get("accept", ""), ("html", "json"))
    return query.model_copy(update={"format": format})


ReportOptions = Annotated[ReportQuery, Depends(_with_format)]
NamePath = Annotated[str, Path(description="A model's name.")]

router = APIRouter(prefix="/models", route_class=StrictRoute)

_IMPORT_BODY = {
    "required": True,
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Model"}}},
}


@router.get("", tags=["Models"])
async def list_models(query: Annotated[ListQuery, Query()], backend: BackendDep) -> Page[ModelSummary]:
    entries, cursor = await backend.store.read(models.list_models, **dict(query))
    return Page(items=[ModelSummary.model_validate(entry) for entry in entries], next=cursor)


@router.get("/{model}", tags=["Models"], response_model=ModelView)
async def get_model(model: ModelPath, backend: BackendDep) -> Response:
    """The model's spec, seed, data hash, drivers, scores and warnings."""
    entry, card = await backend.store.read(models.load_card, model)
    return json_reply(orjson.dumps(asdict(entry) | card, option=orjson.OPT_UTC_Z))


@router.get("/{model}/report", tags=["Models"], response_model=ModelReport, responses=file_content(["html"]))
async def get_model_report(model: ModelPath, options: ReportOptions, backend: BackendDep) -> Response:
    """One HTML page that says how far to trust the model, and why."""
    entry, document = await backend.store.read(models.load_document, model)
    if options.format == "json":
        return json_reply(await backend.offloader.run(model_report_json, document, heavy=len(document) > HEAVY_BYTES))
    caption = Caption(options.title, options.units or {}, model_source(entry))
    page = await backend.offloader.run(model_report, document, caption, heavy=True)
    return file_reply(page, f"{file_stem(entry)}-report", "html")


@router.get("/{model}/export", tags=["Models"], response_model=Model)
async def export_model(model: ModelPath, backend: BackendDep) -> Response:
    """Everything that is needed to recompute a prediction, or to import the model elsewhere."""
    entry, document = await backend.store.read(models.load_document, model)
    return json_reply(document, headers={"Content-Disposition": f'inline; filename="{entry.id}.json"'})


@router.post(
    "/import", tags=["Models"], status_code=201, response_model=ModelView, openapi_extra={"requestBody": _IMPORT_BODY}
)
async def import_model(request: Request, query: Annotated[ImportQuery, Query()], backend: BackendDep) -> Response:
    """Store a model that another swarmcast exported. It is checked as data, and nothing in it is run."""
    require_json(request.headers.get("content-type", ""))
    body = await request.body()
    packed = await backend.offloader.run(_check_export, body, heavy=len(body) > 4 * HEAVY_BYTES)
    stored = await backend.store.write(models.store_model, model=packed, name=query.name)
    reply = await _after_change(backend, stored.id)
    return json_reply(bytes(reply.body), 201, {"Location": location(request, f"/models/{stored.id}")})


@router.post("/{name}/rollback", tags=["Models"], response_model=ModelView)
async def roll_back(name: NamePath, backend: BackendDep) -> Response:
    """Pin the version before the one that answers now."""
    entry = await backend.store.write(versions.roll_back, name=name)
    return await _after_change(backend, entry.id)


@router.put("/{name}/pin", tags=["Models"], response_model=ModelView)
async def pin_version(name: NamePath, body: Pinning, backend: BackendDep) -> Response:
    """Have the name answer with this version, whatever is trained later."""
    entry = await backend.store.write(versions.pin, name=name, version=body.version)
    return await _after_change(backend, entry.id)


@router.delete("/{name}/pin", tags=["Models"], response_model=ModelView)
async def unpin_version(name: NamePath, backend: BackendDep) -> Response:
    """Have the name answer with its newest version again."""
    entry = await backend.store.write(versions.pin, name=name, version=None)
    return await _after_change(backend, entry.id)


@router.patch("/{model}", tags=[TIDY_UP], response_model=ModelView)
async def rename_model(model: ModelPath, body: Renaming, backend: BackendDep) -> Response:
    """A bare name takes all its versions along. An id or `name@3` becomes the new name's next version."""
    entry = await backend.store.write(versions.rename, reference=model, name=body.name)
    return await _after_change(backend, entry.id)


@router.delete("/{model}", tags=[TIDY_UP], status_code=204)
async def delete_model(model: ModelPath, query: Annotated[DeleteQuery, Query()], backend: BackendDep) -> None:
    """Delete one model, or all the versions of a name."""
    await backend.store.write(versions.delete_model, reference=model, all_versions=query.all_versions)
    await backend.predictors.refresh()


async def _after_change(backend: Backend, model_id: str) -> Response:
    """This process follows a change before it replies; the others follow within a second."""
    await backend.predictors.refresh()
    return await get_model(model_id, backend)


def _check_export(body: bytes) -> PackedModel:
    check_depth(parse_json(body))
    return pack_model(importing.import_model(body))
