"""Geometric distributed lags (Koyck 1954): how much of a driver's movement is still fresh.

A movement is wholly fresh in the step in which it happens, and keeps the share `damping` for each further year.
"""

import numpy as np

from models.core.schema import Floats
from models.data.panel import Panel
from models.data.series import differences, ratio


def step_years(panel: Panel) -> float:
    """The length of a step. A round counts as a year."""
    return 1 / panel.timeline.steps_per_year if panel.timeline and panel.timeline.unit != "round" else 1.0


def lagged(moved: Floats, horizon: Floats, deferred: Floats, damping: Floats, step: float) -> Floats:
    """How much of a movement has been felt, along paths that are steady between their points.

    `moved` is (paths, points, any), since the origin; `horizon` is (paths, points, 1), in steps of `step` years.
    """
    if horizon.shape[1] == 1:
        return moved * (1 - deferred * _fresh_share(horizon, damping, step))
    elapsed = np.diff(horizon, axis=1, prepend=0)
    fresh, kept = np.diff(moved, axis=1, prepend=0) * _fresh_share(elapsed, damping, step), damping ** (elapsed * step)
    for point in range(1, horizon.shape[1]):
        fresh[:, point] += kept[:, point] * fresh[:, point - 1]
    felt: Floats = moved - deferred * fresh
    return felt


def _fresh_share(elapsed: Floats, damping: Floats, step: float) -> Floats:
    """Of a steady movement. A step of several years is taken a year at a time."""
    tick = min(step, 1.0)
    years = np.maximum(elapsed * step, tick)
    share: Floats = (1 - damping**years) / (years * ((1 - damping**tick) / tick))
    return share


def fresh_history(panel: Panel, levels: Floats, damping: Floats, step: float) -> Floats:
    """At each row of a history, with `damping` for all or for each cell. Before it, a driver moved at its mean rate."""
    first, last, tick = panel.first_rows, panel.last_rows, min(step, 1.0)
    before = ratio(levels[last] - levels[first], (panel.time[last] - panel.time[first])[:, None])[panel.series]
    elapsed = differences(panel, panel.time)[:, None]
    # The rate is a weighted mean of each step's and of that earlier one. Each pass doubles the rows that it covers.
    kept = np.broadcast_to(damping ** (elapsed * step) * (elapsed > 0), levels.shape).copy()
    rates = np.where(elapsed > 0, (1 - kept) * ratio(differences(panel, levels), elapsed), before)
    for reach in 2 ** np.arange(int(panel.position.max()).bit_length()):
        rates[reach:] += kept[reach:] * rates[:-reach]
        kept[reach:] *= kept[:-reach].copy()
    stock: Floats = rates * (tick / step / (1 - damping**tick))
    return stock
