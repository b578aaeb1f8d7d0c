"""Prediction intervals from out-of-sample errors.

Half an interval's width is multiplier(level) * scale(series) * steps ** growth, in logs for a positive series.
With a season, `seasonal_errors` takes the place of the power.
Errors that a shock or an event caused are left out: one lockdown must not widen every later interval.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from pydantic import Field

from models.core.schema import Array, Floats, Frozen, Ints, Mask
from models.data.panel import Panel, Paths
from models.data.paths import SLACK, rows_before
from models.data.series import means
from models.data.smoothing import log_offsets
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

DEFAULT_LEVEL = 0.8
LEVELS = np.array([*np.arange(20) / 20, 0.975, 0.99, 0.995, 0.999, 0.9999, 0.999999])
TAIL_FREEDOM = 3  # forecast errors have heavy tails: assume Student's t with at most so many degrees of freedom
PRIOR_GROWTH = 0.8  # between a random walk's 0.5 and a wrong trend's 1
PRIOR_ERRORS = 3  # a series' own volatility counts as so many backtest errors
LARGEST_LOG_ERROR = 2.0
FAR_ERROR = 0.04  # the usual mean error of a long forecast, in logs, over the root of its years
NEAR_STEPS = 5  # errors follow the power at least this far
MOST_SURPRISE = 30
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
        factor = np.exp(np.minimum(widths, 30))
        if self.seasonal:
            base = np.abs(values + self.seasonal.offsets[group])
            return values - base * (1 - 1 / factor), values + base * (factor - 1)
        return values / factor, values + np.maximum(values, self.least_base) * (factor - 1)


@np.errstate(divide="ignore", invalid="ignore")
def calibrate(
    pipeline: FittedPipeline, backtest: Backtest, predictions: Predicted, refits: Sequence[FitResult]
) -> Calibration:
    """`pipeline` is the one that was fitted on every row. Errors are measured in its odds, where it has a ceiling."""
    panel, disturbed, looks_ahead = pipeline.history, pipeline.disturbed(), backtest.scheme.looks_ahead
    answered = np.isfinite(predictions.true_drivers)
    origins = rows_before(
        panel, panel.group[backtest.scheme.scored], panel.time[backtest.scheme.scored] - backtest.elapsed + 2 * SLACK
    )
    spreads, season = spreads_in(backtest, refits), backtest.scheme.season if looks_ahead else None
    if spreads is None:
        usable = answered & _are_ordinary(backtest.scheme.scored, origins, disturbed)
    else:
        usable = answered & not_surprised(panel, backtest, origins, disturbed.passing)
        if events := pipeline.transform(Events):
            usable &= _are_ordinary(backtest.scheme.scored, origins, events.disturbed(panel))
    rows, elapsed = backtest.scheme.scored[usable], np.maximum(backtest.elapsed[usable], 1)

    def odds(values: Floats, at: Ints) -> Floats:
        bend = pipeline.bend(Paths(at, panel.group[at], panel.time[at, None], panel.drivers[at, None]))
        return (bend.odds(values[:, None])[:, 0] if bend else values) + offsets[panel.series[at]]

    offsets: Floats = np.zeros(len(panel.first_rows))
    target = odds(panel.target, np.arange(len(panel)))
    if season:  # errors follow the season in logs, so a day without service must not rule them out
        offsets = log_offsets(panel, target)
        target = target + offsets[panel.series]
    actual, predicted = target[rows], odds(predictions.true_drivers[usable], rows)
    saturation = pipeline.transform(Saturation)
    has_odds = saturation is not None and bool(saturation.reciprocal.any())  # only logs can span those
    least = float(np.min(target, where=~disturbed.passing & ((target > 0) | (not has_odds)), initial=np.inf))
    is_bounded = has_odds or (pipeline.bounds.floor is not None and pipeline.bounds.floor >= 0)
    stays_positive = 0 < least < np.inf and is_bounded
    in_logs = bool(season) or (stays_positive and (looks_ahead or _logs_are_tighter(actual, predicted)))
    errors = _distance(actual, predicted, in_logs=in_logs)
    group, groups = panel.group[rows], int(panel.group.max()) + 1
    # Origins that score the same row err together, so a row counts once however often it is scored.
    weights = 1 / np.bincount(rows)[rows]

    if looks_ahead:
        inner = pipeline.stages[-1].target  # without the season, which is no surprise
        levels = np.log(inner if inner.min() > 0 else np.maximum(target, least)) if in_logs else target
        volatility = _volatility(panel, levels, disturbed, in_logs=in_logs)
        # A series that stood still and was then missed must not seem infinitely surprising, or its whole pool would.
        volatility = np.maximum(volatility, means(errors, group, groups) / MOST_SURPRISE)
        growth = _growth(errors / volatility[group], elapsed)
    else:
        volatility, growth = np.full(groups, panel.target.std() if not len(errors) else 1.0), 0.0
        group = np.zeros_like(group)

    def scale_of(distances: Floats) -> Floats:
        scale = _scales(distances / elapsed**growth, weights, group, volatility, prior_is_evidence=looks_ahead)
        return np.append(scale, scale.mean()) if looks_ahead else np.full(groups + 1, scale[0])

    independent = len(np.unique(rows)) / (np.sqrt(len(np.unique(group))) if looks_ahead and len(rows) else 1)
    scale = scale_of(errors)
    multipliers = _multipliers(independent, np.empty(0) if looks_ahead else errors / (scale[0] or 1))
    if season and (first := pipeline.method.spread(panel, panel.last_rows, np.ones(groups))) is not None:
        ratios = errors / (np.empty(0) if spreads is None else spreads[usable])
        # Errors along one path are much alike: a whole horizon of them is worth about three.
        each = 3 * len(np.unique(rows)) / len(np.unique(group)) / max(3, elapsed.max()) if len(rows) else 0
        own = first * spread_corrections(ratios, group, groups, each, SPREAD_LEVEL)
        scale = np.append(own, own.mean()) / np.interp(SPREAD_LEVEL, LEVELS, multipliers)
    if looks_ahead:
        scale[:-1] = np.maximum(scale[:-1], _frozen_scales(panel, in_logs=in_logs))
    projection_scale = np.zeros_like(scale)
    if predictions.projected_drivers is not None and len(errors):
        shifts = np.nan_to_num(
            _distance(odds(predictions.projected_drivers[usable], rows), predicted, in_logs=in_logs), posinf=0
        )
        projection_scale = scale * np.mean(shifts / (scale[group] * elapsed**growth))
    return Calibration(
        in_logs=in_logs and not season,
        scale=scale,
        projection_scale=projection_scale,
        growth=growth,
        levels=LEVELS,
        multipliers=multipliers,
        errors=independent,
        horizon=np.maximum(backtest.elapsed[answered], 1).max(initial=0),
        least_base=least / 4 if in_logs else 0,
        far_error=FAR_ERROR * step_years(panel) ** 0.5 if in_logs and looks_ahead else None,
        seasonal=seasonal_errors(pipeline, offsets, season, growth) if season else None,
    )


def _are_ordinary(rows: Ints, origins: Ints, disturbed: Disturbed) -> Mask:
    """Whether each scored row and its origin lie on one undisturbed path."""
    moves = disturbed.lasting.cumsum()
    return np.asarray(~disturbed.passing[rows] & ~disturbed.passing[origins] & (moves[rows] == moves[origins]))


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


def _growth(errors: Floats, elapsed: Floats) -> float:
    """The power of the horizon that the errors follow, shrunk toward the usual one."""
    steps, inverse, counts = np.unique(np.round(elapsed), return_inverse=True, return_counts=True)
    means = np.bincount(inverse, errors) / counts
    if len(steps) < 2 or not means.all():
        return PRIOR_GROWTH
    slope = np.polyfit(np.log(steps), np.log(means), 1, w=np.sqrt(counts))[0]
    trust = len(errors) / (len(errors) + 100)
    return float(np.clip(trust * slope + (1 - trust) * PRIOR_GROWTH, 0.3, 1.1))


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
