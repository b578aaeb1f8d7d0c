"""How far predictions fell from the actual values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from app.reports.charts.canvas import BLUE, GREY, ORANGE, PALETTE, Chart, Key, finish, new_axes
from app.reports.charts.scales import amount_axis, evenly, floats, needs_logs
from models.core.schema import Floats
from models.evaluation.agreement import Agreement
from models.evaluation.scores import Evaluation, ScoredRow

MOST_POINTS = 500
BASELINE_COLOURS = {
    "naive": GREY,
    "mean": GREY,
    "drift": PALETTE[2],
    "linear": PALETTE[3],
    "last-change": PALETTE[5],
    "seasonal-naive": ORANGE,
}


def horizon_chart(evaluation: Evaluation) -> Chart:
    rows, axes = evaluation.by_horizon, new_axes(2, 240)
    true, projected = [row.true_drivers for row in rows], [row.projected_drivers for row in rows]
    lines = {Key("model", BLUE): true}
    if projected != true and any(error is not None for error in projected):
        lines = {Key("model", BLUE): true, Key("model, projected drivers", BLUE, "dashed"): projected}
    for name in evaluation.baselines:
        lines[Key(name, BASELINE_COLOURS.get(name, GREY))] = [row.baselines.get(name) for row in rows]
    for key, errors in reversed(lines.items()):
        axes.plot(
            [row.horizon for row in rows],
            floats(errors),
            color=key.colour,
            linestyle="--" if key.mark == "dashed" else "-",
            linewidth=2.2 if key.colour == BLUE else 1.3,
            marker="o",
            markersize=3.5,
        )
    axes.set_ylim(bottom=0)
    axes.set_xlabel("steps ahead")
    amount_axis(axes.xaxis, ticks=6, whole=True)
    amount_axis(axes.yaxis, percent=evaluation.metric == "mape")
    return finish(axes, f"{evaluation.metric.upper()} by horizon", list(lines))


def parity_chart(rows: Sequence[ScoredRow], predictions: Sequence[float | None], total: int, title: str) -> Chart:
    actual, predicted, note = _points(rows, predictions, total)
    axes, both = new_axes(2, 250), np.concatenate([actual, predicted])
    if len(both):
        axes.plot([both.min(), both.max()], [both.min(), both.max()], color=GREY, linewidth=1, linestyle="--")
    axes.plot(actual, predicted, "o", color=BLUE, **_dots(len(actual)))
    axes.set(xlabel="actual", ylabel="predicted")
    logs = needs_logs(both)
    for axis in (axes.xaxis, axes.yaxis):
        amount_axis(axis, logs=logs)
    keys = [Key("a perfect prediction", GREY, "dashed")]
    return finish(axes, title, keys, f"{'Log scales.' if logs else ''} {note}".strip())


def bland_altman_charts(
    rows: Sequence[ScoredRow], panels: Sequence[tuple[str, Sequence[float | None], Agreement]], columns: int
) -> list[Chart]:
    """A chart for each title, its predictions and their agreement. All share one vertical scale."""
    points = [_points(rows, predictions, agreement.n) for _, predictions, agreement in panels]
    limits = [0, *(limit for *_, agreement in panels for limit in (agreement.lower, agreement.upper))]
    heights = np.concatenate([limits, *(predicted - actual for actual, predicted, _ in points)])
    margin = 0.08 * np.ptp(heights) or 1
    charts = []
    for (title, _, agreement), (actual, predicted, note) in zip(panels, points, strict=True):
        axes = new_axes(columns, 250 if len(panels) == 1 else 200)
        axes.set_ylim(heights.min() - margin, heights.max() + margin)
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.axhline(agreement.bias, color=ORANGE, linewidth=1.4)
        for limit in (agreement.lower, agreement.upper):
            axes.axhline(limit, color=ORANGE, linewidth=1.1, linestyle="--")
        axes.plot((actual + predicted) / 2, predicted - actual, "o", color=BLUE, **_dots(len(actual)))
        axes.set(xlabel="mean of predicted and actual", ylabel="predicted less actual", xmargin=0.06)
        amount_axis(axes.xaxis, ticks=7 - columns)
        amount_axis(axes.yaxis)
        charts.append(finish(axes, title, [Key("bias", ORANGE), Key("limits of agreement", ORANGE, "dashed")], note))
    return charts


def _points(rows: Sequence[ScoredRow], predictions: Sequence[float | None], total: int) -> tuple[Floats, Floats, str]:
    actual, predicted = floats([row.actual for row in rows]), floats(predictions)
    known = np.flatnonzero(np.isfinite(predicted))
    shown = known[evenly(len(known), MOST_POINTS)]
    note = f"An even sample: {len(shown)} of {total:,} points." if len(shown) < total else ""
    return actual[shown], predicted[shown], note


def _dots(count: int) -> dict[str, Any]:
    few = count <= 60
    return {"markersize": 6.5 if few else 4, "alpha": 0.8 if few else 0.45, "markeredgewidth": 0}
