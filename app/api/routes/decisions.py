"""Choosing a fare, and checking a model against what happened."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.backend import BackendDep
from app.api.replies import answered_by, json_reply
from app.api.schemas.common import ModelPath
from app.api.schemas.decisions import FarePlanReply, FarePlanRequest, TrackingQuery, TrackingReply, VersionRecord
from app.api.strict_route import StrictRoute
from app.services.datasets import labels_from, load_packed
from app.services.offload import HEAVY_BYTES
from app.services.packing import PackedTable
from app.services.predictors import Served
from models.core.errors import Notice
from models.serving.fare_plans import plan_fares
from models.serving.tracking import track

_HEAVY_GROUPS = 10

router = APIRouter(tags=["Predictions"], route_class=StrictRoute)


@router.post("/fare-plans", response_model=FarePlanReply)
async def plan_a_fare(body: FarePlanRequest, backend: BackendDep) -> Response:
    """Riders and revenue under each fare change, and the change that meets a revenue target."""
    served = await backend.predictors.get(body.model)
    heavy = len(body.groups or served.predictor.model.group_labels) > _HEAVY_GROUPS
    return json_reply(await backend.offloader.run(_plan, served, body, heavy=heavy))


@router.get("/models/{model}/tracking", response_model=TrackingReply)
async def track_model(model: ModelPath, query: Annotated[TrackingQuery, Query()], backend: BackendDep) -> Response:
    """Score the stored model, with no refitting, on a table's later rows: its error, bias and coverage."""
    models = [await backend.predictors.get(reference) for reference in (model, *query.against)]
    distinct = list({served.entry.id: served for served in models}.values())
    dataset, table = await backend.store.read(load_packed, query.dataset)
    heavy = table.nbytes + sum(served.predictor.history.time.nbytes for served in distinct) > HEAVY_BYTES
    labels = labels_from(dataset)
    return json_reply(await backend.offloader.run(_track, distinct, table, labels, query.level, heavy=heavy))


def _plan(served: Served, asked: FarePlanRequest) -> bytes:
    plan = plan_fares(served.predictor, asked)
    warnings = {"warnings": [*served.labels, *plan.warnings]}
    return FarePlanReply(**answered_by(served.entry), **dict(plan) | warnings).model_dump_json().encode()


def _track(models: list[Served], table: PackedTable, labels: list[Notice], level: float) -> bytes:
    tracking, records = track([served.predictor for served in models], table.unpack(), level)
    versions = [
        VersionRecord(**answered_by(served.entry), **dict(record))
        for served, record in zip(models, records, strict=True)
    ]
    warnings = {"warnings": list(dict.fromkeys([*models[0].labels, *labels, *tracking.warnings]))}
    reply = TrackingReply(**answered_by(models[0].entry), **dict(tracking) | warnings, versions=versions)
    return reply.model_dump_json().encode()
