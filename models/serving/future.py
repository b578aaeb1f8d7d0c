"""The series and times that a forecast covers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.core.errors import InputError
from models.core.schema import Floats, Ints, Mask
from models.data.paths import SLACK
from models.data.timeline import Timeline
from models.serving.outlook import Outlook
from models.serving.placing import check_reach
from models.serving.prediction import Predictor
from models.totals.periods import Periods

MAX_FORECAST_CELLS = 2_000_000
"""Scenarios times groups times steps times drivers."""


@dataclass(frozen=True)
class Future:
    """What every scenario shares. A series that needs fewer points than another repeats its last."""

    timeline: Timeline
    group: Ints  # (series,)
    origin: Ints  # (series,) each one's last row in the history
    last_time: Floats  # (series,)
    time: Floats  # (series, points)
    shown: Mask  # (series,) those that were asked for; the others are parts of a sum that was
    bottom_up: dict[int, Ints]  # the parts of each group that is answered as their sum
    periods: Periods | None

    @cached_property
    def elapsed(self) -> Floats:
        return self.time - self.last_time[:, None]

    @cached_property
    def is_new(self) -> Mask:
        """False for the repeats."""
        return np.diff(self.elapsed, prepend=0) > SLACK

    @cached_property
    def row_group(self) -> Ints:
        """The group of each new point."""
        return np.broadcast_to(self.group[:, None], self.time.shape)[self.is_new]


def timeline_of(predictor: Predictor) -> Timeline:
    if predictor.model.timeline is None:
        raise InputError("needs_time", "This model has no time, so it has no future to forecast. Use /predict.")
    return predictor.model.timeline


def future_of(predictor: Predictor, outlook: Outlook, scenarios: int) -> Future:
    timeline, history = timeline_of(predictor), predictor.history
    asked = _choose_groups(predictor, outlook)
    bottom_up = {number: predictor.bottom_up[number] for number in asked.tolist() if number in predictor.bottom_up}
    group = np.append(asked, np.setdiff1d(np.concatenate([asked, *bottom_up.values()]), asked))
    origin = history.last_rows[group]
    last = history.time[origin]
    end = _ends(timeline, last, outlook, together=outlook.totals or bool(outlook.sum_by or bottom_up))
    periods = Periods(timeline, outlook.sum_by, outlook.year_start) if outlook.sum_by else None
    if periods:
        periods.check(last.max())
        check_reach((end - last).max(), 1, timeline.name)
        steps = np.floor(end.max() - last.max() + SLACK)
        end = np.full(len(last), periods.edge(last.max() + (steps if steps < 0 else max(steps, 1)), 1))
    cells_each = scenarios * (len(history.driver_names) + 2) * (1 + outlook.explain)
    time = _future_times(timeline, last, end, cells_each=cells_each)
    future = Future(timeline, group, origin, last, time, np.arange(len(group)) < len(asked), bottom_up, periods)
    predictor.check_ahead(future.elapsed[future.is_new].min())
    return future


def _choose_groups(predictor: Predictor, outlook: Outlook) -> Ints:
    if outlook.groups is None:
        return np.arange(len(predictor.model.group_labels))
    if predictor.card.group is None:
        raise InputError("unknown_group", "This model has one series and no groups.")
    return np.array(list(dict.fromkeys(predictor.groups.numbers(outlook.groups, must_be_known=True))))


def _ends(timeline: Timeline, last: Floats, outlook: Outlook, *, together: bool) -> Floats:
    """Series that are to be added up end `together`."""
    end = (np.full(len(last), last.max()) if together else last) + (outlook.rounds or 0)
    if outlook.until is not None:
        end = timeline.until(outlook.until, last)
        if (end - last).max() < SLACK:
            raise InputError("until_in_history", f"`until` must come after {timeline.label(last.min())}, the last row.")
    return end


def _future_times(timeline: Timeline, last: Floats, end: Floats, cells_each: int) -> Floats:
    """Whole steps after each series' last row, ending exactly at `end`, as (series, points)."""
    points = float(np.ceil((end - last).max() - SLACK))
    check_reach(points, len(last), timeline.name)
    if (cells := int(points) * len(last) * cells_each) > MAX_FORECAST_CELLS:
        message = (
            f"The answer would hold {cells:,} numbers; the limit is {MAX_FORECAST_CELLS:,}. Ask for fewer `groups`."
        )
        raise InputError("request_too_large", message)
    return np.minimum(last[:, None] + np.arange(1, points + 1), np.maximum(end, last)[:, None])
