"""The season and the calendar as a transform: multiplicative factors on the target, and on drivers that have their own.

What the calendar says of each step is stored with the factors, so no answer depends on a later list of holidays.
"""

from dataclasses import replace
from functools import cached_property, partial
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from models.core.errors import InputError, Notice
from models.core.forecast import Forecast
from models.core.schema import Array, Count, Floats, Ints, Name
from models.data.panel import Panel, Paths
from models.data.paths import MAX_STEPS
from models.data.seasonality import MONTHLY, calendar_season
from models.spec import MAX_DRIVERS, MAX_SEASON, Recipe
from models.transforms.base import Transform
from models.transforms.season.calendars import holidays_of, kinds_of_days, period_regressors
from models.transforms.season.cycles import NO_REGRESSORS
from models.transforms.season.days import keys_of
from models.transforms.season.pattern import Pattern, fit_pattern

SEASON, CALENDAR = "season", "calendar"
"""The components: what comes round with the week and the year, and what holidays and working days add."""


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

        pattern_of = partial(fit_pattern, history, recipe=recipe, regressors=regressors, days=days)
        target = pattern_of(history.target, is_target=True)
        columns = zip(history.driver_names, history.drivers.T, strict=True)
        drivers = {
            name: found
            for name, values in columns
            if name not in history.switches and (found := pattern_of(values, is_target=False))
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
