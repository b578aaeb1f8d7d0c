"""Statistics of every series of a panel at once, in time and memory that grow with the rows alone."""

import numpy as np

from models.core.schema import Floats, Ints
from models.data.panel import Panel

NEGLIGIBLE = 1e-9


def differences(panel: Panel, values: Floats) -> Floats:
    """Each row less the row before it in its series; 0 where a series starts."""
    changes = np.diff(values, axis=0, prepend=values[:1])
    changes[panel.first_rows] = 0
    return changes


def ratio(above: Floats, below: Floats) -> Floats:
    """`above / below`, and 0 where `below` is 0."""
    return np.divide(above, below, out=np.zeros(np.broadcast_shapes(above.shape, below.shape)), where=below != 0)


def means(values: Floats, series: Ints, count: int, weights: Floats | None = None) -> Floats:
    """The mean of each of `count` series; 0 for one with no values."""
    weights = np.ones(len(values)) if weights is None else weights
    totals = np.bincount(series, values * weights, count).astype(float)
    return ratio(totals, np.bincount(series, weights, count).astype(float))


def medians(values: Floats, series: Ints, count: int) -> Floats:
    """The median of each of `count` series; 0 for one with no values."""
    ordered = np.append(values[np.lexsort((values, series))], 0.0)
    sizes = np.bincount(series, minlength=count)
    starts = np.cumsum(sizes) - sizes
    return np.where(sizes > 0, (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2, 0)


def running_rates(changes: Floats, elapsed: Floats, memory: float) -> Floats:
    """At each row, the change per step so far, a change keeping `memory` of its weight for each step of its age.

    `changes` is (rows, columns), and a series starts where `elapsed` is 0.
    """
    sums = np.column_stack([changes, elapsed])
    carried = np.where(elapsed > 0, memory**elapsed, 0)
    reach = 1
    # Each pass doubles the number of rows that a sum covers.
    while carried.max() > NEGLIGIBLE:
        sums[reach:] += carried[reach:, None] * sums[:-reach]
        carried[reach:] *= carried[:-reach].copy()
        reach *= 2
    return ratio(sums[:, :-1], sums[:, -1:])
