"""Riders and revenue under each of several fare changes, and the change that meets a revenue target.

Every option is set beside the same forecast with the fare held. An option's riders are in doubt for two independent
reasons: that forecast's own error, and how strongly riders answer the fare. Its change in riders has only the second.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from models.core.errors import InputError, Notice, listing
from models.core.schema import Floats, Frozen, Name, Number
from models.core.table import Cell, name_key
from models.data.paths import SLACK
from models.explain.doubt import untold
from models.serving.differences import gap_interval, gap_shifts
from models.serving.future import future_of
from models.serving.outlook import DriverPlan, Estimate, Growth, Outlook, Reach, Scenario, Time
from models.serving.prediction import Predictor
from models.serving.scenarios import trajectory_warnings
from models.serving.tally import Ledger
from models.serving.trajectory import Trajectory, follow_scenario
from models.totals.sums import Sums

MAX_OPTIONS = 50
SEARCHED_PCT = (-50, -30, -20, -10, 0, 10, 20, 30, 50, 75, 100)  # no elasticity is known to hold further than this
MEASURED_PCT = 10.0  # the rise at which the reply's elasticity is measured
STATED_SD = 0.1  # published fare elasticities of one mode differ by about this much


class FareReview(Reach):
    fare: Name
    """The driver that is the fare. The model's target is taken to be riders."""
    changes_pct: list[Growth] = Field(min_length=1, max_length=MAX_OPTIONS)
    """Each is one option: a single change, after which the fare is held."""
    start: Time | None = None
    """When the new fare begins, and with it the period that is summed. By default the next step."""
    revenue_target: Annotated[Number, Field(gt=0)] | None = None
    """Over the whole period, in the riders' units times the fare's."""
    elasticity: Annotated[Number, Field(ge=-5, le=0)] | None = None
    """Your own, in place of the model's. It holds in full from `start`."""
    elasticity_sd: Annotated[Number, Field(ge=0, le=5)] = STATED_SD
    current_fare: Annotated[Number, Field(gt=0)] | None = None
    """What a rider pays now, where the driver is an index or the model has no fare. By default each series' last."""
    drivers: Scenario = Field(default={})
    """Plans for the other drivers, as in a scenario."""

    @model_validator(mode="after")
    def _sd_needs_elasticity(self) -> Self:
        if self.elasticity is None and "elasticity_sd" in self.model_fields_set:
            raise ValueError("elasticity_sd has no effect without elasticity")
        return self


class FareOption(Frozen):
    change_pct: float
    fare: float
    """The new fare. With several groups it is their mean, weighted by riders at the current fares."""
    riders: Estimate
    revenue: Estimate
    riders_change: Estimate
    """Against holding the fare."""
    revenue_change: Estimate


class FareElasticity(Estimate):
    """Over the period, which may be too short for the whole long-run effect."""

    source: Literal["table", "prior", "both", "stated", "request"]
    """The table's evidence, the prior, both of them, the model's `effects`, or this request's `elasticity`."""
    long_run: float | None


class FarePlan(Frozen):
    level: float
    fare: str
    current_fare: float
    start: Cell
    until: Cell
    elasticity: FareElasticity
    options: list[FareOption]
    """Summed over the groups and the period."""
    solution: FareOption | None
    """The smallest change whose expected revenue meets `revenue_target`. Null if none does, or none was asked for."""
    warnings: list[Notice]


@np.errstate(all="ignore")
def plan_fares(predictor: Predictor, review: FareReview) -> FarePlan:
    demand = _Demand(predictor, review)
    options = [demand.option(change) for change in review.changes_pct]
    solution = None
    if review.revenue_target is not None and (change := _solve(demand, review.revenue_target)) is not None:
        solution = demand.option(change)
    future, elasticity = demand.ledger.future, demand.elasticity()
    if elasticity.value >= 0 and review.elasticity is None:
        message = (
            f"In this model a higher {review.fare!r} costs no riders, so every rise looks free. "
            "Give an `elasticity`, or train with one in `effects`."
        )
        demand.warnings.append(Notice("fare_has_no_effect", message))
    return FarePlan(
        level=review.level,
        fare=demand.driver or review.fare,
        current_fare=demand.mean_fare,
        start=future.timeline.label(future.time[demand.is_changed].min()),
        until=future.timeline.label(future.time[demand.is_changed].max()),
        elasticity=elasticity,
        options=options,
        solution=solution,
        warnings=list(dict.fromkeys([*demand.warnings, *demand.ledger.total_warnings()])),
    )


