"""A comparison as independent parts, which any worker may run in any order."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np
from joblib import Parallel, delayed
from pydantic import TypeAdapter

from models.comparing.comparison_result import Comparison
from models.comparing.contests import Contest, Entrant
from models.comparing.ranking import Repeat, rank
from models.evaluation.backtest import Trial, guess, prepare
from models.evaluation.metrics import measure
from models.evaluation.scores import finite_or_none
from models.learning.fitting import derive_seed, learn
from models.methods.base import Tick
from models.methods.catalog import method_of
from models.problem import Problem
from models.training import VERSION, Progress, correlations_of, repeatable_spec
from models.workload import fit_seconds

# Batches and parts depend on the spec and the table alone, never on the workers, so neither do the numbers.
RUNS_IN_A_BATCH = 32
BATCH_SECONDS = 0.5
BATCHES_IN_A_PART = 4
CURVE_EPOCHS = 200

_REPEATS = TypeAdapter(list[Repeat])


@dataclass(frozen=True)
class _Part:
    contest: Contest
    entrant: Entrant
    batches: list[range]


def count_parts(problem: Problem) -> int:
    return len(_parts(problem))


def run_part(problem: Problem, index: int, progress: Progress, cores: int = 1) -> bytes:
    part = _parts(problem)[index]
    trial = prepare(problem.dataset, part.contest.scheme)
    done = [0.0] * len(part.batches)

    def run(number: int) -> list[Repeat]:
        def tick(share: float) -> None:
            done[number] = share
            progress("comparing", sum(done) / len(done))

        return _run_batch(trial, part.entrant, [derive_seed(problem.seed, 3, at) for at in part.batches[number]], tick)

    # Threads, because helper processes would outlive a killed worker; numpy releases the GIL.
    batches = Parallel(min(cores, len(done)), backend="threading")(delayed(run)(number) for number in range(len(done)))
    return _REPEATS.dump_json([repeat for batch in batches for repeat in batch])


def combine(problem: Problem, parts: Sequence[bytes], *, data_sha256: str = "") -> Comparison:
    dataset = problem.dataset
    repeats: dict[tuple[str, str], list[Repeat]] = {}
    for part, data in zip(_parts(problem), parts, strict=True):
        repeats.setdefault((part.contest.title, part.entrant.label), []).extend(_REPEATS.validate_json(data))
    main, *studies = (
        rank(
            contest, prepare(dataset, contest.scheme), [repeats[contest.title, each.label] for each in contest.entrants]
        )
        for contest in problem.contests
    )
    return Comparison(
        **dict(main),
        studies=studies,
        target=dataset.target,
        time=dataset.timeline.name if dataset.timeline else None,
        group=dataset.group,
        correlations=correlations_of(dataset),
        warnings=problem.warnings,
        spec=repeatable_spec(problem),
        seed=problem.seed,
        data_sha256=data_sha256,
        swarmcast_version=VERSION,
    )


def _parts(problem: Problem) -> list[_Part]:
    parts = []
    for contest in problem.contests:
        splits = len(contest.scheme.splits)
        for entrant in contest.entrants:
            seconds = splits * fit_seconds(entrant.recipe, problem.dataset)
            size = max(1, min(RUNS_IN_A_BATCH // splits, int(BATCH_SECONDS / seconds)))
            batches = [range(first, min(first + size, entrant.repeats)) for first in range(0, entrant.repeats, size)]
            count = BATCHES_IN_A_PART if seconds < BATCHES_IN_A_PART * BATCH_SECONDS else 1
            parts += [
                _Part(contest, entrant, batches[first : first + count]) for first in range(0, len(batches), count)
            ]
    return parts


def _run_batch(trial: Trial, entrant: Entrant, seeds: list[int], tick: Tick) -> list[Repeat]:
    if library := method_of(entrant.recipe).library:
        import_module(library)  # or the first batch would be charged a second for it
    started = time.thread_time()
    runs = [run for seed in seeds for run in trial.runs(seed)]
    learnts = learn(runs, entrant.recipe, tick, timed=trial.dataset.timeline is not None)
    seconds, splits = (time.thread_time() - started) / len(seeds), len(trial.training)
    repeats = []
    for first in range(0, len(learnts), splits):
        fits = learnts[first : first + splits]
        trace = next(iter(fits[-1].fitted.traces()), None)
        predicted = guess(trial, fits, projecting=False).true_drivers
        repeats.append(
            Repeat(
                predicted=finite_or_none(predicted),
                metrics=measure(trial.actual, predicted),
                seconds=seconds,
                evaluations=trace.evaluations if trace else 0,
                search_curve=trace.search_curve if trace else None,
                training_curve=trace.training_curve[: CURVE_EPOCHS + 1] if trace else None,
                hidden=[fit.hidden for fit in fits if fit.hidden is not None],
                impacts=np.array([fit.screening.mean(axis=0) for fit in fits if fit.screening is not None]),
            )
        )
    return repeats
