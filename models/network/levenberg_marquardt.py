"""Levenberg-Marquardt, with the damping schedule of MATLAB's `trainlm`."""

import numpy as np

from models.network.curvature import Linearised, linearise
from models.network.descent import Descent, Poll, Trainer, assess
from models.network.settings import TrainingSettings

MIN_DAMPING, MAX_DAMPING = 1e-20, 1e10
DAMPING_FACTOR = 10
IMMOVABLE = 1e30  # on the diagonal, it holds a weight where it is


def damped_step(descent: Descent, local: Linearised, settings: TrainingSettings, poll: Poll) -> None:
    """Raise each run's damping until a step lowers its loss, and take that step."""
    batch, precision = descent.batch, descent.batch.precision_or_zeros
    pull = precision * (descent.weights - batch.prior_mean)
    gradient = local.gradient + pull
    if batch.signs is not None:
        held = (descent.weights == 0) & (gradient * batch.signs > 0)
        precision, gradient = np.where(held, IMMOVABLE, precision), np.where(held, 0, gradient)
    descent.halt_if_level(gradient, settings)

    cost, pending = descent.cost(), descent.running.nonzero()[0]
    while len(pending):
        # While all are pending, a slice spares the copies.
        runs, trying = (slice(None), batch) if len(pending) == len(cost) else (pending, batch.take(pending))
        diagonal = precision[runs] + (descent.damping * descent.damping_unit)[runs, None]
        weights = trying.confine(descent.weights[runs] + local.step(runs, diagonal, pull[runs]))
        errors, misfit, new_cost = assess(trying, weights)
        gain = 1 - new_cost / cost[runs]

        better = gain > 0
        accepted = np.count_nonzero(better)
        if accepted:
            moved, good = (runs, slice(None)) if accepted == len(pending) else (pending[better], better)
            descent.weights[moved], descent.errors[moved] = weights[good], errors[good]
            descent.misfit[moved], descent.gain[moved] = misfit[good], gain[good]
            descent.damping[moved] = np.maximum(descent.damping[moved] / DAMPING_FACTOR, MIN_DAMPING)
            if accepted == len(pending):
                return
        pending = pending[~better]
        descent.damping[pending] *= DAMPING_FACTOR
        descent.halt(descent.damping > MAX_DAMPING, "converged")
        pending = pending[descent.running[pending]]
        poll()


def _epoch(descent: Descent, done: int, settings: TrainingSettings, poll: Poll) -> None:
    damped_step(descent, linearise(descent, poll), settings, poll)


LEVENBERG_MARQUARDT = Trainer(_epoch)
