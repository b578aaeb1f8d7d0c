"""A series that is the sum of others is answered by adding up their answers."""

from collections.abc import Callable, Mapping

import numpy as np

from models.core.errors import InputError, Notice, listing
from models.core.schema import Floats, Ints, Mask
from models.data.panel import Panel
from models.data.paths import SLACK
from models.serving.placing import MAX_POINTS, Places
from models.totals.sums import Cells, Sums

SAME = 1e-6  # relative: drivers closer than this are one driver


def differing_drivers(history: Panel, group: Ints) -> Mask:
    """Which drivers these series do not share. Each one's last row is set beside the latest series at that time."""
    last = history.last_rows[group]
    latest = group[history.time[last].argmax()]
    rows = slice(history.first_rows[latest], history.last_rows[latest] + 1)
    beside = [np.interp(history.time[last], history.time[rows], values) for values in history.drivers[rows].T]
    same = np.isclose(history.drivers[last].T, np.reshape(beside, (-1, len(last))), rtol=SAME, atol=0)
    return np.asarray(~same.all(axis=1))


def in_proportion(history: Panel, whole: int, parts: Ints, drivers: Floats) -> Floats:
    """From a sum's (points, drivers) to its parts' (parts, points, drivers). Each moves as the sum's own does."""
    start, starts = history.drivers[history.last_rows[whole]], history.drivers[history.last_rows[parts], None]
    moved = np.where(start > 0, starts * drivers / np.where(start > 0, start, 1), starts + drivers - start)
    return np.where(differing_drivers(history, np.append(whole, parts)), moved, drivers)


def expand_rows(
    history: Panel, bottom_up: Mapping[int, Ints], places: Places, drivers: Floats
) -> tuple[Sums, Floats, list[Notice]]:
    """A request's rows as sums of cells, with each cell's drivers.

    A sum's row does not hold its parts' own drivers. They come from the parts' rows at the same time, where the
    request has one for each, and otherwise move in proportion to the sum's.
    """
    row = [np.flatnonzero(~np.isin(places.group, list(bottom_up)))]
    group, values, warnings = [places.group[row[0]]], [drivers[row[0]]], []
    for whole, parts in bottom_up.items():
        rows = np.flatnonzero(places.group == whole)
        if len(parts) * len(rows) > MAX_POINTS:
            message = f"Rows of a sum times its parts is over the limit of {MAX_POINTS:,}. Send fewer rows."
            raise InputError("request_too_large", message)
        moved = in_proportion(history, whole, parts, drivers[rows])
        if len(rows) and (own := differing_drivers(history, np.append(whole, parts))).any():
            sent = _row_finder(places)(parts[:, None], places.time[rows])
            complete = np.asarray((sent >= 0).all(axis=0))
            moved = np.where(complete[:, None] & own, drivers[sent], moved)
            warnings += [] if complete.all() else [_assumed(history, whole, own)]
        begun = history.time[history.first_rows[parts], None] < places.time[rows] + SLACK
        begun |= ~begun.any(axis=0)  # so that a time before them all is refused as any other series' is
        which_part, which_row = np.nonzero(begun)
        row, group, values = [*row, rows[which_row]], [*group, parts[which_part]], [*values, moved[begun]]
    of_row, of_group = np.concatenate(row), np.concatenate(group)
    time = places.time[of_row]
    cells = Cells(of_group, time, time - history.time[history.last_rows[of_group]])
    return Sums(cells, np.arange(len(time)), of_row, len(drivers)), np.concatenate(values), warnings


def _row_finder(places: Places) -> Callable[[Ints, Floats], Ints]:
    """Gives the request's only row for a group at a time, or -1."""
    times, tick = np.unique(places.time, return_inverse=True)
    keys, row, counts = np.unique(places.group * len(times) + tick, return_index=True, return_counts=True)

    def find(group: Ints, time: Floats) -> Ints:
        key = group * len(times) + np.searchsorted(times, time)
        at = np.minimum(np.searchsorted(keys, key), len(keys) - 1)
        return np.where((keys[at] == key) & (counts[at] == 1), row[at], -1)

    return find


def _assumed(history: Panel, whole: int, own: Mask) -> Notice:
    names = listing(name for name, differs in zip(history.driver_names, own, strict=True) if differs)
    message = (
        f"{history.group_labels[whole]!r} is the sum of its parts, whose {names} are taken to move in proportion to "
        "its own. Send a row for each part at the same time to give them yourself."
    )
    return Notice("parts_drivers_assumed", message)
