"""Least squares on the drivers' levels, or on time where there are no drivers, with an intercept for each group."""

from typing import Literal

import numpy as np

from models.core.schema import Array, Floats
from models.data.panel import Panel, Paths
from models.methods.base import Fitted, Forecaster, Method, no_drivers, one_by_one, seconds_per_series
from models.spec import Recipe


class Linear(Fitted):
    needs_origin = False
    kind: Literal["linear"] = "linear"
    coefficients: Array
    trend: float
    intercepts: Array
    """By group number. The last serves groups that were not seen."""

    def bind(self, history: Panel) -> Forecaster:
        def forecast(paths: Paths) -> Floats:
            intercepts = self.intercepts[np.minimum(paths.group, len(self.intercepts) - 1), None]
            values: Floats = intercepts + (paths.drivers * self.coefficients).sum(axis=2) + self.trend * paths.time
            return values

        return forecast


def fit_linear(panel: Panel, recipe: Recipe) -> Linear:
    has_drivers = bool(panel.driver_names)
    table = np.column_stack([panel.drivers if has_drivers else panel.time, panel.target])
    means = np.add.reduceat(table, panel.first_rows) / np.bincount(panel.series)[:, None]
    centred = table - means[panel.series]
    spread = centred[:, :-1].std(axis=0)
    # A column that is constant inside every group leaves only rounding noise, which must not be scaled up.
    spread[spread <= 1e-12 * np.abs(table[:, :-1]).max(axis=0)] = np.inf
    slopes = np.linalg.lstsq(centred[:, :-1] / spread, centred[:, -1], rcond=1e-10)[0] / spread
    seen = means[:, -1] - means[:, :-1] @ slopes
    intercepts = np.full(panel.group.max() + 2, seen.mean())
    intercepts[panel.group[panel.first_rows]] = seen
    if has_drivers:
        return Linear(coefficients=slopes, trend=0, intercepts=intercepts)
    return Linear(coefficients=np.empty(0), trend=slopes[0], intercepts=intercepts)


def fit_mean(panel: Panel, recipe: Recipe) -> Linear:
    """What `naive` is to a series, the mean is to rows in no order."""
    return Linear(coefficients=np.empty(0), trend=0, intercepts=np.array([panel.target.mean()]))


METHOD = Method(one_by_one(fit_linear), seconds_per_series(1e-5), needs_origin=False)
MEAN = Method(one_by_one(fit_mean), seconds_per_series(1e-5), drivers=no_drivers, needs_origin=False)
