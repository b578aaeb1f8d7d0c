"""Choose the drivers that a blend can afford to weigh."""

import numpy as np

from models.data.panel import Panel
from models.data.series import ratio
from models.methods.changes.hyperparameters import TUNED
from models.methods.changes.steps import measure_steps

MAX_DRIVERS = 10


def screen_drivers(panel: Panel) -> list[int]:
    """All drivers or, of too many, those whose changes correlate best with the target's."""
    count = panel.drivers.shape[1]
    if count <= MAX_DRIVERS:
        return list(range(count))
    steps = measure_steps(panel)
    weights = steps.elapsed * TUNED.size_memory**steps.age
    rates = np.column_stack([ratio(steps.winsorised_change, steps.elapsed), steps.driver_rate])
    rates -= ratio(weights @ rates, weights.sum(keepdims=True))
    strength = ratio(np.abs((weights * rates[:, 0]) @ rates), np.sqrt(weights @ rates**2))[1:]
    return sorted(np.argsort(-strength, kind="stable")[:MAX_DRIVERS].tolist())
