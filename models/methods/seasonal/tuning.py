"""The seasonal forecaster's tuned numbers, with their reasons. They shape a fit; no stored model reads them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class SmootherTuning:
    share: float = 0.3
    """Of the blend. The network alone is as good in calm years, and overshoots early in a recovery."""
    reach: float = 1
    """How many of the network's spreads from it the smoother may lie."""
    level_memory: dict[str, float] = field(default_factory=lambda: {"quarters": 0.25, "months": 0.55, "days": 0.92})
    """The weight that a step keeps for each step of its age: the level is of about the last quarter, or fortnight."""
    slope_cycles: dict[str, int] = field(default_factory=lambda: {"quarters": 3, "months": 3, "days": 26})
    """The slope is the median change over so many years, or weeks: enough to outvote one odd year."""
    slope_share: float = 0.6
    """Of a slope that varies from cycle to cycle. A steady one is kept whole."""
    damping: float = 0.9
    """Of that slope, a cycle."""


@dataclass(frozen=True)
class TableNetworkTuning:
    hidden: int = 3
    cycles_back: dict[str, int] = field(default_factory=lambda: {"quarters": 10, "months": 10, "days": 104})
    """How far into the past its origins reach."""
    origins: int = 400
    """Drawn from all series, which bounds its cost."""
    least_horizons: float = 40
    """That do not overlap. On fewer it learns their accidents."""
    precision: float = 1000
    """Of its output weights, in rows of about 2,500. Weaker priors did harm on real tables."""
    huber: float = 0.3
    """In spreads. This is close to the absolute error, by which forecasts are judged."""
    epochs: int = 10


@dataclass(frozen=True)
class SeasonalTuning:
    smoother: SmootherTuning = SmootherTuning()
    table_network: TableNetworkTuning = TableNetworkTuning()
    near_weeks: int = 8
    """Beyond this, days and weeks follow the forecast of their monthly means."""
    yearly_damping: float = 0.9
    """Of the slope beyond the last knot, as for a yearly table's drivers."""
    spread_growth: float = 0.75
    """The power of the horizon that the spread follows there: between a random walk's 0.5 and a wrong trend's 1."""
