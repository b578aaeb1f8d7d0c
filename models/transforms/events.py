"""Things that are on or off: declared events, 0/1 drivers and the labels of a text driver.

Each moves the target by a percentage of its own while it is on. It has no momentum and no trend, so the method sees
neither its column nor its effect.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from models.core.errors import InputError, listing
from models.core.forecast import Forecast, Interval
from models.core.schema import Count, Floats, Frozen, Ints, Mask, Name, Number
from models.core.table import name_key
from models.data.cells import label_key
from models.data.episodes import FIRST_HALF_LIFE
from models.data.event_sizes import FEW_RUNS, cycles, event_scale, measure_events, runs_of
from models.data.hierarchy import find_aggregates
from models.data.outliers import ZERO, lagged_change, recent_rows, rows_a_year
from models.data.panel import Occurrence, Panel, Paths
from models.data.paths import SLACK
from models.spec import Event, Period, Recipe
from models.transforms.base import Disturbed, Transform
from models.transforms.shifts import StepFunction, StoredShiftScale, Vector, by_group

HOLDS, LAPSES = 0, -1
STOPS = np.log(5 * ZERO)  # a size that rounds to -100.0% leaves nothing at all
REGULAR = 0.5  # a driver repeats with a cycle if that gets it wrong less than so many times as often as anything else


class Window(Frozen):
    """When a declared event is on, in steps."""

    first: Number
    last: Number | None
    groups: list[Annotated[Count, Field(ge=0)]] | None = None

    def holds(self, group: Ints, time: Floats) -> Mask:
        return Occurrence("", self.first, self.last, None, self.groups).holds(group, time)


class Effect(Frozen):
    name: Name
    windows: list[Window] = Field(default=[])
    driver: Name | None = None
    label: Count | None = None
    """For a text driver, the number of the label. A 0/1 driver has none."""
    source: Literal["learnt", "stated", "unknown"] = "unknown"
    size: Vector = np.zeros(1)
    """By group number: a shift on the series' scale. A stated size is always the log of a factor."""
    excess: StepFunction = StepFunction(group=[], time=[], value=[])
    """What an uneven event added to its size, row by row. While it lasts, it goes on as it was in the last row."""

    @property
    def groups(self) -> list[int] | None:
        """Those that it was declared for; None for all."""
        named = [window.groups for window in self.windows]
        return None if not named or None in named else sorted({group for each in named for group in each or ()})

    def on(self, group: Ints, time: Floats, drivers: Floats, names: Sequence[str]) -> Floats:
        if self.driver is None:
            on = np.zeros(time.shape)
            for window in self.windows:
                on[window.holds(group, time)] = 1
            return on
        values = drivers[..., names.index(self.driver)]
        return values if self.label is None else (values == self.label).astype(float)


