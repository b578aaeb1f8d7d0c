"""The classical forecast of an adjusted series: a smoothed level and a damped slope (Gardner and McKenzie 1985)."""

import numpy as np

from models.core.schema import Floats, Mask
from models.data.smoothing import median
from models.methods.seasonal.pretrained import DAYS, MONTHS, QUARTERS, Resolution

LEVEL_MEMORY = {QUARTERS: 0.25, MONTHS: 0.55, DAYS: 0.92}  # a step
SLOPE_CYCLES = {QUARTERS: 3, MONTHS: 3, DAYS: 26}
SLOPE_SHARE = 0.6  # of a slope that varies from cycle to cycle; a steady one is kept whole
DAMPING = 0.9  # a cycle


def forecast_smoothed(logs: Floats, seen: Mask, resolution: Resolution) -> Floats:
    """The change from the last value at each knot, as (series, knots)."""
    cycle, recent = resolution.cycle, np.s_[:, -SLOPE_CYCLES[resolution] * resolution.cycle :]
    changes, counted = (logs[:, cycle:] - logs[:, :-cycle])[recent] / cycle, seen[:, :-cycle][recent]
    slope = median(changes, counted)
    steadiness = slope**2 / (slope**2 + (10 * median(np.abs(changes - slope), counted)) ** 2 + 1e-18)
    slope *= SLOPE_SHARE + (1 - SLOPE_SHARE) * steadiness

    age = np.arange(logs.shape[1])[::-1]
    weights = seen * LEVEL_MEMORY[resolution] ** age
    level = (weights * (logs + slope * age)).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    ahead = np.cumsum(DAMPING ** (np.arange(resolution.knots[-1]) // cycle))[np.array(resolution.knots) - 1]
    return np.asarray(level - logs[:, -1:] + slope * ahead)
