"""What the calendar says about each step: working days and movable feasts in a period, and the kind of each day."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from dateutil.easter import easter

from models.core.errors import InputError
from models.core.schema import Ints, Mask
from models.data.timeline import DAYS_PER_YEAR, Timeline
from models.transforms.season.cycles import Regressors

NEIGHBOURS = 5  # days to either side of a holiday that may feel it
FRIDAY, SATURDAY, SUNDAY = 4, 5, 6
LAST_YEAR = 2100  # that the holidays package knows


@dataclass(frozen=True)
class Holidays:
    """Days are counted from 1 January 1970."""

    days: Ints
    names: tuple[str, ...]
    weekend: tuple[int, ...] = (SATURDAY, SUNDAY)
    worked_weekends: tuple[int, ...] = ()
    """Weekend days that are worked in exchange for a longer holiday, as in China."""


@lru_cache(32)
def holidays_of(code: str | None, first_year: int, last_year: int) -> Holidays:
    if code is None:
        return Holidays(np.zeros(0, dtype=np.intp), ())
    import holidays

    country, _, subdivision = code.upper().partition("-")
    years = range(first_year, min(last_year, LAST_YEAR) + 1)
    try:
        calendar = holidays.country_holidays(country, subdivision or None, years, language="en_US")
    except NotImplementedError:
        message = f"{code!r} is no calendar of holidays. Give an ISO 3166 code, such as US, US-IL, GB-ENG or CN."
        raise InputError("unknown_holidays", message) from None
    dates = sorted(calendar)
    # A name must be the same from year to year, whatever date it was moved from and however sure its date is.
    names = [calendar.get_list(day)[0].partition(" (substituted")[0].replace(" (estimated)", "") for day in dates]
    worked = tuple(_days(sorted(calendar.weekend_workdays)).tolist())
    return Holidays(_days(dates), tuple(names), tuple(sorted(calendar.weekend)), worked)


def _days(dates: Sequence[date]) -> Ints:
    return np.array(dates, dtype="datetime64[D]").astype(np.intp)


def _years(days: Ints) -> tuple[int, int]:
    first, last = (days[[0, -1]].astype("datetime64[D]").astype("datetime64[Y]").astype(int) + 1970).tolist()
    return max(first - 1, 1), min(last + 1, 9999)


def weekday(days: Ints) -> Ints:
    return (days + 3) % 7


def _chinese_new_years(first_year: int, last_year: int) -> Ints:
    """Singapore's holiday has always begun on the day itself, where China's has at times begun on its eve."""
    calendar = holidays_of("SG", first_year, last_year)
    days = calendar.days[np.array([name == "Chinese New Year" for name in calendar.names], dtype=bool)]
    return np.extract(np.diff(days, prepend=days[:1] - 365) > 300, days)


class PeriodEffect(NamedTuple):
    """A regressor is a share of the period's days, so its coefficient is the effect on each such day."""

    name: str
    days: int
    prior_sd: float
    doubt: float
    prior_mean: float = 0


PERIOD_EFFECTS = (
    PeriodEffect("A day off in place of a working day", 1, prior_sd=1, doubt=1.5),
    PeriodEffect("A Sunday in place of a Saturday", 2, prior_sd=0.5, doubt=3),
    PeriodEffect("A Friday in place of a midweek day", 1, prior_sd=0.5, doubt=3),
    PeriodEffect("Good Friday to Easter Monday", 4, prior_sd=0.5, doubt=3),
    # Few tables feel this feast, so it needs strong evidence unless their holidays include it.
    PeriodEffect("The 15 days before Chinese New Year", 15, prior_sd=0.5, doubt=12),
    PeriodEffect("The week of Chinese New Year", 7, prior_sd=1, doubt=12),
    PeriodEffect("The 18 days after the week of Chinese New Year", 18, prior_sd=0.5, doubt=12),
    # The log of the period's length: 1 for a total, 0 for a daily mean.
    PeriodEffect("One more day, as in a leap year", 1, prior_sd=0.5, doubt=3, prior_mean=0.7),
)


