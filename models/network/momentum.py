"""Full-batch gradient descent with momentum, as MATLAB's `traingdm`."""

import numpy as np

from models.network.curvature import jacobian_blocks
from models.network.descent import Descent, Poll, Trainer, assess
from models.network.settings import TrainingSettings

RUNAWAY = 1e6  # times the loss of predicting zero, plus one: steps are never refused, so a run this far out is lost


def _epoch(descent: Descent, done: int, settings: TrainingSettings, poll: Poll) -> None:
    batch = descent.batch
    gradient = batch.precision_or_zeros * (descent.weights - batch.prior_mean)
    for jacobian, errors in jacobian_blocks(descent, poll):
        gradient += (jacobian @ errors)[..., 0]
    descent.halt_if_level(gradient, settings)

    # step = momentum step - (1 - momentum) rate gradient; the first has no momentum
    momentum = settings.momentum if done else 0
    downhill = gradient * (-2 * settings.learning_rate / descent.total_weight[:, None])
    descent.last_step = momentum * descent.last_step + (1 - momentum) * downhill
    weights = batch.confine(descent.weights + descent.last_step)
    errors, misfit, cost = assess(batch, weights)
    limit = RUNAWAY * (batch.misfit(batch.target[:, None])[:, 0] + descent.total_weight)
    descent.gain = np.abs(1 - cost / descent.cost())
    descent.halt(~(cost <= np.maximum(limit, descent.cost())), "diverged")

    moved = descent.running
    descent.weights[moved], descent.errors[moved], descent.misfit[moved] = weights[moved], errors[moved], misfit[moved]


MOMENTUM = Trainer(_epoch, ("learning_rate", "momentum"), may_climb=True)
