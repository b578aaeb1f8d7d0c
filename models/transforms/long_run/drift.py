"""The long run's trend: the growth that the drivers do not explain, and that can be expected to last."""

import numpy as np

from models.core.schema import Floats
from models.data.panel import Panel
from models.data.series import differences
from models.transforms.long_run.lags import step_years
from models.transforms.long_run.priors import Priors, measure_of
from models.transforms.long_run.regression import MIN_POOL

DRIFT_DAMPING = 0.9  # a year: no trend is trusted for ever
RECENT_YEARS, DECADE = 5, 10
LEAST_YEARS = 3  # growth is spread over at least so many, or a few weeks of noise would set a trend
MOST_CONVERGENCE = 0.04  # a year, for each unit of log level
SATURATION = 0.6  # growth per head is straight in the level to this power: between exponential (0) and linear (1)


def lasting_drift(panel: Panel, levels: Floats, elasticities: Floats, priors: Priors, *, pooling: bool) -> Floats:
    """A year, in logs, for each series. It is what both the last five years and the last ten show.

    Over decades a pool's drift is a better guide than a series' own. Where the series with more per head have grown
    less, they go on doing so: growth that falls with the log of the level is a Gompertz curve, whose saturation the
    pool shares. And fast growth is catching up, so the drift gives up what that would add beyond `SATURATION`.
    """
    last, measure = panel.last_rows, measure_of(panel)
    target = np.log(panel.target, where=panel.target > 0, out=np.zeros(len(panel)))
    effects, is_population = levels * elasticities[panel.series], np.equal(priors.roles, "population")
    own = np.array([_growth(panel, target - effects.sum(axis=1), years) for years in (RECENT_YEARS, DECADE)])
    drifts = own
    if pooling and len(last) >= MIN_POOL:
        drifts = np.median(own, axis=1, keepdims=True).repeat(len(last), axis=1)
    drift: Floats = np.median([*drifts, np.zeros(len(last))], axis=0)
    if measure not in ("quantity", "quantity per head"):
        return drift

    if drifts is not own and (measure == "quantity per head" or is_population.any()):
        level = target[last] - (0 if measure == "quantity per head" else levels[last, is_population.argmax()])
        level = (level - np.median(level)) * (panel.target[last] > 0)
        drift -= level * np.clip(-level @ (own[1] - own[1].mean()) / (level @ level + 1), 0, MOST_CONVERGENCE)
    reach = DRIFT_DAMPING / (1 - DRIFT_DAMPING)
    rise = reach * np.maximum(drift + _growth(panel, effects @ ~is_population, RECENT_YEARS), 0)
    drift -= (rise - np.log1p(SATURATION * rise) / SATURATION) / reach
    return drift


def _growth(panel: Panel, levels: Floats, years: int) -> Floats:
    """Each series' mean yearly change over its last years."""
    step, count, positive = step_years(panel), len(panel.first_rows), panel.target > 0
    age = panel.time[panel.last_rows][panel.series] - panel.time
    rows = (age < years / min(step, 1)) & positive & np.roll(positive, 1)
    span = np.bincount(panel.series, differences(panel, panel.time) * step * rows, count)
    growth: Floats = np.bincount(panel.series, differences(panel, levels) * rows, count) / np.maximum(span, LEAST_YEARS)
    return growth
