"""Prediction intervals from out-of-sample errors.

Half an interval's width is multiplier(level) * scale(series) * steps ** growth, in logs for a positive series.
With a season, `seasonal_errors` takes the place of the power.
Errors that a shock or an event caused are left out: one lockdown must not widen every later interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import Field

from models.core.schema import Array, Floats, Frozen, Ints, Mask
from models.data.outliers import rows_a_year
from models.data.panel import Panel, Paths
from models.data.paths import SLACK, rows_before
from models.data.series import means
from models.data.smoothing import log_offsets, moves_in_steps
from models.evaluation.backtest import Backtest, Predicted
from models.evaluation.seasonal_errors import (
    SeasonalErrors,
    not_surprised,
    seasonal_errors,
    spread_corrections,
    spreads_in,
)
from models.methods.base import SPREAD_LEVEL
from models.pipeline.fitted import FittedPipeline
from models.pipeline.result import FitResult
from models.transforms.base import Disturbed
from models.transforms.events import Events
from models.transforms.long_run.lags import step_years
from models.transforms.saturation import Saturation
from models.transforms.season.transform import Season

DEFAULT_LEVEL = 0.8
LEVELS = np.array([*np.arange(20) / 20, 0.975, 0.99, 0.995, 0.999, 0.9999, 0.999999])
TAIL_FREEDOM = 3  # forecast errors have heavy tails: assume Student's t with at most so many degrees of freedom
# For years, between a random walk's 0.5 and a wrong trend's 1. Most of a day's error passes.
ROWS_A_YEAR, PRIOR_GROWTH, MOST_GROWTH = (4, 12, 52), (0.8, 0.6, 0.35), (1.1, 0.8, 0.5)
ACUTE_YEARS = 1.25  # of a collapse: its fall, and the same season a year on
PRIOR_ERRORS = 3  # a series' own volatility counts as so many backtest errors
LARGEST_LOG_ERROR = 2.0
FAR_ERROR = 0.04  # the usual mean error of a long forecast, in logs, over the root of its years
NEAR_STEPS = 5  # errors follow the power at least this far
MOST_SURPRISE = 30  # times its volatility
WIDEST_SEASONAL = 2.5  # in logs: twelve times either way already says that nothing is known
FROZEN_ERROR = 0.01  # of the level, one step ahead


class Calibration(Frozen):
    in_logs: bool
    scale: Array
    """The mean absolute error one step ahead, by group number. The last serves groups that were not seen."""
    projection_scale: Array
    """The same for the part of the error that comes from projecting the drivers."""
    growth: float = Field(ge=0, le=2)
    levels: Array
    multipliers: Array
    """At each of `levels`; interpolate between them."""
    errors: float
    """About how many independent errors stand behind it."""
    horizon: float
    """The most steps ahead that were tested."""
    least_base: float = Field(0.0, ge=0)
    """In logs, a value below this has as much room above it as this has. Else a value near 0 would look certain."""
    seasonal: SeasonalErrors | None = None
    far_error: float | None = Field(None, gt=0)
    """In logs: `FAR_ERROR` for one step. Null where the power holds however far ahead."""
    ordinary_share: float = Field(1.0, ge=0, le=1)
    """Of the backtest's errors. The rest came of shocks, of events, or of a season that could not yet be seen."""

    def multiplier(self, level: float) -> float:
        return float(np.interp(level, self.levels, self.multipliers))

    def widen(self, widths: Floats, group: Ints, time: Floats, elapsed: Floats) -> Floats:
        """Turn half-widths one step ahead into those `elapsed` steps ahead."""
        if self.seasonal:
            return widths * self.seasonal.growth(group, time, elapsed)
        factor = np.maximum(elapsed, 1) ** self.growth
        if self.far_error is None or elapsed.max() <= (tested := max(self.horizon, NEAR_STEPS)):
            return widths * factor
        # A misjudged trend fades, so errors go on as a random walk's, at a pace between their own and the usual.
        reached = tested**self.growth
        pace = reached / tested**0.5 * self.far_error / np.maximum(self.scale[group], 1e-150)
        walked: Floats = np.sqrt(reached**2 + pace * np.maximum(elapsed - tested, 0))
        return widths * np.minimum(factor, walked)

    def interval(self, values: Floats, widths: Floats, group: Ints) -> tuple[Floats, Floats]:
        if not self.in_logs and not self.seasonal:
            return values - widths, values + widths
        factor = np.exp(np.minimum(widths, WIDEST_SEASONAL if self.seasonal else 30))
        if self.seasonal:
            base = np.abs(values + self.seasonal.offsets[group])
            return values - base * (1 - 1 / factor), values + base * (factor - 1)
        return values / factor, values + np.maximum(values, self.least_base) * (factor - 1)


