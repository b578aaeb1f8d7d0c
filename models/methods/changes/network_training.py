"""Turn the steps of a panel into what a network learns: weighted examples, and a prior to fall back on."""

from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats, Ints
from models.data.series import ratio
from models.methods.changes.hyperparameters import TUNED
from models.methods.changes.network_inputs import by_input, input_gains, inputs_at, momentum, persistence
from models.methods.changes.network_prior import Examples, Prior, linear_prior, yield_to_evidence
from models.methods.changes.steps import Steps
from models.network.architecture import Network
from models.network.training_set import TrainingSet
from models.spec import ChangeSettings

MIN_WEIGHT = 1e-3  # an older row would cost time and change nothing
MIN_ROWS, MAX_ROWS, MAX_EPOCH_WORK = 1000, 20_000, 2e9  # these bound a fit's work


@dataclass(frozen=True)
class NetworkData:
    """The training sets of one run: one for the whole panel, or one for each series."""

    training_sets: list[TrainingSet]
    unit: Floats  # (series,) divides the inputs and the target
    driver_gain: Floats  # (training sets, drivers) multiplies a driver's inputs


def prepare_network_data(
    steps: Steps, network: Network, settings: ChangeSettings, directions: Floats, seed: int
) -> NetworkData:
    panel, series = steps.panel, steps.panel.series
    own_unit = steps.typical_rate(steps.winsorised_change)
    unit = own_unit + settings.pooling * TUNED.network.pooled_unit_share * (own_unit.mean() - own_unit) * (own_unit > 0)
    age = panel.time.max() - panel.time if settings.pooling else steps.age
    weights = np.minimum(steps.elapsed, 1) * settings.decay**age * (panel.position > 1) * (unit[series] > 0)
    max_rows = int(np.clip(MAX_EPOCH_WORK / network.size**2, MIN_ROWS, MAX_ROWS))
    everything = np.split(np.arange(len(panel)), [] if settings.pooling else panel.first_rows[1:])
    training_set_rows = [_latest(steps, rows[weights[rows] > MIN_WEIGHT], max_rows) for rows in everything]

    start, damping, signs = momentum(steps), persistence(steps), _signs(network, directions)
    training_sets, gains = [], []
    for rows in training_set_rows:
        elapsed, row_unit = steps.elapsed[rows], unit[series[rows]]
        gains.append(_gain(steps.driver_rate[rows] / row_unit[:, None]))
        inputs = inputs_at(start[rows - 1], damping, elapsed[:, None], steps.driver_change[rows])
        inputs *= input_gains(gains[-1]) / row_unit[:, None]
        examples = Examples(inputs, steps.winsorised_change[rows] / elapsed / row_unit, weights[rows])
        prior = linear_prior(gains[-1], steps.lean(directions))
        training_sets.append(_training_set(network, examples, prior, signs, seed))
    return NetworkData(training_sets, unit, np.array(gains))


def _latest(steps: Steps, rows: Ints, count: int) -> Ints:
    """In time order, with ties broken by value, so that the numbering of the groups has no effect."""
    return rows[np.lexsort((steps.change[rows], steps.panel.time[rows]))][-count:]


def _gain(rates: Floats) -> Floats:
    """What brings each column to a root mean square of 1. A driver that never moved gets 0."""
    return np.sqrt(ratio(np.array(float(len(rates))), (rates**2).sum(axis=0)))


def _training_set(network: Network, examples: Examples, prior: Prior, signs: Floats | None, seed: int) -> TrainingSet:
    if not len(examples.target):  # a row that says nothing leaves the prior as it is
        examples = Examples(np.zeros((1, network.inputs)), np.zeros(1), np.ones(1))
    prior_mean, precision = np.zeros(network.size), np.full(network.size, TUNED.network.pathless_precision)
    families = np.zeros(network.size, np.intp)
    if network.linear_path:
        prior_mean[network.linear_weights] = prior.prior_mean
        precision[network.linear_weights] = yield_to_evidence(examples, prior)
        precision[network.hidden_weights], precision[network.output_weights] = (
            TUNED.network.hidden_precision,
            TUNED.network.output_precision,
        )
        families[network.linear_weights] = 1
    precision[network.bias] = TUNED.network.bias_precision
    return TrainingSet(
        examples.inputs,
        examples.target,
        seed,
        row_weights=examples.weights,
        prior_mean=prior_mean,
        precision=precision,
        huber=TUNED.network.huber,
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
