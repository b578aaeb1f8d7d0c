"""The shape of the week and of the year."""

import math
from collections.abc import Sequence

from app.reports.charts.canvas import GREY, PALETTE, Chart, Key, finish, new_axes
from app.reports.charts.scales import amount_axis, floats
from app.reports.formatting import fit_label
from models.core.table import Cell
from models.pipeline.seasonality import SeasonalEffect, Seasonality

TICKS = {1: 13, 2: 7}  # by the page's columns


def season_charts(season: Seasonality) -> list[Chart]:
    shapes = {"Through the week" if season.year else "The season": season.cycle, "Through the year": season.year}
    shapes = {title: effects for title, effects in shapes.items() if effects}
    return [_chart(title, effects, season.groups, len(shapes)) for title, effects in shapes.items()]


def _chart(title: str, effects: Sequence[SeasonalEffect], groups: Sequence[Cell], columns: int) -> Chart:
    axes = new_axes(columns, 220)
    keys = [Key(fit_label(group, 30), colour) for group, colour in zip(groups, PALETTE, strict=False)]
    axes.axhline(0, color=GREY, linewidth=0.8)
    for number, key in enumerate(keys):
        shares = floats([each.effect_pct[number] for each in effects]) / 100
        axes.plot(shares, color=key.colour, linewidth=1.8, marker="o", markersize=3.5)
    ticks = range(0, len(effects), math.ceil(len(effects) / TICKS[columns if len(effects[0].label) < 8 else 2]))
    axes.set_xticks(ticks, [fit_label(effects[at].label, 14) for at in ticks])
    amount_axis(axes.yaxis, percent=True)
    return finish(axes, f"{title}, against the level", keys if groups != [None] else [], least_width=380)
