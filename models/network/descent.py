"""The state that every trainer works on, and what a trainer is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from models.core.schema import Floats, Mask
from models.network.batch import Batch
from models.network.settings import TrainingSettings

StopReason = Literal["goal", "epochs", "validation", "min_gradient", "converged", "diverged"]

Poll = Callable[[], None]
"""Shows that a long epoch is alive. It raises to stop the work."""


@dataclass
class Descent:
    """The runs that are still training. An epoch moves each one's weights, or else halts it."""

    batch: Batch
    weights: Floats  # (runs, size)
    errors: Floats  # (runs, rows)
    misfit: Floats  # (runs,)
    total_weight: Floats  # (runs,) of the training rows
    running: Mask  # (runs,)
    stop_reason: NDArray[np.object_]  # (runs,)
    gain: Floats  # (runs,) the share by which the last epoch changed the loss
    damping: Floats  # (runs,) Marquardt's mu
    damping_unit: Floats  # (runs,) what a mu of 1 adds to the curvature's diagonal
    last_step: Floats  # (runs, size)
    first_precision: Floats  # (runs, size) the penalty before the evidence changed it

    def take(self, runs: Mask) -> "Descent":
        taken: dict[str, Any] = {name: value[runs] for name, value in vars(self).items() if name != "batch"}
        return replace(self, batch=self.batch.take(runs), **taken)

    def cost(self) -> Floats:
        return self.batch.cost(self.weights[:, None], self.misfit[:, None])[:, 0]

    def halt(self, runs: Mask, reason: StopReason) -> None:
        """The first reason that a run is given stands."""
        if np.count_nonzero(runs):
            self.stop_reason[runs & self.running] = reason
            self.running = self.running & ~runs

    def halt_if_level(self, gradient: Floats, settings: TrainingSettings) -> None:
        """`gradient` is that of half the cost."""
        self.halt(
            np.sqrt(np.vecdot(gradient, gradient)) <= settings.min_gradient / 2 * self.total_weight, "min_gradient"
        )


def assess(batch: Batch, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The errors, the misfit and the cost of (runs, size)."""
    errors = batch.errors(weights[:, None])
    misfit = batch.misfit(errors)
    return errors[:, 0], misfit[:, 0], batch.cost(weights[:, None], misfit)[:, 0]


def begin_descent(batch: Batch, weights: Floats) -> Descent:
    weights = batch.mirror(weights[:, None])[:, 0].copy()
    errors, misfit, _ = assess(batch, weights)
    total_weight, runs = batch.row_weights.sum(axis=1), len(weights)
    return Descent(
        batch,
        weights,
        errors,
        misfit,
        total_weight,
        running=np.full(runs, True),
        stop_reason=np.empty(runs, object),
        gain=np.ones(runs),
        damping=np.full(runs, 1e-3),
        damping_unit=total_weight,
        last_step=np.zeros(weights.shape),
        first_precision=batch.precision_or_zeros,
    )


@dataclass(frozen=True)
class Trainer:
    epoch: Callable[[Descent, int, TrainingSettings, Poll], None]
    """Takes one step, given how many came before."""
    own_settings: tuple[str, ...] = ()
    reported: Callable[[Descent], Floats] = Descent.cost
    """What the training curve shows, before dividing by the rows' weight."""
    may_climb: bool = False
    """Whether it takes steps that raise the loss, so that a run which diverges must return to its best weights."""

    @property
    def settings(self) -> frozenset[str]:
        """The fields of `TrainingSettings` that have an effect on it."""
        shared = "algorithm", "epochs", "goal", "min_gradient", "validation", "max_failures"
        return frozenset((*shared, *self.own_settings))
