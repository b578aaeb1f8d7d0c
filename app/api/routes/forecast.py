"""Scenarios, as JSON, CSV or a chart."""

from collections import defaultdict
from typing import Annotated

import orjson
from fastapi import APIRouter, Query, Request, Response

from app.api.backend import BackendDep
from app.api.replies import INERT, MEDIA_TYPES, answer_headers, answered_by, choose_format, json_reply
from app.api.schemas.predictions import ForecastQuery, ForecastReply, ForecastRequest
from app.api.strict_route import StrictRoute
from app.services.predictors import Served
from app.services.rendering import forecast_chart
from app.tables.writing import write_csv
from models.core.table import Cell
from models.serving.outlook import Forecast, Outlook
from models.serving.scenarios import forecast

_HEAVY_CELLS_PER_STEP = 200
_TEXT = {"schema": {"type": "string"}}

router = APIRouter(tags=["Predictions"], route_class=StrictRoute)


@router.post(
    "/forecast",
    response_model=ForecastReply,
    responses={200: {"content": {MEDIA_TYPES["csv"]: _TEXT, MEDIA_TYPES["svg"]: _TEXT}}},
)
async def forecast_scenarios(
    request: Request, body: ForecastRequest, query: Annotated[ForecastQuery, Query()], backend: BackendDep
) -> Response:
    """Roll a model forward along each scenario's drivers. Drivers that a scenario leaves out are projected."""
    served = await backend.predictors.get(body.model)
    shape = query.format or body.format or choose_format(request.headers.get("accept", ""), ("json", "csv", "svg"))
    model = served.predictor.model
    cells = len(body.groups or model.group_labels) * max(len(body.scenarios), 1) * (len(model.card.features) + 2)
    heavy = shape == "svg" or cells > _HEAVY_CELLS_PER_STEP
    return await backend.offloader.run(_answer, served, body, shape, heavy=heavy)


def _answer(served: Served, outlook: Outlook, shape: str) -> Response:
    found = forecast(served.predictor, outlook)
    found = found.model_copy(update={"warnings": [*served.labels, *found.warnings]})
    if shape == "json":
        return json_reply(orjson.dumps(answered_by(served.entry) | found.model_dump()))
    content = write_csv(_as_columns(found)) if shape == "csv" else forecast_chart(served.predictor.model, found)
    headers = answer_headers(served.entry, found.warnings) | INERT
    return Response(content, headers=headers, media_type=MEDIA_TYPES[shape])


def _as_columns(found: Forecast) -> dict[str, list[Cell]]:
    """Drivers get a prefix, since one may well be called `value` or `time`."""
    columns: dict[str, list[Cell]] = defaultdict(list)
    for scenario, rows in found.scenarios.items():
        for row in rows:
            cells: dict[str, Cell] = {"scenario": scenario, "time": row.time}
            cells |= {} if row.group is None else {"group": row.group}
            cells |= {"value": row.value, "lower": row.lower, "upper": row.upper}
            cells |= {f"driver:{name}": value for name, value in row.drivers.items()}
            cells |= {f"source:{name}": source for name, source in row.driver_sources.items()}
            for name, cell in cells.items():
                columns[name].append(cell)
    return columns
