"""The long run's trend: the growth that the drivers do not explain, and that can be expected to last."""

import numpy as np

from models.core.schema import Floats
from models.data.panel import Panel
from models.data.roles import measure_of
from models.data.series import differences
from models.transforms.long_run.hyperparameters import TUNED
from models.transforms.long_run.lags import step_years
from models.transforms.long_run.priors import Priors


def lasting_drift(panel: Panel, levels: Floats, elasticities: Floats, priors: Priors, *, pooling: bool) -> Floats:
    """A year, in logs, for each series. It is what both the last five years and the last ten show.

    Over decades a pool's drift is a better guide than a series' own. Where the series with more per head have grown
    less, they go on doing so: growth that falls with the log of the level is a Gompertz curve, whose saturation the
    pool shares.
    """
    tuned, last, measure = TUNED.drift, panel.last_rows, measure_of(panel)
    target = np.log(panel.target, where=panel.target > 0, out=np.zeros(len(panel)))
    unexplained = target - (levels * elasticities[panel.series]).sum(axis=1)
    own = np.array([_growth(panel, unexplained, years) for years in tuned.years])
    drifts = own
    if pooling and len(last) >= TUNED.regression.min_pool:
        drifts = np.median(own, axis=1, keepdims=True).repeat(len(last), axis=1)
    drift: Floats = np.median([*drifts, np.zeros(len(last))], axis=0)
    has_heads = measure == "quantity" and "population" in priors.roles
    if drifts is not own and (has_heads or measure == "quantity per head"):
        level = target[last] - (levels[last, priors.roles.index("population")] if has_heads else 0)
        level = (level - np.median(level)) * (panel.target[last] > 0)
        drift -= level * np.clip(-level @ (own[1] - own[1].mean()) / (level @ level + 1), 0, tuned.most_convergence)
    return drift


def _growth(panel: Panel, levels: Floats, years: int) -> Floats:
    """Each series' mean yearly change over its last years."""
    step, count, positive = step_years(panel), len(panel.first_rows), panel.target > 0
    age = panel.time[panel.last_rows][panel.series] - panel.time
    rows = (age < years / min(step, 1)) & positive & np.roll(positive, 1)
    span = np.bincount(panel.series, differences(panel, panel.time) * step * rows, count)
    growth: Floats = np.bincount(panel.series, differences(panel, levels) * rows, count) / np.maximum(
        span, TUNED.drift.least_years
    )
    return growth
