"""A backtest's predictions, summed up beside the baselines'."""

from collections.abc import Sequence

import numpy as np

from models.core.schema import Floats, Frozen, Ints
from models.core.table import Cell
from models.evaluation.agreement import Agreement, bland_altman
from models.evaluation.backtest import Backtest, Predicted
from models.evaluation.metrics import Metrics, RankingMetric, measure, ranking_metric
from models.evaluation.splits import SchemeName
from models.pipeline.result import FitResult

MOST_ROWS_SHOWN = 2000


class Scores(Frozen):
    true_drivers: Metrics
    """Given the drivers' real values in the scored rows, as in the papers."""
    projected_drivers: Metrics | None
    """Given only what was known at the origin, as in a real forecast. Null without time."""


class HorizonErrors(Frozen):
    """The evaluation's `metric` at one number of steps ahead."""

    horizon: int
    n: int
    true_drivers: float | None
    projected_drivers: float | None
    baselines: dict[str, float | None]
    """With true drivers."""


class SplitFit(Frozen):
    """What was chosen on one split's training rows."""

    rows: int
    features: list[str]
    hidden: int | None


class Evaluation(Scores):
    scheme: SchemeName
    description: str
    metric: RankingMetric
    """The one by which methods are compared: `mape`, or `rmse` without time or where the target reaches zero."""
    baselines: dict[str, Scores]
    by_horizon: list[HorizonErrors]
    fits: list[SplitFit]
    agreement: Agreement | None


class ScoredRow(Frozen):
    row: int
    """In the dataset, from 1."""
    time: Cell
    group: Cell
    split: int
    horizon: int | None
    actual: float


class PredictedRow(ScoredRow):
    predicted: float | None


def evaluate(
    backtest: Backtest, results: Sequence[FitResult], own: Predicted, baselines: dict[str, Predicted]
) -> Evaluation:
    actual, horizon = backtest.actual, backtest.horizon
    metric = ranking_metric(actual, timed=backtest.dataset.timeline is not None)

    def error_at(steps: int, predicted: Floats | None) -> float | None:
        rows = horizon == steps
        return None if predicted is None else getattr(measure(actual[rows], predicted[rows]), metric)

    horizons, counts = np.unique(horizon if backtest.scheme.looks_ahead else horizon[:0], return_counts=True)
    return Evaluation(
        **dict(score(backtest, own)),
        scheme=backtest.scheme.name,
        description=backtest.scheme.description,
        metric=metric,
        baselines={name: score(backtest, predictions) for name, predictions in baselines.items()},
        by_horizon=[
            HorizonErrors(
                horizon=steps,
                n=count,
                true_drivers=error_at(steps, own.true_drivers),
                projected_drivers=error_at(steps, own.projected_drivers),
                baselines={name: error_at(steps, predictions.true_drivers) for name, predictions in baselines.items()},
            )
            for steps, count in zip(horizons.tolist(), counts.tolist(), strict=True)
        ],
        fits=[
            SplitFit(rows=len(fit.panel), features=list(fit.pipeline.history.driver_names), hidden=fit.hidden)
            for fit in results
        ],
        agreement=bland_altman(actual, own.true_drivers),
    )


def score(backtest: Backtest, predictions: Predicted) -> Scores:
    projected = predictions.projected_drivers
    return Scores(
        true_drivers=backtest.measure(predictions.true_drivers),
        projected_drivers=None if projected is None else backtest.measure(projected),
    )


def shown_rows(backtest: Backtest) -> tuple[Ints, list[ScoredRow]]:
    """The scored rows, or an even sample of very many, and where each stands among them all."""
    dataset, scheme, horizon = backtest.dataset, backtest.scheme, backtest.horizon
    count = len(scheme.scored)
    shown = np.linspace(0, count - 1, min(count, MOST_ROWS_SHOWN)).round().astype(np.intp)
    ends = np.cumsum([len(split.test) for split in scheme.splits])
    rows = []
    for at, split in zip(shown.tolist(), np.searchsorted(ends, shown, side="right").tolist(), strict=True):
        row = scheme.scored[at]
        time, group = dataset.label_of(row)
        steps = int(horizon[at]) if scheme.looks_ahead else None
        rows.append(
            ScoredRow(
                row=int(dataset.file_rows[row]) + 1,
                time=time,
                group=group,
                split=split,
                horizon=steps,
                actual=backtest.actual[at],
            )
        )
    return shown, rows


def finite_or_none(values: Floats) -> list[float | None]:
    return [value if np.isfinite(value) else None for value in values.tolist()]


def predicted_rows(backtest: Backtest, predicted: Floats) -> list[PredictedRow]:
    shown, rows = shown_rows(backtest)
    values = finite_or_none(predicted[shown])
    return [PredictedRow(**row.__dict__, predicted=value) for row, value in zip(rows, values, strict=True)]
