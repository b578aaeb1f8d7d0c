"""The loss near the current weights, as a linear least-squares problem."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats, Ints
from models.network.descent import Descent, Poll

BLOCK_ROWS = 512


def jacobian_blocks(descent: Descent, poll: Poll) -> Iterator[tuple[Floats, Floats]]:
    """The Jacobian (runs, size, rows) and the errors (runs, rows, 1), weighted, a block of rows at a time."""
    batch, errors = descent.batch, descent.errors
    row_weights = batch.row_weights
    if batch.huber is not None:
        # Least squares under these weights has the pseudo-Huber loss's gradient.
        row_weights = row_weights / np.sqrt(1 + (errors / batch.huber[:, None]) ** 2)
    scale = np.sqrt(row_weights)
    block = max(BLOCK_ROWS, batch.network.size)
    for first in range(0, errors.shape[1], block):
        rows = slice(first, first + block)
        jacobian = batch.network.jacobian(descent.weights, batch.design[..., rows], scale[:, rows])
        yield jacobian, (errors[:, rows] * scale[:, rows])[..., None]
        poll()


@dataclass(frozen=True)
class ByWeights:
    """With at least as many rows as weights: one equation for each weight."""

    gradient: Floats  # (runs, size) J'e
    curvature: Floats  # (runs, size, size) J'J

    def step(self, runs: Ints | slice, diagonal: Floats, pull: Floats) -> Floats:
        """Solve (J'J + diagonal) step = -(J'e + pull) for some of the runs."""
        system = _add_diagonal(self.curvature[runs].copy(), diagonal)
        return -_solve(system, (self.gradient[runs] + pull)[..., None])[..., 0]

    def determined(self, diagonal: Floats) -> Floats:
        """How far the rows, not the penalty, fix each weight: the diagonal of (J'J + diagonal)^-1 J'J."""
        identity = np.broadcast_to(np.eye(diagonal.shape[1]), self.curvature.shape)
        inverse = _solve(_add_diagonal(self.curvature.copy(), diagonal), identity)
        return 1 - diagonal * inverse.diagonal(axis1=1, axis2=2)


@dataclass(frozen=True)
class ByRows:
    """With fewer rows than weights: the same answers from one equation for each row, by Woodbury's identity."""

    gradient: Floats
    jacobian: Floats
    errors: Floats

    def step(self, runs: Ints | slice, diagonal: Floats, pull: Floats) -> Floats:
        jacobian = self.jacobian[runs]
        yielding, retreat = jacobian / diagonal[..., None], (pull / diagonal)[..., None]
        multipliers = _solve(_add_diagonal(jacobian.mT @ yielding, 1), self.errors[runs] - jacobian.mT @ retreat)
        return -(retreat + yielding @ multipliers)[..., 0]

    def determined(self, diagonal: Floats) -> Floats:
        yielding = self.jacobian / diagonal[..., None]
        solved = _solve(_add_diagonal(self.jacobian.mT @ yielding, 1), self.jacobian.mT)
        shares: Floats = np.vecdot(yielding, solved.mT)
        return shares


Linearised = ByWeights | ByRows


def linearise(descent: Descent, poll: Poll) -> Linearised:
    blocks = jacobian_blocks(descent, poll)
    jacobian, errors = next(blocks)
    gradient = jacobian @ errors
    if descent.errors.shape[1] < descent.batch.network.size:
        return ByRows(gradient[..., 0], jacobian, errors)
    curvature = jacobian @ jacobian.mT
    for jacobian, errors in blocks:
        gradient += jacobian @ errors
        curvature += jacobian @ jacobian.mT
    return ByWeights(gradient[..., 0], curvature)


def _add_diagonal(matrices: Floats, diagonal: Floats | float) -> Floats:
    matrices.reshape(len(matrices), -1, copy=False)[:, :: matrices.shape[1] + 1] += diagonal
    return matrices


def _solve(systems: Floats, sides: Floats) -> Floats:
    """A singular system gives NaN, and spoils none of the others."""
    try:
        return np.linalg.solve(systems, sides)
    except np.linalg.LinAlgError:
        solutions = np.full(sides.shape, np.nan)
        for run in range(len(systems)):
            with suppress(np.linalg.LinAlgError):
                solutions[run] = np.linalg.solve(systems[run], sides[run])
        return solutions
