"""The swarm's convergence and the trainer's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.reports.charts.canvas import Chart, Key, finish, new_axes
from app.reports.charts.scales import amount_axis, evenly, needs_logs
from models.core.schema import Floats

MOST_POINTS = 400


@dataclass(frozen=True)
class Convergence:
    key: Key
    search: Sequence[float] | Floats | None
    evaluations: int
    training: Sequence[float] | Floats | None


def convergence_charts(runs: Sequence[Convergence]) -> list[Chart]:
    searches = [(run.key, np.asarray(run.search), run.evaluations) for run in runs if _has_points(run.search)]
    trainings = [(run.key, np.asarray(run.training), None) for run in runs if _has_points(run.training)]
    return [
        _curves(curves, title, across)
        for curves, title, across in (
            (searches, "The swarm's best fitness", "fitness evaluations"),
            (trainings, "The training loss", "epoch"),
        )
        if curves
    ]


def _has_points(curve: Sequence[float] | Floats | None) -> bool:
    return curve is not None and len(curve) > 0


def _curves(curves: Sequence[tuple[Key, Floats, int | None]], title: str, across: str) -> Chart:
    """Swarms spend differently on an iteration, so theirs are spread over the evaluations that they made."""
    axes = new_axes(2, 230)
    for key, curve, spent in reversed(curves):
        x = np.linspace(0, spent, len(curve) + 1)[1:] if spent else np.arange(len(curve))
        shown = evenly(len(curve), MOST_POINTS)
        axes.plot(x[shown], curve[shown], color=key.colour, marker="o" if len(curve) == 1 else "")
    logs = needs_logs(np.concatenate([curve for _, curve, _ in curves]))
    axes.set_xlabel(across)
    amount_axis(axes.xaxis, whole=True)
    amount_axis(axes.yaxis, logs=logs)
    keys = list(dict.fromkeys(key for key, _, _ in curves))
    return finish(axes, title + (" (log scale)" if logs else ""), keys if len(curves) > 1 or keys[0].label else ())
