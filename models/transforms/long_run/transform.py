"""The long-run model, which takes a forecast over from any method as the horizon grows.

    log change = elasticities . the drivers' lagged changes + a fading drift

A method knows the recent momentum, and is the better guide for some years. Its share then falls, to a half at
ten years. A driver whose effect is stated, or beyond doubt, need not wait: it is *taken out*. Its whole effect
leaves the history, the method never sees it, and its elasticity acts from the first step.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from models.core.forecast import Forecast
from models.core.schema import Array, Floats, Frozen, Ints, Mask, Name
from models.data.driver_scale import DriverScale
from models.data.panel import Forecaster, Panel, Paths
from models.data.series import differences, ratio
from models.spec import MAX_DRIVERS, Recipe
from models.transforms.base import Transform
from models.transforms.long_run.drift import DRIFT_DAMPING, lasting_drift
from models.transforms.long_run.lags import fresh_history, lagged, step_years
from models.transforms.long_run.priors import Priors, Role, measure_of, priors_of
from models.transforms.long_run.regression import regress

MOST_DRIVERS = 20  # bounds the regression's work
CERTAIN_T_RATIO = 4.0  # of the table's own evidence
CERTAIN_WITH_A_ROLE = 6.0  # population, income and prices reach 4 merely by trending with the target
CERTAIN_SD = 0.05  # an elasticity that is known so closely is beyond doubt, even if it is 0
KEPT_T_RATIO = 2.0  # screening does not drop a driver whose long-run elasticity is this far from 0
ALWAYS_TAKEN_OUT: tuple[Role, ...] = ("population", "fare")  # their priors say more than a short table can
HANDOVER_START, HANDOVER_YEARS = 3.5, 9.5  # the long run has 6% at five years, 54% at ten and 88% at twenty
PRICE_HANDOVER_YEARS = 7.0  # a fare can be frozen for some years, but not for ten
MAX_LOG = 300.0  # keeps absurd drivers from overflowing
PLACES_KEPT = 128

Damping = Annotated[float, Field(ge=0, lt=1)]


class DriverEffect(Frozen):
    """What is known of one driver, over all series."""

    name: Name
    role: Role
    prior_mean: float
    prior_sd: float
    stated: bool
    direction: Literal[-1, 0, 1]
    short_run_sd: float
    t_ratio: float
    table_sd: float
    """These two are of the table's own evidence, without the prior."""
    taken_out: bool
    essential: bool
    """Whether screening must keep it."""