@dataclass(frozen=True)
class _Errors:
    """A backtest's ordinary errors. They are measured in the model's odds, where it has a ceiling."""

    rows: Ints
    elapsed: Floats
    distances: Floats
    projection_shifts: Floats | None
    """How far projecting the drivers moved each prediction."""
    in_logs: bool
    target: Floats
    """Of every row, in the same odds and with the `offsets`."""
    offsets: Floats
    """By series. With a season errors are always in logs, and a day without service must not rule that out."""
    least: float
    """The least ordinary `target`."""

    @property
    def weights(self) -> Floats:
        """Origins that score the same row err together, so a row counts once however often it is scored."""
        return np.asarray(1 / np.bincount(self.rows)[self.rows])


@np.errstate(divide="ignore", invalid="ignore")
def calibrate(
    pipeline: FittedPipeline, backtest: Backtest, predictions: Predicted, refits: Sequence[FitResult]
) -> Calibration:
    """`pipeline` is the one that was fitted on every row."""
    disturbed, spreads = pipeline.disturbed(), spreads_in(backtest, refits)
    answered = np.isfinite(predictions.true_drivers)
    usable = answered & _are_ordinary(pipeline, backtest, disturbed, knows_its_error=spreads is not None)
    errors = _measure(pipeline, backtest, predictions, usable, disturbed)
    if not backtest.scheme.looks_ahead:
        calibration = _without_horizon(pipeline.history, errors)
    else:
        own_view = np.empty(0) if spreads is None else spreads[usable]
        calibration = _by_horizon(pipeline, errors, disturbed, backtest.scheme.season, own_view)
    horizon = float(np.maximum(backtest.elapsed[answered], 1).max(initial=0))
    share = float(usable.sum() / max(answered.sum(), 1))
    if pipeline.transform(Season) and refits:  # an origin too early to see the season tried out another model
        share *= float(np.mean([refit.pipeline.transform(Season) is not None for refit in refits]))
    return calibration.model_copy(update={"horizon": horizon, "ordinary_share": share})


def _are_ordinary(pipeline: FittedPipeline, backtest: Backtest, disturbed: Disturbed, *, knows_its_error: bool) -> Mask:
    """Whether no shock or event lay between each scored row and its origin, or held either of them."""
    panel, rows = pipeline.history, backtest.scheme.scored
    origins = rows_before(panel, panel.group[rows], panel.time[rows] - backtest.elapsed + 2 * SLACK)

    def on_one_path(passing: Mask, lasting: Mask) -> Mask:
        moves = lasting.cumsum()
        return np.asarray(~passing[rows] & ~passing[origins] & (moves[rows] == moves[origins]))

    # A recovery can take years, and may be all that a backtest of months or days has seen. Its later part counts.
    began = np.maximum.accumulate(np.where(disturbed.passing & (panel.position > 0), 0, np.arange(len(panel))))
    year = rows_a_year(panel)
    acute = disturbed.passing & ((np.arange(len(panel)) - began <= ACUTE_YEARS * year) | (year == 1))
    events = pipeline.transform(Events)
    ordinary = on_one_path(*events.disturbed(panel)) if events else np.ones(len(rows), dtype=bool)
    if knows_its_error:
        return np.asarray(ordinary & ~acute[origins] & not_surprised(panel, backtest, origins, disturbed.passing))
    return np.asarray(ordinary & on_one_path(acute, disturbed.lasting))


def _measure(
    pipeline: FittedPipeline, backtest: Backtest, predictions: Predicted, usable: Mask, disturbed: Disturbed
) -> _Errors:
    panel, rows, looks_ahead = pipeline.history, backtest.scheme.scored[usable], backtest.scheme.looks_ahead
    has_season = bool(looks_ahead and backtest.scheme.season)

    def odds(values: Floats, at: Ints) -> Floats:
        bend = pipeline.bend(Paths(at, panel.group[at], panel.time[at, None], panel.drivers[at, None]))
        return bend.odds(values[:, None])[:, 0] if bend else values

    target = odds(panel.target, np.arange(len(panel)))
    offsets = log_offsets(panel, target) if has_season else np.zeros(len(panel.first_rows))
    target, offset = target + offsets[panel.series], offsets[panel.series[rows]]
    predicted = odds(predictions.true_drivers[usable], rows) + offset

    saturation = pipeline.transform(Saturation)
    has_odds = saturation is not None and bool(saturation.reciprocal.any())  # only logs can span those
    least = float(np.min(target, where=~disturbed.passing & ((target > 0) | (not has_odds)), initial=np.inf))
    is_bounded = has_odds or (pipeline.bounds.floor is not None and pipeline.bounds.floor >= 0)
    stays_positive = 0 < least < np.inf and is_bounded
    in_logs = has_season or (stays_positive and (looks_ahead or _logs_are_tighter(target[rows], predicted)))

    shifts = None
    if predictions.projected_drivers is not None and len(rows):
        projected = odds(predictions.projected_drivers[usable], rows) + offset
        shifts = np.nan_to_num(_distance(projected, predicted, in_logs=in_logs), posinf=0)
    distances = _distance(target[rows], predicted, in_logs=in_logs)
    return _Errors(rows, np.maximum(backtest.elapsed[usable], 1), distances, shifts, in_logs, target, offsets, least)


