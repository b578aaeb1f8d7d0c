"""The long run's trend: the growth that the drivers do not explain, and that can be expected to last."""

import numpy as np

from models.core.schema import Floats
from models.data.panel import Panel
from models.data.series import differences
from models.transforms.long_run.hyperparameters import TUNED
from models.transforms.long_run.lags import step_years
from models.transforms.long_run.priors import Priors, measure_of


def lasting_drift(panel: Panel, levels: Floats, elasticities: Floats, priors: Priors, *, pooling: bool) -> Floats:
    """A year, in logs, for each series. It is what both the last five years and the last ten show.

    Over decades a pool's drift is a better guide than a series' own. Where the series with more per head have grown
    less, they go on doing so: growth that falls with the log of the level is a Gompertz curve, whose saturation the
    pool shares. And fast growth is catching up, so the drift gives up what a saturating curve would not reach.
    """
    tuned, last, measure = TUNED.drift, panel.last_rows, measure_of(panel)
    target = np.log(panel.target, where=panel.target > 0, out=np.zeros(len(panel)))
    effects, is_population = levels * elasticities[panel.series], np.equal(priors.roles, "population")
    own = np.array([_growth(panel, target - effects.sum(axis=1), years) for years in tuned.years])
    drifts = own
    if pooling and len(last) >= TUNED.regression.min_pool:
        drifts = np.median(own, axis=1, keepdims=True).repeat(len(last), axis=1)
    drift: Floats = np.median([*drifts, np.zeros(len(last))], axis=0)
    if measure not in ("quantity", "quantity per head"):
        return drift

    if drifts is not own and (measure == "quantity per head" or is_population.any()):
        level = target[last] - (0 if measure == "quantity per head" else levels[last, is_population.argmax()])
        level = (level - np.median(level)) * (panel.target[last] > 0)
        drift -= level * np.clip(-level @ (own[1] - own[1].mean()) / (level @ level + 1), 0, tuned.most_convergence)
    reach = tuned.damping / (1 - tuned.damping)
    rise = reach * np.maximum(drift + _growth(panel, effects @ ~is_population, tuned.years[0]), 0)
    drift -= (rise - np.log1p(tuned.saturation * rise) / tuned.saturation) / reach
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
