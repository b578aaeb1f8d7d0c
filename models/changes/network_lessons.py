"""Turn the steps of a panel into what a network learns: weighted examples, and a prior to fall back on."""

from dataclasses import dataclass

import numpy as np

from models.changes.network_inputs import by_input, inputs_at, momentum, persistence
from models.changes.series import ratio
from models.changes.steps import Steps
from models.network.architecture import Network
from models.network.lesson import Lesson
from models.schema import Floats, Ints
from models.spec import ChangeSettings

# The prior is damped momentum, with elasticities that add up to a little. Its strengths are counted in rows.
MOMENTUM = (0.1, 0.25, 0.66)
TOTAL_ELASTICITY = 0.3
MOMENTUM_STRENGTH, SURPRISE_STRENGTH, PACE_STRENGTH, ELASTICITY_STRENGTH = 4.0, 10.0, 3.0, 10.0
HIDDEN_STRENGTH, OUTPUT_STRENGTH, BIAS_STRENGTH = 3.0, 30.0, 300.0
PATHLESS_STRENGTH = 0.3  # without a linear path, the hidden layer has to be free to carry the momentum
MAX_LEVERAGE = 5.0  # a driver that moves this much less than the target may have a large elasticity
USUAL_NOISE = 0.3
EVIDENCE = 0.7
HUBER = 1.0
POOL_SHARE = 0.2
MIN_WEIGHT = 1e-3
MIN_ROWS, MAX_ROWS, MAX_EPOCH_WORK = 1000, 20_000, 2e9


@dataclass(frozen=True)
class Course:
    """The lessons of one run: one for the whole panel, or one for each series."""

    lessons: list[Lesson]
    unit: Floats  # (series,) divides the inputs and the target
    driver_gain: Floats  # (lessons, drivers) multiplies a driver's inputs


def plan_course(steps: Steps, network: Network, settings: ChangeSettings, directions: Floats, seed: int) -> Course:
    panel = steps.panel
    own_unit = steps.typical_rate(steps.calm_change)
    unit = own_unit + settings.pooling * POOL_SHARE * (own_unit.mean() - own_unit) * (own_unit > 0)
    age = panel.time.max() - panel.time if settings.pooling else steps.age
    weights = np.minimum(steps.elapsed, 1) * settings.decay**age * (panel.position > 1) * (unit[panel.series] > 0)
    start, lasts = momentum(steps), persistence(len(directions))
    max_rows = int(np.clip(MAX_EPOCH_WORK / network.size**2, MIN_ROWS, MAX_ROWS))

    lessons, gains = [], []
    for rows in np.split(np.arange(len(panel)), [] if settings.pooling else panel.first_rows[1:]):
        rows = rows[weights[rows] > MIN_WEIGHT]
        # Time order, with ties broken by value, so that the numbering of the groups has no effect.
        rows = rows[np.lexsort((steps.change[rows], panel.time[rows]))][-max_rows:]
        elapsed, row_unit = steps.elapsed[rows], unit[panel.series[rows]]
        inputs = inputs_at(start[rows - 1], lasts, elapsed[:, None], steps.driver_change[rows]) / row_unit[:, None]
        gain = _gains(steps, rows, row_unit)
        inputs *= input_gains(gain)
        target = steps.calm_change[rows] / elapsed / row_unit
        lean = np.where(directions == 0, steps.driver_scale.logged, directions)
        lessons.append(_lesson(network, inputs, target, weights[rows], gain, lean, directions, seed))
        gains.append(gain)
    return Course(lessons, unit, np.array(gains))


def input_gains(driver_gain: Floats) -> Floats:
    return by_input((1, 1, 1), driver_gain, driver_gain, driver_gain)


def _gains(steps: Steps, rows: Ints, row_unit: Floats) -> Floats:
    """What brings each driver's rate to a root mean square of 1. A driver that never moved gets 0."""
    squares = ((steps.driver_rate[rows] / row_unit[:, None]) ** 2).sum(axis=0)
    return np.sqrt(ratio(np.full(len(squares), float(len(rows))), squares))


def _lesson(
    network: Network,
    inputs: Floats,
    target: Floats,
    weights: Floats,
    gain: Floats,
    lean: Floats,
    directions: Floats,
    seed: int,
) -> Lesson:
    if not len(target):  # a row that says nothing leaves the prior as it is
        inputs, target, weights = np.zeros((1, network.inputs)), np.zeros(1), np.ones(1)
    elasticity = ratio(lean * TOTAL_ELASTICITY / max(1, np.count_nonzero(gain)), gain)
    # The target's pace already holds the drivers' share of it, which must not be counted twice.
    prior = by_input(MOMENTUM, np.zeros_like(gain), -MOMENTUM[2] * elasticity, elasticity)
    firmness = np.where(gain > 0, np.minimum(gain, MAX_LEVERAGE), 1) ** 2
    on_drivers = [strength * firmness for strength in (SURPRISE_STRENGTH, PACE_STRENGTH, ELASTICITY_STRENGTH)]
    linear_strength = by_input((MOMENTUM_STRENGTH,) * 3, *on_drivers)

    centre, strength = np.zeros(network.size), np.full(network.size, PATHLESS_STRENGTH)
    families = np.zeros(network.size, np.intp)
    if network.linear_path:
        centre[network.linear_weights] = prior
        strength[network.linear_weights] = linear_strength * _doubt(inputs, target, weights, prior, linear_strength)
        strength[network.hidden_weights], strength[network.output_weights] = HIDDEN_STRENGTH, OUTPUT_STRENGTH
        families[network.linear_weights] = 1
    strength[network.bias] = BIAS_STRENGTH
    return Lesson(inputs, target, seed, weights, centre, strength, HUBER, families, _signs(network, directions))


def _doubt(inputs: Floats, target: Floats, weights: Floats, prior: Floats, strength: Floats) -> float:
    """Scales the prior by the noise that a ridge regression leaves, so that shrinkage yields to a clean series."""
    surprise, weighted = target - inputs @ prior, inputs.T * weights
    curvature, pull = weighted @ inputs, weighted @ surprise
    doubt = 1.0
    for _ in range(2):
        errors = surprise - inputs @ np.linalg.solve(curvature + np.diag(strength * doubt), pull)
        calm = weights / np.hypot(1, errors / HUBER)
        doubt = float((calm @ errors**2 / USUAL_NOISE + 1 / 3) / (calm.sum() + 1)) ** EVIDENCE
    return doubt


def _signs(network: Network, directions: Floats) -> Floats | None:
    """With no output weight below zero, every route from a driver's rate to the output has that driver's sign."""
    if not directions.any():
        return None
    free = np.zeros_like(directions)
    on_inputs = by_input((0, 0, 0), free, free, directions)
    signs = np.zeros(network.size)
    signs[network.hidden_weights] = np.tile(np.append(on_inputs, 0), network.hidden)
    signs[network.output_weights] = 1
    if network.linear_path:
        signs[network.linear_weights] = on_inputs
    return signs
