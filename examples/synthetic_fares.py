"""Make the synthetic fare table: three invented subway lines whose fares follow a known rule.

Between two rounds, the fare's log change is the sum of `ELASTICITIES` times the drivers' log changes, plus noise.
The other four drivers have no effect. Run `python examples/synthetic_fares.py > examples/synthetic-fares.csv`.
"""

import math
import random
import sys
from dataclasses import dataclass

SEED = 1
ROUNDS = {"Synthetic A": 10, "Synthetic B": 6, "Synthetic C": 9}
LAST_YEAR = 2024
FIRST_FARE = 3.0
ELASTICITIES = {"cpi": 0.8, "gdp": 0.2, "subsidy": -0.25, "return_on_investment": 0.3}
NOISE = 0.005


@dataclass(frozen=True)
class Walk:
    """A driver's random walk: its usual start, and the mean and spread of its yearly log change."""

    start: float
    growth: float
    spread: float
    decimals: int


DRIVERS = {
    "residents": Walk(900, 0.015, 0.01, 1),
    "gdp": Walk(4000, 0.07, 0.03, 1),
    "competing_vehicles": Walk(8000, 0.02, 0.04, 0),
    "subsidy": Walk(300, 0.02, 0.08, 1),
    "loan_rate": Walk(4.5, 0, 0.08, 2),
    "cpi": Walk(100, 0.03, 0.02, 1),
    "return_on_investment": Walk(7, 0, 0.06, 2),
    "satisfaction": Walk(75, 0, 0.02, 1),
}


def _line_rows(line: str, rounds: int, generator: random.Random) -> list[str]:
    gaps = [generator.choice((1, 2, 2, 3)) for _ in range(rounds - 1)]
    year = LAST_YEAR - sum(gaps)
    levels = {name: walk.start * generator.uniform(0.85, 1.15) for name, walk in DRIVERS.items()}
    fare = FIRST_FARE * generator.uniform(0.85, 1.15)
    rows = []
    for gap in (0, *gaps):
        year += gap
        for name, walk in DRIVERS.items():
            change = generator.normalvariate(walk.growth * gap, walk.spread * math.sqrt(gap))
            levels[name] *= math.exp(change)
            fare *= math.exp(ELASTICITIES.get(name, 0) * change)
        fare *= math.exp(generator.normalvariate(0, NOISE))
        drivers = (f"{levels[name]:.{walk.decimals}f}" for name, walk in DRIVERS.items())
        rows.append(",".join((line, str(year), *drivers, f"{fare:.2f}")))
    return rows


def make_csv(seed: int = SEED) -> str:
    generator = random.Random(seed)
    rows = [row for line, rounds in ROUNDS.items() for row in _line_rows(line, rounds, generator)]
    return "\n".join((",".join(("line", "year", *DRIVERS, "fare")), *rows, ""))


if __name__ == "__main__":
    sys.stdout.write(make_csv())
