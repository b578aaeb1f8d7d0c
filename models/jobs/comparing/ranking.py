"""Ranking a comparison's candidates, and asking whether the leader's margin is more than chance."""

from collections import Counter

import numpy as np
from pydantic import Field

from models.core.progress import no_progress
from models.core.schema import Array, Floats, Frozen, Ints
from models.evaluation.agreement import bland_altman
from models.evaluation.backtest import Backtest, predict_baselines
from models.evaluation.baseline_checks import is_tie
from models.evaluation.metrics import METRIC_NAMES, Metrics, ranking_metric
from models.evaluation.scores import finite_or_none, shown_rows
from models.jobs.comparing.comparison_result import DriverVote, FoldScore, Margin, Ranking, Spread, Standing, SubsetFit
from models.jobs.comparing.plan import ComparisonPlan, PlannedCandidate
from models.jobs.recipes import settings_in_force
from models.methods.registry import method_of
from models.pipeline.miv import above_threshold, shares

MEDIAN_ERROR = 1.2533  # a median's standard error over a mean's


class Repeat(Frozen):
    """One seed of one candidate, over every split."""

    predicted: list[float | None]
    metrics: Metrics
    """Measured with the fits, which workers share; ranking runs on one."""
    seconds: float
    evaluations: int
    search_curve: Array | None
    training_curve: Array | None
    hidden: list[int]
    impacts: Array
    training_fit: list[SubsetFit] = Field(default=[])


@np.errstate(all="ignore")
def rank(comparison: ComparisonPlan, backtest: Backtest, repeats: list[list[Repeat]]) -> Ranking:
    metric = ranking_metric(backtest.actual, timed=backtest.dataset.timeline is not None)
    shown, rows = shown_rows(backtest)
    predicted = [np.array([repeat.predicted for repeat in own], dtype=float) for own in repeats]
    standings = [
        _stand(*each, backtest, metric, shown) for each in zip(comparison.candidates, repeats, predicted, strict=True)
    ]
    medians = [float(np.median(np.nan_to_num(np.array(each.scores, dtype=float), nan=np.inf))) for each in standings]
    order = np.argsort(medians, kind="stable").tolist()
    lead = None
    if len(order) > 1 and np.isfinite(medians[order[1]]):
        first, second = order[:2]
        noise = _noise(backtest, metric, [(standings[at], predicted[at], medians[at]) for at in (first, second)])
        margin = 0.0 if is_tie(medians[first], medians[second]) else medians[second] - medians[first]
        lead = Margin(
            leader=standings[first].label,
            runner_up=standings[second].label,
            margin=margin,
            noise=noise,
            exceeds_noise=noise is not None and margin > noise,
        )
    baselines = predict_baselines(backtest, no_progress)
    return Ranking(
        title=comparison.title,
        scheme=backtest.scheme.name,
        description=backtest.scheme.description,
        metric=metric,
        candidates=[standings[at].model_copy(update={"rank": _place(medians[at], medians)}) for at in order],
        lead=lead,
        baselines={name: backtest.measure(predictions.true_drivers) for name, predictions in baselines.items()},
        rows=rows,
    )


def _place(score: float, scores: list[float]) -> int:
    """As in sport: after two who share first place comes third."""
    return 1 + sum(other < score and not is_tie(other, score) for other in scores)


