"""A BP network that predicts the target's change from its last value: the default form on a table with time."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from typing import Literal

import numpy as np
from pydantic import Field, StrictBool

from models.core.progress import Progress, no_progress
from models.core.schema import Array, Count, Floats, Ints, Number
from models.data.panel import Panel
from models.data.paths import kept_by_place
from models.data.series import ratio
from models.methods.base import Fitted, Forecaster, Method, Run
from models.methods.changes.hyperparameters import TUNED, Dynamics
from models.methods.changes.network_inputs import count_inputs, input_gains, inputs_at, momentum, persistence
from models.methods.changes.network_training import prepare_network_data
from models.methods.changes.rolling import Change, roll
from models.methods.changes.steps import Steps, measure_steps
from models.methods.networks import network_method
from models.network.architecture import Network
from models.network.fitting import Trace, fit_networks
from models.network.settings import Activation
from models.spec import Recipe
from models.transforms.long_run.priors import first_directions

TOLERANCE = 1e-4  # an epoch that gains less changes no forecast


class ChangeNetwork(Fitted):
    kind: Literal["change-network"] = "change-network"
    hidden: Count = Field(ge=0, le=100)
    activation: Activation
    linear_path: StrictBool
    weights: Array
    """(networks, weights): one network for all series, or one for each."""
    unit: Array
    """(series,) a series' typical change per step, in which its inputs and output are counted."""
    driver_gain: Array
    """(networks, drivers) multiplies each driver's three inputs."""
    steadiness: Array
    """(networks,) 1 where elasticities hold as the level rises, 0 where they fade with the trend."""
    regression_weight: Number = Field(0, ge=0, le=1, alias="clarity")
    """How clearly a pooled regression explained the table. This share of a predicted change does not saturate."""
    dynamics: Dynamics = Dynamics()
    trace: Trace
    """How the first network was found."""

    def bind(self, history: Panel) -> Forecaster:
        steps = measure_steps(history, self.dynamics)
        return roll(steps, self.change(steps, np.ones(steps.count)))

    def traces(self) -> list[Trace]:
        return [self.trace]

    def change(self, steps: Steps, share: Floats) -> Change:
        """The predicted change, times each series' `share` in a blend."""
        series, drivers = steps.panel.series, steps.panel.drivers.shape[1]
        network = Network(count_inputs(drivers), self.hidden, self.activation, self.linear_path)
        count = 1 if self.weights.shape[:1] == (1,) else steps.count
        expected = (count, network.size), (count, drivers), (count,), (steps.count,)
        if (self.weights.shape, self.driver_gain.shape, self.steadiness.shape, self.unit.shape) != expected:
            raise ValueError("the network's arrays do not fit its history")

        start, damping = momentum(steps.steadied(self.steadiness.clip(0, 1)))[:, None], persistence(steps)
        gains = ratio(np.array([input_gains(gain) for gain in self.driver_gain]), self.unit[:, None])[series, None]
        steadiness = np.broadcast_to(self.steadiness.clip(0, 1), steps.count)[series]
        gains[..., len(damping) :] *= (steps.origin_discount**steadiness)[:, None, None]
        output_unit = (self.unit * share)[series]
        saturating = (output_unit * (1 - self.regression_weight))[:, None]
        steady = (output_unit * self.regression_weight / steps.origin_discount)[:, None]
        weights = self.weights[:, None]
        shared = network.layers(self.weights) if count == 1 else None

        @kept_by_place
        def at(origins: Ints, horizon: Floats) -> tuple[Floats, Floats, Floats, Floats]:
            """The inputs with the drivers held, what a driver's move adds to them, and the output's two units."""
            origin = origins[:, 0]
            inputs = inputs_at(start[origin], damping, horizon[..., None], np.ones((*horizon.shape, drivers)))
            held, per_move = np.split(inputs * gains[origin], [len(damping)], axis=-1)
            return held, per_move, horizon * saturating[origin], horizon * steady[origin]

        def change(origin: Ints, horizon: Floats, moved: Floats) -> tuple[Floats, Floats]:
            held, per_move, saturating_unit, steady_unit = at(origin[:, None], horizon[..., 0])
            inputs = np.concatenate([held, moved * per_move], axis=-1)
            if shared is None:
                rates = network.layers(weights[series[origin]]).predict(inputs)
            else:
                rates = shared.predict(inputs.reshape(-1, network.inputs))
            rates = rates.reshape(horizon.shape[:2])
            return rates * saturating_unit, rates * steady_unit

        return change


def fit(
    optimiser: str | None, runs: Sequence[Run], recipe: Recipe, progress: Progress = no_progress
) -> list[ChangeNetwork]:
    return fit_steps(((measure_steps(run.panel), run.seed) for run in runs), recipe, optimiser, progress)


def fit_steps(
    runs: Iterable[tuple[Steps, int]], recipe: Recipe, optimiser: str | None, progress: Progress
) -> list[ChangeNetwork]:
    """Fit measured panels, each with its seed. Only their training sets are kept, so `runs` may be lazy."""
    hidden, activation = recipe.network.hidden, recipe.network.activation
    if not isinstance(hidden, int):
        raise TypeError("the number of hidden nodes must be chosen before a fit")
    linear_path = recipe.network.linear_path or hidden == 0
    prepared = []
    for steps, seed in runs:
        network = Network(count_inputs(steps.panel.drivers.shape[1]), hidden, activation, linear_path)
        prepared.append(
            prepare_network_data(steps, network, recipe.changes, first_directions(steps.panel, recipe), seed)
        )
        progress(0.0)
    if not prepared:
        return []

    training_sets = [training_set for data in prepared for training_set in data.training_sets]
    swarm = recipe.swarm.model_copy(
        update={"bound": recipe.swarm.bound * (TUNED.network.box_share if linear_path else 1)}
    )
    trained = iter(fit_networks(network, training_sets, optimiser, swarm, recipe.training, progress, TOLERANCE))
    fitted = []
    for data in prepared:
        own = list(islice(trained, len(data.training_sets)))
        fitted.append(
            ChangeNetwork(
                hidden=hidden,
                activation=activation,
                linear_path=linear_path,
                weights=np.array([one.weights for one in own]),
                unit=data.unit,
                driver_gain=data.driver_gain,
                steadiness=np.zeros(len(own)),
                dynamics=TUNED.dynamics,
                trace=own[0].trace,
            )
        )
    return fitted


def method(optimiser: str | None) -> Method:
    return network_method(
        partial(fit, optimiser),
        optimiser,
        numbers_per_row=lambda size: 5 * (5 + size.drivers),
        reads=("changes",),
        has_long_run=True,
    )
