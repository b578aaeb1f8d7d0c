"""Fit many networks of one shape: find their starting weights, then train them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from models.methods.base import Tick, Trace, no_tick, tick_within
from models.network.architecture import Network
from models.network.batch import batch_key
from models.network.lesson import Lesson
from models.network.settings import TrainingSettings
from models.network.starts import nguyen_widrow, swarm_starts
from models.network.trainers import train
from models.schema import Floats
from models.swarm.optimisers import OPTIMISERS
from models.swarm.settings import SwarmSettings

JACOBIAN_NUMBERS = 300_000  # in one batch: enough to hide numpy's cost per call, few enough to stay in cache


@dataclass(frozen=True)
class Learnt:
    weights: Floats  # (size,)
    trace: Trace
    strength: Floats  # (size,) the lesson's penalty, or what Bayesian regularisation made of it


def fit_networks(
    network: Network,
    lessons: Sequence[Lesson],
    optimiser: str | None,
    swarm: SwarmSettings,
    training: TrainingSettings,
    tick: Tick = no_tick,
    tolerance: float = 0.0,
) -> list[Learnt]:
    """One network for each lesson, the same to the last bit whatever other lessons are in the call.

    With no optimiser the start is Nguyen and Widrow's. A run also stops when an epoch changes its loss by a share
    smaller than `tolerance`.
    """
    learnt: dict[int, Learnt] = {}
    for indices in _batches(network, lessons):
        batch = [lessons[index] for index in indices]
        batch_tick = tick_within(tick, len(learnt) / len(lessons), (len(learnt) + len(batch)) / len(lessons))
        if optimiser is None:
            starts = [nguyen_widrow(network, lesson) for lesson in batch]
        else:
            starts = swarm_starts(network, batch, OPTIMISERS[optimiser], swarm, tick_within(batch_tick, 0, 0.5))
            batch_tick = tick_within(batch_tick, 0.5, 1)
        weights = np.array([start.weights for start in starts])
        results = train(network, batch, weights, training, tolerance, batch_tick)
        for index, start, trained in zip(indices, starts, results, strict=True):
            trace = Trace(
                search_curve=start.search_curve,
                evaluations=start.evaluations,
                training_curve=trained.curve,
                stop_reason=trained.stop_reason,
                hidden=network.hidden,
            )
            learnt[index] = Learnt(trained.weights, trace, trained.strength)
    return [learnt[index] for index in range(len(lessons))]


def _batches(network: Network, lessons: Sequence[Lesson]) -> Iterator[list[int]]:
    alike = defaultdict(list)
    for index, lesson in enumerate(lessons):
        alike[batch_key(lesson)].append(index)
    for (rows, *_), indices in alike.items():
        at_once = max(1, JACOBIAN_NUMBERS // (rows * max(network.size, network.inputs)))
        for first in range(0, len(indices), at_once):
            yield indices[first : first + at_once]
