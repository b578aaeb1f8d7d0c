"""Scenarios, as JSON or as a file."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from app.api.backend import BackendDep
from app.api.forecast_files import DRAWN, forecast_file
from app.api.predict_only import check_forecast
from app.api.replies import answered_by, choose_format, file_content, json_reply
from app.api.schemas.predictions import ForecastQuery, ForecastReply, ForecastRequest
from app.api.strict_route import StrictRoute
from app.services.datasets import labels_from, load_packed
from app.services.offload import HEAVY_BYTES
from app.services.packing import PackedTable
from app.services.predictors import Served
from models.core.errors import Notice
from models.serving.scenarios import forecast

_HEAVY_CELLS_PER_STEP = 200

router = APIRouter(tags=["Predictions"], route_class=StrictRoute)


@router.post("/forecast", response_model=ForecastReply, responses=file_content(("csv", *DRAWN)))
async def forecast_scenarios(
    request: Request, body: ForecastRequest, query: Annotated[ForecastQuery, Query()], backend: BackendDep
) -> Response:
    """Roll a model forward along each scenario's drivers. Drivers that a scenario leaves out are projected."""
    shape = query.format or body.format or choose_format(request.headers.get("accept", ""), ("json", "csv", *DRAWN))
    if predict_only := request.scope["predict_only"]:
        check_forecast(body, shape)
    served = await backend.predictors.get(body.model, predict_only=predict_only)
    model = served.predictor.model
    table, labels = None, list[Notice]()
    if body.scenario_table is not None:
        dataset, table = await backend.store.read(load_packed, body.scenario_table)
        labels = labels_from(dataset)
    cells = len(body.groups or model.group_labels) * max(len(body.scenarios), 1) * (len(model.card.features) + 2)
    heavy = shape in DRAWN or cells > _HEAVY_CELLS_PER_STEP or (table is not None and table.nbytes > HEAVY_BYTES)
    return await backend.offloader.run(_answer, served, body, table, labels, shape, heavy=heavy)


def _answer(
    served: Served, asked: ForecastRequest, table: PackedTable | None, labels: list[Notice], shape: str
) -> Response:
    found = forecast(served.predictor, asked, table.unpack() if table else None)
    found = found.model_copy(update={"warnings": list(dict.fromkeys([*served.labels, *labels, *found.warnings]))})
    if shape == "json":
        return json_reply(ForecastReply(**answered_by(served.entry), **dict(found)).model_dump_json().encode())
    return forecast_file(served, asked, found, shape)
