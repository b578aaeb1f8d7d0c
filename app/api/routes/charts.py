"""Charts as pieces of HTML that stretch to any width. They are drawn in a helper process, which has matplotlib."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from app.api.backend import BackendDep
from app.api.replies import html_reply
from app.api.schemas.common import ReferencePath
from app.api.schemas.datasets import ProfileQuery
from app.api.strict_route import StrictRoute
from app.services import datasets
from app.services.packing import PackedTable
from models.core.schema import Name

router = APIRouter(prefix="/charts", tags=["Charts"], route_class=StrictRoute, default_response_class=HTMLResponse)


class ColumnQuery(ProfileQuery):
    target: Name
    """The column to draw. Without `time`, it is drawn row by row."""


@router.get("/datasets/{dataset}")
async def chart_dataset(
    dataset: ReferencePath, query: Annotated[ColumnQuery, Query()], backend: BackendDep
) -> Response:
    """One column over time, with its gaps and sudden jumps."""
    _, table = await backend.store.read(datasets.load_packed, dataset)
    return html_reply(await backend.offloader.run(_column, table, query, heavy=True))


def _column(table: PackedTable, query: ColumnQuery) -> str:
    from app.reports.figures import column_figures

    return column_figures(table.unpack(), query.target, query.time, query.group)
