"""The long-run model, which takes a forecast over from any method as the horizon grows.

    log change = elasticities . the drivers' lagged changes + a fading drift

A method knows the recent momentum, and is the better guide for some years. Its share then falls, to a half at
ten years. A driver whose effect is stated, or beyond doubt, need not wait: it is *taken out*. Its whole effect
leaves the history, the method never sees it, and its elasticity acts from the first step.
"""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from models.core.forecast import Forecast, Interval
from models.core.schema import Array, Damping, Floats, Frozen, Ints, Mask, Name
from models.data.driver_scale import DriverScale
from models.data.panel import Forecaster, Panel, Paths
from models.data.paths import Affine, quick_for_one_row
from models.data.roles import Role, measure_of
from models.data.series import differences, ratio
from models.spec import MAX_DRIVERS, Recipe
from models.transforms.base import Transform
from models.transforms.long_run.catch_up import CatchUp, never_cut
from models.transforms.long_run.drift import lasting_drift
from models.transforms.long_run.hyperparameters import TUNED
from models.transforms.long_run.lags import fresh_history, lagged, step_years
from models.transforms.long_run.priors import Priors, deflators, priors_of
from models.transforms.long_run.regression import regress_in_real_terms
from models.transforms.shifts import by_group

MOST_DRIVERS = 20  # bounds the regression's work
MAX_LOG = 300.0  # keeps absurd drivers from overflowing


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
    fades: bool
    """Whether its effect saturates."""
    essential: bool
    """Whether screening must keep it."""
    catch_up: CatchUp | None = None
    """For the price level that a price follows."""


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
    saturation: float = Field(ge=0, le=1)
    """A rise from the drift and from incomes is straight in the level to this power."""
    handover_start: float = Field(ge=0, le=1000)
    handover_span: Annotated[float, Field(gt=0)] | None
    """In years: when the long run begins to take over, and how much later it has half. Null if it never does."""
    never_cut: dict[int, float] = Field(default_factory=dict)
    """The groups whose price has never fallen, with their last times. Later intervals stop at the last price."""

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
        pairs = deflators(panel, priors)
        found = [regress_in_real_terms(panel.take(rows), levels[rows], priors, pairs) for rows in pools]

        def each(name: str) -> Floats:
            return np.array([getattr(posterior, name) for posterior in found])

        elasticities = np.concatenate([posterior.elasticities for posterior in found])
        elasticities[elasticities * priors.direction < 0] = 0
        covariance, tuned = each("covariance").mean(axis=0), TUNED.handover
        certain = _are_certain(each("t_ratio"), each("table_sd"), priors, differences(panel, levels))
        has_prior = priors.mean != 0
        taken_out = whole | priors.stated | certain | (np.isin(priors.roles, tuned.always_taken_out) & has_prior)
        acts = np.abs(elasticities.mean(axis=0)) > tuned.kept_t_ratio * np.sqrt(np.diag(covariance))
        essential = whole | priors.stated | (acts & (certain | has_prior))
        prior_mean = priors.mean.copy()
        for fare, prices in pairs:
            taken_out[prices], essential[prices] = True, True
            prior_mean[prices] -= prior_mean[fare]
        short_run_sd, t_ratio, table_sd = (each(name).mean(axis=0) for name in ("short_run_sd", "t_ratio", "table_sd"))
        saturates = measure_of(panel) in ("quantity", "quantity per head")
        fades = np.isin(priors.roles, ("income", "economy")) & ~priors.stated & (table_sd > tuned.certain_sd)
        is_price = measure_of(panel) == "price"
        is_followed = np.equal(priors.roles, "price level") & ~taken_out & is_price
        drivers = [
            DriverEffect(
                name=name,
                role=priors.roles[column],
                prior_mean=prior_mean[column],
                prior_sd=priors.sd[column],
                stated=priors.stated[column],
                direction=int(priors.direction[column]),
                short_run_sd=short_run_sd[column],
                t_ratio=t_ratio[column],
                table_sd=table_sd[column],
                taken_out=taken_out[column],
                fades=fades[column],
                essential=essential[column],
                catch_up=CatchUp.of(panel, levels[:, column]) if is_followed[column] else None,
            )
            for column, name in enumerate(panel.driver_names)
        ]
        halfway = tuned.halfway_for_prices if is_price else tuned.halfway
        return cls(
            drivers=drivers,
            scale=scale,
            elasticities=by_group(panel, elasticities),
            covariance=covariance,
            deferred=by_group(panel, each("deferred")),
            damping=by_group(panel, each("damping")),
            drift=by_group(panel, lasting_drift(panel, levels, elasticities, priors, pooling=recipe.changes.pooling)),
            drift_damping=TUNED.drift.damping,
            saturation=TUNED.drift.saturation * saturates,
            handover_start=tuned.start,
            handover_span=None if whole else halfway - tuned.start,
            never_cut=never_cut(history) if is_price else {},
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
        scale, own_part = self.scale, quick_for_one_row(self._bind(history), len(columns))
        for column, driver in enumerate(self.drivers):
            if driver.catch_up and not driver.taken_out:
                seen = history.keep_drivers(left.tolist())
                place = seen.driver_names.index(driver.name)
                method = driver.catch_up.around(method, seen, place, self.elasticities[:, column])
        power = self.saturation

        def forecast(paths: Paths) -> Floats:
            own = own_part(paths.origin, paths.time, scale.levels(paths.drivers.take(columns, -1)))
            value = method(Paths(paths.origin, paths.group, paths.time, paths.drivers.take(left, -1)))
            rise = own[..., 2]
            change = own[..., 1] + (np.minimum(rise, np.log1p(power * np.abs(rise)) / power) if power else rise)
            blend: Floats = value ** own[..., 0] * np.exp(np.minimum(change, MAX_LOG))
            return blend

        return forecast

    def widen(self, interval: Interval, paths: Paths, history: Panel) -> Interval:
        if not self.never_cut:
            return interval
        floor = np.minimum(interval.value, interval.record)
        holds = paths.time > self._never_cut_after[paths.group, None]
        lower = np.maximum(interval.lower, floor, out=interval.lower.copy(), where=holds)
        return Interval(interval.value, lower, *interval[2:])

    @cached_property
    def _never_cut_after(self) -> Floats:
        return np.array([self.never_cut.get(group, np.inf) for group in range(len(self.drift))])

    def _bind(self, history: Panel) -> Affine:
        """From the drivers' levels to the method's share, and the long run's steady and saturating log parts."""
        step, group, (past, start, pending) = step_years(history), history.group, self._past(history)
        out, fades = self.taken_out, np.array([driver.fades for driver in self.drivers])
        kinds = np.column_stack([out & ~fades, out & fades, ~out & ~fades, ~out & fades])
        elasticities = self.elasticities[..., None] * kinds
        positive = history.target > 0
        last = np.log(history.target, where=positive, out=np.zeros(len(history))) - past
        reach = self.drift[:, None] * self.drift_damping / (1 - self.drift_damping)

        def own_part(origin: Ints, time: Floats, levels: Floats) -> Floats:
            own, horizon = group[origin], time - history.time[origin, None]
            years = horizon * step
            deferred, damping = self.deferred[own, None], self.damping[own, None]
            felt = lagged(levels - start[origin, None], horizon[..., None], deferred, damping, step)
            effects = (felt + pending[origin, None] * (1 - damping ** years[..., None])) @ elasticities[own]
            share = self.share(years) * positive[origin, None]
            steady = past[origin, None] + effects[..., 0] + share * (last[origin, None] + effects[..., 2])
            rise = effects[..., 1] + share * (effects[..., 3] + reach[own] * (1 - self.drift_damping**years))
            return np.stack([1 - share, steady, rise], axis=-1)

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
        pending = self.deferred[group] * fresh_history(history, levels, self.damping[group], step_years(history))
        effect = ((levels - pending) * self.elasticities[group]) @ self.taken_out
        effect -= effect[history.last_rows][history.series]
        return effect.clip(-MAX_LOG / 3, MAX_LOG / 3), levels, pending

    def _check_shapes(self, groups: int) -> None:
        count, stored = len(self.drivers), len(self.drift)
        shapes = [array.shape for array in (self.elasticities, self.covariance, self.scale.unit, self.scale.is_logged)]
        if (
            shapes != [(stored, count), (count, count), (count,), (count,)]
            or {self.deferred.shape, self.damping.shape, (*self.drift.shape, count)} != {(stored, count)}
            or stored < groups
            or not 0 <= self.damping.min() <= self.damping.max() < 1
        ):
            raise ValueError("the long run's arrays do not fit its history")


def _are_certain(t_ratios: Floats, table_sds: Floats, priors: Priors, changes: Floats) -> Mask:
    """Whether the table leaves no doubt of each elasticity, in every pool, and keeps to a declared direction."""
    tuned = TUNED.handover
    trends = np.abs(changes.sum(axis=0)) > tuned.trending_share * np.abs(changes).sum(axis=0)
    needed = np.where(trends | np.not_equal(priors.roles, "other"), tuned.certain_if_trending, tuned.certain_t_ratio)
    is_clear = (np.abs(t_ratios) > needed) & (t_ratios * priors.direction >= 0)
    return np.asarray((is_clear | ((table_sds < tuned.certain_sd) & (priors.direction == 0))).all(axis=0))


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
