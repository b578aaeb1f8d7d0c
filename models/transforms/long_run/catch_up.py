"""A fare catches up with inflation that its history has not prepared it for, and it is seldom cut.

A method's momentum already holds the usual inflation, and from year to year a fare that moves in rare steps seems not
to answer prices at all. So the method sees prices rise at no more than the usual rate, and the rest acts through the
long-run elasticity. Less inflation than usual gets no such help, which would bring a frozen fare down.
"""

from typing import Self

import numpy as np
from pydantic import Field

from models.core.schema import Damping, Floats, Frozen, Ints
from models.data.panel import Forecaster, Panel, Paths
from models.data.paths import kept_by_place, quick_for_one_row
from models.data.series import differences
from models.transforms.long_run.hyperparameters import TUNED
from models.transforms.long_run.lags import lagged, step_years


class CatchUp(Frozen):
    usual_inflation: float = Field(ge=0, le=1)
    """A year, in logs."""
    damping: Damping
    """Inflation beyond that has no effect in its own step, and this share of its effect is left after each year."""

    @classmethod
    def of(cls, panel: Panel, log_prices: Floats) -> Self:
        tuned, step = TUNED.prices, step_years(panel)
        rows = np.flatnonzero(panel.position > 0)
        earlier = rows - np.minimum(panel.position[rows], max(1, round(1 / step)))
        rates = (log_prices[rows] - log_prices[earlier]) / ((panel.time[rows] - panel.time[earlier]) * step)
        recent = rates[(panel.time[rows].max(initial=-np.inf) - panel.time[rows]) * step < tuned.inflation_years]
        usual = np.quantile(recent, tuned.inflation_quantile) if len(recent) else 0
        return cls(usual_inflation=np.clip(usual, 0, 1), damping=tuned.damping)

    def around(self, method: Forecaster, history: Panel, column: int, elasticities: Floats) -> Forecaster:
        """`history` has the method's drivers, with the price level at `column`. `elasticities` are by group."""
        step, damping = step_years(history), np.array([self.damping])

        @kept_by_place
        def usual_prices(origin: Ints, time: Floats) -> Floats:
            years = step * (time - history.time[origin])
            return np.asarray(history.drivers[origin, column] * np.exp(self.usual_inflation * years))

        def effect(origin: Ints, time: Floats, excess: Floats) -> Floats:
            felt = lagged(excess, (time - history.time[origin, None])[..., None], np.ones(1), damping, step)
            return np.asarray(elasticities[history.group[origin], None, None] * felt)

        effect_of = quick_for_one_row(effect, 1)

        def forecast(paths: Paths) -> Floats:
            given, most = paths.drivers[..., column], usual_prices(paths.origin[:, None], paths.time)
            if not np.count_nonzero(given > most):
                return method(paths)
            drivers = paths.drivers.copy()
            drivers[..., column] = np.minimum(given, most)
            excess = np.log(np.maximum(given / most, 1))[..., None]
            caught_up: Floats = np.exp(effect_of(paths.origin, paths.time, excess)[..., 0])
            return method(Paths(paths.origin, paths.group, paths.time, drivers)) * caught_up

        return forecast


def never_cut(history: Panel) -> dict[int, float]:
    """The groups whose long history shows no fall, and the time at which each ends."""
    falls = np.bincount(history.series, differences(history, history.target) < -1e-9 * history.target)
    is_steady = (falls == 0) & (np.bincount(history.series) >= TUNED.prices.steady_rows)
    return {int(history.group[row]): float(history.time[row]) for row in history.last_rows[is_steady]}
