"""A comparison as independent parts, which any worker may run in any order."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np
from joblib import Parallel, delayed
from pydantic import TypeAdapter

from models.core.progress import JobProgress, Progress
from models.evaluation.backtest import Backtest, predict_splits, prepare_backtest
from models.evaluation.scores import finite_or_none
from models.jobs.comparing.comparison_result import Comparison
from models.jobs.comparing.plan import ComparisonPlan, PlannedCandidate
from models.jobs.comparing.ranking import Repeat, rank
from models.jobs.comparing.training_fit import training_fit
from models.jobs.plan import TrainingPlan
from models.jobs.training import VERSION, correlations_of, repeatable_spec
from models.jobs.workload import fit_seconds
from models.methods.registry import method_of
from models.pipeline.fitting import Pipeline, derive_seed

# Batches and parts depend on the spec and the table alone, never on the workers, so neither do the numbers.
RUNS_IN_A_BATCH = 32
BATCH_SECONDS = 0.5
BATCHES_IN_A_PART = 4
CURVE_EPOCHS = 200

_REPEATS = TypeAdapter(list[Repeat])


@dataclass(frozen=True)
class _Part:
    comparison: ComparisonPlan
    candidate: PlannedCandidate
    batches: list[range]


def count_parts(plan: TrainingPlan) -> int:
    return len(_parts(plan))


def run_part(plan: TrainingPlan, index: int, progress: JobProgress, cores: int = 1) -> bytes:
    part = _parts(plan)[index]
    backtest = prepare_backtest(plan.dataset, part.comparison.scheme)
    done = [0.0] * len(part.batches)

    def run(number: int) -> list[Repeat]:
        def batch_progress(share: float) -> None:
            done[number] = share
            progress("comparing", sum(done) / len(done))

        return _run_batch(
            backtest, part.candidate, [derive_seed(plan.seed, 3, at) for at in part.batches[number]], batch_progress
        )

    # Threads, because helper processes would outlive a killed worker; numpy releases the GIL.
    batches = Parallel(min(cores, len(done)), backend="threading")(delayed(run)(number) for number in range(len(done)))
    return _REPEATS.dump_json([repeat for batch in batches for repeat in batch])


def combine(plan: TrainingPlan, parts: Sequence[bytes], *, data_sha256: str = "") -> Comparison:
    dataset = plan.dataset
    repeats: dict[tuple[str, str], list[Repeat]] = {}
    for part, data in zip(_parts(plan), parts, strict=True):
        repeats.setdefault((part.comparison.title, part.candidate.label), []).extend(_REPEATS.validate_json(data))
    main, *studies = (
        rank(
            comparison,
            prepare_backtest(dataset, comparison.scheme),
            [repeats[comparison.title, each.label] for each in comparison.candidates],
        )
        for comparison in plan.comparisons
    )
    return Comparison(
        **dict(main),
        studies=studies,
        target=dataset.target,
        time=dataset.timeline.name if dataset.timeline else None,
        group=dataset.group,
        correlations=correlations_of(dataset),
        warnings=plan.warnings,
        spec=repeatable_spec(plan),
        seed=plan.seed,
        data_sha256=data_sha256,
        swarmcast_version=VERSION,
    )


def _parts(plan: TrainingPlan) -> list[_Part]:
    parts = []
    for comparison in plan.comparisons:
        splits = len(comparison.scheme.splits)
        for candidate in comparison.candidates:
            seconds = splits * fit_seconds(candidate.recipe, plan.dataset)
            size = max(1, min(RUNS_IN_A_BATCH // splits, int(BATCH_SECONDS / seconds)))
            batches = [
                range(first, min(first + size, candidate.repeats)) for first in range(0, candidate.repeats, size)
            ]
            count = BATCHES_IN_A_PART if seconds < BATCHES_IN_A_PART * BATCH_SECONDS else 1
            parts += [
                _Part(comparison, candidate, batches[first : first + count]) for first in range(0, len(batches), count)
            ]
    return parts


def _run_batch(
    backtest: Backtest, candidate: PlannedCandidate, seeds: list[int], batch_progress: Progress
) -> list[Repeat]:
    if library := method_of(candidate.recipe).library:
        import_module(library)  # or the first batch would be charged a second for it
    started = time.thread_time()
    runs = [run for seed in seeds for run in backtest.runs(seed)]
    results = Pipeline.of(candidate.recipe).fit(runs, batch_progress)
    seconds, splits = (time.thread_time() - started) / len(seeds), len(backtest.training)
    repeats = []
    for first in range(0, len(results), splits):
        fits = results[first : first + splits]
        trace = next(iter(fits[-1].fitted.traces()), None)
        predicted = predict_splits(backtest, fits, projecting=False).true_drivers
        repeats.append(
            Repeat(
                predicted=finite_or_none(predicted),
                metrics=backtest.measure(predicted),
                seconds=seconds,
                evaluations=trace.evaluations if trace else 0,
                search_curve=trace.search_curve if trace else None,
                training_curve=trace.training_curve[: CURVE_EPOCHS + 1] if trace else None,
                hidden=[fit.hidden for fit in fits if fit.hidden is not None],
                impacts=np.array([fit.screening.mean(axis=0) for fit in fits if fit.screening is not None]),
                training_fit=training_fit(fits[-1], runs[first + splits - 1].seed),
            )
        )
    return repeats
