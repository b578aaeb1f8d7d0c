"""The season and the calendar as a transform: multiplicative factors on the target, and on drivers that have their own.

What the calendar says of each step is stored with the factors, so no answer depends on a later list of holidays.
"""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from models.core.errors import InputError, Notice
from models.core.forecast import Forecast
from models.core.schema import Array, Count, Floats, Frozen, Ints, Mask, Name
from models.data.panel import Panel, Paths
from models.data.paths import MAX_STEPS
from models.data.seasonality import MONTHLY, calendar_season
from models.data.series import differences
from models.data.smoothing import OFTEN, log_offsets
from models.spec import MAX_DRIVERS, MAX_SEASON, Recipe
from models.transforms.base import Transform
from models.transforms.season.calendars import Days, holidays_of, kinds_of_days, period_regressors
from models.transforms.season.cycles import NO_REGRESSORS, Regressors, fit_cycle
from models.transforms.season.days import YEARS, fit_days, keys_of
from models.transforms.shifts import by_group

SEASON, CALENDAR = "season", "calendar"
"""The components: what comes round with the week and the year, and what holidays and working days add."""

# The cycles that are read, and the weight that each keeps as it ages.
YEARLY_CYCLES, YEARLY_MEMORY = 10, 0.7
WEEKLY_CYCLES, WEEKLY_MEMORY = 26, 0.9
TARGET_SIGNIFICANCE = 0.01
DRIVER_SIGNIFICANCE = 1e-4  # a table has many drivers, and most are smooth
CLOSED_CYCLES = 4
DECIMALS = 5
LARGEST_EFFECT = 30  # in logs


class Pattern(Frozen):
    """One column's effects in logs, by group number. The last row, the pool's mean, serves unseen groups."""

    offsets: Array
    """Added before taking logs."""
    factors: Array
    """(groups + 1, length) by step modulo the season's length."""
    coefficients: Array
    """(groups + 1, regressors)"""
    tables: list[Array] = Field(max_length=10)
    """For each of the season's keys, (groups + 1, kinds). The last is the yearly profile."""
    closed: Array
    """(groups + 1, length) 1 where there is no service, so that the value is 0."""

    def adjust(self, values: Floats, group: Ints, effect: Floats) -> Floats:
        offset = self.offsets[group]
        adjusted = (values + offset) * np.exp(-effect.clip(-LARGEST_EFFECT, LARGEST_EFFECT)) - offset
        return np.where(effect == 0, values, adjusted)


