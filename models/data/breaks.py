"""Finding the rows at which a series likely changed its definition."""

import numpy as np

from models.core.schema import Floats, Ints

MIN_MOVES = 6
DEVIATIONS = 6  # robust standard deviations
SMALLEST_SPREAD = 0.25  # of the usual change, so that a very smooth series is not flagged for a ripple
LEAP = 0.4  # as a log change: up by half, or down by a third
LEAP_IN_USUAL_MOVES = 5


@np.errstate(all="ignore")
def find_breaks(values: Floats, time: Floats) -> Ints:
    """The rows of one series, in time order, whose change lies far outside its others.

    Only real moves count, so that a fare which stands still between rounds does not break at each round.
    """
    rows = np.flatnonzero(np.diff(values))
    if len(rows) < MIN_MOVES:
        return rows[:0]
    gaps = np.diff(time)[rows]
    rates = np.diff(values)[rows] / gaps
    if (values <= 0).any():
        return rows[_surprises(rates) > DEVIATIONS] + 1
    logs = np.diff(np.log(values))[rows]
    # A series that rises and then falls has a spread wide enough to hide even a halving.
    leaps = (np.abs(logs) > LEAP) & (np.abs(logs / gaps) > LEAP_IN_USUAL_MOVES * _middle(np.abs(logs / gaps)))
    # An ordinary step near zero is large in logs, and no break.
    ordinary = np.abs(rates - _middle(rates)) < _middle(np.abs(rates)) / 2
    return rows[(leaps | (_surprises(logs / gaps) > DEVIATIONS)) & ~ordinary] + 1


def _middle(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2])


def _surprises(rates: Floats) -> Floats:
    """Each rate's distance from the median, in robust standard deviations."""
    distances = np.abs(rates - _middle(rates))
    spread = max(1.4826 * _middle(distances), SMALLEST_SPREAD * _middle(np.abs(rates)))
    return np.asarray(distances / spread)
