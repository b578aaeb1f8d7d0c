"""Charts as pieces of HTML, for the workbench to set in its own page."""

from app.reports.charts.canvas import drawing
from app.reports.charts.table import column_charts
from app.reports.page import render_page
from models.core.table import Table


def column_figures(table: Table, target: str, time: str | None, group: str | None) -> str:
    with drawing():
        charts, note = column_charts(table, target, time, group)
        return render_page("figures.html", charts=charts, note=note)
