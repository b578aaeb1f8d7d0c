"""What a network of changes reads: the momentum at the origin, and the drivers' mean change per step since then."""

import numpy as np

from models.changes.series import ratio, running_rates
from models.changes.steps import Steps
from models.schema import Floats

RECENT_MEMORY = 0.5
TARGET_INPUTS = 3
BLOCKS = 3  # of one input for each driver: its last surprise, its pace, and its rate since the origin

# The share of an input that is left after each further step of the horizon. A surprise counts for one step only.
SURPRISE_LASTS, RECENT_LASTS, PACE_LASTS = 0.0, 0.7, 0.92


def count_inputs(drivers: int) -> int:
    return TARGET_INPUTS + BLOCKS * drivers


def by_input(on_target: tuple[float, float, float], *on_blocks: Floats) -> Floats:
    """Lay values out in the order of the inputs."""
    return np.concatenate([on_target, *on_blocks])


def input_gains(driver_gain: Floats) -> Floats:
    return by_input((1, 1, 1), driver_gain, driver_gain, driver_gain)


def momentum(steps: Steps) -> Floats:
    """The inputs that are known at each row, as (rows, all inputs but the last block)."""
    last = ratio(steps.calm_change, steps.elapsed)
    recent = running_rates(steps.calm_change[:, None], steps.elapsed, RECENT_MEMORY)[:, 0]
    pace, driver_pace = steps.pace, steps.driver_pace
    return np.column_stack([last - pace, recent - pace, pace, steps.driver_rate - driver_pace, driver_pace])


def persistence(drivers: int) -> Floats:
    """How long each column of `momentum` lasts."""
    on_target = (SURPRISE_LASTS, RECENT_LASTS, PACE_LASTS)
    return by_input(on_target, np.full(drivers, SURPRISE_LASTS), np.full(drivers, PACE_LASTS))


def inputs_at(start: Floats, lasts: Floats, horizon: Floats, moved: Floats) -> Floats:
    """Average the inputs over a horizon, (..., 1), in which the drivers have `moved` and the momentum fades."""
    whole = np.maximum(horizon, 1)
    fading = (1 - lasts**whole) / ((1 - lasts) * whole)
    return np.concatenate([start * fading, moved / whole], axis=-1)
