"""Rows of a table without time that no model should learn from: a row of sums, or a slip of the hand.

A large row is not a wild one: New York among small towns lies on their line, if only in logs. A wild row lies off the
simple relations that suit the table best, and so far off that no other row comes near.
"""

import numpy as np

from models.core.schema import Floats, Mask
from models.data.outliers import deviation, median

WILD_DEVIATIONS = 10.0  # a straight line fits few tables well, so this is far more than a jump in a series needs
ISOLATION = 3.0  # a wild row's miss is so many times that of the worst sound row
LEAST_MISS = 0.3  # of the reach of nine targets in ten from their median. Less moves no fit
MOST_WILD_SHARE = 0.03
MIN_SPARE_ROWS = 7  # beyond one for each driver
AS_GOOD = 1.25  # a relation whose usual miss is within this factor of the best has a say too
SUM_TOLERANCE = 0.005  # for rounding, as a share of the sum
LEAST_PARTS = 4
REFITS = 4


def rows_of_sums(target: Floats) -> Mask:
    """A row that is the sum of all the others. Among small counts that may be chance, so it must have several parts."""
    others = target.sum() - target
    is_sum = np.abs(target - others) < SUM_TOLERANCE * np.abs(others)
    return np.asarray(is_sum & (np.abs(target) == np.abs(target).max()) & (np.count_nonzero(target) > LEAST_PARTS))


def wild_rows(target: Floats, drivers: Floats) -> Mask:
    """The few rows that the others cannot explain, taking the target and the drivers as they are or in logs."""
    if len(target) < drivers.shape[1] + MIN_SPARE_ROWS or 2 * np.count_nonzero(target != median(target)) < len(target):
        return np.zeros(len(target), dtype=bool)
    verdicts, usual_misses = [], []
    matters = _misses(target, drivers)[0] > LEAST_MISS
    logs, slopes = _logs(target[:, None])
    for outputs, slope in ((target, 1), (logs[:, 0], slopes[:, 0])):
        for inputs in (drivers, _logs(drivers)[0]):
            misses, reach = _misses(outputs, inputs)
            verdicts.append(_isolated(misses))
            usual_misses.append(np.quantile(misses * reach, 0.75) / np.exp(np.mean(np.log(slope))))
    heard = np.array(usual_misses) <= AS_GOOD * min(usual_misses)
    return np.asarray(matters & np.all(np.array(verdicts)[heard], axis=0))


def _logs(columns: Floats) -> tuple[Floats, Floats]:
    """The inverse hyperbolic sine, which is a logarithm that allows zero and less, and its slope."""
    size = median(np.where(columns != 0, np.abs(columns), np.nan).T).clip(1e-150)
    unit = size / np.where((columns > 0).all(axis=0), 1000, 10)
    return np.arcsinh(columns / unit), 1 / np.hypot(columns, unit)


def _misses(target: Floats, drivers: Floats) -> tuple[Floats, float]:
    """Each row's studentised distance from a trimmed least-squares line, and the reach in which it is counted."""
    table = np.column_stack([drivers, target])
    table -= median(table.T)
    reach = np.quantile(np.abs(table), 0.9, axis=0, method="lower")
    reach = np.where(reach > 0, reach, np.abs(table).max(axis=0).clip(1e-150))
    table /= reach
    inputs, outputs = np.column_stack([table[:, :-1], np.ones(len(table))]), table[:, -1]
    misses = np.abs(table).max(axis=1)
    for _ in range(REFITS):
        fitted = misses <= np.quantile(misses, 1 - MOST_WILD_SHARE, method="lower")
        inverse = np.linalg.pinv(inputs[fitted].T @ inputs[fitted] + 1e-9 * np.eye(inputs.shape[1]), hermitian=True)
        leverage = (inputs @ inverse * inputs).sum(axis=1)
        residuals = outputs - inputs @ (inverse @ (inputs[fitted].T @ outputs[fitted]))
        misses = np.abs(residuals) / np.sqrt(np.where(fitted, (1 - leverage).clip(1e-3), 1 + leverage))
    return misses, float(reach[-1])


def _isolated(misses: Floats) -> Mask:
    """The largest misses, down to the last wide gap among them."""
    ordered = np.sort(misses)[::-1][: max(1, int(MOST_WILD_SHARE * len(misses))) + 1]
    least = max(WILD_DEVIATIONS * float(deviation(misses)), LEAST_MISS)
    gaps = np.flatnonzero(ordered[:-1] > np.maximum(ISOLATION * ordered[1:], least))
    return misses >= (ordered[gaps[-1]] if len(gaps) else np.inf)
