"""`auto` on a table with time: a swarm-trained network of changes, blended with Bayesian structural models."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from models.core.progress import Progress, progress_within
from models.core.schema import Array, Count, Floats, Ints
from models.data.panel import Panel
from models.methods.base import (
    Fitted,
    Forecaster,
    Member,
    Method,
    Run,
    Size,
)
from models.methods.changes.change_network import ChangeNetwork, fit_steps
from models.methods.changes.hyperparameters import TUNED
from models.methods.changes.model_averaging import Average, average_structures
from models.methods.changes.rolling import roll
from models.methods.changes.screening import MAX_DRIVERS, screen_drivers
from models.methods.changes.steps import Steps, measure_steps
from models.methods.changes.structure import Structure
from models.methods.networks import network_seconds
from models.network.fitting import Trace
from models.spec import Recipe
from models.transforms.long_run.priors import first_directions


class AutoForecast(Fitted):
    kind: Literal["auto-forecast"] = "auto-forecast"
    drivers: list[Annotated[Count, Field(ge=0)]] = Field(max_length=MAX_DRIVERS)
    """Which of the model's drivers the members read."""
    network: ChangeNetwork
    structure: Structure
    network_share: Array
    """(series,) the structure has the rest."""
    blend: list[Member] = Field(max_length=4)
    """Each member's mean share over the series."""

    def bind(self, history: Panel) -> Forecaster:
        count, shape = history.drivers.shape[1], history.first_rows.shape
        if max(self.drivers, default=-1) >= count or self.network_share.shape != shape:
            raise ValueError("the blend's arrays do not fit its history")
        steps = measure_steps(history.keep_drivers(self.drivers), self.network.dynamics)
        network_change = self.network.change(steps, self.network_share)
        structural = self.structure.change(steps, 1 - self.network_share)

        def change(origin: Ints, horizon: Floats, moved: Floats) -> tuple[Floats, Floats]:
            first, second = network_change(origin, horizon, moved), structural(origin, horizon, moved)
            return first[0] + second[0], first[1] + second[1]

        return roll(steps, change, None if self.drivers == list(range(count)) else np.array(self.drivers, np.intp))

    def traces(self) -> list[Trace]:
        return self.network.traces()

    def members(self) -> list[Member]:
        return self.blend


def fit(optimiser: str | None, runs: Sequence[Run], recipe: Recipe, progress: Progress) -> list[AutoForecast]:
    kept, measured = [], []
    for run in runs:
        kept.append(screen_drivers(run.panel))
        measured.append(measure_steps(run.panel.keep_drivers(kept[-1])))
        progress(0.0)
    directions = [first_directions(steps.panel, recipe) for steps in measured]
    averages = average_structures(measured, directions, recipe.changes.pooling, progress_within(progress, 0, 0.5))
    seeded = zip(measured, (run.seed for run in runs), strict=True)
    networks = fit_steps(seeded, recipe, optimiser, progress_within(progress, 0.5, 1))
    return [_blend(*each, recipe) for each in zip(measured, kept, networks, averages, strict=True)]


def _blend(steps: Steps, drivers: list[int], network: ChangeNetwork, average: Average, recipe: Recipe) -> AutoForecast:
    lone = steps.count**-0.5 if recipe.changes.pooling else 1.0
    most = lone * TUNED.blend.lone_share + (1 - lone) * TUNED.blend.pooled_share
    ramp = lone * np.array(TUNED.blend.lone_unexplained) + (1 - lone) * np.array(TUNED.blend.pooled_unexplained)
    network_share = most * np.interp(average.unexplained, ramp, (0, 1))

    shares = {
        "pso-bp network": network_share,
        "trend and elasticity models": (1 - network_share) * average.driven,
        "trend models": (1 - network_share) * (1 - average.driven),
    }
    return AutoForecast(
        drivers=drivers,
        network=network,
        structure=average.structure,
        network_share=network_share,
        blend=[Member(name=name, weight=float(share.mean())) for name, share in shares.items() if share.any()],
    )


def _seconds(optimiser: str | None, recipe: Recipe, size: Size) -> float:
    size = size._replace(drivers=min(size.drivers, MAX_DRIVERS))
    filtering = 1e-4 * size.series + 5e-4 * min(size.series, 30) + 2e-7 * size.rows * (size.drivers + 5)
    return filtering + network_seconds(optimiser, recipe, size) / 2


def method(optimiser: str | None) -> Method:
    return Method(
        partial(fit, optimiser),
        partial(_seconds, optimiser),
        numbers_per_row=lambda size: 5 * (5 + min(size.drivers, MAX_DRIVERS)),
        reads=("changes",),
        has_long_run=True,
        optimiser=optimiser,
        takes_preset=False,
    )
