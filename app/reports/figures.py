"""Charts as pieces of HTML, for the workbench to set in its own page."""

from app.reports.charts.canvas import Chart, drawing
from app.reports.charts.table import column_charts
from app.reports.charts.tracking import tracking_charts
from app.reports.page import render_page
from models.core.table import Table
from models.serving.tracking import Tracking
from models.spec import Spec
from models.stored.model import Model


def column_figures(table: Table, spec: Spec) -> str:
    with drawing():
        return _figures(*column_charts(table, spec))


def tracking_figures(model: Model, tracking: Tracking) -> str:
    with drawing():
        return _figures(*tracking_charts(model, tracking))


def _figures(charts: list[Chart], note: str) -> str:
    return render_page("figures.html", charts=charts, note=note)
