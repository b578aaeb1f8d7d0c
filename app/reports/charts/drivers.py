"""What the model makes of each driver, and how the columns move together."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from app.reports.charts.canvas import BLUE, GREY, INK, LETTER_WIDTH, ORANGE, Chart, Key, finish, new_axes
from app.reports.charts.scales import amount_axis, floats
from app.reports.formatting import decimals, fit_label, width_in_letters
from models.data.correlations import Correlations
from models.pipeline.miv import Impact

MOST_COLUMNS = 14
DROPPED = "#c3c9d2"
_SHADES = LinearSegmentedColormap.from_list("correlation", ["#eba468", "#ffffff", "#8fb6e0"])


def impact_chart(impacts: Sequence[Impact]) -> Chart:
    raises, lowers = Key("raises it", BLUE, "band"), Key("lowers it", ORANGE, "band")
    keys = [
        Key("dropped", DROPPED, "band") if not each.used else lowers if each.miv < 0 else raises for each in impacts
    ]
    axes, rows = new_axes(2, 36 + 25 * len(impacts)), range(len(impacts))
    axes.barh(rows, [each.miv for each in impacts], height=0.62, color=[key.colour for key in keys])
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_yticks(rows, [fit_label(each.driver, 24) for each in impacts], color=INK)
    axes.set_ylim(len(impacts) - 0.5, -0.5)
    axes.grid(False)
    amount_axis(axes.xaxis, ticks=4)
    return finish(axes, "Mean impact on the prediction", list(dict.fromkeys(keys)), right=26)


def correlation_chart(correlations: Correlations) -> Chart | None:
    """The lower triangle, with the target, which comes last, as the bottom row."""
    count = len(correlations.names)
    if count < 2:
        return None
    matrix = np.array([floats(row) for row in correlations.matrix])
    closest = np.argsort(-np.nan_to_num(np.abs(matrix[-1, :-1])), kind="stable")[: MOST_COLUMNS - 1]
    shown = [*np.sort(closest).tolist(), count - 1]
    names, size = [fit_label(correlations.names[at], 24) for at in shown], len(shown) - 1
    cells = matrix[np.ix_(shown[1:], shown[:-1])]

    axes = new_axes(1, 32 + 27 * (size + 1))
    hidden = np.triu(np.ones_like(cells, dtype=bool), 1) | np.isnan(cells)
    axes.pcolormesh(np.ma.array(cells, mask=hidden), cmap=_SHADES, vmin=-1, vmax=1, edgecolors="white", linewidth=1.5)
    for row in range(size):
        axes.text(row + 0.08, row - 0.4, names[row], va="center", color=GREY)
        for column, value in enumerate(cells[row, : row + 1].tolist()):
            weight = "bold" if abs(value) > correlations.threshold else "normal"
            axes.text(column + 0.5, row + 0.5, decimals(value, 2), ha="center", va="center", weight=weight)
    axes.set_yticks(np.arange(size) + 0.5, names[1:], color=INK)
    axes.set(xlim=(0, max(size, 10)), ylim=(size, -1), xticks=[], frame_on=False)
    axes.grid(False)
    note = f"The {size} of {count - 1} drivers that are most correlated with the target." if size < count - 1 else ""
    overhang = LETTER_WIDTH * max(map(width_in_letters, names[-3:-1])) - 30
    return finish(
        axes, "Pearson's r between columns", note=note, right=max(16, overhang), least_width=40 * max(size, 10)
    )
