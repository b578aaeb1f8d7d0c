"""Finding the rows at which a series likely changed its definition."""

import numpy as np

from models.schema import Floats, Ints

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
    gaps = np.diff(time)
    positive = (values > 0).all()
    changes = np.diff(np.log(values) if positive else values)
    rows = np.flatnonzero(changes)
    if len(rows) < MIN_MOVES:
        return rows[:0]
    rates, middle = changes[rows] / gaps[rows], len(rows) // 2
    surprises = np.abs(rates - np.sort(rates)[middle])
    usual = np.sort(np.abs(rates))[middle]
    spread = max(1.4826 * np.sort(surprises)[middle], SMALLEST_SPREAD * usual)
    # A series that rises and then falls has a spread wide enough to hide even a halving.
    leaps = positive & (np.abs(changes[rows]) > LEAP) & (np.abs(rates) > LEAP_IN_USUAL_MOVES * usual)
    return rows[leaps | (surprises > DEVIATIONS * spread)] + 1
