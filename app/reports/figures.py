"""Charts as pieces of HTML, for the workbench to set in its own page."""

from collections.abc import Sequence

from app.reports.charts.canvas import Chart, drawing
from app.reports.charts.history import columns_for
from app.reports.charts.scenarios import scenario_charts
from app.reports.charts.table import column_charts
from app.reports.page import render_page
from models.core.table import Table
from models.serving.outlook import Forecast
from models.stored.model import Model


def column_figures(table: Table, target: str, time: str | None, group: str | None) -> str:
    with drawing():
        charts, note = column_charts(table, target, time, group)
        return _figures(charts, note=note)


def forecast_figures(model: Model, forecast: Forecast) -> str:
    with drawing():
        return _figures(scenario_charts(model, forecast))


def _figures(*sets: Sequence[Chart], note: str = "") -> str:
    return render_page("figures.html", sets=[(charts, columns_for(len(charts))) for charts in sets], note=note)
