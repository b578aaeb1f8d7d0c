"""When a target answers a driver: at once, a step late, or gradually, as a stock of cars follows income.

Over a horizon in which a driver moves steadily, the target feels

    the driver's change + (pending rate - the driver's rate) x overhang
"""

import numpy as np

from models.core.schema import Floats
from models.data.series import ratio, running_rates
from models.methods.changes.steps import Steps

AT_ONCE, NEXT_STEP, GRADUAL = LAGS = range(3)

IS_NEXT_STEP, IS_GRADUAL = np.eye(len(LAGS))[[NEXT_STEP, GRADUAL]]


def pending_rate(steps: Steps) -> Floats:
    """The drivers' past rate that is still working through at each row, as (rows, drivers, lags)."""
    gradual = running_rates(steps.driver_change, steps.elapsed, steps.dynamics.lag_damping)
    return np.stack([steps.driver_rate, steps.driver_rate, gradual], axis=-1)


def overhang(horizon: Floats, damping: float) -> Floats:
    """The steps of a horizon, (..., 1), in which the pending rate is felt instead of the new rate, as (..., lags)."""
    steps: Floats = np.minimum(horizon, 1) * IS_NEXT_STEP + (1 - damping**horizon) * (
        damping / (1 - damping) * IS_GRADUAL
    )
    return steps


def arrived_effects(effects: Floats, pending: Floats, horizon: Floats, damping: float) -> Floats:
    """How much of some effects has arrived at each point, as (paths, points, effects). Drivers move steadily between.

    `effects` is (paths, points, effects, lags): what the change since the origin will bring in the end.
    `pending` is (paths, 1, effects, lags): the pending rate's rate. `horizon` is (paths, points, 1).
    """
    if horizon.shape[1] == 1:
        ahead = horizon[..., None]
        arrived: Floats = (effects + (pending - effects / np.maximum(ahead, 1e-12)) * overhang(ahead, damping)).sum(
            axis=-1
        )
        return arrived
    # With the step before the origin, and the origin itself, in front.
    effects_so_far = np.concatenate([-pending, np.zeros_like(pending), effects], axis=1)
    time = np.concatenate([np.broadcast_to([[-1.0], [0.0]], (len(horizon), 2, 1)), horizon], axis=1)
    elapsed = time[:, 1:] - time[:, :-1]
    rates = ratio(effects_so_far[:, 1:] - effects_so_far[:, :-1], elapsed[..., None])
    late = _step_before(effects_so_far[:, :-1, :, NEXT_STEP], rates[..., NEXT_STEP], time[..., 0])
    gradual = effects[..., GRADUAL] + damping / (1 - damping) * (
        pending[..., GRADUAL] - _pending_rates(rates[..., GRADUAL], elapsed, damping)
    )
    return effects[..., AT_ONCE] + late + pending[..., NEXT_STEP] + gradual


def _step_before(starts: Floats, rates: Floats, time: Floats) -> Floats:
    """The value of a broken line one step before each point."""
    path = np.arange(len(time))[:, None]
    wanted = time[:, 2:] - 1
    # Complex numbers sort by their real part first, so that one search serves all paths.
    found = np.searchsorted((path + 1j * time).ravel(), path + 1j * wanted, side="right")
    stretch = np.minimum(found - 1 - path * time.shape[1], time.shape[1] - 2)
    values: Floats = starts[path, stretch] + rates[path, stretch] * (wanted - time[path, stretch])[..., None]
    return values


def _pending_rates(rates: Floats, elapsed: Floats, damping: float) -> Floats:
    kept = damping**elapsed
    pending_rates = rates * (1 - kept)
    pending_rates[:, 0] = rates[:, 0]
    for point in range(1, rates.shape[1]):
        pending_rates[:, point] += kept[:, point] * pending_rates[:, point - 1]
    return pending_rates[:, 1:]
