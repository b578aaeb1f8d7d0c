"""Fit many networks of one shape: find their starting weights, then train them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from models.core.progress import Progress, no_progress, progress_within
from models.core.schema import Array, Floats, Frozen
from models.network.architecture import Network
from models.network.batch import batch_key
from models.network.settings import TrainingSettings
from models.network.starts import nguyen_widrow, swarm_starts
from models.network.trainers import train_networks
from models.network.training_set import TrainingSet
from models.swarm.optimisers import OPTIMISERS
from models.swarm.settings import SwarmSettings

JACOBIAN_NUMBERS = 300_000  # in one batch: enough to hide numpy's cost per call, few enough to stay in cache


class Trace(Frozen):
    """How one network was found."""

    search_curve: Array | None
    """The swarm's best fitness at the start and after each iteration."""
    evaluations: int
    """Fitness evaluations that the swarm spent."""
    training_curve: Array
    """The trainer's loss at the start and after each epoch."""
    stop_reason: str
    hidden: int


@dataclass(frozen=True)
class TrainedNetwork:
    weights: Floats  # (size,)
    trace: Trace
    precision: Floats  # (size,) the training set's penalty, or what Bayesian regularisation made of it


def fit_networks(
    network: Network,
    training_sets: Sequence[TrainingSet],
    optimiser: str | None,
    swarm: SwarmSettings,
    training: TrainingSettings,
    progress: Progress = no_progress,
    tolerance: float = 0.0,
) -> list[TrainedNetwork]:
    """One network for each training set, the same to the last bit whatever other training sets are in the call.

    With no optimiser the start is Nguyen and Widrow's. A run also stops when an epoch changes its loss by a share
    smaller than `tolerance`.
    """
    networks: dict[int, TrainedNetwork] = {}
    for indices in _batches(network, training_sets):
        batch = [training_sets[index] for index in indices]
        batch_progress = progress_within(
            progress, len(networks) / len(training_sets), (len(networks) + len(batch)) / len(training_sets)
        )
        if optimiser is None:
            starts = [nguyen_widrow(network, training_set) for training_set in batch]
        else:
            starts = swarm_starts(network, batch, OPTIMISERS[optimiser], swarm, progress_within(batch_progress, 0, 0.5))
            batch_progress = progress_within(batch_progress, 0.5, 1)
        weights = np.array([start.weights for start in starts])
        results = train_networks(network, batch, weights, training, tolerance, batch_progress)
        for index, start, trained in zip(indices, starts, results, strict=True):
            trace = Trace(
                search_curve=start.search_curve,
                evaluations=start.evaluations,
                training_curve=trained.curve,
                stop_reason=trained.stop_reason,
                hidden=network.hidden,
            )
            networks[index] = TrainedNetwork(trained.weights, trace, trained.precision)
    return [networks[index] for index in range(len(training_sets))]


def _batches(network: Network, training_sets: Sequence[TrainingSet]) -> Iterator[list[int]]:
    alike = defaultdict(list)
    for index, training_set in enumerate(training_sets):
        alike[batch_key(training_set)].append(index)
    for (rows, *_), indices in alike.items():
        at_once = max(1, JACOBIAN_NUMBERS // (rows * max(network.size, network.inputs)))
        for first in range(0, len(indices), at_once):
            yield indices[first : first + at_once]
