"""What a series' own history says of its error, where the pretrained network misjudges that.

A spread is half the width of the 80% interval in logs, as (series, knots).
"""

import numpy as np

from models.core.schema import Floats, Mask
from models.data.event_sizes import NORMAL_80
from models.data.panel import Panel
from models.data.series import differences, means
from models.data.smoothing import median_slope

MEDIAN_TO_80 = 1.9  # a normal error's 80% point over its median size
MOST_WIDENING = 2  # a history that is half lockdown must not set a calm year's interval
RECENT_CYCLES, CALMED = 3, 1.3  # where the whole history strays so many times as far as these, it has calmed down
LEAST_MOVE = 1e-4  # in logs, for a series that has never moved


def at_least_own_moves(spreads: Floats, logs: Floats, seen: Mask, knots: Floats, cycle: int) -> Floats:
    """No less than the series has strayed from its trend in as many steps. The network takes a wander for noise."""
    lags = knots[knots <= cycle].astype(int)

    def scatter(steps: int) -> Floats:
        return np.hstack([lag * median_slope(logs[:, -steps:], seen[:, -steps:], lag)[1] for lag in lags])

    strayed = MEDIAN_TO_80 * np.minimum(scatter(logs.shape[1]), CALMED * scatter(RECENT_CYCLES * cycle))
    # More than a random walk would is a shock, not a wander. And a forecast averages out its origin's own noise.
    in_one = strayed[:, :1]
    strayed = np.sqrt(np.maximum(np.minimum(strayed**2, in_one**2 * lags) - in_one**2 / 2, 0))
    widening = np.clip(strayed / spreads[:, : len(lags)], 1, MOST_WIDENING)
    return np.asarray(spreads * np.pad(widening, ((0, 0), (0, len(knots) - len(lags))), "edge"))


def of_steps(panel: Panel, logs: Floats, knots: Floats) -> Floats:
    """For a series such as a fare. The network is sure of it between its rises, and takes each rise for an upheaval."""
    variance = means(differences(panel, logs) ** 2, panel.series, len(panel.first_rows))
    return np.asarray(NORMAL_80 * np.sqrt(np.maximum(variance, LEAST_MOVE**2)[:, None] * knots))
