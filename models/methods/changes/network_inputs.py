"""What a network of changes reads: the momentum at the origin, and the drivers' mean change per step since then."""

import numpy as np

from models.core.schema import Floats
from models.data.series import ratio, running_rates
from models.methods.changes.steps import Steps

TARGET_INPUTS = 3
BLOCKS = 3  # of one input for each driver: its last surprise, its mean growth, and its rate since the origin


def count_inputs(drivers: int) -> int:
    return TARGET_INPUTS + BLOCKS * drivers


def by_input(on_target: tuple[float, float, float], *on_blocks: Floats) -> Floats:
    """Lay values out in the order of the inputs."""
    return np.concatenate([on_target, *on_blocks])


def input_gains(driver_gain: Floats) -> Floats:
    return by_input((1, 1, 1), driver_gain, driver_gain, driver_gain)


def momentum(steps: Steps) -> Floats:
    """The inputs that are known at each row, as (rows, all inputs but the last block)."""
    last = ratio(steps.winsorised_change, steps.elapsed)
    recent = running_rates(steps.winsorised_change[:, None], steps.elapsed, steps.dynamics.recent_memory)[:, 0]
    mean_growth, driver_mean_growth = steps.mean_growth, steps.driver_mean_growth
    return np.column_stack(
        [
            last - mean_growth,
            recent - mean_growth,
            mean_growth,
            steps.driver_rate - driver_mean_growth,
            driver_mean_growth,
        ]
    )


def persistence(steps: Steps) -> Floats:
    """How long each column of `momentum` lasts."""
    dynamics, drivers = steps.dynamics, steps.panel.drivers.shape[1]
    on_target = (dynamics.surprise_damping, dynamics.recent_damping, dynamics.growth_damping)
    return by_input(on_target, np.full(drivers, dynamics.surprise_damping), np.full(drivers, dynamics.growth_damping))


def inputs_at(start: Floats, damping: Floats, horizon: Floats, moved: Floats) -> Floats:
    """Average the inputs over a horizon, (..., 1), in which the drivers have `moved` and the momentum fades."""
    whole = np.maximum(horizon, 1)
    fading = (1 - damping**whole) / ((1 - damping) * whole)
    return np.concatenate([start * fading, moved / whole], axis=-1)
