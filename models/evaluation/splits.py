"""Every division of a table into rows to fit and rows to score."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from models.core.errors import InputError
from models.core.schema import Ints, Mask
from models.data.dataset import MIN_FITTED_ROWS, Dataset, before_last, long_enough
from models.data.paths import SLACK
from models.data.seasonality import planning_horizon, steps_per_year

SchemeName = Literal["rolling", "folds", "holdout"]

ORIGINS = 8
DEFAULT_FOLDS = 5
LONG_SERIES = 60  # times; beyond this a backtest looks 12 steps ahead instead of 5


@dataclass(frozen=True)
class Split:
    train: Ints
    test: Ints


@dataclass(frozen=True)
class Scheme:
    name: SchemeName
    description: str
    splits: list[Split]
    looks_ahead: bool
    """Whether the scored rows follow the fitted ones in time."""
    season: int | None = None
    """The steps that the seasonal baseline, and MASE, look back."""

    @cached_property
    def scored(self) -> Ints:
        """The scored rows, split after split. Rolling origins score a row once from each origin."""
        return np.concatenate([np.empty(0, dtype=np.intp), *(split.test for split in self.splits)])


def rolling_origins(dataset: Dataset, season: int | None = None, horizon: int | None = None) -> Scheme:
    """Up to eight of the latest origins: spread over a year if there is a season, and further apart in a long table."""
    time = dataset.panel.time
    times = np.unique(time)
    if season:
        horizon = horizon or planning_horizon(dataset.timeline, season)
        candidates = _over_the_year(len(times), horizon, season, steps_per_year(dataset.timeline, season))
    else:
        horizon = horizon or (12 if len(times) > LONG_SERIES else 5)
        stride = int(np.clip(len(times) // (4 * ORIGINS), 1, horizon))
        # One origin at least must reach the horizon, if the table allows.
        latest = len(times) - 1 - max(stride, min(horizon - stride * (ORIGINS - 1), len(times) // 2))
        candidates = np.arange(latest, -1, -stride)[: 4 * ORIGINS]
    splits = []
    for origin in candidates:
        reach = max(times[origin] + horizon, times[origin + 1]) + SLACK
        if split := _forward_split(dataset, time <= times[origin], time <= reach):
            splits.append(split)
        if len(splits) == ORIGINS:
            break
    origins = "1 rolling origin," if len(splits) == 1 else f"{len(splits)} rolling origins, each"
    description = f"{origins} forecasting up to {horizon} steps ahead"
    return Scheme("rolling", description, splits[::-1], looks_ahead=True)


def _over_the_year(times: int, horizon: int, season: int, per_year: float) -> Ints:
    """Latest first. They reach the whole horizon, unless that would leave too few rows to learn the season from."""
    earliest = min(max(2 * season, times // 2), 4 * times // 5) - 1
    span = max(ORIGINS - 1, per_year * (ORIGINS - 1) / ORIGINS)
    last = min(max(times - 1 - horizon, earliest + min(span, season)), times - 2)
    return np.unique(np.linspace(min(max(earliest, last - span), last), last, ORIGINS).round().astype(np.intp))[::-1]


def folds(dataset: Dataset, count: int, seed: int) -> Scheme:
    rows = len(dataset.panel)
    if count > rows or rows - -(-rows // count) < MIN_FITTED_ROWS:
        raise InputError("too_few_rows", f"{rows} rows cannot make {count} folds that each fit {MIN_FITTED_ROWS} rows.")
    fold = np.random.default_rng(seed).permutation(rows) % count
    splits = [_split(dataset, fold != number, fold == number) for number in range(count)]
    scorable = [split for split in splits if len(split.test)]
    return Scheme("folds", f"{count}-fold cross-validation", scorable, looks_ahead=False)


def holdout(dataset: Dataset, count: int, *, in_file_order: bool) -> Scheme:
    timed = dataset.timeline is not None
    if in_file_order or not timed:
        fitted, what = before_last(dataset.file_rows, count), f"{_counted(count, 'row')} of the file"
        split = _split(dataset, fitted, ~fitted) if fitted.sum() >= MIN_FITTED_ROWS else None
    else:
        fitted, what = before_last(dataset.panel.time, count), _counted(count, "time")
        split = _forward_split(dataset, fitted, ~fitted)
    if split is None or not len(split.test):
        raise InputError(
            "too_few_rows",
            f"Holding out the last {what} must leave at least {MIN_FITTED_ROWS} rows to fit, "
            "and a complete row of the same series to score.",
        )
    return Scheme("holdout", f"the last {what}, held out", [split], looks_ahead=timed)


def _counted(count: int, noun: str) -> str:
    return noun if count == 1 else f"{count} {noun}s"


def _split(dataset: Dataset, fitted: Mask, scored: Mask) -> Split:
    return Split(np.flatnonzero(fitted), np.flatnonzero(scored & dataset.complete))


def _forward_split(dataset: Dataset, fitted: Mask, within_reach: Mask) -> Split | None:
    started = long_enough(dataset.panel.group, fitted)
    split = _split(dataset, fitted & started, ~fitted & within_reach & started)
    return split if len(split.train) >= MIN_FITTED_ROWS and len(split.test) else None
