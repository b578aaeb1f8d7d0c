"""The state that every trainer works on, and what a trainer is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np

from models.network.batch import Batch
from models.network.settings import TrainingSettings
from models.schema import Floats, Ints, Mask

Pulse = Callable[[], None]
"""Shows that a long epoch is alive. It raises to stop the work."""


class Stop(IntEnum):
    """Why training ended. A trace gives the name, in lower case."""

    RUNNING = 0
    GOAL = 1
    EPOCHS = 2
    VALIDATION = 3
    MIN_GRADIENT = 4
    CONVERGED = 5
    DIVERGED = 6


@dataclass
class Descent:
    """The runs that are still training. An epoch moves each one's weights, or else says in `stop` why it cannot."""

    batch: Batch
    weights: Floats  # (runs, size)
    errors: Floats  # (runs, rows)
    total_weight: Floats  # (runs,) of the training rows
    stop: Ints  # (runs,)
    gain: Floats  # (runs,) the share by which the last epoch changed the loss
    damping: Floats  # (runs,) Marquardt's mu
    damping_unit: Floats  # (runs,) what a mu of 1 adds to the curvature's diagonal
    last_step: Floats  # (runs, size)
    first_strength: Floats  # (runs, size) the penalty before the evidence changed it

    def take(self, runs: Mask) -> "Descent":
        taken: dict[str, Any] = {name: value[runs] for name, value in vars(self).items() if name != "batch"}
        return replace(self, batch=self.batch.take(runs), **taken)

    def misfit(self, row_weights: Floats | None = None) -> Floats:
        return self.batch.misfit(self.errors[:, None], row_weights)[:, 0]

    def cost(self) -> Floats:
        return self.batch.cost(self.weights[:, None], self.errors[:, None])[:, 0]

    def halt(self, runs: Mask, reason: Stop) -> None:
        """The first reason that a run is given stands."""
        self.stop[runs & (self.stop == Stop.RUNNING)] = reason

    def halt_if_level(self, gradient: Floats, settings: TrainingSettings) -> None:
        """`gradient` is that of half the cost."""
        steepness = 2 * np.sqrt(np.vecdot(gradient, gradient)) / self.total_weight
        self.halt(steepness <= settings.min_gradient, Stop.MIN_GRADIENT)


def begin_descent(batch: Batch, weights: Floats) -> Descent:
    weights = batch.mirror(weights[:, None])[:, 0].copy()
    total_weight = batch.row_weights.sum(axis=1)
    return Descent(
        batch,
        weights,
        batch.errors(weights[:, None])[:, 0],
        total_weight,
        stop=np.full(len(weights), Stop.RUNNING),
        gain=np.ones(len(weights)),
        damping=np.full(len(weights), 1e-3),
        damping_unit=total_weight.copy(),
        last_step=np.zeros_like(weights),
        first_strength=batch.penalty,
    )


@dataclass(frozen=True)
class Trainer:
    epoch: Callable[[Descent, int, TrainingSettings, Pulse], None]
    """Takes one step, given how many came before."""
    own_settings: tuple[str, ...] = ()
    reported: Callable[[Descent], Floats] = Descent.cost
    """What the training curve shows, before dividing by the rows' weight."""

    @property
    def settings(self) -> frozenset[str]:
        """The fields of `TrainingSettings` that have an effect on it."""
        shared = "algorithm", "epochs", "goal", "min_gradient", "validation", "max_failures"
        return frozenset((*shared, *self.own_settings))
