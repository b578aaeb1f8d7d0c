"""A training job: backtest the recipe, refit it on every row, and put together the model."""

from importlib.metadata import version
from itertools import islice
from typing import Any

import numpy as np

from models.core.progress import JobProgress, no_progress
from models.data.correlations import Correlations, correlations
from models.data.dataset import Dataset
from models.data.hierarchy import describe, find_aggregates
from models.evaluation.backtest import join_splits, predict_baselines
from models.evaluation.baseline_checks import baseline_warnings
from models.evaluation.intervals import calibrate
from models.evaluation.scores import evaluate, predicted_rows
from models.explain.elasticities import describe_coefficients, describe_elasticities
from models.jobs.doubts import model_warnings
from models.jobs.plan import TrainingPlan
from models.jobs.recipes import settings_in_force
from models.jobs.runs import Outcome, Runs
from models.pipeline.findings import describe_events, describe_shocks
from models.pipeline.miv import describe_impacts
from models.pipeline.result import FitResult
from models.pipeline.seasonality import describe_season
from models.stored.model import History, Model, ModelCard
from models.totals.correlation import add_up_aggregates, learn_correlation

VERSION = version("swarmcast")


def train(plan: TrainingPlan, progress: JobProgress = no_progress, *, data_sha256: str = "") -> Model:
    runs = Runs(plan)
    outcomes = runs.perform(range(len(runs.all)), lambda share: progress("fitting", 0.9 * share))
    return assemble_model(runs, outcomes, progress, data_sha256=data_sha256)


def assemble_model(runs: Runs, outcomes: list[Outcome], progress: JobProgress, *, data_sha256: str) -> Model:
    plan, prepared, served = runs.plan, runs.backtests, outcomes[0].fit
    dataset, recipe = plan.dataset, plan.recipe
    aggregates = find_aggregates(dataset.panel, bottom_up=recipe.preset is None)
    evaluations, backtests, waiting = [], {}, iter(outcomes[1:])
    for backtest in prepared:
        splits = list(islice(waiting, len(backtest.training)))
        results = [split.fit for split in splits]
        own = join_splits([each.predicted for each in splits if each.predicted], projected=backtest.origins is not None)
        own = add_up_aggregates(backtest, own, aggregates)
        evaluations.append(
            evaluate(backtest, results, own, predict_baselines(backtest, lambda _: progress("scoring", 0.93)))
        )
        backtests[backtest.scheme.name] = predicted_rows(backtest, own.true_drivers)
    calibration = calibrate(served.pipeline, prepared[-1], own, results)
    shocks = describe_shocks(served.pipeline)

    progress("explaining", 0.97)
    features = list(served.pipeline.history.driver_names)
    time = dataset.timeline.name if dataset.timeline else None
    assert recipe.form
    card = ModelCard(
        method=recipe.method,
        form=recipe.form,
        target=dataset.target,
        time=time,
        group=dataset.group,
        features=features,
        n_rows=len(dataset.panel),
        metrics=evaluations[0].true_drivers,
        evaluations=evaluations,
        members=served.fitted.members(),
        impacts=describe_impacts(served, [each.impacts for each in (outcomes[0], *splits)]),
        elasticities=describe_elasticities(served, results),
        coefficients=describe_coefficients(served.pipeline),
        categories={name: list(labels) for name, labels in dataset.panel.categories.items() if name in features},
        events=describe_events(served.pipeline),
        shocks=shocks,
        season=describe_season(served.pipeline),
        hidden=served.hidden,
        hidden_search=served.size_errors,
        warnings=[
            *plan.warnings,
            *(describe(each, dataset.panel.group_labels) for each in aggregates),
            *(notice for evaluation in evaluations for notice in baseline_warnings(evaluation)),
            *model_warnings(dataset, served, shocks, calibration.errors),
        ],
        spec=repeatable_spec(plan),
        settings=settings_in_force(recipe),
        seed=plan.seed,
        data_sha256=data_sha256,
        swarmcast_version=VERSION,
    )
    return Model.model_validate(
        {
            "card": card,
            "transforms": served.transforms,
            "fitted": served.fitted,
            "calibration": calibration,
            "error_correlation": learn_correlation(prepared[-1], own.true_drivers, aggregates),
            "aggregates": aggregates,
            "bounds": served.pipeline.bounds,
            "projection": served.pipeline.projection,
            "timeline": dataset.timeline,
            "group_labels": dataset.panel.group_labels,
            "history": _history(served, timed=time is not None),
            "unused_columns": [name for name in dataset.column_names if name not in (*features, time, dataset.group)],
            "constants": dataset.constants,
            "backtests": backtests,
            "correlations": correlations_of(dataset),
        }
    )


def repeatable_spec(plan: TrainingPlan) -> dict[str, Any]:
    """The spec with the columns that were found written in."""
    dataset = plan.dataset
    line = dataset.timeline
    time = line and (list(line.parts.columns) if line.parts else line.name)
    found = {"time": time, "features": list(dataset.panel.driver_names)}
    return {**plan.spec.model_dump(mode="json", exclude_unset=True), **found}


def correlations_of(dataset: Dataset) -> Correlations:
    panel = dataset.panel
    panel = panel.keep_drivers([at for at, name in enumerate(panel.driver_names) if name not in panel.categories])
    return correlations([*panel.driver_names, dataset.target], np.column_stack([panel.drivers, panel.target]))


def _history(served: FitResult, *, timed: bool) -> History:
    panel = served.pipeline.history
    if not timed:
        table = np.column_stack([panel.drivers, panel.target])
        panel = panel.take(np.union1d(table.argmin(axis=0), table.argmax(axis=0)))
    return History(target=panel.target, drivers=panel.drivers, time=panel.time, group=panel.group.tolist())
