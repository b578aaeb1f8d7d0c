"""A forecast's scenarios: their paths after the history, their totals and the gaps between them."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from app.reports.charts.canvas import GREY, INK, PAGE_WIDTH, PALETTE, Chart, Key, finish
from app.reports.charts.history import columns_for, draw_history, panel_axes
from app.reports.charts.scales import amount_axis, floats, positions, time_axis
from app.reports.formatting import fit_label, percent
from app.reports.grids import Estimate
from app.reports.series import Line, by_group, largest_series, recent_history
from app.services.provenance import provenance_of, with_unit
from models.serving.outlook import Forecast, ForecastRow
from models.stored.model import Model

MOST_SCENARIOS = 12
MOST_BANDS = 4  # more than these hide each other
SHADE = "#f1f4f8"


def scenario_charts(model: Model, forecast: Forecast) -> list[Chart]:
    """One for each of the largest series. Lay them out in `columns_for(len(charts))`."""
    scenarios = {name: by_group(rows) for name, rows in list(forecast.scenarios.items())[:MOST_SCENARIOS]}
    numbers = {label: number for number, label in enumerate(model.group_labels)}
    shown = largest_series(model, (numbers[label] for label in next(iter(scenarios.values()))))
    target, columns = with_unit(model.card.target, provenance_of(model.card.data_sha256)), columns_for(len(shown))
    charts = []
    for series in shown:
        group, axes = model.group_labels[series], panel_axes(columns)
        paths = [each[group] for each in scenarios.values()]
        draw_paths(axes, history_before(model, series, paths), paths, columns)
        title = target if group is None else fit_label(group, 60) + (f": {target}" if columns == 1 else "")
        charts.append(finish(axes, title, [Key("actual", INK), *scenario_keys(forecast)]))
    return charts


def scenario_keys(forecast: Forecast) -> list[Key]:
    keys = [Key(name, colour) for name, colour in zip(forecast.scenarios, PALETTE[:MOST_SCENARIOS], strict=False)]
    return keys + [Key(f"{percent(forecast.level)} interval", GREY, "dashed")] * (len(keys) <= MOST_BANDS)


def history_before(model: Model, series: int, paths: Sequence[Sequence[ForecastRow]]) -> Line:
    """Enough rows to judge the paths by, and not so many that they are squeezed into a corner."""
    return recent_history(model, series, max(40, 3 * len(paths[0])))


def draw_paths(
    axes: Axes,
    history: Line | None,
    paths: Sequence[Sequence[Estimate]],
    columns: int = 1,
    colours: Sequence[str] = PALETTE,
) -> None:
    """Each path with its interval. They start from the history's last value, where there is one."""
    weight, before = 1 if columns < 3 else 0.75, history or Line(time=[], value=[])
    times, start = before.time[-1:] + [row.time for row in paths[0]], before.value[-1:]
    x, marker = positions(times), "o" if len(times) == 1 else ""
    for rows, colour in zip(paths, colours, strict=False):
        if len(paths) <= MOST_BANDS:
            lower, upper = floats(start + [row.lower for row in rows]), floats(start + [row.upper for row in rows])
            # One opaque tint, since tints of several colours turn to mud where they overlap.
            axes.fill_between(x, lower, upper, color=SHADE, linewidth=0, zorder=0)
            axes.plot(x, lower, x, upper, color=colour, linewidth=0.9, linestyle=":", marker=marker and "_")
        axes.plot(x, floats(start + [row.value for row in rows]), color=colour, linewidth=2.2 * weight, marker=marker)
    if history:
        draw_history(axes, history, weight)
    time_axis(axes, before.time + times, PAGE_WIDTH / columns)
    amount_axis(axes.yaxis, ticks=7 if columns < 4 else 3)
