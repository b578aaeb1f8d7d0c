"""Every tuned number of the long run, with its reason. They shape a fit; what a prediction reads is stored with it."""

from models.core.schema import Damping, Frozen


class Regression(Frozen):
    lags: tuple[tuple[float, float], ...] = ((0, 0), (1, 0), (0.4, 0.4), (0.6, 0.6), (0.8, 0.8))
    """The share of an effect that is deferred, and its damping: at once, a step late, and three partial adjustments."""
    lag_odds: tuple[float, ...] = (3, 0.3, 2, 2, 2)
    """Most responses to income and prices are gradual, and few are exactly a step late."""
    own_lag_t_ratio: float = 4.0
    mixed_lag_odds: float = 0.3
    """A driver so clear may have a lag of its own. There are many such choices, so each is less likely."""
    passing_ratio: float = 0.4
    passing_rows: float = 16.0
    """A driver passes, like weather, if its von Neumann ratio is above the first and above the second over its rows.
    Noise has 2, and a random walk about 6 over its rows."""
    noises: tuple[tuple[float, float], ...] = ((0, 0), (0.3, 0), (2, 0), (0, 2), (1, 2), (0, 30))
    """The variances of a wandering slope and of passing deviations, against that of a random walk."""
    slope_damping: Damping = 0.85
    """A year. A boom or a slump lasts some years."""
    drift_sd: float = 0.02
    """A year: the trend's claim to the credit for steady growth, which a driver's prior competes with."""
    tail_degrees: float = 5.0
    """Of Student's t for the noise: a break or a lockdown hardly moves an elasticity."""
    prior_degrees: float = 4.0
    """The same for a role's prior: clear evidence can reach any elasticity."""
    between_sd: float = 0.25
    """How far a slope across series may lie from an elasticity, since series differ in other ways too."""
    series_spread: float = 0.5
    """The most that series' elasticities spread around their pool's, as a share of the prior's spread."""
    pool_doubt: float = 0.25
    """Evidence for a model is divided by the series to this power: they are more alike than one common shock says."""
    years: int = 30
    """An earlier era had other elasticities."""
    min_pool: int = 4
    """Fewer series give no slope across them, and no median."""


class Drift(Frozen):
    damping: Damping = 0.9
    """A year. No trend is trusted for ever."""
    years: tuple[int, int] = (5, 10)
    """Only what both spans show lasts: the first alone is noisy, and the second misses a slowdown."""
    least_years: int = 3
    """Growth is spread over at least so many, or a few weeks of noise would set a trend."""
    most_convergence: float = 0.04
    """A year, for each unit of log level: twice the rate at which regions' incomes usually converge."""
    saturation: float = 0.4
    """A rise from the drift and incomes is straight in the level to this power: 0 is exponential, 1 linear."""


class Handover(Frozen):
    start: float = 3.5
    halfway: float = 9.5
    """In years. The long run then has 6% at five years, where the methods are better, and 88% at twenty."""
    halfway_for_prices: float = 5.5
    """A fare can be frozen for some years, but then it catches up."""
    certain_t_ratio: float = 4.0
    """Of the table's own evidence. Such a driver is taken out, since a method would shrink its effect."""
    certain_if_trending: float = 6.0
    trending_share: float = 0.5
    """A driver reaches 4 merely by trending with the target. It trends if it has a role, or if its net movement is
    this share of all its movement."""
    certain_sd: float = 0.05
    """An elasticity that is known so closely is taken out too, even if it is 0."""
    always_taken_out: tuple[str, ...] = ("population", "fare")
    """The priors of these roles say more of their first effect than a short table can."""
    kept_t_ratio: float = 2.0
    """Screening keeps a driver that has a prior or is certain, if its long-run elasticity is this far from 0."""


class Prices(Frozen):
    inflation_years: int = 10
    inflation_quantile: float = 0.75
    """Of the recent yearly rates: the most inflation that a price's own momentum can be said to allow for."""
    damping: Damping = 0.5
    """A fare is set on last year's prices, and then closes half its gap each year. Real fares were no quicker."""
    steady_rows: int = 10
    """A price that has gone so many rows without a cut is less likely to fall than an 80% interval's lower tail."""


class Heads(Frozen):
    most_growth: float = 0.035
    most_swing: float = 0.01
    """A year, as medians: a population's growth, and the change in that. Incomes and service swing by 1.5% or more."""
    most_spread: float = 0.65
    """Of the series' spread in log size, the share that may be left per head."""
    least_size_spread: float = 0.2
    """In logs. Series of much the same size show no scaling."""


class LongRunHyperparameters(Frozen):
    heads: Heads = Heads()
    prices: Prices = Prices()
    regression: Regression = Regression()
    drift: Drift = Drift()
    handover: Handover = Handover()


TUNED = LongRunHyperparameters()
