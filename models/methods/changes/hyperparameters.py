"""Every tuned number of the forecasters of change, with its meaning and its reason. They are the same for all tables.

A prediction reads only `Dynamics`, which each model stores. The other sections shape a fit, and may be retuned freely.
"""

from pydantic import Field

from models.core.schema import Damping, Frozen


class Dynamics(Frozen):
    """How a history is measured and carried on.

    The defaults are those of models that were stored without this object, so retune it in `Hyperparameters`.
    """

    saturation: float = Field(0.6, gt=0, le=1)
    """A trend is straight in the level to this power: between exponential (0) and linear (1), as ownership is."""
    winsor_deviations: float = Field(2.5, gt=0)
    """A change is clipped this far from the median one, so that a break does not become a trend."""
    winsor_rows: int = Field(30, ge=1)
    """The latest rows, which set that median: an earlier era may have grown at another rate."""
    recent_memory: Damping = 0.5
    growth_memory: Damping = 0.85
    """Of two exponentially weighted means of the target's growth: over about two steps, and about seven."""
    driver_growth_memory: Damping = 0.9
    """The same for a driver, whose trend is steadier."""
    surprise_damping: Damping = 0.0
    recent_damping: Damping = 0.7
    growth_damping: Damping = 0.92
    """Of the network's inputs over a horizon. The longer a rate has held, the longer it is expected to."""
    lag_damping: Damping = 0.7
    """The share of a gradual response that is still to come. Only release 0.1.0 fitted such responses."""
    slope_dampings: tuple[Damping, ...] = Field((0.5, 0.65, 0.78, 0.88, 0.95, 0.99), max_length=20)
    deviation_dampings: tuple[Damping, ...] = Field((0.4, 0.65, 0.9), max_length=20)
    """The structural models' choices. So few let their average collapse to one amplitude for each."""
    usual_slope: int = Field(4, ge=0)
    """The place in `slope_dampings` of a slope that no filter has placed."""


class Grid(Frozen):
    """The prior over structural models, from which a Latin hypercube is drawn."""

    slope_odds: float = -1.5
    deviation_odds: float = 0.0
    odds_spread: float = 5.0
    """Log variances against that of a lasting shock. The range runs from a random walk to a smooth trend."""
    noise_mean: float = 0.3
    noise_spread: float = 1.0
    """Log variance against the series' own noise, of which a short series gives only a rough guess."""
    expected_drivers: float = 1.5
    """In one model: a short table cannot support more."""
    total_elasticity: float = 0.5
    elasticity_spread: float = 0.3
    """Shared among a model's drivers. Short-run elasticities in transport are mostly below 1."""
    late_share: float = 0.5
    """Of responses that come a step late, as a fare follows last year's prices. Slower ones are the long run's."""
    pool_votes: float = 2.0
    """All the other series together count as this many, since they share their shocks."""
    min_vote: float = 0.02
    """So that one odd series cannot veto a model."""


class Kalman(Frozen):
    window: int = 30
    """The latest steps, which are filtered. Older ones cost time and change little."""
    tail_degrees: float = 6.0
    """Of Student's t: a break moves the level, but hardly the slope or the elasticities."""
    first_slope_spread: float = 0.7
    """As a multiple of the series' typical change."""
    max_slope_memory: Damping = 0.95
    """Caps the first slope's stationary variance, which a damping near 1 would make huge."""


class NetworkPrior(Frozen):
    """Damped momentum, with elasticities that add up to a little. Precisions are counted in rows."""

    momentum: tuple[float, float, float] = (0.1, 0.25, 0.6)
    """On the last, the recent and the mean growth."""
    total_elasticity: float = 0.3
    momentum_precision: float = 4.0
    surprise_precision: float = 10.0
    growth_precision: float = 3.0
    elasticity_precision: float = 10.0
    """Drivers are held more firmly than momentum, because trending ones correlate by chance."""
    hidden_precision: float = 3.0
    output_precision: float = 30.0
    bias_precision: float = 300.0
    """The hidden layer takes part only on strong evidence, and a bias would be a trend that never fades."""
    pathless_precision: float = 0.3
    """Without a linear path, the hidden layer has to be free to carry the momentum."""
    max_leverage: float = 5.0
    """A driver that moves this much less than the target may have a large elasticity."""
    usual_noise: float = 0.3
    """The mean squared error at which the precisions apply as they stand."""
    first_noise: float = 0.03
    """Counted as one more row, so that an exact fit never removes the prior."""
    noise_power: float = 0.7
    """The precisions follow the noise to this power: less than Bayes' 1, as the noise is itself estimated."""
    tail_degrees: float = 4.0
    """Of Student's t: a weight that the rows pull far from its prior is let go."""
    huber: float = 0.6
    """In typical changes: a larger error is a shock, and counts only in proportion."""
    pooled_unit_share: float = 0.2
    """Of a series' unit comes from the pool, so that a very calm series does not outweigh the rest."""
    box_share: float = 0.1
    """The swarm's box is centred on the prior, which keeps every weight this much nearer than `bound`."""


class Blend(Frozen):
    lone_share: float = 0.35
    pooled_share: float = 0.7
    """The network's, on one series and on very many: more series teach it more."""
    lone_unexplained: tuple[float, float] = (0.75, 0.95)
    pooled_unexplained: tuple[float, float] = (0.3, 0.7)
    """It gains its share as the error that drivers leave grows over this range. Below, it has little to add."""


class Hyperparameters(Frozen):
    dynamics: Dynamics = Dynamics()
    size_memory: Damping = 0.97
    """Of a series' typical size of change, which needs more rows than its direction does."""
    grid: Grid = Grid()
    kalman: Kalman = Kalman()
    network: NetworkPrior = NetworkPrior()
    blend: Blend = Blend()


TUNED = Hyperparameters()
