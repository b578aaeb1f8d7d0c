"""The pretrained network and a classical smoother, which err in different ways, as one forecast."""

from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats, Mask
from models.data.smoothing import median_where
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
    return BlendedPaths(change + tuning.share * disagreement, spread, disagreement)


def _smoothed(logs: Floats, seen: Mask, resolution: Resolution, tuning: SmootherTuning) -> Floats:
    """An exponentially weighted level and a damped slope (Gardner and McKenzie 1985), less the last value."""
    cycle, recent = resolution.cycle, np.s_[:, -tuning.slope_cycles[resolution.name] * resolution.cycle :]
    changes, counted = (logs[:, cycle:] - logs[:, :-cycle])[recent] / cycle, seen[:, :-cycle][recent]
    slope = median_where(changes, counted)
    steadiness = slope**2 / (slope**2 + (STEADY * median_where(np.abs(changes - slope), counted)) ** 2 + 1e-18)
    slope *= tuning.slope_share + (1 - tuning.slope_share) * steadiness

    age = np.arange(logs.shape[1])[::-1]
    weights = seen * tuning.level_memory[resolution.name] ** age
    level = (weights * (logs + slope * age)).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    ahead = np.cumsum(tuning.damping ** (np.arange(resolution.knots[-1]) // cycle))[np.array(resolution.knots) - 1]
    return np.asarray(level - logs[:, -1:] + slope * ahead)
