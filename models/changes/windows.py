"""Cut a measured panel into what the Kalman filter reads."""

import numpy as np

from models.changes.kalman import Windows
from models.changes.series import means, medians, ratio
from models.changes.steps import Steps
from models.schema import Floats

MAX_STEPS = 30
MIN_NOISE = 1e-3  # as a share of the typical change; an exact series would make the filter singular


def cut_windows(steps: Steps, directions: Floats, width: int) -> Windows:
    panel = steps.panel
    rows = panel.last_rows + np.arange(1 - width, 1)[:, None]
    inside = rows > panel.first_rows
    rows = np.maximum(rows, panel.first_rows)
    before = np.where(rows - 1 > panel.first_rows, rows - 1, rows)
    elapsed, change = steps.elapsed[rows], (steps.change * steps.discount)[rows]
    driver_change = steps.driver_change[rows].transpose(0, 2, 1)
    rate_before = steps.driver_rate[before].transpose(0, 2, 1)
    # Only the first step's worth of a long gap is still answering the step before.
    delayed = driver_change + (rate_before - ratio(driver_change, elapsed[:, None])) * np.minimum(elapsed, 1)[:, None]

    span = elapsed.sum(axis=0)
    typical = np.sqrt(ratio(ratio(change**2, elapsed).sum(axis=0), span))
    driver_typical = np.sqrt(ratio(ratio(driver_change**2, elapsed[:, None]).sum(axis=0), span))
    noise = _noise(ratio(change, elapsed), inside, typical)
    lean = np.where(directions == 0, steps.driver_scale.logged, directions)
    return Windows(
        length=inside.sum(axis=0),
        elapsed=elapsed,
        change=change,
        discount=steps.discount[rows],
        driver_change=driver_change,
        driver_change_before=delayed,
        noise=np.where(typical > 0, noise, 1) ** 2,
        typical=typical,
        leverage=ratio(typical, driver_typical),
        lean=np.repeat(lean[:, None], steps.count, axis=1),
    )


def _noise(rate: Floats, inside: Floats, typical: Floats) -> Floats:
    """How far one step's rate usually lies from the next one's. Trends and breaks hardly move it."""
    jumps, series = np.abs(np.diff(rate, axis=0))[inside[:-1]], np.nonzero(inside[:-1])[1]
    usual = medians(jumps, series, len(typical)) + means(jumps, series, len(typical)) / 10
    return np.where(inside.sum(axis=0) > 1, np.maximum(usual, MIN_NOISE * typical), typical / 2)
