"""The Pearson matrix of a table's columns."""

import numpy as np

from models.core.schema import Floats, Frozen

STRONG = 0.8
MIN_PAIRED_ROWS = 3


class Pair(Frozen):
    first: str
    second: str
    r: float


class Correlations(Frozen):
    names: list[str]
    matrix: list[list[float | None]]
    """Each pair uses the rows that have both. Null where one of them does not vary."""
    threshold: float
    strong_pairs: list[Pair]
    """Those above the threshold in size, strongest first."""


@np.errstate(all="ignore")
def correlations(names: list[str], table: Floats) -> Correlations:
    """`table` is (rows, columns), with NaN where a value is missing."""
    known = ~np.isnan(table)
    present = known.astype(float)
    # Scaled and centred first, so that the sums below neither overflow nor cancel.
    values = np.where(known, table, 0)
    values = np.nan_to_num(values / np.abs(values).max(axis=0, initial=0))
    values = np.where(known, values - values.sum(axis=0) / present.sum(axis=0), 0)
    counts, sums, squares = present.T @ present, values.T @ present, (values**2).T @ present
    variances = squares - sums**2 / counts
    matrix = np.clip((values.T @ values - sums * sums.T / counts) / np.sqrt(variances * variances.T), -1, 1)
    varies = variances > 1e-12 * squares + 1e-28 * counts
    matrix[~(varies & varies.T) | (counts < MIN_PAIRED_ROWS)] = np.nan
    strong = zip(*np.nonzero(np.triu(np.abs(matrix) > STRONG, k=1)), strict=True)
    pairs = [Pair(first=names[first], second=names[second], r=matrix[first, second]) for first, second in strong]
    return Correlations(
        names=names,
        matrix=[[None if value != value else value for value in row] for row in matrix.tolist()],
        threshold=STRONG,
        strong_pairs=sorted(pairs, key=lambda pair: -abs(pair.r)),
    )