class LongRun(Transform):
    """Arrays are by group number, then by driver."""

    kind: Literal["long-run"] = "long-run"
    reads: ClassVar[tuple[str, ...]] = ("effects",)

    drivers: list[DriverEffect] = Field(min_length=1, max_length=MAX_DRIVERS)
    scale: DriverScale
    elasticities: Array
    covariance: Array
    """(drivers, drivers) of the long-run elasticities."""
    deferred: Array
    damping: Array
    """The lag: the share of an effect that does not come at once, and how much of that is left after each year."""
    drift: Array
    """A year, in logs."""
    drift_damping: Damping
    handover_start: float = Field(ge=0, le=1000)
    handover_span: Annotated[float, Field(gt=0)] | None
    """In years: when the long run begins to take over, and how much later it has half. Null if it never does."""

    @classmethod
    def fit(cls, history: Panel, recipe: Recipe, *, whole: bool = False, ignored: Mask | bool = False) -> Self | None:
        """`whole` takes out every driver, for a method that reads none. The `ignored` rows are no evidence."""
        if not history.driver_names or history.target.min() < 0:
            return None
        priors = priors_of(history, recipe)
        columns = _affordable(history, priors)
        if not columns or not (priors.stated.any() or differences(history, history.target).any()):
            return None
        panel = replace(history, target=np.where(ignored, 0, history.target)).keep_drivers(columns)
        priors = priors.take(columns)
        scale = DriverScale.of(panel.drivers)
        levels = scale.levels(panel.drivers)
        pools = np.split(np.arange(len(panel)), [] if recipe.changes.pooling else panel.first_rows[1:])
        found = [regress(panel.take(rows), levels[rows], priors) for rows in pools]

        def each(name: str) -> Floats:
            return np.array([getattr(posterior, name) for posterior in found])

        def by_group(values: Floats) -> Floats:
            spread = np.zeros((panel.group.max() + 1, *values.shape[1:]))
            spread[panel.group[panel.first_rows]] = values
            return spread

        elasticities = np.concatenate([posterior.elasticities for posterior in found])
        elasticities[elasticities * priors.direction < 0] = 0
        covariance, t_ratios = each("covariance").mean(axis=0), each("t_ratio")
        needed = np.where(np.equal(priors.roles, "other"), CERTAIN_T_RATIO, CERTAIN_WITH_A_ROLE)
        certain = ((np.abs(t_ratios) > needed) & (t_ratios * priors.direction >= 0)).all(axis=0)
        certain |= (each("table_sd") < CERTAIN_SD).all(axis=0) & (priors.direction == 0)
        taken_out = whole | priors.stated | certain | (np.isin(priors.roles, ALWAYS_TAKEN_OUT) & (priors.mean != 0))
        acts = np.abs(elasticities.mean(axis=0)) > KEPT_T_RATIO * np.sqrt(np.diag(covariance))
        essential = whole | priors.stated | (acts & (certain | (priors.mean != 0)))
        drivers = [
            DriverEffect(
                name=name,
                role=priors.roles[column],
                prior_mean=priors.mean[column],
                prior_sd=priors.sd[column],
                stated=priors.stated[column],
                direction=int(priors.direction[column]),
                short_run_sd=each("short_run_sd")[:, column].mean(),
                t_ratio=each("t_ratio")[:, column].mean(),
                table_sd=each("table_sd")[:, column].mean(),
                taken_out=taken_out[column],
                essential=essential[column],
            )
            for column, name in enumerate(panel.driver_names)
        ]
        halfway = PRICE_HANDOVER_YEARS if measure_of(panel) == "price" else HANDOVER_YEARS
        return cls(
            drivers=drivers,
            scale=scale,
            elasticities=by_group(elasticities),
            covariance=covariance,
            deferred=by_group(each("deferred")),
            damping=by_group(each("damping")),
            drift=by_group(lasting_drift(panel, levels, elasticities, priors, pooling=recipe.changes.pooling)),
            drift_damping=DRIFT_DAMPING,
            handover_start=HANDOVER_START,
            handover_span=None if whole else halfway - HANDOVER_START,
        )

    @property
    def names(self) -> list[str]:
        return [driver.name for driver in self.drivers]

    @property
    def taken_out(self) -> Mask:
        return np.array([driver.taken_out for driver in self.drivers])

    @property
    def reserved(self) -> tuple[str, ...]:
        return tuple(driver.name for driver in self.drivers if driver.essential)

    def remove(self, history: Panel) -> Panel:
        if not self.taken_out.any():
            return history
        effect = self._past(history)[0]
        return replace(history, target=history.target / np.exp(effect)).keep_drivers(self._left(history))

    def restore(self, forecast: Forecast, paths: Paths, history: Panel) -> Forecast:
        """`around` has done it."""
        return forecast

    def around(self, method: Forecaster, history: Panel) -> Forecaster:
        self._check_shapes(int(history.group.max()) + 1)
        columns, left = np.array(self._columns(history)), np.array(self._left(history), dtype=np.intp)
        scale, own_part = self.scale, self._bind(history)

        @lru_cache(PLACES_KEPT)
        def straight_line(origin: int, time: float) -> tuple[float, float, Floats]:
            """At one point, the long run's part is linear in the drivers' levels. Single rows ask for few points."""
            count = len(columns) + 1
            share, part = own_part(np.full(count, origin), np.full((count, 1), time), np.eye(count)[:, None, 1:])
            return share[0, 0], part[0, 0], part[1:, 0] - part[0, 0]

        def forecast(paths: Paths) -> Floats:
            levels = scale.levels(paths.drivers.take(columns, -1))
            value = method(Paths(paths.origin, paths.group, paths.time, paths.drivers.take(left, -1)))
            if value.size == 1:
                share, start, slopes = straight_line(paths.origin.item(), paths.time.item())
                blend: Floats = value ** (1 - share) * math.exp(min(start + levels[0, 0] @ slopes, MAX_LOG))
                return blend
            shares, part = own_part(paths.origin, paths.time, levels)
            return np.asarray(value ** (1 - shares) * np.exp(np.minimum(part, MAX_LOG)))

        return forecast

    def _bind(self, history: Panel) -> Callable[[Ints, Floats, Floats], tuple[Floats, Floats]]:
        """From origins, times and the drivers' levels to the long run's share, and its part of the log forecast."""
        step, group, (past, start, pending) = step_years(history), history.group, self._past(history)
        # Two effects at once: that of the drivers taken out, and that of the others.
        elasticities = self.elasticities[..., None] * np.column_stack([self.taken_out, ~self.taken_out])
        start, pending = start[:, None] @ elasticities[group], pending[:, None] @ elasticities[group]
        positive = history.target > 0
        last = np.log(history.target, where=positive, out=np.zeros(len(history))) - past
        deferred, damping = self.deferred[:, None, None], self.damping[:, None, None]
        reach = self.drift[:, None] * self.drift_damping / (1 - self.drift_damping)

        def own_part(origin: Ints, time: Floats, levels: Floats) -> tuple[Floats, Floats]:
            own, horizon = group[origin], time - history.time[origin, None]
            years = horizon * step
            effects = lagged(
                levels @ elasticities[own] - start[origin], horizon[..., None], deferred[own], damping[own], step
            )
            effects += pending[origin] * (1 - damping[own] ** years[..., None])
            share = self.share(years) * positive[origin, None]
            alone = last[origin, None] + effects[..., 1] + reach[own] * (1 - self.drift_damping**years)
            return share, share * alone + past[origin, None] + effects[..., 0]

        return own_part

    def share(self, years: Floats) -> Floats:
        """The long-run model's, so many years ahead."""
        odds = (np.maximum(years - self.handover_start, 0) / (self.handover_span or np.inf)) ** 2
        share: Floats = odds / (1 + odds)
        return share

    def _columns(self, history: Panel) -> list[int]:
        return [history.driver_names.index(name) for name in self.names]

    def _left(self, history: Panel) -> list[int]:
        gone = {driver.name for driver in self.drivers if driver.taken_out}
        return [column for column, name in enumerate(history.driver_names) if name not in gone]

    def _past(self, history: Panel) -> tuple[Floats, Floats, Floats]:
        """At each row: the log effect that is taken out, from 0 at the last; the levels; their part still unfelt."""
        levels, group = self.scale.levels(history.drivers[:, self._columns(history)]), history.group
        pending = self.deferred[group, None] * fresh_history(history, levels, self.damping[group], step_years(history))
        effect = ((levels - pending) * self.elasticities[group]) @ self.taken_out
        effect -= effect[history.last_rows][history.series]
        return effect.clip(-MAX_LOG / 3, MAX_LOG / 3), levels, pending

    def _check_shapes(self, groups: int) -> None:
        count, stored = len(self.drivers), len(self.drift)
        shapes = [array.shape for array in (self.elasticities, self.covariance, self.scale.unit, self.scale.is_logged)]
        if (
            shapes != [(stored, count), (count, count), (count,), (count,)]
            or {self.deferred.shape, self.damping.shape, self.drift.shape} != {(stored,)}
            or stored < groups
            or not 0 <= self.damping.min() <= self.damping.max() < 1
        ):
            raise ValueError("the long run's arrays do not fit its history")


def _affordable(panel: Panel, priors: Priors) -> list[int]:
    """The stated drivers, then those with a role, then those whose changes follow the target's. Time is the trend."""
    time = panel.timeline and panel.timeline.name
    columns = np.flatnonzero([name != time for name in panel.driver_names] | priors.stated)
    most = max(MOST_DRIVERS, int(priors.stated.sum()))
    if len(columns) > most:
        table = np.column_stack([panel.drivers, panel.target])
        changes = differences(panel, DriverScale.of(table).levels(table))[panel.position > 0]
        changes -= changes.sum(axis=0) / max(len(changes), 1)
        strength = ratio(np.abs(changes[:, -1] @ changes), np.linalg.norm(changes, axis=0))[:-1]
        columns = columns[np.lexsort((-strength[columns], priors.mean[columns] == 0, ~priors.stated[columns]))][:most]
    return sorted(columns.tolist())
