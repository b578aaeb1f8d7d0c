"""The papers' form: one network from the drivers' levels to the target's level."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from models.core.progress import Progress
from models.core.schema import Array, Floats, Ints
from models.data.panel import Panel
from models.methods.base import Fitted, Forecaster, Method, Run
from models.methods.levels.scaling import MinMax, canonical_order, row_by_row, scale_min_max
from models.methods.networks import network_method
from models.network.architecture import Network
from models.network.fitting import Trace, fit_networks
from models.network.settings import Activation
from models.network.trainers import withheld_rows
from models.network.training_set import TrainingSet
from models.spec import Recipe


class LevelNetwork(Fitted):
    needs_origin = False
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


def fit(optimiser: str | None, runs: Sequence[Run], recipe: Recipe, progress: Progress) -> list[LevelNetwork]:
    shape = recipe.network
    assert isinstance(shape.hidden, int)
    network = Network(runs[0].panel.drivers.shape[1], shape.hidden, shape.activation, shape.linear_path)
    scalings, training_sets = [], []
    for run in runs:
        scaling, inputs, target = scale_min_max(run.panel, recipe)
        rows = _order(run.panel, recipe)
        scalings.append(scaling)
        training_sets.append(TrainingSet(inputs[rows], target[rows], run.seed))
    networks = fit_networks(network, training_sets, optimiser, recipe.swarm, recipe.training, progress)
    return [
        LevelNetwork(
            scaling=scaling,
            activation=shape.activation,
            linear_path=shape.linear_path,
            weights=result.weights,
            trace=result.trace,
        )
        for scaling, result in zip(scalings, networks, strict=True)
    ]


def row_subsets(run: Run, recipe: Recipe) -> dict[str, Ints]:
    """Which of the run's rows `fit` learns from, which it stops by, and which it leaves aside."""
    panel, rows = run.panel, _order(run.panel, recipe)
    checked, tested = withheld_rows(TrainingSet(panel.drivers, panel.target, run.seed), recipe.training.validation)
    return {"training": np.delete(rows, np.r_[checked, tested]), "validation": rows[checked], "test": rows[tested]}


def _order(panel: Panel, recipe: Recipe) -> Ints:
    return np.argsort(panel.time, kind="stable") if recipe.training.validation == "latest" else canonical_order(panel)


def method(optimiser: str | None) -> Method:
    defaults = {"network": {"hidden": 6}, "training": {"algorithm": "bayesian"}}
    return network_method(partial(fit, optimiser), optimiser, defaults=defaults, needs_origin=False, extrapolates=False)
