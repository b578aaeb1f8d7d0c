"""What moves a forecast: its parts, and the drivers' elasticities."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes

from app.reports.charts.canvas import BLUE, GREY, INK, ORANGE, Chart, Key, finish, new_axes
from app.reports.charts.scales import amount_axis
from app.reports.formatting import fit_label
from models.explain.elasticities import Elasticity

MOST_PARTS = 10
_RAISES, _LOWERS = Key("raises it", BLUE, "band"), Key("lowers it", ORANGE, "band")
_SHORT_RUN, _LONG_RUN = Key("at once", GREY, "dot"), Key("in the long run", BLUE, "dot")


def contribution_chart(contributions: Mapping[str, float], title: str, columns: int = 2) -> Chart:
    """A waterfall: each part starts where the one above ends, largest first, and the last bar is their sum."""
    ranked = sorted(((name, part) for name, part in contributions.items() if part), key=lambda each: -abs(each[1]))
    if len(rest := ranked[MOST_PARTS - 1 :]) > 1:
        ranked[MOST_PARTS - 1 :] = [(f"{len(rest)} others", sum(part for _, part in rest))]
    axes, start = _named_rows([*(name for name, _ in ranked), "whole change"], columns), 0.0
    for row, (_, part) in enumerate(ranked):
        axes.barh(row, part, left=start, height=0.62, color=(_RAISES if part > 0 else _LOWERS).colour)
        start += part
    axes.barh(len(ranked), start, height=0.62, color=INK)
    amount_axis(axes.xaxis, ticks=4)
    keys = dict.fromkeys(_RAISES if part > 0 else _LOWERS for _, part in ranked)
    return finish(axes, title, list(keys), right=26)


def elasticity_chart(elasticities: Sequence[Elasticity], columns: int = 2) -> Chart:
    axes = _named_rows([each.driver for each in elasticities], columns)
    runs = [(_LONG_RUN, [each.long_run for each in elasticities], 0.0)]
    if has_lag := any(each.short_run != each.long_run for each in elasticities):
        runs = [(_SHORT_RUN, [each.short_run for each in elasticities], -0.17), (_LONG_RUN, runs[0][1], 0.17)]
    for key, ranges, offset in runs:
        for row, each in enumerate(ranges):
            axes.plot([each.lower, each.upper], [row + offset] * 2, color=key.colour, linewidth=1.6)
            axes.plot(each.value, row + offset, "o", color=key.colour, markersize=5.5)
    amount_axis(axes.xaxis, ticks=4)
    return finish(axes, "Elasticities, with 80% intervals", [key for key, *_ in runs if has_lag], right=26)


def _named_rows(names: Sequence[str], columns: int) -> Axes:
    axes = new_axes(columns, 36 + 25 * len(names))
    axes.use_sticky_edges = False
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_yticks(range(len(names)), [fit_label(name, 24) for name in names], color=INK)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(False)
    return axes
