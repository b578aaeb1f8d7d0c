"""Finding a mistyped time, which would otherwise move the start of a forecast by decades."""

import numpy as np

from models.core.schema import Floats, Ints

# A time is taken for a slip when it lies this many times further from its series than any other gap is long:
_SLIP_OUT_OF_ORDER = 3  # if its row also breaks the file's order
_SLIP_AT_THE_END = 9  # if it is the last, and most of a year late. A lone early census is no slip,
_SLIP_AT_THE_START = 100  # unless it is centuries early.
_MOST_SLIPS = 3


def find_slips(steps: Floats, group: Ints, steps_per_year: float) -> list[int]:
    """Times such as 2100 for 2010. Only a series with a long gap can have one."""
    order = np.lexsort((steps, group))
    is_long = (np.diff(steps[order]) > _SLIP_OUT_OF_ORDER) & (np.diff(group[order]) == 0)
    starts = np.searchsorted(group[order], np.arange(group.max() + 2))
    for series in np.unique(group[order][1:][is_long]):
        rows = order[starts[series] : starts[series + 1]]
        if len(slips := _slips_of_series(rows, steps, steps_per_year)):
            return sorted(slips.tolist())
    return []


def _slips_of_series(rows: Ints, steps: Floats, steps_per_year: float) -> Ints:
    """`rows` are in time's order."""
    gaps = np.diff(steps[rows])
    for count in range(1, min(_MOST_SLIPS, len(rows) // 5) + 1):
        for is_late in (True, False):
            odd, rest = (rows[-count:], rows[:-count]) if is_late else (rows[:count], rows[count:])
            gap = gaps[-count] if is_late else gaps[count - 1]
            distance = gap / np.diff(steps[rest]).max()
            if distance > _SLIP_OUT_OF_ORDER and _is_ordered(rest) and not _is_ordered(rows):
                return odd
            is_alone = (
                count == 1 and gap > 0.8 * steps_per_year and np.count_nonzero(np.abs(steps - steps[odd[0]]) <= 1) == 1
            )
            if is_alone and distance > (_SLIP_AT_THE_END if is_late else _SLIP_AT_THE_START):
                return odd
    return rows[:0]


def _is_ordered(rows: Ints) -> bool:
    return bool(abs(np.sign(np.diff(rows)).sum()) == len(rows) - 1)
