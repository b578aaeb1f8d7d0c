"""Calendars whose steps differ in length: working days, a railway's 13 periods, half months, 4-4-5 weeks.

Each is stored in one way, as the days from each step to the next, in a cycle that starts at the table's first date.
Weekdays are (1, 1, 1, 1, 3). A calendar that is tied to both weeks and years repeats after 28 years.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from models.core.schema import Ints, Mask

Days = NDArray[np.datetime64]

LONGEST_CYCLE = 10_000
LONGEST_STRIDE = 42
_SOLAR_CYCLE = 28  # years, after which dates fall on the same weekdays
_FOUR_WEEKS = 28
_MOST = 0.75  # the share of a table's gaps that must be one step of its calendar
_RARE = 0.25  # a weekday with fewer rows than this share of the commonest one's has special services only
_RECENT_DAYS = 28
_UNEVEN_MONTHS = 0.15  # February against January
_SHORTEST_RUN = 4  # gaps that show an interval
# The fewest days that a railway's first period may have. Britain's has 26 to 32, which decides where a table cannot.
_SHORTEST_FIRST_PERIODS = (26, 25, 27, 24, 28, 23, 22, 29)


def weekday_of(days: Days) -> Ints:
    """Monday is 0."""
    return (days.astype(np.intp) + 3) % 7


def day_of_month(days: Days) -> Ints:
    """A month's last day counts as 31."""
    month = days.astype("M8[M]")
    return np.where((days + 1).astype("M8[M]") > month, 31, (days - month).astype(np.intp) + 1)


def find_cycle(days: Days) -> tuple[int, ...]:
    """From sorted, distinct dates. Empty where they are evenly spaced in days or months, or follow no calendar."""
    gaps = np.diff(days).astype(int)
    if len(gaps) < 3 or np.median(gaps) > LONGEST_STRIDE or not np.ptp(gaps) or not np.ptp(day_of_month(days)):
        return ()
    for calendar in _weekdays(days) if np.median(gaps) < 7 else _periods(days):
        cycle = np.diff(calendar).astype(int)
        if not np.isin(days, calendar).all() or cycle.max() > LONGEST_STRIDE:
            continue
        steps = np.searchsorted(calendar, days)
        if np.mean(np.diff(steps) == 1) >= _MOST:
            found = _shortest(np.roll(cycle, -steps[0]))
            return found if 1 < len(found) <= LONGEST_CYCLE else ()
    return ()


def on_rare_weekdays(days: Days) -> Mask:
    """The odd Saturday in a table of working days. A weekday that is new to the timetable is not rare."""
    distinct = np.unique(days)
    counts, recent = (
        np.bincount(weekday_of(each), minlength=7)
        for each in (distinct, distinct[distinct > distinct[-1] - _RECENT_DAYS])
    )
    rare: Mask = (counts < _RARE * counts.max()) & (recent < 2)
    usual = distinct[~rare[weekday_of(distinct)]]
    is_weekly = rare.any() and sum(find_cycle(usual)) == 7
    return rare[weekday_of(days)] & is_weekly


def latest_interval_start(days: Days) -> np.datetime64 | None:
    """Where a table changes for good from one even interval to quite another, as from years to months."""
    distinct = np.unique(days)
    gaps = np.diff(distinct).astype(int)
    unlike = np.flatnonzero(np.abs(gaps / gaps[-1:] - 1) > _UNEVEN_MONTHS)
    if not len(unlike) or min(change := unlike[-1] + 1, len(gaps) - change) < _SHORTEST_RUN:
        return None
    before = np.median(gaps[:change])
    is_even = np.mean(np.abs(gaps[:change] / before - 1) <= _UNEVEN_MONTHS) >= _MOST
    return distinct[change] if is_even and max(before / gaps[-1], gaps[-1] / before) > 2.5 else None


def _shortest(cycle: Ints) -> tuple[int, ...]:
    """The shortest run that repeats to make the cycle."""
    lengths = (length for length in range(1, len(cycle) + 1) if not len(cycle) % length)
    return tuple(cycle[: next(n for n in lengths if (cycle.reshape(-1, n) == cycle[:n]).all())].tolist())


