"""Turning a scenario's plan for one driver into its value at each future time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.core.errors import InputError
from models.core.schema import Floats
from models.data.cells import LARGEST
from models.data.paths import SLACK
from models.data.timeline import Timeline
from models.serving.outlook import DriverPlan


def follow_plan(
    name: str, plan: DriverPlan, timeline: Timeline, last_time: Floats, last_value: Floats, time: Floats
) -> tuple[Floats, NDArray[Any]]:
    """The driver's values at each (series, points) `time`, and where each came from."""
    values: Floats
    if plan.growth_pct is not None:
        values = last_value[:, None] * _growth(plan.growth_pct, timeline, last_time, time)
        sources = np.full(time.shape, "growth")
    elif plan.values is not None:
        values, sources = _interpolate(name, plan.values, timeline, last_time, last_value, time)
    else:
        values, sources = np.broadcast_to(last_value[:, None], time.shape), np.full(time.shape, "held")
    if not (np.abs(values) <= LARGEST).all():
        raise InputError("not_a_number", f"The plan takes {name!r} beyond {LARGEST:g}.", columns=[name])
    return values, sources


def _by_time(figures: dict[str, float], timeline: Timeline) -> tuple[Floats, Floats]:
    times, values = np.array(sorted((timeline.end(time), figure) for time, figure in figures.items())).T
    if (np.diff(times) < SLACK).any():
        raise InputError("repeated_time", "A plan gives one time twice.")
    return times, values


def _growth(growth_pct: float | dict[str, Any], timeline: Timeline, last_time: Floats, time: Floats) -> Floats:
    ends, rates = (
        _by_time(growth_pct, timeline) if isinstance(growth_pct, dict) else (np.zeros(1), np.array([growth_pct]))
    )
    logs = np.zeros(time.shape)
    for start, end, rate in zip([-np.inf, *ends[:-1]], [*ends[:-1], np.inf], rates, strict=True):
        steps = np.clip(time, start, end) - np.clip(last_time[:, None], start, end)
        logs += steps * timeline.step * np.log1p(rate / 100)
    return np.exp(logs)


def _interpolate(
    name: str,
    given: dict[str, Any] | list[Any],
    timeline: Timeline,
    last_time: Floats,
    last_value: Floats,
    time: Floats,
) -> tuple[Floats, NDArray[Any]]:
    by_time = _by_time(given, timeline) if isinstance(given, dict) else None
    if by_time and by_time[0][-1] < last_time.min() + SLACK:
        raise InputError("until_in_history", f"The values for {name!r} all lie inside the history.", columns=[name])
    values, sources = np.empty(time.shape), np.empty(time.shape, dtype=object)
    for series, (start, times) in enumerate(zip(last_time, time, strict=True)):
        knots, figures = by_time or (
            np.append(times, times[-1] + 1 + np.arange(len(given)))[: len(given)],
            np.array(given),
        )
        knots, first = np.unique(knots, return_index=True)
        ahead = knots > start + SLACK
        knots, figures = np.append(start, knots[ahead]), np.append(last_value[series], figures[first][ahead])
        values[series] = np.interp(times, knots, figures)
        nearest = knots[np.minimum(np.searchsorted(knots, times - SLACK), len(knots) - 1)]
        sources[series] = np.select(
            [np.abs(nearest - times) < SLACK, times > knots[-1]], ["given", "held"], "interpolated"
        )
    return values, sources
