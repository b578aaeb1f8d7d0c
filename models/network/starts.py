"""Starting weights: found by a swarm, or spread by Nguyen and Widrow's rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.core.progress import Progress, progress_within
from models.core.schema import Floats
from models.network.architecture import Network
from models.network.batch import Batch, stack_training_sets
from models.network.training_set import Purpose, TrainingSet
from models.swarm.population import Objective, Optimiser
from models.swarm.search import search
from models.swarm.settings import SwarmSettings

MAX_SWARM_ROWS = 2048  # a start needs no more, and the trainer sees them all
CACHED_NUMBERS = 150_000  # the float32 array that still fits a core's own cache beside its operands


@dataclass(frozen=True)
class Start:
    weights: Floats
    search_curve: Floats | None = None
    evaluations: int = 0


def nguyen_widrow(network: Network, training_set: TrainingSet) -> Start:
    """Spread the hidden nodes' active regions over the range of the inputs."""
    generator = training_set.generator(Purpose.START)
    low, high = training_set.inputs.min(axis=0), training_set.inputs.max(axis=0)
    varying = np.flatnonzero(high > low)
    nodes = np.zeros((network.hidden, network.inputs + 1))
    if len(varying):
        half_active_range = 2 if network.activation == "tansig" else 4
        length = half_active_range * 0.7 * network.hidden ** (1 / len(varying))
        slopes = generator.standard_normal((network.hidden, len(varying)))
        slopes *= length / np.linalg.norm(slopes, axis=1, keepdims=True)
        if network.hidden > 1:
            nodes[:, -1] = length * np.linspace(-1, 1, network.hidden) * np.sign(slopes[:, 0])
        # The rule is stated for inputs between -1 and 1.
        nodes[:, varying] = slopes * 2 / (high - low)[varying]
        nodes[:, -1] -= nodes[:, :-1] @ ((low + high) / 2)

    weights = generator.uniform(-1, 1, network.size)
    weights[network.hidden_weights] = nodes.ravel()
    weights[network.linear_weights] = 0
    return Start(weights if training_set.prior_mean is None else weights + training_set.prior_mean)


def swarm_starts(
    network: Network,
    training_sets: Sequence[TrainingSet],
    optimiser: Optimiser,
    settings: SwarmSettings,
    progress: Progress,
) -> list[Start]:
    """Search for the untrained weights with the lowest loss, for training sets that have the same `batch_key`."""
    batch = stack_training_sets(network, [_subsample(training_set) for training_set in training_sets])
    numbers_per_network = max(1, network.hidden) * batch.target.shape[1] + 2 * network.size
    networks_at_once = max(1, CACHED_NUMBERS // numbers_per_network)
    runs_at_once = max(1, networks_at_once // settings.population)

    starts = []
    for first in range(0, len(training_sets), runs_at_once):
        runs = slice(first, min(first + runs_at_once, len(training_sets)))
        part = batch.take(runs)
        found = search(
            _fitness(part.in_float32(), networks_at_once),
            optimiser,
            network.size,
            [training_set.seed for training_set in training_sets[runs]],
            settings,
            progress_within(progress, runs.start / len(training_sets), runs.stop / len(training_sets)),
        )
        for weights, curve in zip(found.positions + part.prior_mean, found.curves, strict=True):
            starts.append(Start(weights, curve, found.evaluations))
    return starts


def _fitness(batch: Batch, networks_at_once: int) -> Objective:
    total_weight = batch.row_weights.sum(axis=1, keepdims=True)
    off_prior_mean = batch.prior_mean.any()

    def fitness(positions: Floats) -> Floats:
        weights = batch.mirror(positions + batch.prior_mean[:, None] if off_prior_mean else positions)
        costs = np.empty(weights.shape[:2], np.float32)
        for first in range(0, weights.shape[1], networks_at_once):
            some = weights[:, first : first + networks_at_once]
            costs[:, first : first + networks_at_once] = batch.cost(some, batch.misfit(batch.errors(some)))
        costs /= total_weight
        return costs

    return fitness


def _subsample(training_set: TrainingSet) -> TrainingSet:
    count = len(training_set.target)
    if count <= MAX_SWARM_ROWS:
        return training_set
    rows = training_set.generator(Purpose.SUBSAMPLE).choice(count, MAX_SWARM_ROWS, replace=False)
    # Each row stands for several, so that the penalty keeps its share of the loss.
    row_weights = np.ones(count) if training_set.row_weights is None else training_set.row_weights
    return replace(
        training_set,
        inputs=training_set.inputs[rows],
        target=training_set.target[rows],
        row_weights=row_weights[rows] * (count / MAX_SWARM_ROWS),
    )
