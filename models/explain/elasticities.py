"""Each driver's elasticity: the percent by which the forecast moves when the driver rises by one percent.

The values are the served model's own, so a scenario does what they say. The intervals are the long-run regression's
where the table has time, and else come from refitting without each fold in turn (a grouped jackknife).
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from models.core.schema import Floats, Frozen, Name
from models.data.panel import Panel, Paths
from models.data.roles import Role, role_of
from models.methods.linear import Linear
from models.methods.registry import method_of
from models.pipeline.fitted import FittedPipeline
from models.pipeline.result import FitResult
from models.spec import StatedElasticity
from models.transforms.long_run.transform import DriverEffect, LongRun

DEVIATIONS = 1.2816  # either side of an 80% interval
NUDGE = 0.01
FAR_STEPS = 40  # where a method with no long-run model is read
MOST_ROWS = 200  # evenly spaced; a mean over more adds nothing but time
TELLING_T_RATIO, TELLING_SD = 2.0, 0.05  # a table tells if it shows an effect, or shows that there is next to none
DECIDING_SHARES = (1 / 3, 2 / 3)  # of the information that is the table's: below, the prior decides; above, the table

Source = Literal["table", "prior", "both", "stated"]


class ElasticityRange(Frozen):
    """With its 80% interval."""

    value: float
    lower: float
    upper: float


class Elasticity(Frozen):
    driver: Name
    role: Role
    """What its name suggests that it is."""
    short_run: ElasticityRange
    """In the step in which the driver moves."""
    long_run: ElasticityRange
    """Once the move has had its whole effect."""
    prior: StatedElasticity | None
    """What was assumed of the long run before the table was read: the user's figure, or that of the role."""
    decided_by: Source
    """`stated` is a figure of the user's that the table did little or nothing to change."""
    can_tell: bool
    """Whether the table alone shows an effect, or shows that there is next to none."""
    stated: bool
    """Whether the user gave a figure, in `effects`, `per` or a contract's `rule`."""


def describe_elasticities(served: FitResult, refits: Sequence[FitResult]) -> list[Elasticity]:
    """In the order of the drivers. Text, 0/1 drivers and the time have none."""
    pipeline, history = served.pipeline, served.pipeline.history
    skipped = (*history.switches, history.timeline and history.timeline.name)
    names = [name for name in history.driver_names if name not in skipped]
    if not names:
        return []
    short, long = _probe(pipeline, history, names, 1), _probe(pipeline, history, names, FAR_STEPS)
    own = pipeline.transform(LongRun)
    is_formula = method_of(served.recipe).steps_by_round
    regression = own or (history.timeline and not is_formula and LongRun.fit(pipeline.stages[-1], served.recipe))
    weights, spread = _series_weights(pipeline), None
    described = []
    for index, name in enumerate(names):
        if is_formula or name in (served.recipe.per, served.recipe.gompertz.population):
            described.append(_without_prior(name, short[index], long[index], 0, "stated"))
        elif regression and name in regression.names:
            values = short[index], None if own else long[index]
            described.append(_from_regression(regression, regression.names.index(name), history, weights, *values))
        else:
            spread = _jackknife(history, refits, names) if spread is None else spread
            described.append(_without_prior(name, short[index], long[index], spread[index], "table"))
    return described


def describe_coefficients(pipeline: FittedPipeline) -> dict[str, float]:
    """A linear model's slopes, in the target's units for each unit of a driver, or of time if it has no drivers."""
    method, inner = pipeline.method, pipeline.stages[-1]
    if not isinstance(method, Linear):
        return {}
    if inner.timeline and not inner.driver_names:
        return {inner.timeline.name: method.trend / (1 if inner.timeline.is_dated else inner.timeline.step)}
    return dict(zip(inner.driver_names, method.coefficients.tolist(), strict=True))


