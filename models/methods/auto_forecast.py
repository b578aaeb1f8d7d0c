"""`auto` on a table with time: a swarm-trained network of changes, blended with Bayesian structural models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from models.changes.averaging import Average, average_structures
from models.changes.rolling import roll
from models.changes.screening import MAX_DRIVERS, screen_drivers
from models.changes.steps import measure
from models.changes.structure import Structure
from models.methods.base import Fitted, Forecaster, Member, Run, Tick, Trace, no_tick, tick_within
from models.methods.change_network import ChangeNetwork, directions_of, fit_steps
from models.panel import Panel
from models.schema import Array, Count, Floats, Ints
from models.spec import Recipe

LONE_SHARE, POOLED_SHARE = 0.5, 0.7  # the network's, on one series and on very many
CLEAR, UNCLEAR = 0.65, 0.9  # of the error left by drivers: the network's share grows from nothing to all between these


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
    elasticity_share: Array
    """(series,) how much of the structure comes from models with drivers."""

    def bind(self, history: Panel) -> Forecaster:
        count, shape = history.drivers.shape[1], history.first_rows.shape
        if max(self.drivers, default=-1) >= count or {self.network_share.shape, self.elasticity_share.shape} != {shape}:
            raise ValueError("the blend's arrays do not fit its history")
        steps = measure(history.keep_drivers(self.drivers))
        learnt = self.network.change(steps, self.network_share)
        structural = self.structure.change(steps, 1 - self.network_share)

        def blend(origin: Ints, horizon: Floats, moved: Floats) -> tuple[Floats, Floats | float]:
            saturating, steady = structural(origin, horizon, moved)
            return saturating + learnt(origin, horizon, moved)[0], steady

        return roll(steps, blend, None if self.drivers == list(range(count)) else np.array(self.drivers, np.intp))

    def traces(self) -> list[Trace]:
        return self.network.traces()

    def members(self) -> list[Member]:
        structural = 1 - self.network_share
        shares = {
            "pso-bp network": self.network_share,
            "trend and elasticity models": structural * self.elasticity_share,
            "trend models": structural * (1 - self.elasticity_share),
        }
        return [Member(name=name, weight=float(share.mean())) for name, share in shares.items() if share.any()]


def fit(runs: Sequence[Run], recipe: Recipe, tick: Tick = no_tick, parts: Parts = EVERY_PART) -> list[AutoForecast]:
    kept, measured = [], []
    for run in runs:
        kept.append(screen_drivers(run.panel))
        measured.append(measure(run.panel.keep_drivers(kept[-1])))
        tick(0.0)
    structural = parts.trend_models or parts.elasticity_models
    averages = average_structures(
        measured,
        [directions_of(steps.panel, recipe) for steps in measured],
        recipe.changes.pooling,
        tick_within(tick, 0, 0.5),
        trends=parts.trend_models or not structural,
        drivers=parts.elasticity_models,
    )
    seeded = zip(measured, (run.seed for run in runs), strict=True)
    networks = fit_steps(seeded, recipe, recipe.optimiser if parts.swarm else None, tick_within(tick, 0.5, 1))
    return [
        AutoForecast(
            drivers=drivers,
            network=network,
            structure=average.structure,
            network_share=parts.network * _network_share(average, recipe) if structural else np.ones_like(network.unit),
            elasticity_share=average.driven,
        )
        for drivers, network, average in zip(kept, networks, averages, strict=True)
    ]


def _network_share(average: Average, recipe: Recipe) -> Floats:
    """More series teach the network more. Where elasticities leave little unexplained, it has little to add."""
    teachers = len(average.driven) if recipe.changes.pooling else 1
    share: float = POOLED_SHARE - (POOLED_SHARE - LONE_SHARE) / teachers**0.5
    return share * np.interp(average.unexplained, (CLEAR, UNCLEAR), (0, 1))
