"""A fixed, evenly spread set of structural models. The data weigh them; nothing here is fitted."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.methods.changes.distributed_lag import GRADUAL

SLOPE_DAMPING = np.array([0.5, 0.65, 0.78, 0.88, 0.95, 0.99])
DEVIATION_DAMPING = np.array([0.4, 0.65, 0.9])

SLOPE_ODDS, DEVIATION_ODDS, ODDS_SPREAD = -1.5, 0.0, 5.0  # log variances, against that of a lasting shock
NOISE_CENTRE, NOISE_SPREAD = 0.3, 1.0  # log variance, against the series' own noise
EXPECTED_DRIVERS = 1.5
TOTAL_ELASTICITY = 0.5
ELASTICITY_SPREAD = 0.3
LAG_SHARES = (0.4, 0.3, 0.3)  # at once, a step late, gradually
GRADUAL_GAIN = 1.5  # a long-run elasticity is larger than a short-run one
STEADY_SHARE = 0.5
WIDE_SHARE = 0.1
DESIGN_SEED = 0


@dataclass(frozen=True)
class ModelGrid:
    """One model along the last axis of each array."""

    slope_kind: Ints  # its place in SLOPE_LASTS
    deviation_kind: Ints  # its place in DEVIATION_LASTS
    shock_noise: Floats  # the variance that a step adds to the level for good, as a multiple of the series' noise
    slope_noise: Floats  # the same, added to the slope
    deviation_noise: Floats  # the same, added to the deviation that fades
    included: Mask  # (drivers, models)
    lag: Ints  # (drivers, models) one of TIMINGS
    elasticity: Floats  # (drivers, models) the prior mean
    spread: Floats  # (drivers, models) the prior standard deviation
    wide: Mask  # whether the spread is widened, the more so for a driver that moves less than the target
    steady: Mask  # whether elasticities hold as the level rises, or fade with the trend

    def __len__(self) -> int:
        return len(self.steady)


@cache
def model_grid(count: int, drivers: int) -> ModelGrid:
    """A Latin hypercube over the prior."""
    generator = np.random.default_rng(DESIGN_SEED)

    def draw(*shape: int) -> Floats:
        return generator.permuted(np.broadcast_to((np.arange(count) + 0.5) / count, (*shape, count)), axis=-1)

    def around(centre: float, spread: float) -> Floats:
        return np.exp(centre + spread * (2 * draw() - 1))

    slope_odds, deviation_odds = around(SLOPE_ODDS, ODDS_SPREAD), around(DEVIATION_ODDS, ODDS_SPREAD)
    shock_noise = around(NOISE_CENTRE, NOISE_SPREAD) / (1 + slope_odds + deviation_odds)
    slope_kind = (draw() * len(SLOPE_DAMPING)).astype(np.intp)
    deviation_kind = (draw() * len(DEVIATION_DAMPING)).astype(np.intp)
    wide, steady, spread = draw() < WIDE_SHARE, draw() < STEADY_SHARE, ELASTICITY_SPREAD * around(0, 1)
    included = draw(drivers) < EXPECTED_DRIVERS / max(drivers, 2 * EXPECTED_DRIVERS)
    share = included / np.maximum(included.sum(axis=0), 1)
    lag = np.searchsorted(np.cumsum(LAG_SHARES), draw(drivers))
    reach = np.where(lag == GRADUAL, GRADUAL_GAIN, 1)
    return ModelGrid(
        slope_kind=slope_kind,
        deviation_kind=deviation_kind,
        shock_noise=shock_noise,
        slope_noise=shock_noise * slope_odds,
        deviation_noise=shock_noise * deviation_odds,
        included=included,
        lag=lag,
        elasticity=TOTAL_ELASTICITY * share * reach,
        spread=spread * np.sqrt(share) * reach,
        wide=wide,
        steady=steady,
    )
