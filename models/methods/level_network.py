"""The papers' form: one network from the drivers' levels to the target's level."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from models.methods.base import Fitted, Forecaster, Run, Tick, Trace
from models.methods.levels import MinMax, canonical_order, row_by_row, scale_min_max
from models.network.architecture import Network
from models.network.fitting import fit_networks
from models.network.lesson import Lesson
from models.network.settings import Activation
from models.panel import Panel
from models.schema import Array, Floats, Ints
from models.spec import Recipe


class LevelNetwork(Fitted):
    kind: Literal["level-network"] = "level-network"
    scaling: MinMax
    activation: Activation
    linear_path: bool
    weights: Array
    trace: Trace

    def bind(self, history: Panel) -> Forecaster:
        network = Network.holding(self.weights[None], history.drivers.shape[1], self.activation, self.linear_path)
        layers = network.layers(self.weights[None])

        def predict(drivers: Floats, groups: Ints) -> Floats:
            return self.scaling.level(layers.predict(self.scaling.inputs(drivers))[0], groups)

        return row_by_row(predict, network.inputs + network.hidden)

    def traces(self) -> list[Trace]:
        return [self.trace]


def fit(runs: Sequence[Run], recipe: Recipe, tick: Tick) -> list[LevelNetwork]:
    shape = recipe.network
    assert isinstance(shape.hidden, int)
    network = Network(runs[0].panel.drivers.shape[1], shape.hidden, shape.activation, shape.linear_path)
    scalings, lessons = [], []
    for run in runs:
        scaling, inputs, target = scale_min_max(run.panel, recipe)
        by_time = recipe.training.validation == "latest"
        rows = np.argsort(run.panel.time, kind="stable") if by_time else canonical_order(run.panel)
        scalings.append(scaling)
        lessons.append(Lesson(inputs[rows], target[rows], run.seed))
    networks = fit_networks(network, lessons, recipe.optimiser, recipe.swarm, recipe.training, tick)
    return [
        LevelNetwork(
            scaling=scaling,
            activation=shape.activation,
            linear_path=shape.linear_path,
            weights=learnt.weights,
            trace=learnt.trace,
        )
        for scaling, learnt in zip(scalings, networks, strict=True)
    ]
