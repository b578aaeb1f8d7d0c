"""A network that learns how much each input matters, and what it would have predicted for rows left out."""

import numpy as np

from models.network.architecture import Network, design_of
from models.network.fitting import Learnt
from models.network.lesson import Lesson
from models.schema import Floats
from models.swarm.draws import Seed

CONVICTION = 4.0  # with none, the evidence of a few dozen rows switches inputs on and off by chance
FAINT_STRENGTH = 0.1


def relevance_lesson(
    network: Network, inputs: Floats, target: Floats, seed: Seed, directions: Floats | None = None
) -> Lesson:
    """A lesson for Bayesian regularisation, for inputs and a target of about unit spread.

    The weights from each input form a family with its own penalty (automatic relevance determination). With
    `directions`, 1, -1 or 0 for each input, the output can move only in that direction as the input rises.
    """
    count, hidden = network.inputs, network.hidden
    strength, families = np.full(network.size, FAINT_STRENGTH), np.zeros(network.size, np.intp)
    # Before any evidence, each layer is expected to pass on about the spread that it is given.
    strength[network.hidden_weights] = np.tile(np.append(np.full(count, count), 1), hidden)
    strength[network.output_weights], strength[network.linear_weights] = hidden, count
    families[network.hidden_weights] = np.tile(3 + np.arange(count + 1), hidden)
    families[network.output_weights], families[network.linear_weights] = 1, 2

    signs = None
    if directions is not None and directions.any():
        # Holding the output weights positive loses nothing: a node can flip all its other weights instead.
        signs = np.zeros(network.size)
        signs[network.hidden_weights] = np.tile(np.append(directions, 0), hidden)
        signs[network.output_weights] = 1
        signs[network.linear_weights] = directions if network.linear_path else 0
    return Lesson(inputs, target, seed, strength=strength, families=families, conviction=CONVICTION, signs=signs)


def left_out_outputs(network: Network, lesson: Lesson, learnt: Learnt) -> Floats:
    """Each row's output had it not been fitted, taking the network as linear in its weights near the fit."""
    design = design_of(lesson.inputs)
    jacobian = network.jacobian(learnt.weights[None], design[None], np.ones((1, len(lesson.target))))[0]
    curvature = jacobian @ jacobian.T
    ridge = np.maximum(learnt.strength, 1e-12 * curvature.trace())
    leverage = (np.linalg.inv(curvature + np.diag(ridge)) @ jacobian * jacobian).sum(axis=0)
    errors = network.layers(learnt.weights[None]).forward(design)[0] - lesson.target
    outputs: Floats = lesson.target + errors / np.maximum(1 - leverage, 1e-9)
    return outputs
