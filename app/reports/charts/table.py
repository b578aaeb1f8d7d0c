"""A column of a dataset before any model has seen it, with the gaps and jumps that a profile finds in it."""

from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes

from app.reports.charts.canvas import INK, ORANGE, PAGE_WIDTH, Chart, Key, finish
from app.reports.charts.history import columns_for, draw_history, panel_axes
from app.reports.charts.scales import amount_axis, evenly, positions, time_axis
from app.reports.formatting import fit_label
from app.reports.series import Line
from models.core.schema import Floats
from models.core.table import Cell, Column, Table
from models.data.columns import numbers_of, numeric_column
from models.data.dataset import filter_rows
from models.data.profile import Profile, profile_table
from models.data.time_axis import choose_time
from models.spec import Spec

MOST_SERIES = 6
MOST_POINTS = 3000
GAP, JUMP = Key("a gap", "#f8e9d4", "band"), Key("a sudden jump", ORANGE, "ring")


def column_charts(table: Table, spec: Spec) -> tuple[list[Chart], str]:
    """A chart for each of the largest series, on the time that training would take, and a note on any left out."""
    column, group = numeric_column(table, spec.target, "target"), spec.group
    axis = choose_time(table, spec, filter_rows(table, spec))
    values, times = numbers_of(column), axis.column
    labels, rows = table.column(group).values if group else [None] * table.n_rows, defaultdict(list)
    for row in axis.rows.tolist():
        if not np.isnan(values[row]) and (times is None or times.values[row] is not None):
            rows[labels[row]].append(row)
    if not rows:
        return [], f"{column.name!r} has no figures to draw."
    shown = sorted(rows, key=lambda label: -np.abs(values[rows[label]]).mean())[:MOST_SERIES]
    columns, charts = columns_for(len(shown)), []
    for label in shown:
        axes, own = panel_axes(columns), rows[label]
        title = column.name if label is None else fit_label(label, 60)
        if times:
            series = Column("time", times.type, [times.values[row] for row in own])
            chart = _over_time(axes, series, values[own], title, PAGE_WIDTH / columns)
        else:
            _draw_dots(axes, np.add(own, 1.0), values[own])
            amount_axis(axes.xaxis, whole=True)
            chart = finish(axes, f"{title}, by row")
        charts.append(chart)
    return charts, f"The {len(shown)} largest of {len(rows):,} series." if len(shown) < len(rows) else ""


def _over_time(axes: Axes, time: Column, values: Floats, title: str, width: float) -> Chart:
    profile = profile_table(Table((time, Column("value", "number", values.tolist()))), time.name)
    keys, note = _mark(axes, profile), ""
    if len(set(time.values)) < len(values):
        _draw_dots(axes, positions(time.values), values)
        note = "Times repeat. Say which column tells the series apart, add a filter, or choose no time."
    else:
        order = np.argsort(positions(time.values))[-MOST_POINTS:]
        latest: list[Cell] = [time.values[at] for at in order]
        draw_history(axes, Line(time=latest, value=values[order].tolist()), 1 if width > PAGE_WIDTH / 3 else 0.75)
        amount_axis(axes.yaxis)
        note = f"The latest {len(order):,} of {len(values):,} rows." if len(order) < len(values) else ""
    time_axis(axes, time.values, width)
    return finish(axes, title, keys, note)


def _mark(axes: Axes, profile: Profile) -> list[Key]:
    for gap in profile.time_gaps:
        axes.axvspan(*positions([gap.after, gap.before]), color=GAP.colour, linewidth=0, zorder=0)
    x, y = positions([jump.time for jump in profile.breaks]), [jump.value for jump in profile.breaks]
    axes.plot(x, y, "o", color=JUMP.colour, markerfacecolor="none", markersize=10, markeredgewidth=1.5, zorder=3)
    return [key for key, found in ((GAP, profile.time_gaps), (JUMP, profile.breaks)) if found]


def _draw_dots(axes: Axes, x: Floats, y: Floats) -> None:
    shown = evenly(len(x), MOST_POINTS)
    axes.plot(x[shown], y[shown], "o", color=INK, markersize=4, alpha=0.6, markeredgewidth=0)
    amount_axis(axes.yaxis)
