"""A forecast as one page: where each scenario ends, what it assumes, and its numbers."""

from app.reports.charts.canvas import Chart, drawing
from app.reports.charts.explanations import contribution_chart
from app.reports.charts.scenarios import MOST_SCENARIOS, difference_charts, path_charts
from app.reports.forecast.assumptions import about_the_model, assumptions_of, request_of
from app.reports.forecast.data import ForecastData, Scenarios, Subject, split_by_group
from app.reports.forecast.summary import endings_of, headline_of
from app.reports.formatting import fit_label
from app.reports.grids import Grid, grid_of
from app.reports.page import render_page
from app.reports.verdict import Verdict


def render_forecast_page(data: ForecastData) -> str:
    with drawing():
        # A total leads alone, and its parts go beside their numbers.
        leading, parts = (data.subjects[:1], data.subjects[1:]) if data.totals else (data.subjects, [])
        return render_page(
            "forecast.html",
            data=data,
            caption=data.caption,
            card=data.model.card,
            verdict=Verdict(headline=headline_of(data), findings=about_the_model(data)),
            warnings=[*data.forecast.warnings, *data.model_warnings],
            endings=endings_of(data),
            charts=path_charts(data, leading),
            gap_charts=difference_charts(data, leading),
            part_charts=path_charts(data, parts),
            contribution_charts=_contribution_charts(data, leading),
            assumptions=list(assumptions_of(data)),
            totals=_grids(data, data.totals, grouped=False),
            numbers=_grids(data, data.forecast.scenarios, grouped=len(data.series) > 1),
            differences=_grids(data, data.differences, grouped=len(data.series) > 1),
            request=request_of(data),
        )


def _contribution_charts(data: ForecastData, leading: list[Subject]) -> list[Chart]:
    """For each scenario of one series or of the total, at the forecast's end."""
    if not data.outlook.explain or len(leading) > 1:
        return []
    ends = {name: rows[-1] for name, rows in leading[0].scenarios.items()}
    return [
        contribution_chart(getattr(end, "contributions", None) or {}, f"{fit_label(name, 60)}, by {end.time}")
        for name, end in list(ends.items())[:MOST_SCENARIOS]
    ]


def _grids(data: ForecastData, scenarios: Scenarios, *, grouped: bool) -> list[tuple[str, Grid]]:
    """One series' scenarios side by side, or else each scenario's series."""
    if not grouped:
        return [("", grid_of(scenarios))] if scenarios else []
    groups = {data.total_name if group is None else group: paths for group, paths in split_by_group(scenarios).items()}
    return [(name, grid_of({group: paths[name] for group, paths in groups.items()})) for name in scenarios]