class Events(Transform):
    kind: Literal["events"] = "events"
    effects: list[Effect] = Field(max_length=2000)
    scale: StoredShiftScale
    continues: dict[Name, Annotated[Count, Field(ge=LAPSES, le=400)]]
    """How each driver is projected: 0 holds its last value, -1 gives its usual one, and more is a cycle to repeat."""

    reads = ("events",)

    @classmethod
    def fit(cls, history: Panel, recipe: Recipe) -> Self | None:
        if history.timeline is None:
            return None
        drivers = history.switches
        effects = [
            *_declared(history, recipe.events),
            *(each for name in drivers for each in _of_driver(history, name)),
        ]
        if not effects:
            return None
        on = np.column_stack([_on_in(history, effect) for effect in effects])
        is_stated = np.array([effect.source == "stated" for effect in effects])
        stated = np.array([effect.size[0] for effect in effects])
        passes = np.array([all(window.last is not None for window in effect.windows) for effect in effects])
        scale = event_scale(history, on[:, passes])
        # Where a shift is not a percentage, what is stated is taken out beforehand.
        unlogged = np.exp(on @ stated * ~scale.logged[history.series]).clip(ZERO)
        measured = measure_events(
            replace(_without(history, drivers), target=history.target / unlogged),
            scale,
            on * (~is_stated | scale.logged[history.series, None]),
            np.where(is_stated, stated, np.nan),
            passes,
        )
        for number, effect in enumerate(effects):
            size = by_group(history, measured.sizes[:-1, number], measured.sizes[-1, number])
            size = size.clip(*_allowed(recipe, effect))
            excess = StepFunction.through(history, measured.excess[:, number])
            source = "learnt" if measured.is_learnt[number] else effect.source
            effects[number] = effect.model_copy(update={"size": size, "excess": excess, "source": source})
        continues = {name: _how_it_continues(history, name) for name in drivers}
        return cls(effects=effects, scale=StoredShiftScale.of(history, scale), continues=continues)

    @property
    def reserved(self) -> tuple[str, ...]:
        return tuple(self.continues)

    @property
    def flags(self) -> list[str]:
        """The 0/1 drivers."""
        return [effect.driver for effect in self.effects if effect.driver and effect.label is None]

    def remove(self, history: Panel) -> Panel:
        group, shifts, factors = history.group, np.zeros(len(history)), np.zeros(len(history))
        logged = np.array(self.scale.logged)[group]
        for effect in self.effects:
            shift = _on_in(history, effect) * (effect.size[group] + effect.excess.at(group, history.time))
            is_factor = ~logged & (effect.source == "stated")
            shifts, factors = shifts + shift * ~is_factor, factors + shift * is_factor
        target = self.scale.taken_off(history.target / np.exp(factors).clip(ZERO), group, shifts)
        never_negative = np.minimum.reduceat(history.target, history.first_rows)[history.series] >= 0
        return replace(_without(history, self.reserved), target=np.where(never_negative, target.clip(0), target))

    def remove_from_drivers(self, paths: Paths, history: Panel) -> Paths:
        return replace(paths, drivers=paths.drivers[..., _others(history, self.reserved)])

    def restore(self, forecast: Forecast, paths: Paths, history: Panel) -> Forecast:
        for effect, shifts in self._shifts(paths, history):
            forecast = self._with(forecast, effect, paths.group[:, None], shifts)
        return forecast

    @cached_property
    def can_stop(self) -> bool:
        return any(effect.size.min() <= STOPS for effect in self.effects)

    def stops(self, paths: Paths, history: Panel) -> Iterator[Mask]:
        """Where each event leaves nothing."""
        logged = np.array(self.scale.logged)[paths.group[:, None]]
        for effect, shifts in self._shifts(paths, history):
            yield (shifts <= STOPS) & (logged | (effect.source == "stated"))

    def _shifts(self, paths: Paths, history: Panel) -> Iterator[tuple[Effect, Floats]]:
        group, time = paths.group[:, None], paths.time
        planned = {name_key(each.name): each for each in paths.events}
        for effect in self.effects:
            if plan := planned.get(name_key(effect.name)):
                # A scenario's dates take the place of those that have yet to come.
                begun = [window for window in effect.windows if window.first < history.time.max() + SLACK]
                effect = effect.model_copy(update={"windows": begun})
            on = effect.on(group, time, paths.drivers, history.driver_names)
            if plan and all(window.last is not None for window in effect.windows):
                on = on * ~plan.holds(group, time)
            if on.any():
                yield effect, on * (effect.size[group] + effect.excess.at(group, time))
        for plan in paths.events:
            if plan.log_factor is None:
                effect = self.named(plan.name)[-1]
                yield effect, plan.holds(group, time) * effect.size[group]

    def restore_drivers(self, paths: Paths, history: Panel) -> Floats:
        drivers, origin = paths.drivers.copy(), paths.origin[:, None]
        for name, cycle in self.continues.items():
            column = history.driver_names.index(name)
            past = history.drivers[:, column]
            if cycle == LAPSES:
                drivers[..., column] = _usual(past)
            else:
                back = (history.time[origin] - paths.time).round().astype(np.intp) % max(cycle, 1)
                drivers[..., column] = past[origin - np.minimum(back, history.position[origin])]
        return drivers

    def widen(self, interval: Interval, paths: Paths, history: Panel) -> Interval:
        """An uneven event that is still on in the last row may well outlive its end, as lockdowns did."""
        group = paths.group[:, None]
        for effect in self._uneven:
            end = history.time[paths.origin[:, None]]
            excess = effect.excess.at(group, end)
            is_over = effect.on(group, paths.time, paths.drivers, history.driver_names) == 0
            fading = 0.5 ** (np.maximum(paths.time - end, 0) / (FIRST_HALF_LIFE * rows_a_year(history)))
            left = (effect.size[group] + excess) * (excess != 0) * is_over * fading
            interval = interval._replace(
                lower=self.scale.adding(group, np.minimum(left, 0))(interval.lower),
                upper=self.scale.adding(group, np.maximum(left, 0))(interval.upper),
            )
        return interval

    @cached_property
    def _uneven(self) -> list[Effect]:
        return [effect for effect in self.effects if effect.excess.value.size]

    def disturbed(self, history: Panel) -> Disturbed:
        """An origin cannot know the size of an event that it has not seen, unless that is stated or often seen."""
        passing, lasting = np.zeros((2, len(history)), dtype=bool)
        for effect in self.effects:
            switches = np.nan_to_num(lagged_change(history, _on_in(history, effect))) != 0
            is_rare = np.bincount(history.series, switches)[history.series] <= 2 * FEW_RUNS
            passing |= effect.excess.at(history.group, history.time) != 0
            lasting |= switches & is_rare & (effect.source != "stated")
        return Disturbed(passing, lasting)

    def named(self, name: str) -> list[Effect]:
        return [effect for effect in self.effects if name_key(effect.name) == name_key(name)]

    def _with(self, forecast: Forecast, effect: Effect, group: Ints, shifts: Floats) -> Forecast:
        value = forecast.value
        shifted = value * np.exp(shifts) if effect.source == "stated" else self.scale.adding(group, shifts)(value)
        return forecast.revised(effect.driver or effect.name, shifted)


