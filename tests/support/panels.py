"""Synthetic tables of several series."""

import numpy as np


def long_table(times, time="year", **series):
    """One row for each series and time. A series may have None where it has no row."""
    rows = [(name, when, value) for name, values in series.items() for when, value in zip(times, values, strict=True)]
    names, whens, values = zip(*(row for row in rows if row[2] is not None), strict=True)
    return {"mode": list(names), time: list(whens), "riders": [float(value) for value in values]}


def months(count, first=2018):
    return [f"{first + month // 12}-{month % 12 + 1:02}-01" for month in range(count)]


def walks(count, steps, seed=0, common=0.0, size=0.03):
    """Growing random walks, of whose steps the share `common` is the same for all."""
    random = np.random.default_rng(seed)
    shocks = np.sqrt(common) * random.normal(size=steps) + np.sqrt(1 - common) * random.normal(size=(count, steps))
    return random.uniform(500, 1500, (count, 1)) * np.exp(np.cumsum(0.01 + size * shocks, axis=1))


def regions(years=20, total=False):
    """Cars follow each region's own population one for one, and a shared fuel price."""
    random = np.random.default_rng(1)
    fuel = np.exp(np.cumsum(random.normal(0.02, 0.08, years)))
    people = dict(zip(("North", "South", "West"), walks(3, years, seed=2), strict=True))
    cars = {
        name: each * fuel**-0.3 * walks(1, years, len(name) + ord(name[0]), size=0.01)[0] / 1000
        for name, each in people.items()
    }
    if total:
        people["Total"], cars["Total"] = sum(people.values()), sum(cars.values())
    return {
        "region": [name for name in people for _ in range(years)],
        "year": list(range(2024 - years, 2024)) * len(people),
        "population": np.concatenate(list(people.values())),
        "fuel": np.tile(fuel, len(people)),
        "cars": np.concatenate(list(cars.values())),
    }


def riders_and_fares(elasticity=-0.4, years=30, seed=0):
    """Riders answer a fare that moves in steps, at once and in full."""
    random = np.random.default_rng(seed)
    fare = 2 * np.exp(np.cumsum(random.choice([0, 0, 0.08, 0.15, -0.05], years)))
    riders = 1000 * fare**elasticity * walks(1, years, seed + 1, size=0.005)[0]
    return {"year": list(range(2024 - years, 2024)), "fare": fare, "riders": riders}
