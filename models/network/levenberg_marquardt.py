"""Levenberg-Marquardt, with the damping schedule of MATLAB's `trainlm`."""

import numpy as np

from models.network.curvature import Linearised, linearise
from models.network.descent import Descent, Pulse, Stop, Trainer
from models.network.settings import TrainingSettings

MIN_DAMPING, MAX_DAMPING = 1e-20, 1e10
DAMPING_FACTOR = 10
IMMOVABLE = 1e30  # on the diagonal, it holds a weight where it is


def damped_step(descent: Descent, local: Linearised, settings: TrainingSettings, pulse: Pulse) -> None:
    """Raise each run's damping until a step lowers its loss, and take that step."""
    batch, strength = descent.batch, descent.batch.penalty
    pull = strength * (descent.weights - batch.centre)
    gradient = local.gradient + pull
    if batch.signs is not None:
        held = (descent.weights == 0) & (gradient * batch.signs > 0)
        strength, gradient = np.where(held, IMMOVABLE, strength), np.where(held, 0, gradient)
    descent.halt_if_level(gradient, settings)

    cost = descent.cost()
    runs = np.flatnonzero(descent.stop == Stop.RUNNING)
    while len(runs):
        trying = batch if len(runs) == len(cost) else batch.take(runs)
        damping = descent.damping[runs]
        diagonal = strength[runs] + (damping * descent.damping_unit[runs])[:, None]
        weights = trying.confine(descent.weights[runs] + local.step(runs, diagonal, pull[runs]))
        errors = trying.errors(weights[:, None])
        gain = 1 - trying.cost(weights[:, None], errors)[:, 0] / cost[runs]

        better = gain > 0
        moved = runs[better]
        descent.weights[moved], descent.errors[moved] = weights[better], errors[better, 0]
        descent.gain[moved] = gain[better]
        damping = np.where(better, np.maximum(damping / DAMPING_FACTOR, MIN_DAMPING), damping * DAMPING_FACTOR)
        descent.damping[runs] = damping
        runs = runs[~better & (damping <= MAX_DAMPING)]
        pulse()
    descent.halt(descent.damping > MAX_DAMPING, Stop.CONVERGED)


def _epoch(descent: Descent, done: int, settings: TrainingSettings, pulse: Pulse) -> None:
    damped_step(descent, linearise(descent, pulse), settings, pulse)


LEVENBERG_MARQUARDT = Trainer(_epoch)
