"""A series with the backtest's forecasts laid over it and the fan after it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from app.reports.charts.canvas import BLUE, INK, ORANGE, PAGE_WIDTH, Chart, Key, finish, new_axes
from app.reports.charts.scales import amount_axis, floats, positions, time_axis
from app.reports.formatting import percent
from app.reports.series import Fan, Line, Series

ROLLING = "#e6a66e"
BAND_COLOURS = ("#b3cce9", "#e0eaf6")
MARK_COLOURS = {"shock": "#f3cfcf", "event": "#d5e8d0"}
MOST_MARKERS = 40


def columns_for(panels: int) -> int:
    return {1: 1, 2: 2, 4: 2}.get(panels, 3 if panels <= 9 else 4)


def panel_axes(columns: int) -> Axes:
    return new_axes(columns, {1: 300, 2: 240, 3: 200}.get(columns, 140))


def history_keys(series: Sequence[Series], held_out: str) -> list[Key]:
    keys = [Key("actual", INK)]
    if any(each.rolling for each in series):
        keys.append(Key("backtest from each origin", ROLLING))
    if any(each.held_out.time for each in series):
        keys.append(Key(held_out, ORANGE, "ring"))
    marked = {mark.kind for each in series for mark in each.marks}
    keys += [Key(kind, colour, "band") for kind, colour in MARK_COLOURS.items() if kind in marked]
    if fan := series[0].fan:
        keys.append(Key("forecast", BLUE))
        bands = zip(fan.bands, BAND_COLOURS, strict=True)
        keys += [Key(f"{percent(band.level)} interval", colour, "band") for band, colour in bands]
    return keys


def history_chart(series: Series, title: str, columns: int) -> Chart:
    axes = panel_axes(columns)
    weight = 1 if columns < 3 else 0.75
    _draw_marks(axes, series)
    for line in series.rolling:
        axes.plot(positions(line.time), floats(line.value), color=ROLLING, linewidth=1.1 * weight)
    draw_history(axes, series.history, weight)
    if series.held_out.time:
        x, y = positions(series.held_out.time), floats(series.held_out.value)
        axes.plot(x, y, "o", color=ORANGE, markerfacecolor="none", markersize=8 * weight**2, markeredgewidth=1.4)
    if series.fan:
        _draw_fan(axes, series.history, series.fan, weight)
    time_axis(axes, series.history.time + (series.fan.time if series.fan else []), PAGE_WIDTH / columns)
    amount_axis(axes.yaxis, ticks=6 if columns < 4 else 3)
    shown = len(series.history.time)
    return finish(axes, title, note=f"The latest {shown} of {series.n_rows:,} rows." if shown < series.n_rows else "")


def draw_history(axes: Axes, history: Line, weight: float) -> None:
    marker = "o" if len(history.time) <= MOST_MARKERS else ""
    x, y = positions(history.time), floats(history.value)
    axes.plot(x, y, color=INK, marker=marker, linewidth=1.6 * weight, markersize=3.5 * weight**2)


def _draw_marks(axes: Axes, series: Series) -> None:
    """Each is shaded from half a row before it to half a row after."""
    x = positions(series.history.time)
    half = np.ptp(x) / max(len(x) - 1, 1) / 2
    for mark in series.marks:
        start, end = positions([mark.start, mark.end])
        axes.axvspan(start - half, end + half, color=MARK_COLOURS[mark.kind], linewidth=0, zorder=0)


def _draw_fan(axes: Axes, history: Line, fan: Fan, weight: float) -> None:
    x, start = positions(history.time[-1:] + fan.time), history.value[-1]
    for band, colour in reversed(list(zip(fan.bands, BAND_COLOURS, strict=True))):
        axes.fill_between(x, floats([start, *band.lower]), floats([start, *band.upper]), color=colour, linewidth=0)
    axes.plot(x, floats([start, *fan.value]), color=BLUE, linewidth=2 * weight, zorder=1.9)