@np.errstate(all="ignore")
def _probe(pipeline: FittedPipeline, table: Panel, names: list[str], steps: int) -> Floats:
    """Of the sum over series, `steps` after a lasting nudge; without time, of the sum over the table's rows.

    A driver that is not always positive is nudged by a share of its mean size.
    """
    history = pipeline.history
    rows = history.last_rows if history.timeline else np.arange(len(table))
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_ROWS)).round().astype(np.intp)]
    source = history if history.timeline else table
    drivers = source.drivers[rows][:, [source.driver_names.index(name) for name in history.driver_names]]
    size = np.where(history.drivers.min(axis=0) > 0, drivers, np.abs(history.drivers).mean(axis=0))
    ahead = np.arange(1.0, steps + 1) if pipeline.method.walks else np.unique([1.0, steps])
    origin = rows if history.timeline else np.full(len(rows), -1)
    time = np.tile(source.time[rows, None] + ahead, (2, 1))
    group = np.where(np.isin(source.group[rows], history.group), source.group[rows], -1)
    found = np.zeros(len(names))
    for index, name in enumerate(names):
        nudge = NUDGE * size * np.equal(history.driver_names, name)
        moved = np.concatenate([drivers + nudge, drivers - nudge])[:, None].repeat(len(ahead), axis=1)
        up, down = (
            pipeline.predict(Paths(np.tile(origin, 2), np.tile(group, 2), time, moved)).value[:, -1].reshape(2, -1)
        )
        found[index] = (up - down).sum() / np.abs(up + down).sum() / NUDGE
    return np.nan_to_num(found, posinf=0, neginf=0)


def _series_weights(pipeline: FittedPipeline) -> Floats:
    """What turns the series' elasticities into their total's. Near a floor or a ceiling, they act on the odds."""
    history, last = pipeline.history, pipeline.history.last_rows
    values = moved = np.abs(history.target[last, None])
    if bend := pipeline.bend(Paths(last, history.group[last], history.time[last, None], history.drivers[last, None])):
        moved = (bend.values(bend.odds(values) * (1 + NUDGE / 100)) - bend.values(bend.odds(values))) / (NUDGE / 100)
    return moved[:, 0] / values.sum() if values.any() else np.full(len(last), 1 / len(last))


def _from_regression(
    regression: LongRun, column: int, history: Panel, weights: Floats, short: float, long: float | None
) -> Elasticity:
    """`long` is None where the regression is the model's own long run."""
    effect, groups = regression.drivers[column], history.group[history.last_rows]
    by_series = regression.elasticities[groups, column]
    centre, first = float(weights @ by_series), float(weights @ (by_series * (1 - regression.deferred[groups, column])))
    sd = float(np.sqrt(regression.covariance[column, column]))
    can_tell = abs(effect.t_ratio) > TELLING_T_RATIO or effect.table_sd < TELLING_SD
    return Elasticity(
        driver=effect.name,
        role=effect.role,
        short_run=_estimate(short, first, effect.short_run_sd * weights.sum(), effect.direction),
        long_run=_estimate(centre if long is None else long, centre, sd * weights.sum(), effect.direction),
        prior=StatedElasticity(elasticity=effect.prior_mean, sd=effect.prior_sd) if long is None else None,
        decided_by=_source(effect, can_tell=can_tell) if long is None else "table",
        can_tell=can_tell,
        stated=effect.stated,
    )


def _source(effect: DriverEffect, *, can_tell: bool) -> Source:
    tables_share = effect.prior_sd**2 / (effect.prior_sd**2 + effect.table_sd**2)
    if tables_share < DECIDING_SHARES[0] and (effect.stated or not can_tell):
        return "stated" if effect.stated else "prior"
    return "table" if tables_share > DECIDING_SHARES[1] and can_tell else "both"


def _estimate(value: float, centre: float, sd: float, direction: int = 0) -> ElasticityRange:
    """Where a method's own value lies away from the regression's `centre`, that gap adds to the doubt."""
    ends = value + DEVIATIONS * np.hypot(sd, value - centre) * np.array([0, -1, 1])
    ends[1:][ends[1:] * direction < 0] = 0
    value, lower, upper = (round(float(each), 4) + 0.0 for each in (value, ends.min(), ends.max()))
    return ElasticityRange(value=value, lower=lower, upper=upper)


def _without_prior(name: str, short: float, long: float, sd: float, source: Source) -> Elasticity:
    return Elasticity(
        driver=name,
        role=role_of(name),
        short_run=_estimate(short, short, sd),
        long_run=_estimate(long, long, sd),
        prior=None,
        decided_by=source,
        can_tell=bool(abs(long) > TELLING_T_RATIO * sd or sd < TELLING_SD),
        stated=source == "stated",
    )


def _jackknife(table: Panel, refits: Sequence[FitResult], names: list[str]) -> Floats:
    """With too few refits to compare, the doubt is as large as any usual elasticity."""
    usable = [fit.pipeline for fit in refits if set(fit.pipeline.history.driver_names) <= set(table.driver_names)]
    if len(usable) < 2:
        return np.ones(len(names))
    found = np.array([_probe(pipeline, table, names, 1) for pipeline in usable])
    spread: Floats = found.std(axis=0) * np.sqrt(len(found) - 1)
    return spread
