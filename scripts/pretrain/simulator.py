"""Synthetic series, in logs and with their season taken out: the network's prior. No real table enters here.

Each series draws its own mix of a trend, deviations that fade, heavy-tailed noise and shocks, as in a structural time
series model (Harvey 1989). Arrays are (steps, series). Sizes are in logs, so 0.02 is about 2%.
"""

from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.methods.seasonal.pretrained import DAYS, MONTHS, QUARTERS, Resolution


@dataclass(frozen=True)
class Prior:
    """Medians. Each series draws its own values around them."""

    per_year: int
    cycle: int
    noise: float
    # In units of the series' noise.
    quick_deviation: float
    slow_deviation: float
    random_walk: float
    season_drift: float
    # Chances a step.
    outliers: float
    shifts: float
    # Growth a year.
    growth_scale: float
    slope: float
    slope_years: float
    """For which a change of slope lasts."""
    # Lengths in steps.
    ramp_up: float
    spell: float
    recovery: float
    spells: int
    """At most, in a series: works, school holidays and the like, after which it returns to its path."""
    recessions: float
    collapses: float
    """The shares of series that hold one."""
    season_memory: float


MONTHLY = Prior(
    per_year=12, cycle=12, noise=0.018, quick_deviation=0.35, slow_deviation=0.2, random_walk=0.2, season_drift=0.2,
    outliers=0.012, shifts=0.006, growth_scale=1, slope=0.02, slope_years=1.5, ramp_up=10, spell=4, recovery=14,
    spells=1, recessions=0.4, collapses=0.4, season_memory=0.7,
)  # fmt: skip
DAILY = Prior(
    per_year=365, cycle=7, noise=0.04, quick_deviation=0.5, slow_deviation=0.15, random_walk=0.04, season_drift=0.12,
    outliers=0.03, shifts=0.003, growth_scale=2, slope=0.06, slope_years=0.3, ramp_up=40, spell=12, recovery=60,
    spells=3, recessions=0, collapses=0.08, season_memory=0.9,
)  # fmt: skip
PRIORS = {QUARTERS: MONTHLY, MONTHS: MONTHLY, DAYS: DAILY}


