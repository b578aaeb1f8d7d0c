"""The table of trainers, and the loop that they share: curves, validation and stopping."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from models.methods.base import Tick
from models.network.architecture import Network
from models.network.batch import stack_lessons
from models.network.bayesian import BAYESIAN
from models.network.descent import Stop, Trainer, begin_descent
from models.network.lesson import Lesson, Purpose
from models.network.levenberg_marquardt import LEVENBERG_MARQUARDT
from models.network.momentum import MOMENTUM
from models.network.settings import TrainingSettings
from models.schema import Floats

TRAINERS: dict[str, Trainer] = {"levenberg-marquardt": LEVENBERG_MARQUARDT, "bayesian": BAYESIAN, "momentum": MOMENTUM}

VALIDATION_SHARE = 0.15


@dataclass(frozen=True)
class Trained:
    weights: Floats
    strength: Floats  # the penalty at the end
    curve: Floats  # the loss at the start and after each epoch
    stop_reason: str


def split_rows(lessons: Sequence[Lesson], row_weights: Floats, validation: str) -> tuple[Floats, Floats]:
    """Divide the rows' weights between training and validation."""
    training, checking = row_weights.copy(), np.zeros_like(row_weights)
    for run, lesson in enumerate(lessons if validation != "none" else ()):
        rows = len(lesson.target)
        count = int(VALIDATION_SHARE * rows + 0.5)
        if validation == "latest":
            withheld = np.arange(rows - count, rows)
        else:
            # MATLAB withholds as many again for a test, on which nothing depends.
            withheld = lesson.generator(Purpose.VALIDATION).permutation(rows)[: 2 * count]
        checking[run, withheld[:count]] = row_weights[run, withheld[:count]]
        training[run, withheld] = 0
    return training, checking


@np.errstate(all="ignore")  # a step that overflows is refused like any other that does not lower the loss
def train(
    network: Network,
    lessons: Sequence[Lesson],
    weights: Floats,
    settings: TrainingSettings,
    tolerance: float,
    tick: Tick,
) -> list[Trained]:
    """Train lessons that have the same `batch_key`, from (runs, size). A run leaves the arrays when it stops."""
    trainer = TRAINERS[settings.algorithm]
    batch = stack_lessons(network, lessons)
    training, checking = split_rows(lessons, batch.row_weights, settings.validation)
    descent = begin_descent(replace(batch, row_weights=training), weights)
    validated = checking.sum(axis=1) > 0

    live = np.arange(len(lessons))
    curves = np.empty((settings.epochs + 1, len(live)))
    kept, lowest, failures = descent.weights.copy(), np.full(len(live), np.inf), np.zeros_like(live)
    results: dict[int, Trained] = {}
    for done in range(settings.epochs + 1):
        moved = descent.stop == Stop.RUNNING
        curves[done, live] = trainer.reported(descent) / descent.total_weight
        # Without validation rows the best weights are those with the lowest loss, which a run that diverges needs.
        score = np.where(validated[live], descent.misfit(checking[live]), curves[done, live])
        improved = score < lowest[live]
        failures[live] = np.where(improved, 0, failures[live] + (validated[live] & (score > lowest[live])))
        kept[live[improved]], lowest[live[improved]] = descent.weights[improved], score[improved]

        descent.halt(descent.misfit() <= settings.goal * descent.total_weight, Stop.GOAL)
        descent.halt(failures[live] >= settings.max_failures, Stop.VALIDATION)
        descent.halt(descent.gain < tolerance, Stop.CONVERGED)
        descent.halt(moved & (done == settings.epochs), Stop.EPOCHS)
        if descent.stop.any():
            for index in np.flatnonzero(descent.stop):
                run, stop = int(live[index]), Stop(descent.stop[index])
                final = kept[run] if validated[run] or stop == Stop.DIVERGED else descent.weights[index]
                curve = curves[: done + moved[index], run].copy()
                results[run] = Trained(final.copy(), descent.batch.penalty[index].copy(), curve, stop.name.lower())
            running = descent.stop == Stop.RUNNING
            live, descent = live[running], descent.take(running)
            if not len(live):
                break
        pulse = partial(tick, done / settings.epochs)
        pulse()
        trainer.epoch(descent, done, settings, pulse)
    return [results[run] for run in range(len(lessons))]
