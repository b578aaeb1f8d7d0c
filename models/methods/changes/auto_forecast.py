"""`auto` on a table with time: a swarm-trained network of changes, blended with Bayesian structural models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from models.core.progress import Progress, no_progress, progress_within
from models.core.schema import Array, Count, Floats, Ints
from models.data.panel import Panel
from models.data.series import ratio
from models.methods.base import Fitted, Forecaster, Member, Run
from models.methods.changes.change_network import ChangeNetwork, directions_of, fit_steps
from models.methods.changes.model_averaging import Average, average_structures
from models.methods.changes.pooled_regression import fit_pooled_regression
from models.methods.changes.rolling import roll
from models.methods.changes.screening import MAX_DRIVERS, screen_drivers
from models.methods.changes.steps import Steps, measure
from models.methods.changes.structure import Structure
from models.network.fitting import Trace
from models.spec import Recipe

LONE_SHARE, POOLED_SHARE = 0.35, 0.7  # the network's, on one series and on very many
# The network gains its share as the error that drivers leave in a series grows from the first figure to the second.
LONE_UNEXPLAINED, POOLED_UNEXPLAINED = np.array([0.75, 0.95]), np.array([0.3, 0.7])
REGRESSION_ADVANTAGE = (1.2, 2.0)


@dataclass(frozen=True)
class Parts:
    """What an ablation can leave out. The hidden layer and pooling are set in the recipe."""

    swarm: bool = True
    network: bool = True
    trend_models: bool = True
    elasticity_models: bool = True


EVERY_PART = Parts()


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
        steps = measure(history.keep_drivers(self.drivers))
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


def fit(
    runs: Sequence[Run], recipe: Recipe, progress: Progress = no_progress, parts: Parts = EVERY_PART
) -> list[AutoForecast]:
    kept, measured = [], []
    for run in runs:
        kept.append(screen_drivers(run.panel))
        measured.append(measure(run.panel.keep_drivers(kept[-1])))
        progress(0.0)
    structural = parts.trend_models or parts.elasticity_models
    averages = average_structures(
        measured,
        [directions_of(steps.panel, recipe) for steps in measured],
        recipe.changes.pooling,
        progress_within(progress, 0, 0.5),
        trends=parts.trend_models or not structural,
        drivers=parts.elasticity_models,
    )
    seeded = zip(measured, (run.seed for run in runs), strict=True)
    networks = fit_steps(seeded, recipe, recipe.optimiser if parts.swarm else None, progress_within(progress, 0.5, 1))
    return [_blend(*each, recipe, parts) for each in zip(measured, kept, networks, averages, strict=True)]


def _blend(
    steps: Steps, drivers: list[int], network: ChangeNetwork, average: Average, recipe: Recipe, parts: Parts
) -> AutoForecast:
    regression = fit_pooled_regression(steps, directions_of(steps.panel, recipe), recipe.changes.pooling)
    # A series follows the rule of its pool only where that explains far more than its own models do.
    advantage = average.unexplained / max(regression.unexplained, 1e-9)
    regression_share = (
        parts.elasticity_models * regression.regression_weight * np.interp(advantage, REGRESSION_ADVANTAGE, (0, 1))
    )

    # More series teach the network more. Where elasticities leave little unexplained, it has little to add.
    lone = steps.count**-0.5 if recipe.changes.pooling else 1.0
    most = lone * LONE_SHARE + (1 - lone) * POOLED_SHARE
    ramp = lone * LONE_UNEXPLAINED + (1 - lone) * POOLED_UNEXPLAINED
    network_share = parts.network * most * np.interp(average.unexplained, ramp, (0, 1)) * (1 - regression_share)
    if not (parts.trend_models or parts.elasticity_models):
        network_share = np.ones(steps.count)

    filtered_share = np.maximum(1 - network_share - regression_share, 0)
    shares = {
        f"{recipe.optimiser}-bp network": network_share,
        "trend and elasticity models": filtered_share * average.driven,
        "trend models": filtered_share * (1 - average.driven),
        "plain elasticity rule": regression_share,
    }
    return AutoForecast(
        drivers=drivers,
        network=network,
        structure=average.structure.blended(regression, ratio(regression_share, 1 - network_share)),
        network_share=network_share,
        blend=[Member(name=name, weight=float(share.mean())) for name, share in shares.items() if share.any()],
    )
