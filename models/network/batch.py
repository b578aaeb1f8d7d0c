"""Lessons stacked into arrays, and their loss."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.network.architecture import Network, design_of
from models.network.lesson import Lesson
from models.schema import Floats, Ints, Mask


def padded_rows(rows: int) -> int:
    """The next of a few row counts. Padding changes how sums round, so it depends on the lesson's own rows alone."""
    step = 1 << max(2, rows.bit_length() - (2 if rows < 256 else 5))
    return max(16, -(-rows // step) * step)


def batch_key(lesson: Lesson) -> tuple[int, ...]:
    """Lessons with equal keys go through the same arithmetic, and may share a batch."""
    return padded_rows(len(lesson.target)), lesson.strength is None, lesson.huber is None, lesson.signs is None


@dataclass(frozen=True)
class Batch:
    """Every array has the runs as its first axis. Padding rows have no weight."""

    network: Network
    design: Floats  # (runs, inputs + 1, rows)
    target: Floats  # (runs, rows)
    row_weights: Floats  # (runs, rows)
    centre: Floats  # (runs, size)
    families: Ints  # (runs, size)
    conviction: Floats  # (runs,)
    strength: Floats | None  # (runs, size)
    signs: Floats | None  # (runs, size)
    huber: Floats | None  # (runs,)

    @property
    def strength_or_zeros(self) -> Floats:
        return np.zeros(self.centre.shape) if self.strength is None else self.strength

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def take(self, runs: Ints | Mask | slice) -> "Batch":
        taken: dict[str, Any] = {name: array[runs] for name, array in self._arrays().items()}
        return replace(self, **taken)

    def in_float32(self) -> "Batch":
        floats = {name: array for name, array in self._arrays().items() if array.dtype == np.float64}
        narrowed: dict[str, Any] = {name: array.astype(np.float32) for name, array in floats.items()}
        return replace(self, **narrowed)

    def errors(self, weights: Floats) -> Floats:
        """Output less target for (runs, networks, size), as (runs, networks, rows)."""
        errors = self.network.layers(weights).forward(self.design)
        errors -= self.target[:, None]
        return errors

    def misfit(self, errors: Floats, row_weights: Floats | None = None) -> Floats:
        """The rows' part of the loss, before dividing by their weight, as (runs, networks)."""
        costs = errors * errors
        if self.huber is not None:
            # The pseudo-Huber loss, arranged so that small errors do not cancel.
            costs /= 0.5 + np.sqrt(0.25 + costs / (2 * self.huber[:, None, None]) ** 2)
        return (costs @ (self.row_weights if row_weights is None else row_weights)[..., None])[..., 0]

    def cost(self, weights: Floats, misfit: Floats) -> Floats:
        """The misfit and the penalty together, as (runs, networks)."""
        if self.strength is None:
            return misfit
        cost: Floats = misfit + (np.square(weights - self.centre[:, None]) @ self.strength[..., None])[..., 0]
        return cost

    def mirror(self, weights: Floats) -> Floats:
        """Give the required sign to those of (runs, networks, size) that have one."""
        if self.signs is None:
            return weights
        return np.where(weights * self.signs[:, None] < 0, -weights, weights)

    def confine(self, weights: Floats) -> Floats:
        """Stop at zero those of (runs, size) that have crossed to the wrong sign."""
        return weights if self.signs is None else np.where(weights * self.signs < 0, 0, weights)


def stack_lessons(network: Network, lessons: Sequence[Lesson]) -> Batch:
    """Stack lessons that have the same `batch_key`."""
    shape = len(lessons), padded_rows(len(lessons[0].target))
    inputs, target, row_weights = np.zeros((*shape, network.inputs)), np.zeros(shape), np.zeros(shape)
    centre, families = np.zeros((len(lessons), network.size)), np.zeros((len(lessons), network.size), np.intp)
    for run, lesson in enumerate(lessons):
        rows = len(lesson.target)
        inputs[run, :rows], target[run, :rows] = lesson.inputs, lesson.target
        row_weights[run, :rows] = 1 if lesson.row_weights is None else lesson.row_weights
        centre[run] = 0 if lesson.centre is None else lesson.centre
        families[run] = 0 if lesson.families is None else lesson.families

    def stacked(values: Sequence[Floats | float | None]) -> Floats | None:
        return None if values[0] is None else np.array(values, np.float64)

    return Batch(
        network,
        design_of(inputs),
        target,
        row_weights,
        centre,
        families,
        conviction=np.array([lesson.conviction for lesson in lessons], np.float64),
        strength=stacked([lesson.strength for lesson in lessons]),
        signs=stacked([lesson.signs for lesson in lessons]),
        huber=stacked([lesson.huber for lesson in lessons]),
    )