class Season(Transform):
    kind: Literal["season"] = "season"
    reads: ClassVar[tuple[str, ...]] = ("season", "holidays")

    length: Count = Field(ge=2, le=MAX_SEASON)
    regressors: Array
    """(steps, regressors) for quarters, months and four-week periods."""
    keys: list[Array] = Field(max_length=10)
    """For days and weeks, each step's kind in each of a pattern's tables."""
    holidays: dict[int, Name]
    """By step."""
    target: Pattern | None
    drivers: dict[Name, Pattern] = Field(max_length=MAX_DRIVERS)

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if self.regressors.ndim != 2 or any(key.ndim != 1 or not len(key) or key.min() < 0 for key in self.keys):
            raise ValueError("the season's calendar is misshapen")
        for pattern in filter(None, (self.target, *self.drivers.values())):
            rows = pattern.offsets.size
            arrays = (pattern.offsets, pattern.factors, pattern.closed, pattern.coefficients, *pattern.tables)
            widths = (self.length, self.length, self.regressors.shape[1], *(int(key.max()) + 1 for key in self.keys))
            if [array.shape for array in arrays] != [(rows,), *((rows, width) for width in widths)]:
                raise ValueError("the season's arrays do not fit its calendar")
        return self

    @classmethod
    def fit(cls, history: Panel, recipe: Recipe) -> Self | None:
        if not recipe.season or history.timeline is None:
            return None
        timeline, length = history.timeline, int(recipe.season)
        regressors, days = NO_REGRESSORS, None
        if calendar_season(timeline):
            # A round number, so that a backtest's origins share one calendar.
            count = 256 * int((history.time.max() + MAX_STEPS) // 256 + 1)
            if timeline.steps_per_year > MONTHLY:
                days = kinds_of_days(timeline, recipe.holidays, count)
            elif length == calendar_season(timeline):
                regressors = period_regressors(timeline, length, recipe.holidays, count)

        def pattern_of(values: Floats, significance: float) -> Pattern | None:
            return _fit_pattern(history, values, recipe, regressors, days, significance)

        target = pattern_of(history.target, TARGET_SIGNIFICANCE)
        columns = zip(history.driver_names, history.drivers.T, strict=True)
        drivers = {
            name: found
            for name, values in columns
            if name not in history.switches and (found := pattern_of(values, DRIVER_SIGNIFICANCE))
        }
        if target is None and not drivers:
            return None
        return cls(
            length=length,
            regressors=regressors.values,
            keys=[key * 1.0 for key in keys_of(days)] if days else [],
            holidays=days.names if days else {},
            target=target,
            drivers=drivers,
        )

    @cached_property
    def _kinds(self) -> list[Ints]:
        return [key.astype(np.intp) for key in self.keys]

    def effects(self, pattern: Pattern, group: Ints, time: Floats) -> tuple[Floats, Floats]:
        """The season's and the calendar's, in logs. `group` broadcasts against `time`."""
        step = np.rint(time).astype(np.intp)
        season = pattern.factors[group, step % self.length]
        calendar = (pattern.coefficients[group] * self.regressors.take(step, axis=0, mode="clip")).sum(axis=-1)
        if self.keys:
            pairs = zip(pattern.tables, self._kinds, strict=True)
            *holidays, profile = (table[group, kinds.take(step, mode="clip")] for table, kinds in pairs)
            season, calendar = season + profile, calendar + sum(holidays)
        return season, calendar

    def remove(self, history: Panel) -> Panel:
        group, time, target = history.group, history.time, history.target
        if self.target:
            adjusted = self.target.adjust(target, group, np.add(*self.effects(self.target, group, time)))
            never_negative = np.minimum.reduceat(target, history.first_rows)[history.series] >= 0
            target = np.where(never_negative, np.maximum(adjusted, 0), adjusted)
        return replace(history, target=target, drivers=self._adjust_drivers(history.drivers, history, group, time, 1))

    def remove_from_drivers(self, paths: Paths, history: Panel) -> Paths:
        if not self.drivers:
            return paths
        return replace(paths, drivers=self._adjust_drivers(paths.drivers, history, paths.group[:, None], paths.time, 1))

    def restore_drivers(self, paths: Paths, history: Panel) -> Floats:
        return self._adjust_drivers(paths.drivers, history, paths.group[:, None], paths.time, -1)

    def restore(self, forecast: Forecast, paths: Paths, history: Panel) -> Forecast:
        if self.target:
            group = paths.group[:, None]
            for name, effect in zip((SEASON, CALENDAR), self.effects(self.target, group, paths.time), strict=True):
                forecast = forecast.revised(name, self.target.adjust(forecast.value, group, -effect))
            if (closed := self.target.closed[group, np.rint(paths.time).astype(np.intp) % self.length]).any():
                forecast = forecast.revised(SEASON, np.where(closed, 0, forecast.value))
        return forecast

    def in_season(self, name: str, values: Floats, group: Ints, start: Floats, time: Floats) -> Floats:
        """A driver's path that was grown from its value at `start`, moved to the season of each `time`."""
        if (pattern := self.drivers.get(name)) is None:
            return values
        then, now = (np.add(*self.effects(pattern, group[:, None], each)) for each in (start[:, None], time))
        return pattern.adjust(values, group[:, None], then - now)

    def _adjust_drivers(self, drivers: Floats, history: Panel, group: Ints, time: Floats, sign: int) -> Floats:
        drivers = drivers.copy() if self.drivers else drivers
        for column, name in enumerate(history.driver_names):
            if pattern := self.drivers.get(name):
                effect = sign * np.add(*self.effects(pattern, group, time))
                drivers[..., column] = pattern.adjust(drivers[..., column], group, effect)
        return drivers


def check_calendar(panel: Panel, recipe: Recipe) -> list[Notice]:
    """Refuse holidays that cannot be used, and suggest them where they are missed."""
    timeline = panel.timeline if recipe.season and calendar_season(panel.timeline) else None
    if recipe.holidays:
        if timeline is None:
            message = "`holidays` needs a table of quarters, months, weeks or days, and a `season` that is not false."
            raise InputError("setting_without_effect", message)
        holidays_of(recipe.holidays, 2000, 2000)
    elif timeline and timeline.frequency == "day":
        message = 'Days are forecast better with public holidays. Set `holidays` to a code such as "US" or "GB-ENG".'
        return [Notice("no_holidays", message)]
    return []


def _moves_in_steps(history: Panel, values: Floats) -> Mask:
    """The series that seldom move, and then mostly one way. A fare that rises every January has no season."""
    changes = differences(history, values)
    moves, net, gross = (np.bincount(history.series, each) for each in (changes != 0, changes, np.abs(changes)))
    return np.asarray((moves < OFTEN * np.bincount(history.series)) & (np.abs(net) >= gross / 2))


def _fit_pattern(
    history: Panel, values: Floats, recipe: Recipe, regressors: Regressors, days: Days | None, significance: float
) -> Pattern | None:
    offsets = log_offsets(history, values)
    logs, step = np.log(values + offsets[history.series]), np.rint(history.time).astype(np.intp)
    count, length, pooling = len(offsets), int(recipe.season or 0), recipe.changes.pooling
    longest = int(history.position.max()) + 1
    if longest < 4 or (days is None and longest < length + 3):
        return None
    tables, found = list[Floats](), np.zeros(count, dtype=bool)
    factors: Floats = np.zeros((count, length))
    coefficients: Floats = np.zeros((count, regressors.values.shape[1]))
    if days:
        tables, found = _fit_tables(history, logs, step, days, pooling=pooling)
        logs = logs - sum(table[history.series, key[step]] for table, key in zip(tables, keys_of(days), strict=True))
        # A target's holidays were asked for. A driver's must show, or it would be given noise.
        found |= bool(days.names) and significance == TARGET_SIGNIFICANCE
    if days is None or abs(length - days.per_year) > 1:  # else the profile is the cycle
        cycles, memory = (WEEKLY_CYCLES, WEEKLY_MEMORY) if days else (YEARLY_CYCLES, YEARLY_MEMORY)
        rows = history.last_rows[:, None] + np.arange(1 - min(cycles * length, longest), 1)
        rows = np.maximum(rows, history.first_rows[:, None])
        cycle = fit_cycle(
            logs[rows], step[rows], length, regressors, memory=memory, significance=significance, pooling=pooling
        )
        factors, coefficients, found = cycle.factors, cycle.coefficients, found | cycle.found
    found = found & ~_moves_in_steps(history, values)
    if not found.any():
        return None

    def stored(effects: Floats) -> Floats:
        effects = effects * found[:, None]
        return by_group(history, effects, effects.mean(axis=0)).round(DECIMALS) + 0.0  # adding 0 turns -0.0 into 0.0

    return Pattern(
        offsets=by_group(history, offsets, offsets.mean()),
        factors=stored(factors),
        closed=by_group(history, _closed(history, values, step, length) & found[:, None]),
        coefficients=stored(coefficients),
        tables=[stored(table) for table in tables],
    )


def _closed(history: Panel, values: Floats, step: Ints, length: int) -> Mask:
    """The places in the cycle that have lately always been 0, in series that are seldom 0 elsewhere."""
    recent = step > step[history.last_rows][history.series] - CLOSED_CYCLES * length
    cells, size = (history.series * length + step % length)[recent], len(history.first_rows) * length
    rows, zeros = (np.bincount(cells, each, size).reshape(-1, length) for each in (None, values[recent] == 0))
    closed = (zeros == rows) & (rows > 1)
    return np.asarray(closed & ((zeros * ~closed).sum(axis=1) < 0.1 * (rows * ~closed).sum(axis=1))[:, None])


def _fit_tables(history: Panel, logs: Floats, step: Ints, days: Days, *, pooling: bool) -> tuple[list[Floats], Mask]:
    week = max(1, round(7 / days.days_a_step))
    width = week * (min(int(YEARS * days.per_year), int(np.ptp(step)) + 1, int(step.max()) + 1) // week)
    first, count = int(step.max()) + 1 - width, len(history.first_rows)
    if not width:
        return [np.zeros((count, key.max() + 1)) for key in keys_of(days)], np.zeros(count, dtype=bool)
    grid, seen, rows = np.zeros((count, width)), np.zeros((count, width), dtype=bool), step >= first
    cells = history.series[rows], step[rows] - first
    grid[cells], seen[cells] = logs[rows], True
    effects = fit_days(grid, seen, first, days, week)
    tables, found = effects.tables, effects.found
    # A series borrows from the longer ones until it has two years of its own.
    lacking = np.clip(2 - seen.sum(axis=1) / days.per_year, 0, 1)
    if pooling and (lenders := lacking < lacking.min() + 0.01).any() and lacking.min() < 1:
        share = np.where(lenders, 0, lacking - lacking.min())[:, None]
        tables = [share * table[lenders].mean(axis=0) + (1 - share) * table for table in tables]
        found = found | ((share[:, 0] > 0.5) & (found[lenders].mean() > 0.5))
    return tables, found
