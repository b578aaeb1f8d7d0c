"""Small synthetic series with known answers."""

import numpy as np

from tests.support.core import forecast_of

YEARS = list(range(2000, 2021))
NEXT = 100 * 1.03**21
METHODS = [
    {"method": "auto"},
    {"method": "pso-bp", "swarm": {"iterations": 3}},
    {"method": "miv-ssa-bp", "swarm": {"iterations": 3}},
]


def steady(factors=1.0, seed=1, **drivers):
    """100 growing by 3% a year with 1% noise, beside a price that has no effect."""
    random = np.random.default_rng(seed)
    riders = 100 * 1.03 ** np.arange(21) * random.normal(1, 0.01, 21) * factors
    return {"year": YEARS, "price": np.exp(random.normal(0, 0.02, 21).cumsum()), **drivers, "riders": riders}


def from_row(first, *factors):
    """These factors from that row on, of which the last holds."""
    return np.array([1.0] * first + [*factors] + [factors[-1]] * 21)[:21]


def months(count):
    return [f"{2015 + month // 12}-{month % 12 + 1:02}-01" for month in range(count)]


def days(count):
    return (np.datetime64("2023-01-02") + np.arange(count)).astype(str).tolist()


def rows_of(model, scenario=None, **outlook):
    return forecast_of(model, **{"scenarios": {"it": scenario or {}}, **outlook}).scenarios["it"]


def values_of(model, scenario=None, **outlook):
    return np.array([row.value for row in rows_of(model, scenario, **outlook)])


def found(model):
    return [(shock.kind, shock.start, shock.end, shock.settled) for shock in model.card.shocks]