# A candidate is a calendar's dates over whole cycles, with the first date of the next cycle at its end.


def _weekdays(days: Days) -> Iterator[Days]:
    weeks = (days[-1] - days[0]).astype(int) // 7 + 1
    every = days[0] + np.arange(7 * weeks + 1)
    is_used = np.isin(weekday_of(every), weekday_of(days))
    # One missing day is a gap, and no calendar.
    if np.count_nonzero(~is_used & (every < days[-1])) > 1:
        yield every[is_used]


def _periods(days: Days) -> Iterator[Days]:
    first, last = days[[0, -1]].astype("M8[Y]")
    count = _SOLAR_CYCLE * (((last - first).astype(int) + 2) // _SOLAR_CYCLE + 1)
    months = (first - 1).astype("M8[M]") + np.arange(12 * count + 1)
    yield from _years_of_periods(days, months)
    yield from _years_of_four_weeks(days, months)
    yield from _days_of_months(days, months)
    yield from _whole_weeks(days)


def _years_of_periods(days: Days, months: Days) -> Iterator[Days]:
    """Each year restarts on a fixed date, such as 1 April. Its other 12 dates are four weeks apart, on one weekday."""
    weekday = np.bincount(weekday_of(days)).argmax()
    if len(restarts := days[weekday_of(days) != weekday]):
        starts, after = np.split(_anniversaries(restarts[0], months), [-1])
        for shortest in _SHORTEST_FIRST_PERIODS:
            second = starts + shortest + (weekday - weekday_of(starts + shortest)) % 7
            yield np.append(np.column_stack([starts, second[:, None] + _FOUR_WEEKS * np.arange(12)]), after)


def _years_of_four_weeks(days: Days, months: Days) -> Iterator[Days]:
    """Each year restarts on a fixed date, and its last period takes the day or two that are left over."""
    if len(restarts := days[1:][np.isin(np.diff(days).astype(int), (29, 30))]):
        starts = _anniversaries(restarts[0], months)
        yield np.append(starts[:-1, None] + _FOUR_WEEKS * np.arange(13), starts[-1])


def _anniversaries(day: np.datetime64, months: Days) -> Days:
    month = day.astype("M8[M]")
    return np.asarray(months[::12] + month.astype(int) % 12 + (day - month))


def _days_of_months(days: Days, months: Days) -> Iterator[Days]:
    """The 1st and the 16th; the first or last working day; or a day such as the second Monday."""
    starts, ends = months.astype("M8[D]"), (months + 1).astype("M8[D]") - 1
    if len(usual := np.unique(day_of_month(days))) <= 3:
        yield np.minimum(starts[:, None] + usual - 1, ends[:, None]).ravel()[: 1 + len(usual) * (len(months) - 1)]
    weekdays = np.unique(weekday_of(days))
    mask = np.arange(7) == weekdays[0] if len(weekdays) == 1 else np.arange(7) < 5
    # Four-week periods stay in one week of the month for a while, but never skip a week.
    if len(weekdays) > 1 or (np.diff(days).astype(int) % _FOUR_WEEKS).any():
        yield np.busday_offset(ends, 0, "backward", mask)
        yield from (np.busday_offset(starts, nth, "forward", mask) for nth in range(4))


def _whole_weeks(days: Days) -> Iterator[Days]:
    """Four weeks, or four, four and five, with an odd one now and then. The table's own dates, and then the pattern."""
    gaps = np.diff(days).astype(int)
    parts = np.maximum(1, np.round(gaps / _FOUR_WEEKS).astype(int))
    strides = np.full(parts.sum(), _FOUR_WEEKS)
    strides[parts.cumsum() - 1] = gaps - _FOUR_WEEKS * (parts - 1)
    for pattern in ((28,), (28, 28, 35), (28, 35, 28), (35, 28, 28)):
        continued = np.resize(pattern, len(strides) + 13 * _SOLAR_CYCLE)
        if np.mean(continued[: len(strides)] == strides) >= _MOST:
            yield days[0] + np.concatenate([[0], strides, continued[len(strides) :]]).cumsum()
