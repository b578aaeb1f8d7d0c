"""What a stored model forecast, beside what then happened."""

from app.reports.charts.canvas import BLUE, GREY, INK, ORANGE, Chart, Key, finish
from app.reports.charts.history import MOST_MARKERS, columns_for, panel_axes
from app.reports.charts.scales import positions
from app.reports.charts.scenarios import draw_paths
from app.reports.forecast.data import split_by_group
from app.reports.formatting import fit_label, percent
from app.reports.series import largest_series, recent_history
from models.serving.tracking import Tracking
from models.stored.model import Model

FEWEST_BEFORE = 12


def tracking_charts(model: Model, tracking: Tracking) -> tuple[list[Chart], str]:
    """A chart for each of the largest series, and a note on any left out."""
    groups = {group: own["rows"] for group, own in split_by_group({"rows": tracking.rows}).items()}
    shown = largest_series(model, (number for number, label in enumerate(model.group_labels) if label in groups))
    keys = [
        Key("trained on", INK),
        Key("forecast", BLUE),
        Key(f"{percent(tracking.level)} interval", GREY, "dotted"),
        Key("what happened", ORANGE, "dot"),
    ]
    columns, charts = columns_for(len(shown)), []
    for series in shown:
        group, axes = model.group_labels[series], panel_axes(columns)
        rows = groups[group]
        x, size = positions([row.time for row in rows]), 5.5 if len(rows) <= MOST_MARKERS else 3
        axes.plot(x, [row.actual for row in rows], "o", color=ORANGE, markersize=size, markeredgewidth=0, zorder=3)
        draw_paths(axes, recent_history(model, series, max(FEWEST_BEFORE, len(rows))), [rows], columns)
        charts.append(finish(axes, model.card.target if group is None else fit_label(group, 60), keys))
    return charts, f"The {len(shown)} largest of {len(groups):,} series." if len(shown) < len(groups) else ""
