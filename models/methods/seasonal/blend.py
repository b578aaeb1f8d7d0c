"""The pretrained network and a classical smoother, which err in different ways, as one forecast."""

from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats, Mask
from models.data.smoothing import OFTEN, median_slope
from models.methods.seasonal.pretrained import Resolution, describe, forecast_pretrained
from models.methods.seasonal.tuning import SmootherTuning

STEADY = 10  # a slope is steady when it is so many times its own scatter


@dataclass(frozen=True)
class BlendedPaths:
    """Each is (series, knots), in logs."""

    change: Floats
    """From the last value."""
    spread: Floats
    disagreement: Floats
    """The smoother less the network."""


def blend_paths(logs: Floats, seen: Mask, resolution: Resolution, tuning: SmootherTuning) -> BlendedPaths:
    logs, seen = logs[:, -resolution.window :], seen[:, -resolution.window :]
    change, spread = forecast_pretrained(describe(logs, seen, resolution), resolution)
    disagreement = _smoothed(logs, seen, resolution, tuning) - change
    # The smoother lags behind a step, so it may pull only so far.
    change = change + tuning.share * np.clip(disagreement, -tuning.reach * spread, tuning.reach * spread)
    # A series that seldom moves, such as a fare, goes on from its last value, and only the way that it has gone.
    is_stepped = np.count_nonzero(np.diff(logs), axis=1, keepdims=True) < OFTEN * seen.sum(axis=1, keepdims=True)
    way = np.sign(logs[:, -1:] - logs[:, :1])
    change = np.where(is_stepped, way * np.maximum(way * (change - change[:, :1]), 0), change)
    return BlendedPaths(change, spread, disagreement)


def _smoothed(logs: Floats, seen: Mask, resolution: Resolution, tuning: SmootherTuning) -> Floats:
    """An exponentially weighted level and a damped slope (Gardner and McKenzie 1985), less the last value."""
    cycle = resolution.cycle
    recent = np.s_[:, -(tuning.slope_cycles[resolution.name] + 1) * cycle :]
    slope, scatter = median_slope(logs[recent], seen[recent], cycle)
    steadiness = slope**2 / (slope**2 + (STEADY * scatter) ** 2 + 1e-18)
    # In a short history one step can fill most of the changes over a cycle, but few of the shorter ones.
    short, doubt = median_slope(logs[recent], seen[recent], cycle // 4)
    slope = np.clip(slope, np.minimum(short, 0) - doubt, np.maximum(short, 0) + doubt)
    slope *= tuning.slope_share + (1 - tuning.slope_share) * steadiness

    age = np.arange(logs.shape[1])[::-1]
    weights = seen * tuning.level_memory[resolution.name] ** age
    level = (weights * (logs + slope * age)).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    ahead = np.cumsum(tuning.damping ** (np.arange(resolution.knots[-1]) // cycle))[np.array(resolution.knots) - 1]
    return np.asarray(level - logs[:, -1:] + slope * ahead)
