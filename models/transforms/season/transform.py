"""The season and the calendar as a transform: multiplicative factors on the target, and on drivers that have their own.

What the calendar says of each step is stored with the factors, so no answer depends on a later list of holidays.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from models.core.errors import InputError, Notice
from models.core.forecast import Forecast
from models.core.schema import Array, Count, Floats, Ints, Name
from models.data.panel import Panel, Paths
from models.data.paths import MAX_STEPS, kept_by_place
from models.data.seasonality import MONTHLY, calendar_season
from models.spec import MAX_DRIVERS, MAX_SEASON, Recipe
from models.transforms.base import Transform
from models.transforms.season.calendars import holidays_of, kinds_of_days, period_regressors
from models.transforms.season.cycles import NO_REGRESSORS
from models.transforms.season.days import keys_of
from models.transforms.season.pattern import Pattern, fit_pattern
from models.transforms.shifts import Rescaling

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
            adjusted = self._removing(self.target, group, time)(target)
            never_negative = np.minimum.reduceat(target, history.first_rows)[history.series] >= 0
            target = np.where(never_negative, np.maximum(adjusted, 0), adjusted)
        drivers = _rescaled(history.drivers, history, self._on_drivers(1, group, time))
        return replace(history, target=target, drivers=drivers)

    def remove_from_drivers(self, paths: Paths, history: Panel) -> Paths:
        if not self.drivers:
            return paths
        drivers = _rescaled(paths.drivers, history, self._off_drivers(paths.group[:, None], paths.time))
        return Paths(paths.origin, paths.group, paths.time, drivers, paths.events)

    def restore_drivers(self, paths: Paths, history: Panel) -> Floats:
        return _rescaled(paths.drivers, history, self._on_drivers(-1, paths.group[:, None], paths.time))

    def restore(self, forecast: Forecast, paths: Paths, history: Panel) -> Forecast:
        for name, restoring in self._restorings(paths.group[:, None], paths.time):
            forecast = forecast.revised(name, restoring(forecast.value))
        return forecast

    def in_season(self, name: str, values: Floats, group: Ints, start: Floats, time: Floats) -> Floats:
        """A driver's path that was grown from its value at `start`, moved to the season of each `time`."""
        if (pattern := self.drivers.get(name)) is None:
            return values
        then, now = (np.add(*self.effects(pattern, group[:, None], each)) for each in (start[:, None], time))
        return pattern.removing(group[:, None], then - now)(values)

    def _removing(self, pattern: Pattern, group: Ints, time: Floats, sign: int = 1) -> Rescaling:
        return pattern.removing(group, sign * np.add(*self.effects(pattern, group, time)))

    def _on_drivers(self, sign: int, group: Ints, time: Floats) -> dict[str, Rescaling]:
        return {name: self._removing(pattern, group, time, sign) for name, pattern in self.drivers.items()}

    @cached_property
    def _off_drivers(self) -> Callable[[Ints, Floats], dict[str, Rescaling]]:
        return kept_by_place(partial(self._on_drivers, 1))

    @cached_property
    def _restorings(self) -> Callable[[Ints, Floats], list[tuple[str, Rescaling]]]:
        def by_component(group: Ints, time: Floats) -> list[tuple[str, Rescaling]]:
            if (target := self.target) is None:
                return []
            season, calendar = self.effects(target, group, time)
            found = [(SEASON, target.removing(group, -season)), (CALENDAR, target.removing(group, -calendar))]
            closed = target.closed[group, np.rint(time).astype(np.intp) % self.length]
            return [*found, (SEASON, Rescaling(1 - closed, 0 * closed))] if closed.any() else found

        return kept_by_place(by_component)


def _rescaled(drivers: Floats, history: Panel, by_name: dict[str, Rescaling]) -> Floats:
    drivers = drivers.copy() if by_name else drivers
    for column, name in enumerate(history.driver_names):
        if name in by_name:
            drivers[..., column] = by_name[name](drivers[..., column])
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
