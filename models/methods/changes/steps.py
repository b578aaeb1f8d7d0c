"""A panel measured in changes that have no units, and the way back from a predicted change to a value."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models.core.schema import Floats, Mask
from models.data.driver_scale import DriverScale
from models.data.outliers import winsorise
from models.data.panel import Panel
from models.data.series import differences, means, ratio, running_rates
from models.methods.changes.hyperparameters import TUNED, Dynamics

MIN_DISCOUNT = 1e-6
ROUNDING = 1e-12  # a smaller change is an artefact of floating point


@dataclass(frozen=True)
class Steps:
    """What changed on the way to each row. Every change is 0 in the first row of a series."""

    panel: Panel
    dynamics: Dynamics
    elapsed: Floats  # (rows,)
    positive: Mask  # (series,) whether the target is measured by its logarithm
    size: Floats  # (series,) the target's mean size, which measures the other series
    change: Floats  # (rows,)
    discount: Floats  # (rows,) restates a change made at a lower level as what it would be at the last one
    driver_scale: DriverScale
    driver_levels: Floats  # (rows, drivers)
    driver_change: Floats  # (rows, drivers)

    @property
    def count(self) -> int:
        return len(self.positive)

    @cached_property
    def age(self) -> Floats:
        """The steps from each row to the end of its series."""
        return self.panel.time[self.panel.last_rows][self.panel.series] - self.panel.time

    @cached_property
    def origin_discount(self) -> Floats:
        """The discount on a change that starts from each row."""
        target, series = self.panel.target, self.panel.series
        last = target[self.panel.last_rows][series]
        share = np.divide(np.minimum(target, last), last, out=np.ones(len(last)), where=self.positive[series])
        discount: Floats = np.maximum(share**self.dynamics.saturation, MIN_DISCOUNT)
        return discount

    @cached_property
    def winsorised_change(self) -> Floats:
        """The discounted change, with breaks cut back to the edge of what is usual in their series."""
        moved = self.elapsed > 0
        rate, series = self.change[moved] / self.elapsed[moved], self.panel.series[moved]
        recent = (self.panel.last_rows[self.panel.series] - np.arange(len(moved)))[moved] < self.dynamics.winsor_rows
        winsorised = np.zeros(len(moved))
        winsorised[moved] = winsorise(rate, series, self.count, self.dynamics.winsor_deviations, recent)
        return winsorised * self.elapsed * self.discount

    @cached_property
    def mean_growth(self) -> Floats:
        """The target's usual change per step, up to each row."""
        return running_rates(self.winsorised_change[:, None], self.elapsed, self.dynamics.growth_memory)[:, 0]

    @cached_property
    def driver_mean_growth(self) -> Floats:
        return running_rates(self.driver_change, self.elapsed, self.dynamics.driver_growth_memory)

    @cached_property
    def driver_rate(self) -> Floats:
        return ratio(self.driver_change, self.elapsed[:, None])

    def steadied(self, steadiness: Floats) -> "Steps":
        """With the drivers' changes discounted too, to a power: one for all series, or one for each.

        At 1 an elasticity then holds at every level; at 0 it fades as the level rises.
        """
        power = np.broadcast_to(steadiness, self.count)[self.panel.series]
        return replace(self, driver_change=self.driver_change * (self.discount**power)[:, None])

    def lean(self, directions: Floats) -> Floats:
        """The sign of each elasticity before any evidence: as declared, or else positive for a positive driver."""
        return np.where(directions == 0, self.driver_scale.is_logged, directions)

    def typical_rate(self, change: Floats) -> Floats:
        """Each series' root mean square change per step."""
        weights = self.elapsed * TUNED.size_memory**self.age
        return np.sqrt(means(ratio(change, self.elapsed) ** 2, self.panel.series, self.count, weights))


def measure_steps(panel: Panel, dynamics: Dynamics = TUNED.dynamics) -> Steps:
    series, target = panel.series, panel.target
    positive = np.minimum.reduceat(target, panel.first_rows) > 0
    size = means(np.abs(target), series, len(positive))
    logged = positive[series]
    level = np.log(target, out=ratio(target, size[series]), where=logged)
    change = _unrounded(differences(panel, level))
    below_last = np.minimum(level - change / 2 - level[panel.last_rows][series], 0)
    discount = np.exp(dynamics.saturation * below_last * logged)

    scale = DriverScale.of(panel.drivers)
    levels = scale.levels(panel.drivers)
    driver_change = _unrounded(differences(panel, levels))
    elapsed = differences(panel, panel.time)
    return Steps(panel, dynamics, elapsed, positive, size, change, discount, scale, levels, driver_change)


def _unrounded(change: Floats) -> Floats:
    change[np.abs(change) < ROUNDING] = 0
    return change
