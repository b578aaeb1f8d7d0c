"""A BP network that predicts the target's change from its last value: the default form on a table with time."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal

import numpy as np
from pydantic import Field, StrictBool

from models.changes.network_inputs import count_inputs, input_gains, inputs_at, momentum, persistence
from models.changes.network_lessons import plan_course
from models.changes.rolling import Change, roll
from models.changes.series import ratio
from models.changes.steps import Steps, measure
from models.methods.base import Fitted, Forecaster, Run, Tick, Trace, no_tick
from models.network.architecture import Network
from models.network.fitting import fit_networks
from models.network.settings import Activation
from models.panel import Panel
from models.schema import Array, Count, Floats, Ints, Number
from models.spec import Recipe

TOLERANCE = 1e-4
BOX_SHARE = 0.1  # the swarm's box is centred on the prior, which keeps every weight this much nearer than `bound`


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
    clarity: Number = Field(ge=0, le=1)
    """How clearly a plain rule explained the table. This share of a predicted change does not saturate."""
    trace: Trace
    """How the first network was found."""

    def bind(self, history: Panel) -> Forecaster:
        steps = measure(history)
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

        start, lasts = momentum(steps.steadied(self.steadiness.clip(0, 1)))[:, None], persistence(drivers)
        gains = ratio(np.array([input_gains(gain) for gain in self.driver_gain]), self.unit[:, None])[series, None]
        steadiness = np.broadcast_to(self.steadiness.clip(0, 1), steps.count)[series]
        gains[..., len(lasts) :] *= (steps.origin_discount**steadiness)[:, None, None]
        output_unit = (self.unit * share)[series]
        saturating = (output_unit * (1 - self.clarity))[:, None]
        steady = (output_unit * self.clarity / steps.origin_discount)[:, None]
        weights = self.weights[:, None]
        shared = network.layers(self.weights) if count == 1 else None

        def change(origin: Ints, horizon: Floats, moved: Floats) -> tuple[Floats, Floats]:
            inputs = inputs_at(start[origin], lasts, horizon, moved)
            inputs *= gains[origin]
            if shared is None:
                rates = network.layers(weights[series[origin]]).predict(inputs)
            else:
                rates = shared.predict(inputs.reshape(-1, network.inputs))
            total = rates.reshape(horizon.shape[:2]) * horizon[..., 0]
            return total * saturating[origin], total * steady[origin]

        return change


def directions_of(panel: Panel, recipe: Recipe) -> Floats:
    """For each driver: 1 or -1 where its effect is declared, else 0."""
    return np.array([{"+": 1.0, "-": -1.0, None: 0.0}[recipe.effects.get(name)] for name in panel.driver_names])


def fit(runs: Sequence[Run], recipe: Recipe, tick: Tick = no_tick) -> list[ChangeNetwork]:
    return fit_steps(((measure(run.panel), run.seed) for run in runs), recipe, recipe.optimiser, tick)


def fit_steps(
    runs: Iterable[tuple[Steps, int]], recipe: Recipe, optimiser: str | None, tick: Tick
) -> list[ChangeNetwork]:
    """Fit measured panels, each with its seed. Only their lessons are kept, so `runs` may be lazy."""
    hidden, activation = recipe.network.hidden, recipe.network.activation
    if not isinstance(hidden, int):
        raise TypeError("the number of hidden nodes must be chosen before a fit")
    linear_path = recipe.network.linear_path or hidden == 0
    courses = []
    for steps, seed in runs:
        network = Network(count_inputs(steps.panel.drivers.shape[1]), hidden, activation, linear_path)
        courses.append(plan_course(steps, network, recipe.changes, directions_of(steps.panel, recipe), seed))
        tick(0.0)
    if not courses:
        return []

    lessons = [lesson for course in courses for lesson in course.lessons]
    swarm = recipe.swarm.model_copy(update={"bound": recipe.swarm.bound * (BOX_SHARE if linear_path else 1)})
    learnt = iter(fit_networks(network, lessons, optimiser, swarm, recipe.training, tick, TOLERANCE))
    fitted = []
    for course in courses:
        own = list(islice(learnt, len(course.lessons)))
        fitted.append(
            ChangeNetwork(
                hidden=hidden,
                activation=activation,
                linear_path=linear_path,
                weights=np.array([one.weights for one in own]),
                unit=course.unit,
                driver_gain=course.driver_gain,
                steadiness=course.steadiness,
                clarity=course.clarity,
                trace=own[0].trace,
            )
        )
    return fitted
