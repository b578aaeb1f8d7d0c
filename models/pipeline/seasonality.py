"""The season and the calendar's effects that a model found, in a planner's terms."""

import calendar

import numpy as np

from models.core.errors import Notice
from models.core.schema import Floats, Frozen, Ints, Name
from models.core.table import Cell
from models.data.seasonality import calendar_season, steps_per_year
from models.data.timeline import DAYS_PER_YEAR, Timeline
from models.methods.registry import method_of
from models.pipeline.fitted import FittedPipeline
from models.pipeline.result import FitResult
from models.transforms.season.calendars import PERIOD_EFFECTS, weekday
from models.transforms.season.pattern import Pattern
from models.transforms.season.transform import Season

SEASON_UNKNOWN = "season_unknown"
MOST_SERIES = 6
LEAST_EFFECT_PCT = 0.05


class SeasonalEffect(Frozen):
    label: str
    effect_pct: list[float]
    """For each of `groups`."""


class Seasonality(Frozen):
    series: int
    """How many of the table's series have a season."""
    groups: list[Cell]
    """The largest of those, whose effects are listed."""
    cycle: list[SeasonalEffect]
    """Each quarter, month, period or weekday, against the series' level."""
    year: list[SeasonalEffect]
    """Days and weeks: the yearly profile's mean in each month."""
    calendar: list[SeasonalEffect]
    """Each holiday of the coming year against an ordinary day or, in longer periods, a day off or a movable feast."""
    drivers: list[Name]
    """Those that have a season of their own, with which they are projected."""


def describe_season(pipeline: FittedPipeline) -> Seasonality | None:
    season, history = pipeline.transform(Season), pipeline.history
    if season is None or season.target is None or history.timeline is None:
        return None
    pattern, timeline = season.target, history.timeline
    found = np.abs(np.column_stack([pattern.factors, *pattern.tables])[:-1]).max(axis=1) > 0
    sizes = np.bincount(history.group, np.abs(history.target), len(found))
    groups = np.argsort(-sizes * found, kind="stable")[: min(MOST_SERIES, found.sum())]
    steps = round(history.time.max()) + 1 + np.arange(round(steps_per_year(timeline, season.length)))
    seasonal, on_calendar = season.effects(pattern, groups[:, None], steps[None] * 1.0)

    year: dict[str, Floats] = {}
    if season.keys:
        profile = seasonal - pattern.factors[groups[:, None], steps % season.length]
        months = _months(timeline, steps)
        if profile.any():
            year = {calendar.month_abbr[month + 1]: profile[:, months == month].mean(axis=1) for month in range(12)}
        feasts = {
            f"{season.holidays[step]}, {timeline.label(step)}": on_calendar[:, at]
            for at, step in enumerate(steps.tolist())
            if step in season.holidays
        }
    else:
        feasts = _period_effects(pattern, groups, season.length)
    cycle = _phases(timeline, season.length) if pattern.factors.any() else {}
    return Seasonality(
        series=int(found.sum()),
        groups=[history.group_labels[number] for number in groups],
        cycle=_listed({label: pattern.factors[groups, phase] for label, phase in cycle.items()}),
        year=_listed(year),
        calendar=_listed(feasts),
        drivers=[name for name in season.drivers if name in history.driver_names],
    )


def season_warnings(served: FitResult) -> list[Notice]:
    """With less than two seasons of rows, finding none does not show that there is none."""
    length, found = served.recipe.season, served.pipeline.transform(Season)
    rows = int(served.panel.position.max()) + 1
    if not length or rows >= 2 * length or (found and found.target) or Season in method_of(served.recipe).swaps:
        return []
    message = (
        f"{rows} rows are too few to show a season of {length} steps, so the forecast has none. "
        f"Give {2 * length} rows or more, or pool the series with longer ones. Set `season` to false if there is none."
    )
    return [Notice(SEASON_UNKNOWN, message)]


def _listed(effects: dict[str, Floats]) -> list[SeasonalEffect]:
    return [
        SeasonalEffect(label=label, effect_pct=(100 * np.expm1(logs)).round(2).tolist())
        for label, logs in effects.items()
    ]


def _months(timeline: Timeline, steps: Ints) -> Ints:
    return timeline.dates(steps * 1.0).astype("datetime64[M]").astype(np.intp) % 12


def _phases(timeline: Timeline, length: int) -> dict[str, int]:
    """Each place in the cycle by its name, in the calendar's order."""
    phases = np.arange(length)
    if length != calendar_season(timeline):
        return {f"as {timeline.label(phase)}": phase for phase in range(length)}
    dates = timeline.dates(phases * 1.0)
    if timeline.frequency == "day":
        order = weekday(dates.astype(np.intp))
        names = [calendar.day_abbr[day] for day in order]
    elif 12 % length:
        order = (dates - dates.astype("datetime64[Y]")).astype(np.intp)
        names = [f"{day.day} {calendar.month_abbr[day.month]}" for day in dates.tolist()]
    else:
        span = 12 // length
        order = _months(timeline, phases) // span * span
        names = [
            "-".join(dict.fromkeys(calendar.month_abbr[at] for at in (first + 1, first + span))) for first in order
        ]
    return {names[phase]: phase for phase in np.argsort(order).tolist()}


def _period_effects(pattern: Pattern, groups: Ints, length: int) -> dict[str, Floats]:
    days = DAYS_PER_YEAR / length
    effects = {
        effect.name: coefficients * effect.days / days
        for effect, coefficients in zip(PERIOD_EFFECTS, pattern.coefficients[groups].T, strict=False)
    }
    return {name: logs for name, logs in effects.items() if 100 * np.abs(logs).max(initial=0) >= LEAST_EFFECT_PCT}