def _stand(
    candidate: PlannedCandidate, repeats: list[Repeat], predicted: Floats, backtest: Backtest, metric: str, shown: Ints
) -> Standing:
    measured = [repeat.metrics for repeat in repeats]
    scores = [getattr(each, metric) for each in measured]
    finite = predicted[np.isfinite(predicted).all(axis=1)]
    typical = np.median(finite, axis=0) if len(finite) else predicted[0]
    scored = [repeat for repeat, score in zip(repeats, scores, strict=True) if score is not None]
    scored.sort(key=lambda repeat: getattr(repeat.metrics, metric))
    sizes = Counter(size for repeat in repeats for size in repeat.hidden)
    return Standing(
        rank=0,
        label=candidate.label,
        method=candidate.recipe.method,
        settings=settings_in_force(candidate.recipe),
        repeats=len(repeats),
        failures=scores.count(None),
        metrics={name: _spread([getattr(each, name) for each in measured]) for name in METRIC_NAMES},
        scores=scores,
        seconds=float(np.mean([repeat.seconds for repeat in repeats])),
        evaluations=repeats[0].evaluations,
        hidden=sizes.most_common(1)[0][0] if sizes else None,
        predicted=finite_or_none(typical[shown]),
        errors=finite_or_none((typical - backtest.actual)[shown]),
        agreement=bland_altman(backtest.actual, typical),
        search_curve=_median_curve([repeat.search_curve for repeat in repeats]),
        training_curve=_median_curve([repeat.training_curve for repeat in repeats]),
        drivers=_votes(candidate, repeats, backtest) if method_of(candidate.recipe).screens else [],
        by_fold=_by_fold(backtest, finite) if backtest.scheme.name == "folds" and len(finite) else [],
        training_fit=scored[(len(scored) - 1) // 2].training_fit if scored else [],
    )


def _by_fold(backtest: Backtest, predicted: Floats) -> list[FoldScore]:
    sizes = np.array([len(split.test) for split in backtest.scheme.splits])
    starts, errors = np.cumsum(sizes) - sizes, predicted - backtest.actual
    mape = np.add.reduceat(np.abs(errors / backtest.actual), starts, axis=1) / sizes
    rmse = np.sqrt(np.add.reduceat(errors**2, starts, axis=1) / sizes)
    medians = (finite_or_none(np.median(scores, axis=0)) for scores in (mape, rmse))
    return [FoldScore(n=n, mape=mape, rmse=rmse) for n, mape, rmse in zip(sizes.tolist(), *medians, strict=True)]


def _spread(values: list[float | None]) -> Spread | None:
    known = np.array([value for value in values if value is not None])
    if not len(known):
        return None
    minimum, p10, median, p90, maximum = np.percentile(known, [0, 10, 50, 90, 100])
    size = np.abs(known).max() or 1.0
    deviation = size * (known / size).std(ddof=1) if len(known) > 1 else 0.0
    return Spread(median=median, p10=p10, p90=p90, minimum=minimum, maximum=maximum, deviation=deviation)


def _median_curve(curves: list[Floats | None]) -> list[float] | None:
    """A run that stopped early stays at its last value."""
    known = [curve for curve in curves if curve is not None and len(curve)]
    if not known:
        return None
    points = np.arange(max(map(len, known)))
    median: list[float] = np.median([curve[np.minimum(points, len(curve) - 1)] for curve in known], axis=0).tolist()
    return median


def _votes(candidate: PlannedCandidate, repeats: list[Repeat], backtest: Backtest) -> list[DriverVote]:
    impacts = np.concatenate([repeat.impacts for repeat in repeats])
    kept = above_threshold(impacts, candidate.recipe.miv.threshold).mean(axis=0)
    columns = zip(
        backtest.dataset.panel.driver_names, impacts.mean(axis=0), shares(impacts).mean(axis=0), kept, strict=True
    )
    votes = [DriverVote(driver=name, miv=miv, share=share, kept_share=often) for name, miv, share, often in columns]
    return sorted(votes, key=lambda vote: -vote.share)


def _noise(backtest: Backtest, metric: str, pair: list[tuple[Standing, Floats, float]]) -> float | None:
    """A paired t allowance over the scored rows, plus the seeds' own. Rows of one time err together and count once."""
    from scipy.special import stdtrit

    _, cluster, counts = np.unique(
        backtest.dataset.panel.time[backtest.scheme.scored], return_inverse=True, return_counts=True
    )
    if len(counts) < 2:
        return None
    losses, variance, total = [], 0.0, sum(median for _, _, median in pair)
    for standing, predicted, _ in pair:
        errors = np.nanmedian(np.abs(predicted - backtest.actual), axis=0)
        # A difference of two RMSEs is the difference of their squares over their sum.
        losses.append(errors / np.abs(backtest.actual) if metric == "mape" else errors**2 / (total or 1))
        spread = standing.metrics[metric]
        variance += (MEDIAN_ERROR * np.float64(spread.deviation if spread else 0)) ** 2 / standing.repeats
    differences = losses[1] - losses[0]
    sums = np.bincount(cluster, differences - differences.mean())
    variance += (sums**2).sum() / len(differences) ** 2 * len(counts) / (len(counts) - 1)
    noise = float(stdtrit(len(counts) - 1, 0.975) * np.sqrt(variance))
    return noise if np.isfinite(noise) else None