@lru_cache(8)
def period_regressors(timeline: Timeline, length: int, code: str | None, count: int) -> Regressors:
    """For the first `count` quarters, months or four-week periods. What recurs every year is left to the season."""
    starts = timeline.dates(np.arange(count + 1.0))
    if 12 % length == 0:  # a row may be dated by any day of its month or quarter
        first, months = starts[0].astype("datetime64[M]"), 12 // length
        starts = (first - first.astype(np.intp) % months + months * np.arange(count + 1)).astype("datetime64[D]")
    edges = starts.astype(np.intp)
    days, years = np.arange(edges[0], edges[-1]), _years(edges)
    calendar, day = holidays_of(code, *years), weekday(days)
    easters, new_years = _days([easter(year) for year in range(years[0], years[1] + 1)]), _chinese_new_years(*years)

    def around(feasts: Ints, first: int, last: int) -> Mask:
        return np.isin(days, feasts[:, None] + np.arange(first, last + 1))

    daily = [
        (np.isin(day, calendar.weekend) | np.isin(days, calendar.days)) & ~np.isin(days, calendar.worked_weekends),
        1.0 * (day == SUNDAY) - (day == SATURDAY),
        (day == FRIDAY) - np.isin(day, (1, 2)) / 2,
        around(easters, -2, 1),
        around(new_years, -15, -1),
        around(new_years, 0, 6),
        around(new_years, 7, 24),
    ]
    shares = np.add.reduceat(np.array(daily, dtype=float), edges[:-1] - edges[0], axis=1) / np.diff(edges)
    values = np.column_stack([*shares, np.log(np.diff(edges))])
    for phase in range(length):
        values[phase::length] -= values[phase::length].mean(axis=0)
    sd, doubt, mean = np.array([effect[2:] for effect in PERIOD_EFFECTS], dtype=float).T
    if len(new_years) and np.isin(new_years, calendar.days).mean() > 0.5:
        doubt[["Chinese" in effect.name for effect in PERIOD_EFFECTS]] = 1
    return Regressors(values.round(4), mean, sd, doubt)


@dataclass(frozen=True)
class Days:
    """The kinds of each day or week. Each kind is a number, and days of one kind share an effect."""

    per_year: float
    weekday: Ints
    weekend: Mask
    holiday: Mask
    names: dict[int, str]
    """Of the holidays, by step."""
    near_holiday: Ints
    """By weekday and distance from the nearest holiday; 0 for a day that is near none."""
    near_named: Ints
    """The same for each holiday by name, weekdays being alike."""
    recurring: list[Ints]
    """Such as the second Monday of March, the last Monday of August and the first of May: a table's own holidays."""
    of_year: Ints
    """Twice the step's place in the year, and one more at a weekend."""

    @property
    def days_a_step(self) -> float:
        return DAYS_PER_YEAR / self.per_year


@lru_cache(8)
def kinds_of_days(timeline: Timeline, code: str | None, count: int) -> Days:
    weekly, steps = timeline.frequency == "week", np.arange(count)
    dates = timeline.dates(steps * 1.0)
    days = dates.astype(np.intp)
    calendar, day = holidays_of(code, *_years(days)), weekday(days)
    weekend = np.isin(day, calendar.weekend) & (not weekly)

    distance, name = np.full(count, NEIGHBOURS + 1), np.zeros(count, dtype=np.intp)
    names: dict[int, str] = {}
    if len(calendar.days):
        middles = days + 3 * weekly
        nearest = np.searchsorted((calendar.days[1:] + calendar.days[:-1]) / 2, middles)
        distance = middles - calendar.days[nearest]
        if weekly:
            distance = np.where(np.abs(distance) <= 10, (distance + 3) // 7, NEIGHBOURS + 1)
        name = np.unique(calendar.names, return_inverse=True)[1][nearest]
        names = {step: calendar.names[nearest[step]] for step in steps[distance == 0].tolist()}
    near, places = np.abs(distance) <= NEIGHBOURS, 2 * NEIGHBOURS + 1
    near_holiday = near * (2 + (distance + NEIGHBOURS) * 7 + day)
    near_named = near * (2 + (name * places + distance + NEIGHBOURS) * 2 + weekend)
    worked = np.isin(days, calendar.worked_weekends) & (not weekly)

    months = dates.astype("datetime64[M]")
    month, passed = months.astype(np.intp) % 12, (dates - months).astype(np.intp)
    in_last_week = ((months + 1) - dates).astype(np.intp) <= 7
    recurring = [
        1 + (month * 5 + passed // 7) * 7 + day,
        in_last_week * (1 + month * 7 + day),
        1 + (month * 31 + passed) * 2 + weekend,
    ]
    per_year = timeline.steps_per_year
    of_year = 2 * (steps % per_year).astype(np.intp) + weekend
    near_holiday, near_named = np.where(worked, 1, near_holiday), np.where(worked, 1, near_named)
    return Days(
        per_year, day, weekend, distance == 0, names, near_holiday, near_named, [] if weekly else recurring, of_year
    )