def with_stated_events(forecast: Forecast, paths: Paths) -> Forecast:
    """A scenario's events of a stated size, which any model can take."""
    for plan in paths.events:
        if plan.log_factor is not None:
            on = plan.holds(paths.group[:, None], paths.time)
            forecast = forecast.revised(plan.name, forecast.value * np.exp(on * plan.log_factor))
    return forecast


def stated_stops(paths: Paths) -> Iterator[Mask]:
    """Where each of those leaves nothing."""
    for plan in paths.events:
        if plan.log_factor is not None and plan.log_factor <= STOPS:
            yield plan.holds(paths.group[:, None], paths.time)


def check_events(history: Panel, recipe: Recipe) -> None:
    """Refuse an event that has no size, and no rows to learn one from."""
    if history.timeline is None:
        raise InputError("needs_time", "`events` need a `time` column. Without time, use a driver of 0 and 1.")
    if taken := [each.name for each in recipe.events if name_key(each.name) in map(name_key, history.driver_names)]:
        raise InputError("bad_event", f"{listing(taken)} names a driver. Give the event another name.")
    for effect in _declared(history, recipe.events):
        if effect.size[0] <= np.log(ZERO) and (history.target * _on_in(history, effect)).any():
            message = f"{effect.name!r} is stated as -100%, but covers rows that are not 0. Leave `effect_pct` out."
            raise InputError("bad_event", message)
        if effect.source == "unknown" and not np.nan_to_num(lagged_change(history, _on_in(history, effect))).any():
            message = f"No series has rows both in and out of {effect.name!r} to learn its size. Give `effect_pct`."
            raise InputError("event_needs_size", message)


