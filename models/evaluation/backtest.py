"""Predicting each split's scored rows from a model that was fitted without them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from models.core.errors import InputError
from models.core.progress import Progress
from models.core.schema import Floats, Ints
from models.data.dataset import Dataset
from models.data.panel import Panel, Paths
from models.data.paths import rows_before
from models.data.series import means
from models.evaluation.metrics import Metrics, measure
from models.evaluation.splits import Scheme
from models.methods.base import Run
from models.methods.baselines import SEASONAL_NAIVE, STRAIGHT_LINE
from models.methods.linear import MEAN
from models.methods.registry import method_of
from models.pipeline.fitted import FittedPipeline
from models.pipeline.fitting import Pipeline, derive_seed
from models.pipeline.result import FitResult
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
    origins: list[Ints] | None
    """By split, the fitted row that each scored row follows. None unless all follow one."""

    @property
    def horizon(self) -> Ints:
        return np.maximum(1, np.round(self.elapsed)).astype(np.intp)

    @cached_property
    def naive_errors(self) -> Floats | None:
        """For each scored row, its series' mean absolute change over a season of the fitted rows: MASE's unit."""
        if not self.scheme.looks_ahead:
            return None
        panel, units = self.dataset.panel, list[Floats]([np.empty(0)])
        lag = self.scheme.season or 1
        earlier = rows_before(panel, panel.group, panel.time - lag + 0.5) if lag > 1 else np.arange(len(panel)) - 1
        changes, counted = np.abs(panel.target - panel.target[earlier]), (earlier >= 0) & (panel.position > 0)
        for split in self.scheme.splits:
            rows = split.train[counted[split.train]]
            units.append(means(changes[rows], panel.group[rows], len(panel.group_labels))[panel.group[split.test]])
        return np.concatenate(units)

    def measure(self, predicted: Floats) -> Metrics:
        return measure(self.actual, predicted, self.naive_errors)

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
    elapsed, origins = [np.empty(0)], []
    for split, history in zip(scheme.splits, training, strict=True):
        time = panel.time[split.test]
        origin = rows_before(history, panel.group[split.test], time) if scheme.looks_ahead else np.full(len(time), -1)
        elapsed.append(np.where(origin >= 0, time - history.time[origin], 1))
        origins.append(origin)
    can_project = scheme.looks_ahead and all((origin >= 0).all() for origin in origins)
    actual = panel.target[scheme.scored]
    return Backtest(dataset, scheme, training, actual, np.concatenate(elapsed), origins if can_project else None)


def predict_splits(backtest: Backtest, results: Sequence[FitResult], *, projecting: bool = True) -> Predicted:
    each = [predict_split(backtest, number, result, projecting=projecting) for number, result in enumerate(results)]
    return join_splits(each, projected=projecting and backtest.origins is not None)


def predict_split(backtest: Backtest, number: int, result: FitResult, *, projecting: bool = True) -> Predicted:
    panel, rows, pipeline = backtest.dataset.panel, backtest.scheme.splits[number].test, result.pipeline
    route = _predict_round_by_round if method_of(result.recipe).steps_by_round else FittedPipeline.predict_or_nan
    predict = partial(route, pipeline, panel.group[rows], panel.time[rows])
    true = predict(panel.drivers[rows][:, result.kept])
    if not (projecting and backtest.origins and result.kept):
        return Predicted(true, None)
    return Predicted(true, predict(pipeline.project_drivers(backtest.origins[number], panel.time[rows, None])[:, 0]))


def join_splits(splits: Sequence[Predicted], *, projected: bool) -> Predicted:
    """A fit that reads no driver has none to project, and answers the same either way."""
    true = np.concatenate([np.empty(0), *(each.true_drivers for each in splits)])
    others = [each.true_drivers if each.projected_drivers is None else each.projected_drivers for each in splits]
    return Predicted(true, np.concatenate([np.empty(0), *others]) if projected else None)


def predict_baselines(backtest: Backtest, progress: Progress) -> dict[str, Predicted]:
    """Baselines have no transforms: they are what a planner would do with no model at all."""
    linear = Recipe(method="linear", form="levels")
    pipelines = {"mean": Pipeline(linear, MEAN)}
    if backtest.scheme.looks_ahead:
        pipelines = {name: Pipeline(Recipe(method=name, form="changes"), STRAIGHT_LINE) for name in STRAIGHT_LINES}
        if season := backtest.scheme.season:
            recipe = Recipe(method="seasonal-naive", form="changes", season=season)
            pipelines[recipe.method] = Pipeline(recipe, SEASONAL_NAIVE)
    pipelines["linear"] = Pipeline(linear, method_of(linear))
    runs = [Run(panel, 0) for panel in backtest.training]
    return {name: predict_splits(backtest, pipeline.fit(runs, progress)) for name, pipeline in pipelines.items()}


def _predict_round_by_round(pipeline: FittedPipeline, group: Ints, time: Floats, drivers: Floats) -> Floats:
    origin = rows_before(pipeline.history, group, time)
    if (origin < 0).any():
        return np.full(len(origin), np.nan)
    # A series' scored rows are adjacent and in time order, so a path is the stretch of them that ends at its row.
    last = np.arange(len(group))
    first = np.searchsorted(origin, origin)
    visited = np.minimum(first[:, None] + np.arange((last - first).max() + 1), last[:, None])
    paths = Paths(origin, group, time[visited], drivers[visited])
    try:
        return pipeline.predict(paths).value[:, -1]
    except InputError:
        return np.full(len(origin), np.nan)
