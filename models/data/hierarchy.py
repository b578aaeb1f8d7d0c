"""Finding the series that are sums of others, such as a table's own "Total" and its subtotals.

A sum is known by its figures: it stays far closer to its parts' sum than their changing shares would allow by chance.
Its name only settles what the figures cannot. A recognised sum is forecast bottom-up, as the sum of its parts'
forecasts (Hyndman and Athanasopoulos, Forecasting: Principles and Practice, chapter 11).
"""

import re
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from models.core.errors import Notice, listing
from models.core.schema import Count, Floats, Frozen, Ints
from models.core.table import Cell, name_key
from models.data.panel import Panel

RECENT_TIMES = 120  # what a sum was made of long ago does not matter
FEWEST_TIMES = 3
TOLERANCE = 0.01  # of the sum: published figures are rounded one by one
AGREEING = 0.9  # the share of times at which the sum must hold, so that one typing error does not hide it
ALL_OTHERS_GAP = 0.2  # the most that the gap may be, as a share of how far the parts stray from fixed shares
SOME_OTHERS_GAP = 0.03  # stricter, since among many subsets one may fit by chance
MOST_SEARCHED = 300  # series among which subtotals are looked for
LARGEST_SEARCHED = 20  # series that are tried as subtotals whatever their names
NEAR_TOTAL = 0.02  # an unnamed series this close to the sum of many others overlaps them
MANY_OTHERS = 4
NAMED_TOTAL_SHARE = 0.8  # a "total" that is smaller than this share of the others is some other thing

_TOTAL = r"\b(sub)?tota(l|ls|le|al)\b|gesamt|[合总總小][计計]"
_WHOLE = r"\b(all|sum|overall|system|systemwide|network|national|nationwide|ensemble)\b|全[国國]"


class Aggregate(Frozen):
    """A series that holds others. Its parts are never aggregates themselves."""

    group: Count = Field(ge=0)
    parts: list[Count] = Field(min_length=1)
    bottom_up: bool
    """Whether it is forecast as the sum of its parts. If not, it is only kept out of totals."""


def find_aggregates(panel: Panel, *, bottom_up: bool = True) -> list[Aggregate]:
    labels = panel.group_labels
    if panel.timeline is None or len(panel.first_rows) < 2:
        return []
    table = _recent_table(panel)
    size = np.nan_to_num(np.abs(table)).sum(axis=0) / np.maximum(1, np.isfinite(table).sum(axis=0))
    order = [group for group in np.argsort(size, kind="stable").tolist() if size[group]]
    found, plain = list[Aggregate](), list[int]()
    for rank, group in enumerate(order):
        named = _is_named(labels[group], f"{_TOTAL}|{_WHOLE}")
        aggregate = None
        if plain and (named or rank >= len(order) - LARGEST_SEARCHED):
            rows = np.isfinite(table[:, group])
            aggregate = _as_aggregate(group, np.array(plain), table[rows], named=named, largest=group == order[-1])
        if aggregate:
            found.append(aggregate if bottom_up else aggregate.model_copy(update={"bottom_up": False}))
        else:
            plain.append(group)
    return found


def counted_once(groups: Ints, aggregates: Sequence[Aggregate]) -> Ints:
    """The series that make the total of `groups`."""
    chosen = set(groups.tolist())
    counted = set(chosen)
    for each in aggregates:
        if each.group in chosen and (each.bottom_up or chosen.intersection(each.parts)):
            counted = counted.union(each.parts) - {each.group}
    return np.array(sorted(counted), dtype=np.intp)


def describe(aggregate: Aggregate, labels: Sequence[Cell]) -> Notice:
    name, parts = labels[aggregate.group], listing((labels[part] for part in aggregate.parts), 4)
    if aggregate.bottom_up:
        message = f"{name!r} is the sum of {parts}. It is forecast as their sum, and `totals` counts them once."
        return Notice("sum_of_groups", message)
    message = f"{name!r} includes {parts}, so `totals` leaves it out. Its own forecast may differ from their sum."
    return Notice("overlapping_group", message)


def named_as_total(label: Cell) -> bool:
    return _is_named(label, _TOTAL)


def _is_named(label: Cell, pattern: str) -> bool:
    return bool(re.search(pattern, name_key(str(label)).replace("_", " ")))


def _recent_table(panel: Panel) -> Floats:
    """(times, groups), NaN where a series has no row."""
    times, tick = np.unique(panel.time, return_inverse=True)
    tick -= max(0, len(times) - RECENT_TIMES)
    table = np.full((tick.max() + 1, len(panel.group_labels)), np.nan)
    table[tick[tick >= 0], panel.group[tick >= 0]] = panel.target[tick >= 0]
    return table


def _as_aggregate(group: int, smaller: Ints, table: Floats, *, named: bool, largest: bool) -> Aggregate | None:
    if len(table) < FEWEST_TIMES:
        return None
    whole, others = table[:, group], np.nan_to_num(table[:, smaller])
    parts = None
    if _adds_up(whole, others, None if named else ALL_OTHERS_GAP):
        parts = smaller
    elif 2 < len(smaller) <= MOST_SEARCHED:
        chosen = _best_subset(whole, others)
        parts = smaller[chosen] if _adds_up(whole, others[:, chosen], None if named else SOME_OTHERS_GAP) else None
    if parts is not None:
        # Where the latest figure adds up without the parts that have ended, they are closed and not merely late.
        if _gaps(whole[-1:], np.nan_to_num(table[-1:, parts])) <= TOLERANCE:
            parts = parts[np.isfinite(table[-2:, parts]).any(axis=0)]
        return Aggregate(group=group, parts=sorted(parts.tolist()), bottom_up=True)
    if named:
        overlaps = abs(whole.sum()) >= NAMED_TOTAL_SHARE * abs(others.sum())
    else:
        overlaps = len(smaller) >= MANY_OTHERS and _adds_up(whole, others, 1, NEAR_TOTAL)
    return Aggregate(group=group, parts=sorted(smaller.tolist()), bottom_up=False) if largest and overlaps else None


def _gaps(whole: Floats, parts: Floats) -> Floats:
    gaps: Floats = np.abs(whole - parts.sum(axis=1)) / np.maximum(np.abs(whole), np.abs(whole).mean() / 100 or 1)
    return gaps


def _adds_up(whole: Floats, parts: Floats, most_of_straying: float | None, tolerance: float = TOLERANCE) -> bool:
    """Series in fixed proportion, such as 1 to 2 to 3, add up by accident. Only a name makes one of them a sum."""
    gap = np.quantile(_gaps(whole, parts), AGREEING, method="lower")
    if parts.shape[1] < 2 or gap > tolerance:
        return False
    if most_of_straying is None:
        return True
    shares = parts / np.maximum(np.abs(parts).sum(axis=1, keepdims=True), 1e-300)
    return bool(gap + 1e-9 < most_of_straying * np.sqrt(shares.var(axis=0).sum()))


def _best_subset(whole: Floats, others: Floats) -> Ints:
    """Non-negative least squares gives a true part a weight of 1 and any other series 0."""
    from scipy.optimize import nnls

    scale = np.abs(whole).max()
    try:
        weights = nnls(others / scale, whole / scale, maxiter=30 * others.shape[1])[0]
    except RuntimeError:
        return np.empty(0, dtype=np.intp)
    return np.flatnonzero(weights > 0.5)
