"""How a seasonal forecast's error depends on the horizon and on the place in the season.

Sundays, holidays and Decembers are often less regular than the rest. That is noise of the step itself, which is most
of the error one step ahead and little of it a year ahead, so it is added in squares and not multiplied in.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from models.core.schema import Array, Floats, Frozen, Ints, Mask
from models.data.panel import Panel
from models.data.paths import MAX_STEPS
from models.data.series import means, medians
from models.data.smoothing import along_knots, log_offsets
from models.evaluation.backtest import Backtest
from models.pipeline.fitted import FittedPipeline
from models.pipeline.result import FitResult
from models.transforms.season.transform import Season
from models.transforms.shifts import by_group

KNOTS = np.geomspace(1, MAX_STEPS, 25).round(3)
NOISE_SHARE = 0.7  # of the squared error one step ahead
NOISE_CYCLES, NOISE_DAYS = 10, 730  # how far back the noise is measured
NOISE_PRIOR = 10  # rows
HOLIDAY_NOISE = 2.5  # against an ordinary day's, before any is seen
SPREAD_PRIOR = 1.15  # real series err by a little more than the simulated ones from which the spread was learnt
SPREAD_PRIOR_VARIANCE, ERROR_VARIANCE = 0.04, 0.3  # of its log, and of what one independent error says of that
LUCK = 0.4  # of a lone series' correction downward: one calm year of errors says little about the next
LONG_SHOCK = 0.25  # of the horizon: a shorter one is an ordinary mishap, which an interval should allow for


class SeasonalErrors(Frozen):
    """By group number. The last row serves groups that were not seen."""

    offsets: Array
    """Errors are measured in the logs of the values plus this."""
    knots: Array
    curves: Array
    """(groups + 1, knots) the error so many steps ahead, over that one step ahead."""
    noise: Array
    """(groups + 1, season + 1) by step modulo the season, and last on a holiday; 1 is usual."""
    holidays: list[int] = Field(max_length=100_000)
    """Their steps."""

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        groups, knots = self.offsets.size, self.knots.size
        shapes = self.offsets.shape, self.knots.shape, self.curves.shape, self.noise.shape[:-1]
        if shapes != ((groups,), (knots,), (groups, knots), (groups,)) or min(knots, self.noise.shape[-1]) < 2:
            raise ValueError("the seasonal errors' arrays do not fit together")
        return self

    def growth(self, group: Ints, time: Floats, elapsed: Floats) -> Floats:
        """The error at each `time`, over the usual one a step ahead."""
        noise = self.noise[group, _places(time, self.noise.shape[1] - 1, self.holidays)]
        squares = along_knots(self.knots, self.curves, group, elapsed) ** 2 + NOISE_SHARE * (noise**2 - 1)
        return np.sqrt(np.maximum(squares, 0))


def _places(time: Floats, season: int, holidays: list[int]) -> Ints:
    step = np.rint(time).astype(np.intp)
    return np.where(np.isin(step, holidays), season, step % season) if holidays else step % season


def seasonal_errors(pipeline: FittedPipeline, offsets: Floats, season: int, growth: float) -> SeasonalErrors:
    """The curves are the method's own where it has a view, and else the power `growth` of the horizon."""
    history, found = pipeline.stages[-1], pipeline.transform(Season)
    daily = history.timeline is not None and history.timeline.frequency == "day"
    holidays = list(found.holidays) if found and daily else []
    spreads = pipeline.method.spread(history, history.last_rows[:, None], KNOTS[None])
    curves = np.tile(KNOTS**growth, (len(offsets), 1)) if spreads is None else spreads / spreads[:, :1]
    noise = _noise(history, season, holidays, NOISE_DAYS if daily else NOISE_CYCLES * season)
    return SeasonalErrors(
        offsets=by_group(history, offsets, offsets.mean()),
        knots=KNOTS,
        curves=by_group(history, curves, curves.mean(axis=0)).round(3),
        noise=by_group(history, noise, noise.mean(axis=0)).round(3),
        holidays=holidays,
    )


def _noise(history: Panel, season: int, holidays: list[int], steps: int) -> Floats:
    """How far rows lie from the nearer of their neighbours, by place in the season, shrunk toward the pool's."""
    series, count = history.series, len(history.first_rows)
    moves = np.abs(np.diff(np.log(history.target + log_offsets(history, history.target)[series])))
    age = history.time[history.last_rows][series] - history.time
    rows = np.flatnonzero((history.position > 0) & (age > 0) & (age < steps))
    distance, series = np.minimum(moves[rows - 1], moves[rows]), series[rows]
    distance = np.minimum(distance, 10 * medians(distance, series, count)[series]) + 1e-9
    distance /= means(distance, series, count)[series]
    cells = series * (season + 1) + _places(history.time[rows], season, holidays)
    totals, counts = (np.bincount(cells, each, count * (season + 1)).reshape(count, -1) for each in (distance, None))
    prior, shared = np.append(np.ones(season), HOLIDAY_NOISE), np.sqrt(count)
    pool = (totals.sum(axis=0) / shared + NOISE_PRIOR * prior) / (counts.sum(axis=0) / shared + NOISE_PRIOR)
    return np.asarray((totals + NOISE_PRIOR * pool) / (counts + NOISE_PRIOR))


def spreads_in(backtest: Backtest, results: Sequence[FitResult]) -> Floats | None:
    """What the method said of its own error at each scored row; None if it has no view."""
    spreads = []
    for split, origin, result in zip(backtest.scheme.splits, backtest.origins or [], results, strict=False):
        history = result.pipeline.history
        spread = result.fitted.spread(history, origin, backtest.dataset.panel.time[split.test] - history.time[origin])
        if spread is None:
            return None
        spreads.append(spread)
    return np.concatenate(spreads) if spreads else None


def not_surprised(panel: Panel, backtest: Backtest, origins: Ints, passing: Mask) -> Mask:
    """The scored rows before which no long shock began. A method that knows its error knows it in a recovery too."""
    begins = passing & (~np.roll(passing, 1) | (panel.position == 0))
    lengths = np.bincount(begins.cumsum(), passing)[begins.cumsum()]
    shocks = (begins & (lengths > max(1, LONG_SHOCK * backtest.elapsed.max(initial=0)))).cumsum()
    return np.asarray(shocks[backtest.scheme.scored] == shocks[origins])


def spread_corrections(ratios: Floats, group: Ints, groups: int, independent: float, level: float) -> Floats:
    """By what to multiply each series' own spread, from the backtest's `ratios` of errors to spreads.

    `independent` is about how many independent errors a series has. The pool's correction is shrunk toward the usual
    one, and each series' toward the pool's, both by less where the difference is too large for chance.
    """

    def shrunk(difference: Floats, errors: Floats | float) -> Floats:
        variance = SPREAD_PRIOR_VARIANCE + difference**2 / 4
        return np.asarray(difference * errors * variance / (errors * variance + ERROR_VARIANCE))

    if not len(ratios):
        return np.full(groups, SPREAD_PRIOR)
    ratios = ratios.clip(1e-3, 1e3)
    scored, pooled = np.bincount(group, minlength=groups) > 0, np.quantile(ratios, level)
    tamed = np.minimum(ratios, 2 * pooled)
    own = np.log(np.where(scored, means(tamed, group, groups) / tamed.mean(), 1))
    pool = shrunk(np.log(pooled / SPREAD_PRIOR), independent * np.sqrt(scored.sum()))
    correction = pool + shrunk(own, independent)
    luck = LUCK / np.sqrt(scored.sum()) * np.minimum(correction, 0)
    return np.asarray(SPREAD_PRIOR * np.exp(correction - luck))