def _without_horizon(panel: Panel, errors: _Errors) -> Calibration:
    """One scale for every row, and the errors' own quantiles."""
    distances, groups = errors.distances, int(panel.group.max()) + 1
    guess = np.array([1.0 if len(distances) else panel.target.std()])
    scale = _scales(distances, errors.weights, np.zeros_like(errors.rows), guess, prior_is_evidence=False)[0]
    independent = len(np.unique(errors.rows))
    return Calibration(
        in_logs=errors.in_logs,
        scale=np.full(groups + 1, scale),
        projection_scale=np.zeros(groups + 1),
        growth=0,
        levels=LEVELS,
        multipliers=_multipliers(independent, distances / (scale or 1)),
        errors=independent,
        horizon=0,
        least_base=errors.least / 4 if errors.in_logs else 0,
    )


def _by_horizon(
    pipeline: FittedPipeline, errors: _Errors, disturbed: Disturbed, season: int | None, spreads: Floats
) -> Calibration:
    """A scale for each series, growing with the horizon. `spreads` are the method's own view of its errors, if any."""
    panel, distances, elapsed, in_logs = pipeline.history, errors.distances, errors.elapsed, errors.in_logs
    group, groups = panel.group[errors.rows], int(panel.group.max()) + 1
    inner = pipeline.stages[-1].target  # without the season, which is no surprise
    positive = inner if inner.min() > 0 else np.maximum(errors.target, errors.least)
    volatility = _volatility(panel, np.log(positive) if in_logs else errors.target, disturbed, in_logs=in_logs)
    # A series that stood still and was then missed must not seem infinitely surprising, or its whole pool would.
    volatility = np.maximum(volatility, means(distances, group, groups) / MOST_SURPRISE)
    growth = _growth(distances / volatility[group], elapsed, rows_a_year(panel))
    scale = _scales(distances / elapsed**growth, errors.weights, group, volatility, prior_is_evidence=True)

    scored, scored_series = len(np.unique(errors.rows)), max(len(np.unique(group)), 1)
    independent = scored / np.sqrt(scored_series)
    multipliers = _multipliers(independent, np.empty(0))
    if season and (first := pipeline.method.spread(panel, panel.last_rows, np.ones(groups))) is not None:
        # Errors along one path are much alike: a whole horizon of them is worth about three.
        each = 3 * scored / scored_series / elapsed.max(initial=3)
        # Whether a fare happened to rise in the backtest says nothing that its spread does not.
        is_tested = ~moves_in_steps(panel, inner)
        tested = is_tested[group]
        corrections = spread_corrections((distances / spreads)[tested], group[tested], groups, each, SPREAD_LEVEL)
        scale = first * np.where(is_tested, corrections, 1)
        scale *= _hidden_noise(pipeline) / np.interp(SPREAD_LEVEL, LEVELS, multipliers)
    scale = np.append(np.maximum(scale, _frozen_scales(panel, in_logs=in_logs)), scale.mean())
    shifts = errors.projection_shifts
    has_run = np.append(np.bincount(panel.group, panel.target != 0) > 0, True)  # 0 throughout gives an error no size
    return Calibration(
        in_logs=in_logs and not season,
        scale=scale * has_run,
        projection_scale=scale
        * has_run
        * (0 if shifts is None else np.mean(shifts / (scale[group] * elapsed**growth))),
        growth=growth,
        levels=LEVELS,
        multipliers=multipliers,
        errors=independent,
        horizon=0,
        least_base=errors.least / 4 if in_logs else 0,
        far_error=FAR_ERROR * step_years(panel) ** 0.5 if in_logs else None,
        seasonal=seasonal_errors(pipeline, errors.offsets, season, growth) if season else None,
    )


def _hidden_noise(pipeline: FittedPipeline) -> float:
    """A season that was fitted to under two cycles has absorbed the noise of every place that it saw only once."""
    season = pipeline.transform(Season)
    if season is None or season.target is None or not season.target.factors.any():
        return 1
    spare = int(pipeline.history.position.max()) - season.length - 1  # the rows beyond its factors, a level and a trend
    return float(np.sqrt(season.length / np.clip(spare, 1, season.length)))


