"""Carry a history forward along paths, given what a model says about the change since each path's origin."""

from collections.abc import Callable

import numpy as np

from models.core.schema import Floats, Ints
from models.data.panel import Paths
from models.data.paths import kept_by_place
from models.methods.base import Forecaster
from models.methods.changes.steps import Steps

MAX_LOG_CHANGE = 50.0  # keeps absurd drivers from overflowing

Change = Callable[[Ints, Floats, Floats], tuple[Floats, Floats]]
"""From origins (paths,), horizons (paths, points, 1) and the drivers' changes since the origin (paths, points,
drivers), gives the target's change (paths, points) in two parts: a discounted one that saturates, and a steady one."""


def roll(steps: Steps, predict: Change, drivers: Ints | None = None) -> Forecaster:
    """`drivers` are the columns of a path that `steps` holds, where those are not all."""
    panel, series = steps.panel, steps.panel.series
    scale, saturation = steps.driver_scale, steps.dynamics.saturation
    positive, all_positive = steps.positive[series, None], bool(steps.positive.all())
    size = steps.size[series, None]
    lowest = np.where(np.minimum.reduceat(panel.target, panel.first_rows) < 0, -np.inf, 0)[series, None]

    @kept_by_place
    def start(origin: Ints, time: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        horizon = time - panel.time[origin]
        return horizon[..., None], steps.driver_levels[origin], steps.origin_discount[origin], panel.target[origin]

    def forecast(paths: Paths) -> Floats:
        origin = paths.origin
        horizon, levels, discount, target = start(origin[:, None], paths.time)
        moved = scale.levels(paths.drivers if drivers is None else paths.drivers[..., drivers]) - levels
        change, steady = predict(origin, horizon, moved)
        change /= discount
        # Growth slows as the level rises. A decline is left exponential, so that it never reaches zero.
        log_change = np.log1p(np.maximum(change, 0) * saturation) / saturation + np.minimum(change, 0) + steady
        values: Floats = target * np.exp(np.minimum(np.maximum(log_change, -MAX_LOG_CHANGE), MAX_LOG_CHANGE))
        if all_positive:
            return values
        added = np.maximum(target + size[origin] * (change + steady), lowest[origin])
        return np.where(positive[origin], values, added)

    return forecast
