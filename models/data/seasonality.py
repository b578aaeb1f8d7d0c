"""How many steps make a season, and a year."""

from models.core.errors import InputError
from models.data.timeline import Timeline

CALENDAR_SEASONS = {"half": 2, "quarter": 4, "month": 12, "four_weeks": 13, "week": 52}
MONTHLY = 18  # steps a year: a table with more has weeks or days


def calendar_season(timeline: Timeline | None) -> int | None:
    """The steps in a year or, in a daily table, in a week. None where the calendar suggests no season."""
    if timeline is None or timeline.frequency is None:
        return None
    return len(timeline.weekdays) if timeline.frequency == "day" else CALENDAR_SEASONS.get(timeline.frequency)


def season_length(timeline: Timeline | None, stated: bool | int | None) -> int | None:
    """The season to look for, from a spec's `season`."""
    found = calendar_season(timeline)
    if isinstance(stated, bool) or stated is None:
        return None if stated is False else found
    if timeline is None:
        raise InputError("needs_time", "A `season` needs a `time` column.")
    # The calendar's own season holds the year already, and at its true length.
    return found if found and abs(stated - timeline.steps_per_year) <= stated / 50 else stated


def steps_per_year(timeline: Timeline | None, season: int) -> float:
    """Without a calendar, a season is taken for a year."""
    return timeline.steps_per_year if timeline and calendar_season(timeline) else season


def planning_horizon(timeline: Timeline | None, season: int) -> int:
    """Agencies budget for a year, and schedule for four weeks."""
    if timeline and timeline.frequency == "day":
        return 4 * len(timeline.weekdays)
    return calendar_season(timeline) or season
