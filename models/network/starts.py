"""Starting weights: found by a swarm, or spread by Nguyen and Widrow's rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.methods.base import Tick, tick_within
from models.network.architecture import Network
from models.network.batch import Batch, stack_lessons
from models.network.lesson import Lesson, Purpose
from models.schema import Floats
from models.swarm.flock import Objective, Optimiser
from models.swarm.search import search
from models.swarm.settings import SwarmSettings

MAX_SWARM_ROWS = 2048  # a start needs no more, and the trainer sees them all
CACHED_NUMBERS = 150_000  # the float32 array that still fits a core's own cache beside its operands


@dataclass(frozen=True)
class Start:
    weights: Floats
    search_curve: Floats | None = None
    evaluations: int = 0


def nguyen_widrow(network: Network, lesson: Lesson) -> Start:
    """Spread the hidden nodes' active regions over the range of the inputs."""
    generator = lesson.generator(Purpose.START)
    low, high = lesson.inputs.min(axis=0), lesson.inputs.max(axis=0)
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
    return Start(weights if lesson.centre is None else weights + lesson.centre)


def swarm_starts(
    network: Network, lessons: Sequence[Lesson], optimiser: Optimiser, settings: SwarmSettings, tick: Tick
) -> list[Start]:
    """Search for the untrained weights with the lowest loss, for lessons that have the same `batch_key`."""
    batch = stack_lessons(network, [_subsample(lesson) for lesson in lessons])
    numbers_per_network = max(1, network.hidden) * batch.target.shape[1] + 2 * network.size
    networks_at_once = max(1, CACHED_NUMBERS // numbers_per_network)
    runs_at_once = max(1, networks_at_once // settings.population)

    starts = []
    for first in range(0, len(lessons), runs_at_once):
        runs = slice(first, min(first + runs_at_once, len(lessons)))
        part = batch.take(runs)
        found = search(
            _fitness(part.in_float32(), networks_at_once),
            optimiser,
            network.size,
            [lesson.seed for lesson in lessons[runs]],
            settings,
            tick_within(tick, runs.start / len(lessons), runs.stop / len(lessons)),
        )
        for weights, curve in zip(found.positions + part.centre, found.curves, strict=True):
            starts.append(Start(weights, curve, found.evaluations))
    return starts


def _fitness(batch: Batch, networks_at_once: int) -> Objective:
    total_weight = batch.row_weights.sum(axis=1, keepdims=True)
    off_centre = batch.centre.any()

    def fitness(positions: Floats) -> Floats:
        weights = batch.mirror(positions + batch.centre[:, None] if off_centre else positions)
        costs = np.empty(weights.shape[:2], np.float32)
        for first in range(0, weights.shape[1], networks_at_once):
            some = weights[:, first : first + networks_at_once]
            costs[:, first : first + networks_at_once] = batch.cost(some, batch.misfit(batch.errors(some)))
        costs /= total_weight
        return costs

    return fitness


def _subsample(lesson: Lesson) -> Lesson:
    count = len(lesson.target)
    if count <= MAX_SWARM_ROWS:
        return lesson
    rows = lesson.generator(Purpose.SUBSAMPLE).choice(count, MAX_SWARM_ROWS, replace=False)
    # Each row stands for several, so that the penalty keeps its share of the loss.
    row_weights = np.ones(count) if lesson.row_weights is None else lesson.row_weights
    return replace(
        lesson,
        inputs=lesson.inputs[rows],
        target=lesson.target[rows],
        row_weights=row_weights[rows] * (count / MAX_SWARM_ROWS),
    )
