"""Training sets stacked into arrays, and their loss."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.core.schema import Floats, Ints, Mask
from models.network.architecture import Network, design_of
from models.network.training_set import TrainingSet


def padded_rows(rows: int) -> int:
    """The next of a few row counts. Padding changes how sums round, so it depends on a set's own rows alone."""
    step = 1 << max(2, rows.bit_length() - (2 if rows < 256 else 5))
    return max(16, -(-rows // step) * step)


def batch_key(training_set: TrainingSet) -> tuple[int, ...]:
    """Training sets with equal keys go through the same arithmetic, and may share a batch."""
    return (
        padded_rows(len(training_set.target)),
        training_set.precision is None,
        training_set.huber is None,
        training_set.signs is None,
    )


@dataclass(frozen=True)
class Batch:
    """Every array has the runs as its first axis. Padding rows have no weight."""

    network: Network
    design: Floats  # (runs, inputs + 1, rows)
    target: Floats  # (runs, rows)
    row_weights: Floats  # (runs, rows)
    prior_mean: Floats  # (runs, size)
    families: Ints  # (runs, size)
    prior_weight: Floats  # (runs,)
    precision: Floats | None  # (runs, size)
    signs: Floats | None  # (runs, size)
    huber: Floats | None  # (runs,)

    @property
    def precision_or_zeros(self) -> Floats:
        return np.zeros(self.prior_mean.shape) if self.precision is None else self.precision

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
        if self.precision is None:
            return misfit
        cost: Floats = misfit + (np.square(weights - self.prior_mean[:, None]) @ self.precision[..., None])[..., 0]
        return cost

    def mirror(self, weights: Floats) -> Floats:
        """Give the required sign to those of (runs, networks, size) that have one."""
        if self.signs is None:
            return weights
        return np.where(weights * self.signs[:, None] < 0, -weights, weights)

    def confine(self, weights: Floats) -> Floats:
        """Stop at zero those of (runs, size) that have crossed to the wrong sign."""
        return weights if self.signs is None else np.where(weights * self.signs < 0, 0, weights)


def stack_training_sets(network: Network, training_sets: Sequence[TrainingSet]) -> Batch:
    """Stack training sets that have the same `batch_key`."""
    shape = len(training_sets), padded_rows(len(training_sets[0].target))
    inputs, target, row_weights = np.zeros((*shape, network.inputs)), np.zeros(shape), np.zeros(shape)
    prior_mean, families = (
        np.zeros((len(training_sets), network.size)),
        np.zeros((len(training_sets), network.size), np.intp),
    )
    for run, training_set in enumerate(training_sets):
        rows = len(training_set.target)
        inputs[run, :rows], target[run, :rows] = training_set.inputs, training_set.target
        row_weights[run, :rows] = 1 if training_set.row_weights is None else training_set.row_weights
        prior_mean[run] = 0 if training_set.prior_mean is None else training_set.prior_mean
        families[run] = 0 if training_set.families is None else training_set.families

    def stacked(values: Sequence[Floats | float | None]) -> Floats | None:
        return None if values[0] is None else np.array(values, np.float64)

    return Batch(
        network,
        design_of(inputs),
        target,
        row_weights,
        prior_mean,
        families,
        prior_weight=np.array([training_set.prior_weight for training_set in training_sets], np.float64),
        precision=stacked([training_set.precision for training_set in training_sets]),
        signs=stacked([training_set.signs for training_set in training_sets]),
        huber=stacked([training_set.huber for training_set in training_sets]),
    )