def simulate(rng: np.random.Generator, count: int, resolution: Resolution) -> tuple[Floats, Mask, Floats]:
    """Each series' history and which steps it has, as `latest` gives them, and its change at each step ahead."""
    prior = PRIORS[resolution]
    summed = prior.cycle // resolution.cycle  # a quarter is the sum of three months
    draws = _Draws(rng, prior, count, resolution.window * summed, resolution.knots[-1] * summed)
    noise = draws.noise()
    logs = noise + draws.deviations() + draws.trend() + draws.setbacks() + draws.collapse()
    noise = noise.reshape(-1, summed, count).mean(axis=1)
    logs = np.log(np.exp(logs.clip(-30, 30)).reshape(-1, summed, count).mean(axis=1))

    window, length = resolution.window, np.maximum(draws.length // summed, 1)
    seen = np.arange(window)[:, None] >= window - length
    logs -= draws.error_of_season(noise[:window], seen, resolution.cycle)[np.arange(len(logs)) % resolution.cycle]
    past = np.where(seen, logs[:window], logs[window - length, np.arange(count)])
    return np.ascontiguousarray(past.T), np.ascontiguousarray(seen.T), (logs[window:] - logs[window - 1]).T


class _Draws:
    def __init__(self, rng: np.random.Generator, prior: Prior, count: int, past: int, future: int) -> None:
        self.rng, self.prior, self.count, self.past = rng, prior, count, past
        self.time = np.arange(past + future, dtype=np.float32)[:, None]
        short = np.sqrt(np.exp(self.between(0, np.log(past))) * self.between(1, past))
        self.length: Ints = np.where(self.chance(0.55), past, short).astype(np.intp)
        self.age = np.maximum(self.time - (past - self.length), 0).astype(np.float32)
        ordinary = self.around(prior.noise, 0.8)
        self.liveliness = np.sqrt(ordinary / prior.noise)  # noisy series tend to grow and shrink faster
        # Some are nearly exact, some are small counts, and some are prices that move only in steps.
        self.sigma = ordinary * np.where(self.chance(0.1), self.around(0.15, 1), 1)
        self.sigma = np.where(self.chance(0.07), self.around(0.15, 0.6), self.sigma)
        self.stepped = self.chance(0.02)
        self.sigma = np.where(self.stepped, 1e-6, self.sigma)
        self.volatility = self.sigma * np.exp(self.fading(self.normal() * self.between(0, 0.12), np.float32(0.95)))

    def noise(self) -> Floats:
        """With heavy tails, and with the drift of a season."""
        white = self.normal() * np.exp(self.between(0, 0.5) * self.normal()) * self.volatility * self.between(0.4, 1.1)
        drift = self.normal() * self.sigma * self.around(self.prior.season_drift, 0.8)
        return white + self.fading(drift, self.between(0.8, 1), self.prior.cycle)

    def deviations(self) -> Floats:
        """Outliers, which are more often low than high, and two deviations that fade."""
        prior = self.prior
        outliers = self.rare(self.around(prior.outliers, 0.9)) * self.sigma * self.around(4, 0.6)
        outliers = np.where(self.normal() > 0, -np.abs(outliers), outliers)
        quick = self.normal() * self.volatility * self.around(prior.quick_deviation, 0.8) + outliers * self.chance(0.5)
        slow = self.normal() * self.sigma * self.around(prior.slow_deviation, 0.9)
        fading = self.fading(quick, self.between(0.1, 0.8)) * self.chance(0.85)
        return fading + outliers * self.chance(0.6) + self.fading(slow, self.between(0.85, 0.98))

    def trend(self) -> Floats:
        """A random walk with shifts of level, a slope that wanders and breaks, and the ramp-up of a new line."""
        prior, years = self.prior, self.age / self.prior.per_year
        walk = self.normal() * self.volatility * self.around(prior.random_walk, 0.9)
        walk += self.rare(self.around(prior.shifts, 1)) * self.sigma * self.around(3, 0.8)
        usual = self.rng.standard_normal(self.count, dtype=np.float32)
        growth = np.where(self.chance(0.25), 0.06 + 0.07 * usual, 0.012 + 0.022 * usual) * prior.growth_scale
        growth = growth * self.liveliness * np.where(self.chance(0.06), self.around(5, 0.5), 1)
        slope = growth / (1 + self.chance(0.5) * np.maximum(growth, 0) * years)  # half grow by amounts, not by shares
        memory = np.exp(-1 / (self.around(prior.slope_years, 1) * prior.per_year))
        wander = self.fading(self.normal() * np.sqrt(1 - memory**2), memory) * self.around(prior.slope, 0.9)
        breaks = np.cumsum(self.rare(np.full(self.count, 0.08 / prior.per_year)), axis=0) * 0.02 * self.chance(0.5)
        slope += (wander + breaks) * np.sqrt(self.sigma / prior.noise)
        is_new = self.chance(0.3) * (self.length < self.past)
        ramp_up = is_new * self.around(0.5, 0.8) * np.exp(-self.age / self.around(prior.ramp_up, 0.8))
        path = (np.cumsum(walk + slope / prior.per_year, axis=0) - ramp_up) * self.chance(0.94)  # the rest stand still
        rises = np.abs(self.rare(self.around(0.4 / prior.per_year, 0.6))) * self.around(0.06, 0.6)
        return np.where(self.stepped, np.cumsum(rises, axis=0), path)

    def setbacks(self) -> Floats:
        """Spells at another level, and a recession of which a part lasts."""
        prior, steps = self.prior, len(self.time)
        since = np.maximum(self.time - self.between(-12, steps), 0)
        fall, lasting = self.between(3, 14), self.between(0, 0.9)
        left = lasting + (1 - lasting) * np.exp(-np.maximum(since - fall, 0) / self.around(18, 0.6))
        depth = self.chance(prior.recessions) * self.around(0.08, 0.7) * self.liveliness
        total: Floats = -depth * np.minimum(since / fall, 1) * left
        for _ in range(prior.spells):
            start, sign = self.between(0, steps), np.where(self.chance(0.3), 1, -1).astype(np.float32)
            within = (self.time > start) & (self.time < start + self.around(prior.spell, 0.8))
            total += within * (self.chance(0.4) * sign * self.sigma * self.around(2, 0.7))
        return total

    def collapse(self) -> Floats:
        """A lockdown in the past: a sudden fall, then waves, and a recovery that is quick at first and seldom whole."""
        start = self.past * (1 - self.between(0, 1) * np.where(self.chance(0.7), 0.5, 1).astype(np.float32))
        since, recovery = np.maximum(self.time - start - 1, 0), self.prior.recovery
        quick = np.exp(-np.minimum((since / self.around(recovery, 0.5)) ** self.between(1, 2.5), 30))
        share, lasting = self.between(0.3, 0.85), self.between(-0.15, 0.35)
        left = share * quick + (1 - share) * np.exp(-since / self.around(3 * recovery, 0.5))
        depth = self.chance(self.prior.collapses) * (1 - np.exp(-self.around(1.1, 0.8)))
        loss = depth * (lasting + (1 - lasting) * left) * np.clip((self.time - start) / self.between(0.5, 2), 0, 1)
        waves = self.fading(self.normal(), np.float32(0.75)) * self.between(0.06, 0.33) * (0.8 * quick + 0.2 * left)
        return np.asarray(np.log1p(-np.minimum(loss, 0.995)) * np.exp(waves))

    def error_of_season(self, noise: Floats, seen: Mask, cycle: int) -> Floats:
        """Seasonal factors take up some of the history's noise, and so hide it there and repeat it in the future."""
        age = np.arange(len(noise), 0, -1, dtype=np.float32)[:, None] / cycle
        weights = (seen * (self.prior.season_memory + self.between(-0.05, 0.08)) ** age).reshape(-1, cycle, self.count)
        tamed = noise.clip(-3 * self.sigma, 3 * self.sigma).reshape(weights.shape)
        means = (weights * tamed).sum(axis=0) / (weights.sum(axis=0) + 1e-9)
        share = self.chance(0.8) * self.between(0.5, 1) * (seen.sum(axis=0) >= 2 * cycle)
        return np.asarray((means - means.mean(axis=0)) * share)

    def around(self, median: float, log_sd: float) -> Floats:
        return np.asarray(median * np.exp(log_sd * self.rng.standard_normal(self.count)), dtype=np.float32)

    def between(self, low: float, high: float) -> Floats:
        return self.rng.uniform(low, high, self.count).astype(np.float32)

    def chance(self, share: float) -> Mask:
        return self.rng.random(self.count) < share

    def normal(self) -> Floats:
        return self.rng.standard_normal((len(self.time), self.count), dtype=np.float32)

    def rare(self, chances: Floats) -> Floats:
        series = np.repeat(np.arange(self.count), self.rng.poisson(chances * len(self.time)))
        jumps = np.zeros((len(self.time), self.count), np.float32)
        jumps[self.rng.integers(len(self.time), size=len(series)), series] = self.rng.standard_t(4, len(series))
        return jumps

    def fading(self, impulses: Floats, memory: Floats | np.float32, lag: int = 1) -> Floats:
        """An autoregression that starts in its steady state."""
        impulses[:lag] /= np.sqrt(1 - np.minimum(memory, 0.995) ** 2)
        for step in range(lag, len(impulses)):
            impulses[step] += memory * impulses[step - lag]
        return impulses
