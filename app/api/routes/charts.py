"""Charts as pieces of HTML that stretch to any width. They are drawn in a helper process, which has matplotlib."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from app.api.backend import BackendDep
from app.api.replies import html_reply
from app.api.schemas.common import Reference, ReferencePath
from app.api.schemas.datasets import ProfileQuery
from app.api.strict_route import StrictRoute
from app.services import datasets
from app.services.packing import PackedTable
from app.services.predictors import Served
from models.core.schema import Name
from models.serving.outlook import Outlook
from models.serving.scenarios import forecast

router = APIRouter(prefix="/charts", tags=["Charts"], route_class=StrictRoute, default_response_class=HTMLResponse)


class ColumnQuery(ProfileQuery):
    target: Name
    """The column to draw. Without `time`, it is drawn row by row."""


class ChartedOutlook(Outlook):
    model: Reference
    """An id, a name, or `name@3`."""


@router.get("/datasets/{dataset}")
async def chart_dataset(
    dataset: ReferencePath, query: Annotated[ColumnQuery, Query()], backend: BackendDep
) -> Response:
    """One column over time, with its gaps and sudden jumps."""
    _, table = await backend.store.read(datasets.load_packed, dataset)
    return html_reply(await backend.offloader.run(_column, table, query, heavy=True))


@router.post("/forecast")
async def chart_forecast(body: ChartedOutlook, backend: BackendDep) -> Response:
    """What /forecast answers to the same request."""
    return html_reply(
        await backend.offloader.run(_forecast, await backend.predictors.get(body.model), body, heavy=True)
    )


def _column(table: PackedTable, query: ColumnQuery) -> str:
    from app.reports.figures import column_figures

    return column_figures(table.unpack(), query.target, query.time, query.group)


def _forecast(served: Served, outlook: Outlook) -> str:
    from app.reports.figures import forecast_figures

    return forecast_figures(served.predictor.model, forecast(served.predictor, outlook))
