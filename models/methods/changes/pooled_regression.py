"""Look for one regression behind all series: change = drift + elasticities x the drivers' changes.

Shrinkage suits noisy tables. Where such a rule predicts left-out rows almost exactly, shrinkage would only hide it.
"""

from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats
from models.methods.changes.hyperparameters import TUNED
from models.methods.changes.steps import Steps

MAX_ROWS = 5000
RIDGE = 1e-9  # keeps copies of a driver solvable


@dataclass(frozen=True)
class PooledRegression:
    drift: float
    elasticities: Floats  # (drivers,)
    unexplained: float  # the leave-one-out error, as a share of that of the drift alone

    @property
    def regression_weight(self) -> float:
        """From 0 for a rule that says little, to 1 for one that leaves no doubt."""
        return float(np.interp(self.unexplained, (TUNED.regression.clear, TUNED.regression.unclear), (1, 0)))


def fit_pooled_regression(steps: Steps, directions: Floats, pooling: bool) -> PooledRegression:
    no_regression = PooledRegression(0.0, np.zeros(len(directions)), 1.0)
    rows = np.flatnonzero(steps.elapsed)
    rows = rows[np.lexsort((steps.change[rows], -steps.age[rows]))][-MAX_ROWS:]
    scale = np.sqrt(TUNED.growth.memory ** steps.age[rows] / steps.elapsed[rows])
    design = np.column_stack([steps.elapsed[rows], steps.driver_change[rows]]) * scale[:, None]
    target, norms = steps.change[rows] * scale, np.linalg.norm(design, axis=0)
    columns = np.flatnonzero(norms)
    if (
        (steps.count > 1 and not pooling)
        or len(columns) < 2
        or len(rows) < len(columns) + TUNED.regression.min_spare_rows
    ):
        return no_regression
    design /= np.where(norms > 0, norms, 1)

    # Judged with every driver in, since a selection would flatter its own error.
    with_drivers, without = _left_out_error(design[:, columns], target), _left_out_error(design[:, :1], target)
    if with_drivers >= TUNED.regression.unclear * without or without < 1e-6 * np.linalg.norm(target):
        return no_regression
    gram, pull, signs = design.T @ design, design.T @ target, np.append(0, directions)
    while True:
        inverse = np.linalg.inv(gram[np.ix_(columns, columns)] + RIDGE * np.eye(len(columns)))
        fitted = inverse @ pull[columns]
        noise = np.linalg.norm(target - design[:, columns] @ fitted) / np.sqrt(len(rows) - len(columns))
        support = np.where(fitted * signs[columns] < 0, -1, np.abs(fitted) / np.sqrt(np.diag(inverse)))[1:]
        if support.min() >= TUNED.regression.min_t_ratio * noise:
            break
        columns = np.delete(columns, 1 + support.argmin())
        if len(columns) == 1:
            return no_regression
    coefficients = np.zeros(len(norms))
    coefficients[columns] = fitted / norms[columns]
    unexplained = max(with_drivers, _left_out_error(design[:, columns], target)) / without
    return PooledRegression(coefficients[0], coefficients[1:], unexplained)


def _left_out_error(design: Floats, target: Floats) -> float:
    projection = np.linalg.solve(design.T @ design + RIDGE * np.eye(design.shape[1]), design.T)
    leverage = np.einsum("ij,ji->i", design, projection)
    return float(np.linalg.norm((target - design @ (projection @ target)) / np.maximum(1 - leverage, RIDGE)))