def occurrence(name: str, period: Period, history: Panel) -> Occurrence:
    """An event takes in every row that it touches. A stated size is spread over them, by its share of days."""
    timeline = history.timeline
    assert timeline
    first = timeline.span(period.start)[0]
    last = None if period.end is None else timeline.span(period.end)[1]
    if last is not None and last < first - SLACK:
        raise InputError("bad_event", f"The event {name!r} ends before it starts.")
    share = 1 if period.end is None else timeline.share_of_rows(period.start, period.end)
    factor = None if period.effect_pct is None else float(np.log(max(1 + share * period.effect_pct / 100, ZERO)))
    return Occurrence(name, first, last, factor, _group_numbers(history, name, period))


def _declared(history: Panel, events: Sequence[Event]) -> list[Effect]:
    """Events of one name share a size, unless theirs are stated to differ."""
    windows: dict[tuple[str, float | None], list[Window]] = {}
    names: dict[str, str] = {}
    for event in events:
        plan = occurrence(names.setdefault(name_key(event.name), event.name), event, history)
        windows.setdefault((plan.name, plan.log_factor), []).append(
            Window(first=plan.first, last=plan.last, groups=plan.groups)
        )
    return [
        Effect(name=name, windows=each, source="unknown" if size is None else "stated", size=[size or 0])
        for (name, size), each in windows.items()
    ]


def _group_numbers(history: Panel, name: str, event: Period) -> list[int] | None:
    if event.groups is None:
        return None
    numbers = {label_key(label): number for number, label in enumerate(history.group_labels) if label is not None}
    if unknown := [label for label in event.groups if label_key(label) not in numbers]:
        known = f"The groups are {listing(history.group_labels)}" if numbers else "The table has no `group`"
        raise InputError("unknown_group", f"The event {name!r} names {listing(unknown)}. {known}.")
    named = [numbers[label_key(label)] for label in event.groups]
    # A sum is forecast from its parts, so its event must reach them.
    sums = [each for each in find_aggregates(history) if each.bottom_up and each.group in named]
    return list(dict.fromkeys([*named, *(part for each in sums for part in each.parts)]))


def _of_driver(history: Panel, name: str) -> Iterator[Effect]:
    """A text driver's labels are measured against its first, which is its commonest."""
    if name not in history.categories:
        yield Effect(name=name, driver=name)
    for number, label in list(enumerate(history.categories.get(name, ())))[1:]:
        yield Effect(name=f"{name}: {label}"[:500], driver=name, label=number)


def _allowed(recipe: Recipe, effect: Effect) -> tuple[float, float]:
    direction = recipe.directions([effect.driver])[0] if effect.driver else 0
    return (0 if direction > 0 else -np.inf), (0 if direction < 0 else np.inf)


def _on_in(history: Panel, effect: Effect) -> Floats:
    return effect.on(history.group, history.time, history.drivers, history.driver_names)


def _others(history: Panel, names: Sequence[str]) -> list[int]:
    return [index for index, name in enumerate(history.driver_names) if name not in names]


def _without(history: Panel, names: Sequence[str]) -> Panel:
    return history.keep_drivers(_others(history, names))


def _usual(values: Floats) -> float:
    return float(np.bincount(values.round().astype(np.intp).clip(0, 1000)).argmax())


def _how_it_continues(history: Panel, name: str) -> int:
    """A day type repeats each week, a strike is over when the table ends, and a lockdown holds until told otherwise."""
    values = history.drivers[:, history.driver_names.index(name)]
    unusual = values != _usual(values)

    def misses(lag: int) -> float:
        changes = lagged_change(history, values, lag)
        return float(np.mean(changes[known] != 0)) if (known := ~np.isnan(changes)).sum() >= lag else 1.0

    cycle = min(cycles(history), key=misses)
    if misses(cycle) < REGULAR * min(misses(1), unusual.mean()):
        return cycle
    runs = runs_of(unusual)
    recurs = len(runs) >= 3 * len(np.unique(history.series[unusual]))
    return LAPSES if len(runs) and recurs and np.median(np.diff(runs)) <= recent_rows(history) else HOLDS
