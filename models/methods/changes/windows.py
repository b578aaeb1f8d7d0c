"""Cut a measured panel into what the Kalman filter reads."""

import numpy as np

from models.core.schema import Floats, Mask
from models.data.series import means, medians, ratio
from models.methods.changes.distributed_lag import overhang, pending_rate
from models.methods.changes.kalman import Windows
from models.methods.changes.steps import Steps

MIN_NOISE = 1e-3  # as a share of the typical change; an exact series would make the filter singular


def cut_windows(steps: Steps, directions: Floats, width: int) -> Windows:
    panel = steps.panel
    rows = panel.last_rows + np.arange(1 - width, 1)[:, None]
    inside = rows > panel.first_rows
    rows = np.maximum(rows, panel.first_rows)
    elapsed, change = steps.elapsed[rows], (steps.change * steps.discount)[rows]
    start = pending_rate(steps)[np.where(rows - 1 > panel.first_rows, rows - 1, rows)]
    lagged = steps.driver_change[rows, :, None] + (start - steps.driver_rate[rows, :, None]) * overhang(
        elapsed[..., None, None], steps.dynamics.lag_damping
    )

    span = elapsed.sum(axis=0)
    typical = np.sqrt(ratio(ratio(change**2, elapsed).sum(axis=0), span))
    noise = np.maximum(_noise(ratio(change, elapsed), inside, typical), MIN_NOISE * typical)
    lean = steps.lean(directions)
    return Windows(
        length=inside.sum(axis=0),
        elapsed=elapsed,
        change=change,
        driver_change=np.moveaxis(lagged, 1, -1),
        noise=np.where(typical > 0, noise, 1) ** 2,
        typical=typical,
        moves=steps.driver_change[rows].any(axis=0).T & (typical > 0),
        lean=np.repeat(lean[:, None], steps.count, axis=1),
    )


def _noise(rate: Floats, inside: Mask, typical: Floats) -> Floats:
    """How far one step's rate usually lies from the next one's. Trends and breaks hardly move it."""
    jumps, series = np.abs(np.diff(rate, axis=0))[inside[:-1]], np.nonzero(inside[:-1])[1]
    usual = medians(jumps, series, len(typical)) + means(jumps, series, len(typical)) / 10
    return np.where(inside.sum(axis=0) > 1, usual, typical / 2)
