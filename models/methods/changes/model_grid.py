"""A fixed, evenly spread set of structural models. The data weigh them; nothing here is fitted."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.methods.changes.distributed_lag import AT_ONCE, NEXT_STEP
from models.methods.changes.hyperparameters import TUNED

DESIGN_SEED = 0


@dataclass(frozen=True)
class ModelGrid:
    """One model along the last axis of each array."""

    slope_kind: Ints  # its place in `Dynamics.slope_dampings`
    deviation_kind: Ints  # its place in `Dynamics.deviation_dampings`
    shock_noise: Floats  # the variance that a step adds to the level for good, as a multiple of the series' noise
    slope_noise: Floats  # the same, added to the slope
    deviation_noise: Floats  # the same, added to the deviation that fades
    included: Mask  # (drivers, models)
    lag: Ints  # (drivers, models) one of LAGS
    elasticity: Floats  # (drivers, models) the prior mean
    spread: Floats  # (drivers, models) the prior standard deviation

    def __len__(self) -> int:
        return len(self.slope_kind)


@cache
def model_grid(count: int, drivers: int) -> ModelGrid:
    """A Latin hypercube over the prior."""
    prior, generator = TUNED.grid, np.random.default_rng(DESIGN_SEED)

    def draw(*shape: int) -> Floats:
        return generator.permuted(np.broadcast_to((np.arange(count) + 0.5) / count, (*shape, count)), axis=-1)

    def around(centre: float, spread: float) -> Floats:
        return np.exp(centre + spread * (2 * draw() - 1))

    slope_odds, deviation_odds = (
        around(prior.slope_odds, prior.odds_spread),
        around(prior.deviation_odds, prior.odds_spread),
    )
    shock_noise = around(prior.noise_mean, prior.noise_spread) / (1 + slope_odds + deviation_odds)
    slope_kind = (draw() * len(TUNED.dynamics.slope_dampings)).astype(np.intp)
    deviation_kind = (draw() * len(TUNED.dynamics.deviation_dampings)).astype(np.intp)
    spread = prior.elasticity_spread * around(0, 1)
    included = draw(drivers) < prior.expected_drivers / max(drivers, 2 * prior.expected_drivers)
    share = included / np.maximum(included.sum(axis=0), 1)
    lag = np.where(draw(drivers) < prior.late_share, NEXT_STEP, AT_ONCE)
    return ModelGrid(
        slope_kind=slope_kind,
        deviation_kind=deviation_kind,
        shock_noise=shock_noise,
        slope_noise=shock_noise * slope_odds,
        deviation_noise=shock_noise * deviation_odds,
        included=included,
        lag=lag,
        elasticity=prior.total_elasticity * share,
        spread=spread * np.sqrt(share),
    )