@dataclass
class _Demand:
    """Riders as a function of one change in the fare."""

    predictor: Predictor
    review: FareReview

    def __post_init__(self) -> None:
        predictor, review = self.predictor, self.review
        self.driver = {name_key(name): name for name in predictor.card.features}.get(name_key(review.fare))
        if name_key(review.fare) in map(name_key, review.drivers):
            raise InputError("bad_plan", f"`changes_pct` sets {review.fare!r}, so `drivers` cannot plan it too.")
        outlook = Outlook(**{name: getattr(review, name) for name in Reach.model_fields}, totals=True)
        future = future_of(predictor, outlook, scenarios=len(review.changes_pct))
        self.ledger = ledger = Ledger(predictor, future, totals=True)
        self.fares = self._current_fares()[:, None]
        start = self._start()
        self.is_changed = future.is_new & (future.time > start - SLACK)
        summed = np.flatnonzero((ledger.cells.time > start - SLACK) & np.isin(ledger.cells.group, ledger.counted))
        self.period = Sums(ledger.cells, summed, np.zeros(len(summed), dtype=np.intp), 1)
        plans = review.drivers | ({self.driver: DriverPlan(hold=True)} if self.driver else {})
        projected = predictor.pipeline.project_drivers(future.origin, future.time)
        self.held = follow_scenario(predictor, future, projected, plans, outlook)
        self.warnings = trajectory_warnings(predictor, future, [self.held], review.level)
        if not self._add(self.held.value) > 0:
            raise InputError("no_riders", "The model forecasts no riders in this period, so there is no revenue.")

    @cached_property
    def mean_fare(self) -> float:
        return float(f"{self._add(self.held.value * self.fares) / self._add(self.held.value):.12g}")

    def revenue(self, change_pct: float) -> float:
        return (1 + change_pct / 100) * self._add(self._riders(change_pct).value * self.fares)

    def option(self, change_pct: float) -> FareOption:
        held, changed, factor = self.held, self._riders(change_pct), 1 + change_pct / 100
        shifts = self._shifts(changed, change_pct)
        if self.review.elasticity is None:
            self.warnings += trajectory_warnings(self.predictor, self.ledger.future, [changed], self.review.level)
        takings, fares = changed.value * self.fares * factor, self.fares[..., None] * factor
        return FareOption(
            change_pct=change_pct,
            fare=float(f"{self.mean_fare * factor:.12g}"),
            riders=self._estimate(changed.value, shifts),
            revenue=self._estimate(takings, shifts * fares),
            riders_change=self._estimate(changed.value - held.value, shifts, least=-np.inf),
            revenue_change=self._estimate(takings - held.value * self.fares, shifts * fares, least=-np.inf),
        )

    def elasticity(self) -> FareElasticity:
        changed, rise = self._riders(MEASURED_PCT), np.log1p(MEASURED_PCT / 100)
        riders, shifts = self._add(changed.value), self._shifts(changed, MEASURED_PCT)
        value = np.log([riders / self._add(self.held.value)]) / rise
        interval = gap_interval(value, self.period.add(self.ledger.entries(shifts)) / riders / rise, self.review.level)
        value, lower, upper = (round(side.item(), 10) for side in interval)
        if self.review.elasticity is not None:
            return FareElasticity(value=value, lower=lower, upper=upper, source="request", long_run=value)
        known = [each for each in self.predictor.card.elasticities if each.driver == self.driver]
        self.warnings += untold(known, [each.driver for each in known])
        source, long_run = (known[0].decided_by, known[0].long_run.value) if known else ("table", None)
        return FareElasticity(value=value, lower=lower, upper=upper, source=source, long_run=long_run)

    def _riders(self, change_pct: float) -> Trajectory:
        held, factor = self.held, np.where(self.ledger.future.time > self._start() - SLACK, 1 + change_pct / 100, 1)
        if self.review.elasticity is not None:
            return replace(held, value=held.value * factor**self.review.elasticity)
        assert self.driver
        drivers = held.paths.drivers.copy()
        drivers[..., self.predictor.history.driver_names.index(self.driver)] *= factor
        paths = replace(held.paths, drivers=drivers)
        return replace(held, paths=paths, value=self.predictor.pipeline.predict(paths).value)

    def _shifts(self, changed: Trajectory, change_pct: float) -> Floats:
        if self.review.elasticity is not None:
            return np.asarray(changed.value * np.log1p(change_pct / 100) * self.review.elasticity_sd)[..., None]
        shifts, notices = gap_shifts(self.predictor, changed, self.held)
        self.warnings += notices
        return shifts

    def _estimate(self, amounts: Floats, shifts: Floats, least: float = 0.0) -> Estimate:
        """The period's sum of `amounts`, which are out by the same share as the forecast with the fare held."""
        held, ledger, level = self.held, self.ledger, self.review.level
        ratio = np.divide(amounts, held.value, out=np.zeros_like(amounts), where=held.value != 0)
        ends = (ratio * held.lower, ratio * held.upper)
        value, lower, upper = map(ledger.entries, (amounts, np.minimum(*ends), np.maximum(*ends)))
        value, lower, upper = self.period.interval(value, lower, upper, self.predictor.error_correlation)
        doubt = gap_interval(value, self.period.add(ledger.entries(shifts)), level)[2] - value
        lower, upper = np.maximum(value - np.hypot(value - lower, doubt), least), value + np.hypot(upper - value, doubt)
        if not np.isfinite(upper - lower).all():
            raise InputError("no_finite_answer", "The model has no finite answer for so large a change.")
        return Estimate(value=value.item(), lower=lower.item(), upper=upper.item())

    def _add(self, amounts: Floats) -> float:
        return float(self.period.add(self.ledger.entries(amounts))[0])

    def _start(self) -> float:
        future, asked = self.ledger.future, self.review.start
        last = future.last_time.max()
        start = last + 2 * SLACK if asked is None else future.timeline.span(asked)[0]
        if not last + SLACK < start < future.time.max() + SLACK:
            message = f"The new fare must start after {future.timeline.label(last)}, the last row, and by `until`."
            raise InputError("until_in_history", message)
        return float(start)

    def _current_fares(self) -> Floats:
        predictor, review, origin = self.predictor, self.review, self.ledger.future.origin
        constant = {name_key(name): cell for name, cell in predictor.model.constants.items()}.get(name_key(review.fare))
        stated = review.current_fare or (constant if isinstance(constant, int | float) and constant > 0 else None)
        if self.driver is None and (review.elasticity is None or stated is None):
            message = (
                f"{review.fare!r} is not one of the model's drivers: {listing(predictor.card.features) or 'none'}. "
                "Train with the fare in `features` and `effects`, or give `elasticity` and `current_fare`."
            )
            raise InputError("unknown_driver", message, columns=[review.fare])
        fares = np.full(len(origin), float(stated or 0))
        if self.driver:
            last = predictor.history.drivers[origin, predictor.history.driver_names.index(self.driver)]
            if self.driver in predictor.history.switches or last.min() < 0 or not last.any():
                raise InputError("not_a_fare", f"{self.driver!r} is no positive amount, so it cannot be the fare.")
            fares = fares if stated else last
        return fares


def _solve(demand: _Demand, target: float) -> float | None:
    """Revenue may rise with the fare, fall with it, or turn, so the crossing nearest to no change is taken."""
    from scipy.optimize import brentq

    changes = np.union1d(SEARCHED_PCT, demand.review.changes_pct)
    excess = np.array([demand.revenue(change) - target for change in changes])
    if (excess >= 0).all():
        return 0.0
    if not len(crossings := np.flatnonzero((excess[:-1] >= 0) != (excess[1:] >= 0))):
        message = (
            f"No change from {changes[0]:+g}% to {changes[-1]:+g}% reaches a revenue of {target:,.6g}. "
            f"The most is {target + excess.max():,.6g}, at {changes[excess.argmax()]:+g}%."
        )
        demand.warnings.append(Notice("target_out_of_reach", message))
        return None
    roots = [brentq(lambda pct: demand.revenue(pct) - target, *changes[at : at + 2], xtol=1e-9) for at in crossings]
    return float(min(roots, key=abs))
