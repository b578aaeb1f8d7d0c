"""Support vector regression with a Gaussian kernel: fitted by scikit-learn, stored and served as plain arrays."""

import itertools
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from models.core.progress import Progress, progress_within
from models.core.schema import Array, Floats, Ints
from models.data.panel import Panel
from models.methods.base import Fitted, Forecaster, Method, Run, Size
from models.methods.levels.scaling import MinMax, canonical_order, row_by_row, scale_min_max
from models.spec import Recipe, SvrSettings

PENALTIES = (1.0, 10.0, 100.0, 1000.0)
GAMMAS = (0.1, 0.3, 1.0, 3.0, 10.0)
TUBE = 0.01  # errors within this share of the target's range cost nothing
SEARCH_FOLDS = 3
MAX_SEARCH_ROWS = 450
STEPS_PER_ROW = 100  # at a high penalty the solver's last digits take minutes, and change no forecast


@dataclass(frozen=True)
class _Machine:
    gamma: float
    vectors: Floats
    coefficients: Floats
    intercept: float

    def predict(self, inputs: Floats) -> Floats:
        vectors = self.vectors.reshape(len(self.coefficients), inputs.shape[1])  # JSON drops an empty array's shape
        distances = np.vecdot(inputs, inputs)[:, None] - 2 * inputs @ vectors.T + np.vecdot(vectors, vectors)
        outputs: Floats = np.exp(-self.gamma * np.maximum(distances, 0)) @ self.coefficients + self.intercept
        return outputs


class SupportVectors(Fitted):
    needs_origin = False
    kind: Literal["svr"] = "svr"
    scaling: MinMax
    penalty: float
    gamma: float
    vectors: Array
    coefficients: Array
    intercept: float

    def bind(self, history: Panel) -> Forecaster:
        machine = _Machine(self.gamma, self.vectors, self.coefficients, self.intercept)

        def predict(drivers: Floats, groups: Ints) -> Floats:
            return self.scaling.level(machine.predict(self.scaling.inputs(drivers)), groups)

        return row_by_row(predict, self.coefficients.size)


def fit(runs: Sequence[Run], recipe: Recipe, progress: Progress) -> list[SupportVectors]:
    fitted = []
    for done, run in enumerate(runs):
        scaling, inputs, target = scale_min_max(run.panel, recipe)
        # A fixed shuffle: the method has no randomness, so its folds must not follow the seed.
        rows = np.random.default_rng(0).permutation(canonical_order(run.panel))
        inputs, target = inputs[rows], target[rows]
        run_progress = progress_within(progress, done / len(runs), (done + 1) / len(runs))
        penalty, gamma = _search(inputs[:MAX_SEARCH_ROWS], target[:MAX_SEARCH_ROWS], recipe.svr, run_progress)
        fitted.append(SupportVectors(scaling=scaling, penalty=penalty, **vars(_train(inputs, target, penalty, gamma))))
    return fitted


def _search(inputs: Floats, target: Floats, settings: SvrSettings, progress: Progress) -> tuple[float, float]:
    """The penalty and gamma with the lowest cross-validated squared error."""
    penalties, gammas = (
        (settings.penalty,) if settings.penalty else PENALTIES,
        (settings.gamma,) if settings.gamma else GAMMAS,
    )
    grid = list(itertools.product(penalties, gammas))
    errors = np.zeros(len(grid))
    folds = np.arange(len(target)) % SEARCH_FOLDS
    for index, point in enumerate(grid):
        progress(index / len(grid))
        for fold in np.unique(folds) if len(grid) > 1 and len(target) > 1 else ():
            held = folds == fold
            machine = _train(inputs[~held], target[~held], *point)
            errors[index] += np.square(machine.predict(inputs[held]) - target[held]).sum()
    return grid[errors.argmin()]


def _train(inputs: Floats, target: Floats, penalty: float, gamma: float) -> _Machine:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVR

    solver = SVR(C=penalty, gamma=gamma, epsilon=TUBE, max_iter=STEPS_PER_ROW * len(target))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        solver.fit(inputs, target)
    return _Machine(gamma, solver.support_vectors_, solver.dual_coef_[0], float(solver.intercept_[0]))


def _seconds(recipe: Recipe, size: Size) -> float:
    searching = 0 if recipe.svr.penalty and recipe.svr.gamma else 1.5e-3 * min(size.rows, MAX_SEARCH_ROWS)
    return 0.01 + searching + 2e-8 * size.rows**2 * (size.drivers + 20)


METHOD = Method(fit, _seconds, reads=("svr",), needs_origin=False, extrapolates=False, library="sklearn.svm")
