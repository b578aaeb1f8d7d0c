"""The grey model GM(1,1): an exponential curve fitted to each series' running total."""

from typing import Literal

import numpy as np

from models.core.errors import InputError, Notice
from models.core.schema import Array, Floats
from models.data.panel import Panel, Paths
from models.methods.base import OWN_SHAPE, Fitted, Forecaster, Method, no_drivers, one_by_one, seconds_per_series
from models.spec import Recipe
from models.transforms.new_series import NewSeries


class GreyModel(Fitted):
    kind: Literal["gm11"] = "gm11"
    development: Array
    """The coefficient a of each series; negative where it grows."""
    action: Array
    """The coefficient b of each series."""

    def bind(self, history: Panel) -> Forecaster:
        first, rate = history.first_rows, self.development
        # The differenced textbook solution, written so that it holds at a = 0.
        height = (self.action - rate * history.target[first]) * np.divide(
            np.expm1(rate), rate, out=np.ones_like(rate), where=rate != 0
        )

        def forecast(paths: Paths) -> Floats:
            series = history.series[paths.origin, None]
            values: Floats = height[series] * np.exp(-rate[series] * (paths.time - history.time[first][series]))
            return values

        return forecast


def fit_gm11(panel: Panel, recipe: Recipe) -> GreyModel:
    development, action = np.array([_fit_series(values) for values in np.split(panel.target, panel.first_rows[1:])]).T
    return GreyModel(development=development, action=action)


def _fit_series(values: Floats) -> tuple[float, float]:
    if len(values) == 1:  # `NewSeries` gives it the pool's trend
        return 0.0, values[0]
    totals = np.cumsum(values)
    background = (totals[1:] + totals[:-1]) / 2
    centred = (background - background.mean()) / totals[-1]  # free of units, so that its square cannot underflow
    rate = -(centred @ values[1:] / totals[-1]) / (centred @ centred) if len(values) > 2 and centred.any() else 0.0
    return rate, values[1:].mean() + rate * background.mean()


def check_gm11(panel: Panel, recipe: Recipe) -> list[Notice]:
    follows = panel.position[1:] > 0
    lengths = np.bincount(panel.series)
    if (is_new := lengths[panel.series] == 1).any():
        return check_gm11(panel.take(~is_new), recipe)
    if (panel.target <= 0).any() or lengths.min() < 4 or not np.allclose(np.diff(panel.time)[follows], 1):
        raise InputError("method_unsuited", "gm11 needs positive, evenly spaced series of at least 4 rows each.")
    too_fast = np.abs(np.diff(np.log(panel.target))) > 2 / (lengths[panel.series[1:]] + 1)
    if too_fast[follows].any():
        return [Notice("gm11_ratio_test", "The series changes too fast for GM(1,1)'s ratio test; expect a poor fit.")]
    return []


METHOD = Method(
    one_by_one(fit_gm11),
    seconds_per_series(5e-5),
    drivers=no_drivers,
    check=check_gm11,
    swaps=OWN_SHAPE | {NewSeries: NewSeries},
)