def _distance(first: Floats, second: Floats, *, in_logs: bool) -> Floats:
    distance: Floats = (
        np.minimum(np.abs(np.log(np.fmax(first / second, 1e-9))), LARGEST_LOG_ERROR)
        if in_logs
        else np.abs(first - second)
    )
    return distance


def _logs_are_tighter(actual: Floats, predicted: Floats) -> bool:
    if not len(actual):
        return False
    relative = _distance(actual, predicted, in_logs=True).mean() * np.exp(np.log(actual).mean())
    return bool(relative < np.abs(actual - predicted).mean())


def _volatility(panel: Panel, level: Floats, disturbed: Disturbed, *, in_logs: bool) -> Floats:
    """How far each series' change typically lies from its usual change: a guess at the error before any backtest."""
    calm = ~(disturbed.passing | np.roll(disturbed.passing, 1) | disturbed.lasting) & (panel.position > 0)
    has_calm = np.bincount(panel.series, calm) > 0
    rows = np.flatnonzero(np.where(has_calm[panel.series], calm, panel.position > 0))
    gaps, group = panel.time[rows] - panel.time[rows - 1], panel.group[rows]
    sums = partial(np.bincount, group, minlength=len(panel.first_rows))
    changes, counts = level[rows] - level[rows - 1], sums()
    usual = sums(changes) / sums(gaps)
    surprises = sums(np.abs(changes - usual[group] * gaps) / np.sqrt(gaps))
    # The usual change uses up one change; a quarter of its size stands in, so that one change alone has a spread.
    volatility: Floats = (surprises + np.abs(usual) / 4) / counts
    if (is_new := counts == 0).any():  # a series with one row errs as its pool does, and its own trend is unknown
        size = np.ones(len(counts)) if in_logs else means(np.abs(level), panel.series, len(counts)).clip(1e-150)
        trends = (usual / size)[~is_new]
        doubt = np.median((volatility / size)[~is_new]) + np.abs(trends - np.median(trends)).mean()
        volatility[is_new] = doubt * size[is_new]
    return np.maximum(volatility, volatility.mean() / 10 if in_logs else 0) + 1e-150


def _frozen_scales(panel: Panel, *, in_logs: bool) -> Floats:
    """A series that has never moved shows no error, and yet it may move. Zero for the others."""
    low, high = (extreme.reduceat(panel.target, panel.first_rows) for extreme in (np.minimum, np.maximum))
    return np.where(low == high, FROZEN_ERROR * (1 if in_logs else np.abs(high)), 0)


def _growth(errors: Floats, elapsed: Floats, year: int) -> float:
    """The power of the horizon that the errors follow, shrunk toward the usual one."""
    steps, inverse, counts = np.unique(np.round(elapsed), return_inverse=True, return_counts=True)
    means = np.bincount(inverse, errors) / counts
    prior, most = (float(np.interp(year, ROWS_A_YEAR, each)) for each in (PRIOR_GROWTH, MOST_GROWTH))
    if len(steps) < 2 or not means.all():
        return prior
    slope = np.polyfit(np.log(steps), np.log(means), 1, w=np.sqrt(counts))[0]
    trust = len(errors) / (len(errors) + 100)
    return float(np.clip(trust * slope + (1 - trust) * prior, 0.3, most))


def _scales(errors: Floats, weights: Floats, group: Ints, volatility: Floats, *, prior_is_evidence: bool) -> Floats:
    """Each series' mean error, shrunk toward its volatility times the pool's ratio of error to volatility."""
    prior = PRIOR_ERRORS if prior_is_evidence or not len(errors) else 0
    ratio = ((weights * errors / volatility[group]).sum() + prior) / (weights.sum() + prior)
    totals, counts = (np.bincount(group, values, minlength=len(volatility)) for values in (weights * errors, weights))
    scale: Floats = (totals + PRIOR_ERRORS * ratio * volatility) / (counts + PRIOR_ERRORS)
    return scale


def _multipliers(independent: float, observed: Floats) -> Floats:
    """Quantiles of the absolute error over its mean: as observed where enough errors lie beyond, else as assumed."""
    from scipy.special import stdtrit

    mean_absolute = 1.103  # of Student's t with TAIL_FREEDOM degrees of freedom
    freedom = 1 / (1 / TAIL_FREEDOM + 1 / (2 * max(independent, 1)))
    assumed: Floats = stdtrit(freedom, (1 + LEVELS) / 2) / mean_absolute
    if not len(observed):
        return assumed
    beyond = len(observed) * (1 - LEVELS)
    trust = beyond**2 / (beyond**2 + 25)
    quantiles = np.quantile(observed, np.minimum(1, LEVELS * (1 + 1 / len(observed))))
    return np.maximum.accumulate(trust * quantiles + (1 - trust) * np.maximum(assumed, quantiles))
