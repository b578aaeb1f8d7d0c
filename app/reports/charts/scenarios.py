"""A forecast's scenarios: their paths after the history, their totals and the gaps between them."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes

from app.reports.charts.canvas import GREY, INK, PAGE_WIDTH, PALETTE, Chart, Key, finish, new_axes
from app.reports.charts.history import columns_for, draw_history, panel_axes
from app.reports.charts.scales import amount_axis, floats, positions, time_axis
from app.reports.forecast.data import ForecastData, Subject, split_by_group
from app.reports.formatting import fit_label
from app.reports.grids import Estimate
from app.reports.series import Line

MOST_SCENARIOS = 12
MOST_BANDS = 4  # more than these hide each other
SHADE = "#f1f4f8"


def path_charts(data: ForecastData, subjects: Sequence[Subject]) -> list[Chart]:
    colours, columns, charts = _colours(data), columns_for(len(subjects)), []
    for subject in subjects:
        axes = panel_axes(columns)
        draw_paths(axes, subject.recent_history, [subject.scenarios[name] for name in colours], columns)
        charts.append(finish(axes, _title(data, subject, columns), [Key("actual", INK), *_keys(data, colours)]))
    return charts


def difference_charts(data: ForecastData, subjects: Sequence[Subject]) -> list[Chart]:
    """Each scenario's gap to the one that the request names, in the colour of its path."""
    colours = {name: colour for name, colour in _colours(data).items() if name in data.differences}
    if not colours:
        return []
    gaps, columns, charts = split_by_group(data.differences), columns_for(len(subjects)), []
    for subject in subjects:
        own = gaps[subject.group]
        axes = new_axes(columns, 170)
        axes.axhline(0, color=GREY, linewidth=0.8)
        draw_paths(axes, None, [own[name] for name in colours], columns, list(colours.values()), ticks=4)
        title = f"{fit_label(subject.name, 60)}: difference from “{fit_label(data.outlook.against, 40)}”"
        charts.append(finish(axes, title, _keys(data, colours)))
    return charts


def _colours(data: ForecastData) -> dict[str, str]:
    return dict(zip(data.forecast.scenarios, PALETTE[:MOST_SCENARIOS], strict=False))


def _keys(data: ForecastData, colours: Mapping[str, str]) -> list[Key]:
    keys = [Key(name, colour) for name, colour in colours.items()]
    return keys + [Key(data.interval, GREY, "dotted")] * (len(keys) <= MOST_BANDS)


def _title(data: ForecastData, subject: Subject, columns: int) -> str:
    if not data.model.card.group:
        return data.target
    return fit_label(subject.name, 60) + (f": {data.target}" if columns == 1 else "")


def draw_paths(
    axes: Axes,
    history: Line | None,
    paths: Sequence[Sequence[Estimate]],
    columns: int = 1,
    colours: Sequence[str] = PALETTE,
    ticks: int = 7,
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
    amount_axis(axes.yaxis, ticks=ticks if columns < 4 else 3)
