"""A network that learns how much each input matters, and what it would have predicted for rows left out."""

import numpy as np

from models.core.schema import Floats
from models.network.architecture import Network, design_of
from models.network.fitting import TrainedNetwork
from models.network.training_set import TrainingSet
from models.swarm.draws import Seed

PRIOR_WEIGHT = 4.0  # with none, the evidence of a few dozen rows switches inputs on and off by chance
FAINT_PRECISION = 0.1


def relevance_training_set(
    network: Network, inputs: Floats, target: Floats, seed: Seed, directions: Floats | None = None
) -> TrainingSet:
    """A training set for Bayesian regularisation, for inputs and a target of about unit spread.

    The weights from each input form a family with its own penalty (automatic relevance determination). With
    `directions`, 1, -1 or 0 for each input, the output can move only in that direction as the input rises.
    """
    count, hidden = network.inputs, network.hidden
    precision, families = np.full(network.size, FAINT_PRECISION), np.zeros(network.size, np.intp)
    # Before any evidence, each layer is expected to pass on about the spread that it is given.
    precision[network.hidden_weights] = np.tile(np.append(np.full(count, count), 1), hidden)
    precision[network.output_weights], precision[network.linear_weights] = hidden, count
    families[network.hidden_weights] = np.tile(3 + np.arange(count + 1), hidden)
    families[network.output_weights], families[network.linear_weights] = 1, 2

    signs = None
    if directions is not None and directions.any():
        # Holding the output weights positive loses nothing: a node can flip all its other weights instead.
        signs = np.zeros(network.size)
        signs[network.hidden_weights] = np.tile(np.append(directions, 0), hidden)
        signs[network.output_weights] = 1
        signs[network.linear_weights] = directions if network.linear_path else 0
    return TrainingSet(
        inputs, target, seed, precision=precision, families=families, prior_weight=PRIOR_WEIGHT, signs=signs
    )


def left_out_outputs(network: Network, training_set: TrainingSet, trained: TrainedNetwork) -> Floats:
    """Each row's output had it not been fitted, taking the network as linear in its weights near the fit."""
    design = design_of(training_set.inputs)
    jacobian = network.jacobian(trained.weights[None], design[None], np.ones((1, len(training_set.target))))[0]
    curvature = jacobian @ jacobian.T
    ridge = np.maximum(trained.precision, 1e-12 * curvature.trace())
    leverage = (np.linalg.inv(curvature + np.diag(ridge)) @ jacobian * jacobian).sum(axis=0)
    errors = network.layers(trained.weights[None]).forward(design)[0] - training_set.target
    outputs: Floats = training_set.target + errors / np.maximum(1 - leverage, 1e-9)
    return outputs
