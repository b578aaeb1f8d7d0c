"""Make the two synthetic tables of the how-tos, whose true elasticities are known.

Run `python examples/synthetic_panels.py regions > examples/synthetic-regions.csv`, and the same for `riders`.
"""

import math
import random
import sys

SEED = 1

INCOME_ELASTICITY = 0.5
REGIONS = {"Coast": (5200, 0.011, 31), "Hills": (1400, -0.001, 22), "Plains": (3100, 0.005, 25)}
"""Thousands of people in 2000, their yearly log change, and income a head in thousands."""

FARE_ELASTICITIES = {"Bus": -0.4, "Metro": -0.3}
MODES = {"Bus": (4200, 1.60), "Metro": (6500, 2.00)}
"""Thousands of trips in a usual month, and the first fare."""
FARE_RISES = {"Bus": {(2016, 7): 0.2, (2019, 1): 0.2, (2023, 4): 0.25}, "Metro": {(2017, 4): 0.25, (2021, 9): 0.25}}
SEASON = (0.96, 0.94, 1.05, 1.01, 1.04, 0.99, 0.94, 0.95, 1.05, 1.10, 1.02, 0.95)


def regions_csv(seed: int = SEED) -> str:
    """Cars follow people one for one, and income a head by `INCOME_ELASTICITY`. All regions share a business cycle."""
    noise, years = random.Random(seed).normalvariate, range(2000, 2025)
    cycle = [noise(0.015, 0.02) for _ in years]
    rows = ["region,year,population,income,cars"]
    for region, (start, growth, first_income) in REGIONS.items():
        people, income, taste = float(start), float(first_income), 0.4
        for year, boom in zip(years, cycle, strict=True):
            cars = taste * people * (income / 25) ** INCOME_ELASTICITY
            rows.append(f"{region},{year},{people:.0f},{income:.2f},{cars:.0f}")
            people *= math.exp(noise(growth, 0.004))
            income *= math.exp(noise(boom, 0.01))
            taste *= math.exp(noise(0, 0.005))
    return "\n".join((*rows, ""))


def riders_csv(seed: int = SEED) -> str:
    """Riders follow a season, a level that wanders alike for both modes, and the fare, at once and in full."""
    noise = random.Random(seed).normalvariate
    months = [(year, month) for year in range(2015, 2025) for month in range(1, 13)]
    economy = [noise(0.001, 0.003) for _ in months]
    rows = ["mode,month,fare,riders"]
    for mode, (usual, first_fare) in MODES.items():
        level, fare = float(usual), first_fare
        for (year, month), change in zip(months, economy, strict=True):
            level *= math.exp(noise(change, 0.002))
            fare += FARE_RISES[mode].get((year, month), 0)
            riders = (
                level * SEASON[month - 1] * (fare / first_fare) ** FARE_ELASTICITIES[mode] * math.exp(noise(0, 0.01))
            )
            rows.append(f"{mode},{year}-{month:02},{fare:.2f},{riders:.0f}")
    return "\n".join((*rows, ""))


if __name__ == "__main__":
    sys.stdout.write({"regions": regions_csv, "riders": riders_csv}[sys.argv[1]]())
