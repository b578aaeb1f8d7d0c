"""Axes of amounts and of time, with few and plain ticks."""

import calendar
import math
import re
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from app.reports.formatting import MINUS
from models.core.schema import Floats, Ints
from models.core.table import Cell

LOG_RATIO = 40
_PERIOD = re.compile(r"(\d{4})(?:/\d\d)?(?:-(\d\d)|-Q(\d)|-P(\d\d))?")
_MULTIPLES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


def floats(values: Sequence[float | None]) -> Floats:
    """None becomes NaN, which leaves a gap."""
    return np.array(values, dtype=float)


def evenly(count: int, most: int) -> Ints:
    """The indices of an even sample that includes both ends."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def needs_logs(values: ArrayLike) -> bool:
    """Whether the largest of these would flatten the others, and a log scale can show them all."""
    known = np.asarray(values)[np.isfinite(values)]
    return bool(len(known) and 1e-100 < known.min() < known.max() / LOG_RATIO and known.max() < 1e100)


def amount_axis(axis: Axis, *, ticks: int = 5, logs: bool = False, percent: bool = False, whole: bool = False) -> None:
    """Call this once everything is plotted."""
    if logs:
        axis.axes.set(**{"xscale" if axis is axis.axes.xaxis else "yscale": "log"})
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 3) if high / low < 1000 else (1,), numticks=ticks + 2))
        axis.set_minor_locator(NullLocator())
    else:
        axis.set_major_locator(
            MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else min(3, ticks - 1))
        )
    reach = np.abs(axis.get_view_interval()).max()

    def label(value: float, _position: int) -> str:
        size = abs(value) if logs else reach
        if not logs and abs(value) < 1e-12 * reach:
            return "0%" if percent else "0"
        if percent:
            return f"{100 * value:,.6g}%"
        unit, suffix = next((each for each in _MULTIPLES if 1e5 <= size < 1e15 and size >= each[0]), (1, ""))
        return f"{value / unit:,.10g}{suffix}".replace("-", MINUS)

    axis.set_major_formatter(FuncFormatter(label))


def positions(times: Sequence[Cell]) -> Floats:
    """Years and round numbers as they are, and the starts of dates and periods as years with a fraction."""
    return floats([_year_of(time) if isinstance(time, str) else time for time in map(_week_as_date, times)])


def time_axis(axes: Axes, times: Sequence[Cell], width: float) -> None:
    dates = sorted({time for time in map(_week_as_date, times) if isinstance(time, str)})
    if not dates or np.ptp(positions(dates)) >= 3:
        axes.xaxis.set_major_locator(MaxNLocator(min(10, int(width / 52)), steps=[1, 2, 5, 10], integer=True))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _position: f"{value:z.12g}"))
        return
    monthly = len({day[:7] for day in dates}) == len(dates) and not _PERIOD.fullmatch(dates[0])
    stride = math.ceil(len(dates) / max(2, width // 110))
    shown = dates[stride // 2 :: stride]
    axes.set_xticks(positions(shown), [day[:7] if monthly else day for day in shown])


def _week_as_date(time: Cell) -> Cell:
    """A table that writes its weeks as 202152 keeps them so, which would leave a gap at each new year."""
    if isinstance(time, int) and 1900 <= time // 100 < 2200 and 1 <= time % 100 <= 53:
        return str(date.fromisocalendar(time // 100, 1, 1) + timedelta(weeks=time % 100 - 1))
    return time


def _year_of(time: str) -> float:
    """Of a date, or of a sum's period: 2026-01, 2026-Q1, 2026-P13, 2026/27 or 2026/27-Q1."""
    if period := _PERIOD.fullmatch(time):
        year, month, quarter, numbered = period.groups()
        return int(year) + (int(month or 1) - 1) / 12 + (int(quarter or 1) - 1) / 4 + (int(numbered or 1) - 1) / 13
    day = date.fromisoformat(time)
    return day.year + (day.timetuple().tm_yday - 1) / (365 + calendar.isleap(day.year))
