"""The table of trainers, and the loop that they share: curves, validation and stopping."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from models.core.progress import Progress
from models.core.schema import Floats, Ints
from models.network.architecture import Network
from models.network.batch import stack_training_sets
from models.network.bayesian import BAYESIAN
from models.network.descent import Descent, StopReason, Trainer, begin_descent
from models.network.levenberg_marquardt import LEVENBERG_MARQUARDT
from models.network.momentum import MOMENTUM
from models.network.settings import TrainingSettings
from models.network.training_set import Purpose, TrainingSet

TRAINERS: dict[str, Trainer] = {"levenberg-marquardt": LEVENBERG_MARQUARDT, "bayesian": BAYESIAN, "momentum": MOMENTUM}

VALIDATION_SHARE = 0.15


@dataclass(frozen=True)
class Trained:
    weights: Floats
    precision: Floats  # the penalty at the end
    curve: Floats  # the loss at the start and after each epoch
    stop_reason: StopReason


def withheld_rows(training_set: TrainingSet, validation: str) -> tuple[Ints, Ints]:
    """The rows for validation, and those that MATLAB withholds for a test on which nothing depends."""
    rows = len(training_set.target)
    count = 0 if validation == "none" else int(VALIDATION_SHARE * rows + 0.5)
    if validation == "latest":
        return np.arange(rows - count, rows), np.arange(0)
    drawn = training_set.generator(Purpose.VALIDATION).permutation(rows)
    return drawn[:count], drawn[count : 2 * count]


def split_rows(training_sets: Sequence[TrainingSet], row_weights: Floats, validation: str) -> tuple[Floats, Floats]:
    """Divide the rows' weights between training and validation."""
    training, checking = row_weights.copy(), np.zeros_like(row_weights)
    for run, training_set in enumerate(training_sets if validation != "none" else ()):
        checked, tested = withheld_rows(training_set, validation)
        checking[run, checked] = row_weights[run, checked]
        training[run, checked] = training[run, tested] = 0
    return training, checking


class _Checkpoints:
    """Each run's best weights so far: by validation error or, if it has no validation rows, by its loss."""

    def __init__(self, weights: Floats, checking: Floats) -> None:
        self.weights, self.validated = weights.copy(), checking.sum(axis=1) > 0
        self._checking = checking
        self._lowest, self._failures = np.full(len(weights), np.inf), np.zeros(len(weights), np.intp)

    def note(self, descent: Descent, live: Ints) -> Ints:
        """How often each live run's validation error has been above its best since that was reached."""
        validation_error = descent.batch.misfit(descent.errors[:, None], self._checking[live])[:, 0]
        score = np.where(self.validated[live], validation_error, descent.cost())
        improved, failed = score < self._lowest[live], self.validated[live] & (score > self._lowest[live])
        self.weights[live[improved]], self._lowest[live[improved]] = descent.weights[improved], score[improved]
        self._failures[live] = np.where(improved, 0, self._failures[live] + failed)
        return self._failures[live]


@np.errstate(all="ignore")  # a step that overflows is refused like any other that does not lower the loss
def train_networks(
    network: Network,
    training_sets: Sequence[TrainingSet],
    weights: Floats,
    settings: TrainingSettings,
    tolerance: float,
    progress: Progress,
) -> list[Trained]:
    """Train training sets that have the same `batch_key`, from (runs, size). A run leaves the arrays when it stops."""
    trainer = TRAINERS[settings.algorithm]
    batch = stack_training_sets(network, training_sets)
    training, checking = split_rows(training_sets, batch.row_weights, settings.validation)
    descent = begin_descent(replace(batch, row_weights=training), weights)
    best = _Checkpoints(descent.weights, checking) if settings.validation != "none" or trainer.may_climb else None

    live = np.arange(len(training_sets))
    curves = np.empty((settings.epochs + 1, len(live)))
    results: dict[int, Trained] = {}
    for done in range(settings.epochs + 1):
        moved = descent.running.copy()
        curves[done][live] = trainer.reported(descent) / descent.total_weight
        descent.halt(descent.misfit <= settings.goal * descent.total_weight, "goal")
        if best:
            descent.halt(best.note(descent, live) >= settings.max_failures, "validation")
        if tolerance:
            descent.halt(descent.gain < tolerance, "converged")
        if done == settings.epochs:
            descent.halt(moved, "epochs")

        if (running := np.count_nonzero(descent.running)) < len(live):
            precision = descent.batch.precision_or_zeros
            for index in (~descent.running).nonzero()[0]:
                run, reason = int(live[index]), descent.stop_reason[index]
                goes_back = best and (best.validated[run] or reason == "diverged")
                final = best.weights[run] if best and goes_back else descent.weights[index]
                curve = curves[: done + moved[index], run]
                results[run] = Trained(final.copy(), precision[index].copy(), curve.copy(), reason)
            if not running:
                break
            live, descent = live[descent.running], descent.take(descent.running)
        poll = partial(progress, done / settings.epochs)
        poll()
        trainer.epoch(descent, done, settings, poll)
    return [results[run] for run in range(len(training_sets))]
