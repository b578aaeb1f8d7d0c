"""The series and times that a forecast covers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.core.errors import InputError
from models.core.schema import Floats, Ints, Mask
from models.data.paths import SLACK
from models.data.timeline import Timeline
from models.serving.driver_plans import read_time
from models.serving.outlook import Outlook
from models.serving.placing import check_reach
from models.serving.prediction import Predictor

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


def future_of(predictor: Predictor, outlook: Outlook, scenarios: int) -> Future:
    timeline, history = predictor.model.timeline, predictor.history
    if timeline is None:
        raise InputError("needs_time", "This model has no time, so it has no future to forecast. Use /predict.")
    group = _choose_groups(predictor, outlook)
    origin = history.last_rows[group]
    last = history.time[origin]
    time = _future_times(timeline, last, outlook, cells_each=scenarios * (len(history.driver_names) + 2))
    future = Future(timeline, group, origin, last, time)
    predictor.check_ahead(future.elapsed[future.is_new].min())
    return future


def _choose_groups(predictor: Predictor, outlook: Outlook) -> Ints:
    if outlook.groups is None:
        return np.arange(len(predictor.model.group_labels))
    if predictor.card.group is None:
        raise InputError("unknown_group", "This model has one series and no groups.")
    return np.array(list(dict.fromkeys(predictor.groups.numbers(outlook.groups, must_be_known=True))))


def _future_times(timeline: Timeline, last: Floats, outlook: Outlook, cells_each: int) -> Floats:
    """Whole steps after each series' last row, ending exactly at `until`, as (series, points)."""
    end = last + (outlook.rounds or 0)
    if outlook.until is not None:
        end = np.full(len(last), read_time(timeline, outlook.until))
        if timeline.is_dated and len(str(outlook.until)) <= len("2030-06") and timeline.step <= 1:
            end = last + np.floor(end - last + SLACK)  # a bare year or month means each step up to its end
        if (end - last).max() < SLACK:
            raise InputError("until_in_history", f"`until` must come after {timeline.label(last.min())}, the last row.")
    points = float(np.ceil((end - last).max() - SLACK))
    check_reach(points, len(last), timeline.name)
    if (cells := int(points) * len(last) * cells_each) > MAX_FORECAST_CELLS:
        message = (
            f"The answer would hold {cells:,} numbers; the limit is {MAX_FORECAST_CELLS:,}. Ask for fewer `groups`."
        )
        raise InputError("request_too_large", message)
    return np.minimum(last[:, None] + np.arange(1, points + 1), np.maximum(end, last)[:, None])
