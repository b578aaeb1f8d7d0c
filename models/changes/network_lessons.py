"""Turn the steps of a panel into what a network learns: weighted examples, and a prior to fall back on."""

from dataclasses import dataclass

import numpy as np

from models.changes.network_inputs import by_input, input_gains, inputs_at, momentum, persistence
from models.changes.network_prior import HUBER, Examples, Prior, judge_steadiness, linear_prior, yield_to_evidence
from models.changes.plain_rule import find_rule
from models.changes.series import ratio
from models.changes.steps import Steps
from models.network.architecture import Network
from models.network.lesson import Lesson
from models.schema import Floats
from models.spec import ChangeSettings

HIDDEN_STRENGTH, OUTPUT_STRENGTH, BIAS_STRENGTH = 3.0, 30.0, 300.0
PATHLESS_STRENGTH = 0.3  # without a linear path, the hidden layer has to be free to carry the momentum
POOL_SHARE = 0.2  # of a series' unit comes from the pool, so that a very calm series does not outweigh the rest
MIN_WEIGHT = 1e-3
MIN_ROWS, MAX_ROWS, MAX_EPOCH_WORK = 1000, 20_000, 2e9


@dataclass(frozen=True)
class Course:
    """The lessons of one run: one for the whole panel, or one for each series."""

    lessons: list[Lesson]
    unit: Floats  # (series,) divides the inputs and the target
    driver_gain: Floats  # (lessons, drivers) multiplies a driver's inputs
    steadiness: Floats  # (lessons,) 1 where elasticities hold as the level rises, 0 where they fade with the trend


def plan_course(steps: Steps, network: Network, settings: ChangeSettings, directions: Floats, seed: int) -> Course:
    panel = steps.panel
    own_unit = steps.typical_rate(steps.calm_change)
    unit = own_unit + settings.pooling * POOL_SHARE * (own_unit.mean() - own_unit) * (own_unit > 0)
    age = panel.time.max() - panel.time if settings.pooling else steps.age
    weights = np.minimum(steps.elapsed, 1) * settings.decay**age * (panel.position > 1) * (unit[panel.series] > 0)
    start, lasts = momentum(steps), persistence(len(directions))
    max_rows = int(np.clip(MAX_EPOCH_WORK / network.size**2, MIN_ROWS, MAX_ROWS))
    lean, signs = steps.lean(directions), _signs(network, directions)
    rule = find_rule(steps, directions, settings.pooling)
    # A jump that the rule explains is no break.
    change = steps.calm_change + rule.clarity * (steps.change * steps.discount - steps.calm_change)

    lessons, gains, steadinesses = [], [], []
    for rows in np.split(np.arange(len(panel)), [] if settings.pooling else panel.first_rows[1:]):
        rows = rows[weights[rows] > MIN_WEIGHT]
        # Time order, with ties broken by value, so that the numbering of the groups has no effect.
        rows = rows[np.lexsort((steps.change[rows], panel.time[rows]))][-max_rows:]
        elapsed, row_unit = steps.elapsed[rows], unit[panel.series[rows]]
        inputs = inputs_at(start[rows - 1], lasts, elapsed[:, None], steps.driver_change[rows]) / row_unit[:, None]
        rates = steps.driver_rate[rows] / row_unit[:, None]
        gain = np.sqrt(ratio(np.array(float(len(rows))), (rates**2).sum(axis=0)))
        target = change[rows] / elapsed / row_unit
        examples = Examples(inputs * input_gains(gain), target, weights[rows])

        prior = linear_prior(gain, lean, steps.count if settings.pooling else 1, rule)
        steadiness = judge_steadiness(
            examples, steps.discount[rows], prior, steps.fading_odds[panel.series[rows]].sum() / max(1, len(rows))
        )
        steadiness = max(steadiness, rule.clarity)
        examples = examples.discounted(steps.discount[rows] ** steadiness)
        lessons.append(_lesson(network, examples, prior, signs, seed))
        gains.append(gain)
        steadinesses.append(steadiness)
    return Course(lessons, unit, np.array(gains), np.array(steadinesses))


def _lesson(network: Network, examples: Examples, prior: Prior, signs: Floats | None, seed: int) -> Lesson:
    if not len(examples.target):  # a row that says nothing leaves the prior as it is
        examples = Examples(np.zeros((1, network.inputs)), np.zeros(1), np.ones(1))
    centre, strength = np.zeros(network.size), np.full(network.size, PATHLESS_STRENGTH)
    families = np.zeros(network.size, np.intp)
    if network.linear_path:
        centre[network.linear_weights] = prior.centre
        strength[network.linear_weights] = yield_to_evidence(examples, prior)[0]
        strength[network.hidden_weights], strength[network.output_weights] = HIDDEN_STRENGTH, OUTPUT_STRENGTH
        families[network.linear_weights] = 1
    strength[network.bias] = BIAS_STRENGTH
    return Lesson(
        examples.inputs,
        examples.target,
        seed,
        row_weights=examples.weights,
        centre=centre,
        strength=strength,
        huber=HUBER,
        families=families,
        signs=signs,
    )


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
