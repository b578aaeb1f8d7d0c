"""Predicting each split's scored rows from a model that was fitted without them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from models.core.errors import InputError
from models.core.progress import Progress
from models.core.schema import Floats, Ints
from models.data.dataset import Dataset
from models.data.panel import Panel, Paths
from models.data.paths import project_drivers, rows_before
from models.evaluation.selection import derive_seed, learn
from models.evaluation.splits import Scheme
from models.methods.base import Run
from models.methods.registry import MEAN, Method, method_of
from models.pipeline import FitResult
from models.spec import MethodName, Recipe

STRAIGHT_LINES: tuple[MethodName, ...] = ("naive", "drift", "last-change")


@dataclass(frozen=True)
class Backtest:
    """A scheme's splits, made ready once for every method that is scored on them."""

    dataset: Dataset
    scheme: Scheme
    training: list[Panel]
    actual: Floats
    elapsed: Floats
    """Steps from the series' last fitted row to each scored row; 1 where there is no such row."""
    projected_drivers: list[Floats] | None

    @property
    def horizon(self) -> Ints:
        return np.maximum(1, np.round(self.elapsed)).astype(np.intp)

    def runs(self, seed: int) -> list[Run]:
        return [Run(panel, derive_seed(seed, 0, number)) for number, panel in enumerate(self.training)]


@dataclass(frozen=True)
class Predicted:
    """Predictions for a scheme's scored rows."""

    true_drivers: Floats
    projected_drivers: Floats | None


def prepare_backtest(dataset: Dataset, scheme: Scheme) -> Backtest:
    panel = dataset.panel
    training = [dataset.training(split.train) for split in scheme.splits]
    elapsed, projected = [np.empty(0)], []
    for split, history in zip(scheme.splits, training, strict=True):
        time = panel.time[split.test]
        origin = rows_before(history, panel.group[split.test], time) if scheme.looks_ahead else np.full(len(time), -1)
        elapsed.append(np.where(origin >= 0, time - history.time[origin], 1))
        if (origin >= 0).all():
            projected.append(project_drivers(history, origin, time[:, None], dataset.timeline)[:, 0])
    can_project = scheme.looks_ahead and len(projected) == len(training)
    actual = panel.target[scheme.scored]
    return Backtest(dataset, scheme, training, actual, np.concatenate(elapsed), projected if can_project else None)


def predict_splits(backtest: Backtest, results: Sequence[FitResult], *, projecting: bool = True) -> Predicted:
    panel = backtest.dataset.panel
    true: list[Floats] = [np.empty(0)]
    projected: list[Floats] = [np.empty(0)]
    projections = backtest.projected_drivers if projecting else None
    for number, (split, result) in enumerate(zip(backtest.scheme.splits, results, strict=True)):
        method = _predict_round_by_round if method_of(result.recipe).steps_by_round else FitResult.predict
        predict = partial(method, result, panel.group[split.test], panel.time[split.test])
        true.append(predict(panel.drivers[split.test]))
        if projections is not None:
            projected.append(predict(projections[number]) if result.kept else true[-1])
    return Predicted(np.concatenate(true), None if projections is None else np.concatenate(projected))


def predict_baselines(backtest: Backtest, progress: Progress) -> dict[str, Predicted]:
    linear = Recipe(method="linear", form="levels")
    candidates: dict[str, tuple[Recipe, Method | None]] = {"mean": (linear, MEAN)}
    if backtest.scheme.looks_ahead:
        candidates = {name: (Recipe(method=name, form="changes"), None) for name in STRAIGHT_LINES}
    candidates["linear"] = (linear, None)
    runs = [Run(panel, 0) for panel in backtest.training]
    return {
        name: predict_splits(backtest, learn(runs, recipe, progress, timed=backtest.scheme.looks_ahead, method=method))
        for name, (recipe, method) in candidates.items()
    }


def _predict_round_by_round(result: FitResult, group: Ints, time: Floats, drivers: Floats) -> Floats:
    origin = rows_before(result.history, group, time)
    if (origin < 0).any():
        return np.full(len(origin), np.nan)
    # A series' scored rows are adjacent and in time order, so a path is the stretch of them that ends at its row.
    last = np.arange(len(group))
    first = np.searchsorted(origin, origin)
    visited = np.minimum(first[:, None] + np.arange((last - first).max() + 1), last[:, None])
    paths = Paths(origin, group, time[visited], drivers[:, result.kept][visited])
    try:
        return result.bounds.hold(result.forecaster(paths)[:, -1])
    except InputError:
        return np.full(len(origin), np.nan)
