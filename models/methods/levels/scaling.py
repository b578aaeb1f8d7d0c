"""What the flexible models of levels share: scaling, an offset for each group, and predicting row by row."""

from collections.abc import Callable

import numpy as np

from models.core.schema import Array, Floats, Frozen, Ints
from models.data.panel import Panel, Paths
from models.methods.base import Forecaster
from models.spec import Recipe

NUMBERS_AT_ONCE = 100_000
EM_ROUNDS = 30

RowModel = Callable[[Floats, Ints], Floats]
"""Predicts (rows,) from drivers (rows, drivers) and groups (rows,)."""


def row_by_row(predict: RowModel, width: int) -> Forecaster:
    """Serve a model that needs about `width` numbers of working memory for each row."""
    block = max(16, NUMBERS_AT_ONCE // max(1, width))

    def forecast(paths: Paths) -> Floats:
        count, points, drivers = paths.drivers.shape
        rows, groups = paths.drivers.reshape(count * points, drivers), paths.group.repeat(points)
        values = np.empty(len(rows))
        for first in range(0, len(rows), block):
            values[first : first + block] = predict(rows[first : first + block], groups[first : first + block])
        return values.reshape(count, points)

    return forecast


def canonical_order(panel: Panel) -> Ints:
    """An order of the rows that depends neither on their order in the file nor on their units."""
    return np.lexsort((panel.group, *panel.drivers.T, panel.target))


def offset_of(offsets: Floats, groups: Ints) -> Floats:
    """The last offset is zero, and serves every group that was not seen."""
    return offsets[np.minimum(groups, len(offsets) - 1)]


def group_offsets(inputs: Floats, target: Floats, groups: Ints) -> Floats:
    """How far each group lies above what its inputs explain: the intercepts of a linear mixed model, fitted by EM.

    A small or noisy group's offset shrinks toward zero. `inputs` are scaled to about unit size.
    """
    present, member, counts = np.unique(groups, return_inverse=True, return_counts=True)
    if len(present) == 1 or not np.ptp(target):
        return np.zeros(1)
    table = np.column_stack([inputs, target])
    table -= table.mean(axis=0)
    means = np.column_stack([np.bincount(member, column) / counts for column in table.T])
    table -= means[member]
    within = table.T @ table

    noise = spread = variance = float(target.var())
    for _ in range(EM_ROUNDS):
        trust = counts * spread / (counts * spread + noise)
        moments = within + (means.T * counts * (1 - trust)) @ means
        ridge = noise / variance * np.eye(inputs.shape[1])
        residual = np.append(-np.linalg.solve(moments[:-1, :-1] + ridge, moments[:-1, -1]), 1)
        gaps = means @ residual
        shifts, doubt = trust * gaps, spread * (1 - trust)
        unexplained = residual @ within @ residual + counts @ ((gaps - shifts) ** 2 + doubt)
        noise, spread = max(unexplained / len(target), 1e-8 * variance), np.mean(shifts**2 + doubt)

    offsets = np.zeros(present[-1] + 2)
    offsets[present] = shifts
    return offsets


class MinMax(Frozen):
    """The papers' scaling: each column's training range becomes 0 to 1, and later rows are not clipped."""

    driver_low: Array
    driver_range: Array
    """Zero for a driver that never varied, which then always scales to 0."""
    target_low: float
    target_range: float
    offsets: Array
    """By group number, in the scaled target's units. The last serves groups that were not seen."""

    def inputs(self, drivers: Floats) -> Floats:
        return (drivers - self.driver_low) / np.where(self.driver_range > 0, self.driver_range, np.inf)

    def level(self, outputs: Floats, groups: Ints) -> Floats:
        return self.target_low + self.target_range * (outputs + offset_of(self.offsets, groups))


def scale_min_max(panel: Panel, recipe: Recipe) -> tuple[MinMax, Floats, Floats]:
    """The scaling, the scaled drivers, and the scaled target less its group's offset. The papers have no offsets."""
    scaling = MinMax(
        driver_low=panel.drivers.min(axis=0),
        driver_range=np.ptp(panel.drivers, axis=0),
        target_low=panel.target.min(),
        target_range=np.ptp(panel.target),
        offsets=np.zeros(1),
    )
    inputs, target = scaling.inputs(panel.drivers), (panel.target - scaling.target_low) / (scaling.target_range or 1)
    if recipe.preset is None:
        scaling = scaling.model_copy(update={"offsets": group_offsets(inputs, target, panel.group)})
    return scaling, inputs, target - offset_of(scaling.offsets, panel.group)
