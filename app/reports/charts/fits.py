"""A network's fit to its own rows."""

from app.reports.charts.canvas import BLUE, GREY, Chart, finish, new_axes
from app.reports.charts.scales import amount_axis
from app.reports.formatting import counted, decimals
from models.jobs.comparing.comparison_result import SubsetFit


def subset_charts(subsets: list[SubsetFit]) -> list[Chart]:
    """On one scale, so that two points are not blown up into a line."""
    values = [value for subset in subsets for value in (*subset.actual, *subset.fitted)]
    diagonal, charts = [min(values), max(values)], []
    for subset in subsets:
        axes = new_axes(2, 220)
        axes.plot(diagonal, diagonal, color=GREY, linewidth=1, linestyle="--")
        axes.plot(subset.actual, subset.fitted, "o", color=BLUE)
        axes.set(xlabel="actual", ylabel="fitted")
        amount_axis(axes.xaxis)
        amount_axis(axes.yaxis)
        title = f"{subset.name.capitalize()}, {counted(len(subset.actual), 'row')}: R = {decimals(subset.r, 4)}"
        charts.append(finish(axes, title))
    return charts
