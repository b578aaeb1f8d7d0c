"""Knowing a population by its figures, whatever it is called: it moves slowly, and a pool's series scale with it."""

import numpy as np

from models.data.panel import Panel
from models.data.roles import Role
from models.transforms.long_run.hyperparameters import TUNED
from models.transforms.long_run.lags import step_years


def find_heads(panel: Panel, roles: list[Role]) -> int | None:
    """The driver without a role that best serves as the population. None if one is named, or none will do."""
    tuned, last = TUNED.heads, panel.last_rows[panel.target[panel.last_rows] > 0]
    if "population" in roles or len(last) < TUNED.regression.min_pool:
        return None
    columns = np.flatnonzero(np.equal(roles, "other") & (panel.drivers.min(axis=0) > 0))
    sizes, step = np.log(panel.target[last]), step_years(panel)
    stride = max(1, round(1 / step))  # whole years, since a population is seldom counted more often
    rows = np.flatnonzero(panel.position >= 2 * stride)
    if not len(columns) or not len(rows) or sizes.std() < tuned.least_size_spread:
        return None
    levels, spans = np.log(panel.drivers[:, columns]), rows - stride * np.arange(3)[:, None]
    growth = np.diff(levels[spans], axis=0) / (np.diff(panel.time[spans], axis=0) * step)[..., None]
    pace, swing = np.median(np.abs([growth[0], growth[0] - growth[1]]), axis=1)
    spread = (sizes[:, None] - levels[last]).std(axis=0) / sizes.std()
    fits = (pace > 0) & (pace < tuned.most_growth) & (swing < tuned.most_swing) & (spread < tuned.most_spread)
    return int(columns[fits][spread[fits].argmin()]) if fits.any() else None
