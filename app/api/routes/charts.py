"""Charts that belong to no report, as pieces of HTML. They are drawn in a helper process, which has matplotlib."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from app.api.backend import BackendDep
from app.api.replies import html_reply
from app.api.schemas.common import ModelPath, ReferencePath
from app.api.schemas.decisions import TrackingQuery
from app.api.strict_route import StrictRoute
from app.services.datasets import load_packed
from app.services.packing import PackedTable
from app.services.predictors import Served
from models.serving.tracking import track
from models.spec import Spec

router = APIRouter(prefix="/charts", tags=["Charts"], route_class=StrictRoute, default_response_class=HTMLResponse)


@router.post("/datasets/{dataset}")
async def chart_dataset(dataset: ReferencePath, body: Spec, backend: BackendDep) -> Response:
    """What a job would forecast, with its gaps and sudden jumps. It reads `target`, `time`, `group` and `filter`."""
    _, table = await backend.store.read(load_packed, dataset)
    return html_reply(await backend.offloader.run(_column, table, body, heavy=True))


@router.get("/models/{model}/tracking")
async def chart_tracking(model: ModelPath, query: Annotated[TrackingQuery, Query()], backend: BackendDep) -> Response:
    """The rows of /models/{model}/tracking: the forecast beside what happened."""
    models = [await backend.predictors.get(reference) for reference in (model, *query.against)]
    _, table = await backend.store.read(load_packed, query.dataset)
    return html_reply(await backend.offloader.run(_tracking, models, table, query.level, heavy=True))


def _column(table: PackedTable, spec: Spec) -> str:
    from app.reports.figures import column_figures

    return column_figures(table.unpack(), spec)


def _tracking(models: list[Served], table: PackedTable, level: float) -> str:
    from app.reports.figures import tracking_figures

    predictors = [served.predictor for served in models]
    return tracking_figures(predictors[0].model, track(predictors, table.unpack(), level)[0])
