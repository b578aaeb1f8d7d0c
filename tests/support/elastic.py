"""Synthetic tables whose elasticities are known, and a scenario's measured one."""

import numpy as np

from tests.support.core import forecast_of
from tests.support.shapes import months

FORECASTERS = ["auto", "pso-bp", "miv-ssa-bp"]


def walk(random, rows, growth, spread):
    return np.exp(random.normal(growth, spread, rows).cumsum())


def yearly_riders(seed=0, elasticity=-0.5, lag=0.0, noise=0.01, fare_spread=0.06, name="fare", rows=35):
    """`lag` is the share of the gap to the long run that a year leaves open."""
    random = np.random.default_rng(seed)
    fare, service = 2 * walk(random, rows, 0.03, fare_spread), 50 * walk(random, rows, 0.01, 0.03)
    felt = np.log(fare)
    for row in range(1, rows):
        felt[row] += lag * (felt[row - 1] - felt[row])
    riders = 100 * np.exp(elasticity * felt) * service**0.6 * walk(random, rows, 0.005, noise)
    return {"year": list(range(2025 - rows, 2025)), name: fare, "vehicle_km": service, "riders": riders}


def monthly_riders(seed=0, elasticity=-0.4, rows=96, every=19):
    random, month = np.random.default_rng(seed), np.arange(rows)
    fare = 2 * np.cumprod(np.where(month % every == 10, 1.12, 1))
    level = walk(random, rows, 0.001, 0.003) * np.exp(random.normal(0, 0.006, rows))
    riders = 1000 * (1 + 0.12 * np.cos(month * np.pi / 6)) * level * fare**elasticity
    return {"month": months(rows), "fare": fare, "riders": riders}


def regions(seed=0, count=8, rows=18, names=("income", "population")):
    """Cars per head follow income per head with an elasticity of 0.7, over many years."""
    random, columns = np.random.default_rng(seed), {"region": [], "year": [], names[0]: [], names[1]: [], "cars": []}
    for number in range(count):
        income = 20 * np.exp(random.normal(0, 0.5)) * walk(random, rows, 0.04, 0.005)
        people = 900 * np.exp(random.normal(0, 1)) * walk(random, rows, 0.005, 0.001)
        cars = 0.02 * people * income**0.7 * np.exp(random.normal(0, 0.05)) * walk(random, rows, 0, 0.02)
        for name, values in zip(
            columns, ([f"r{number}"] * rows, range(2005, 2005 + rows), income, people, cars), strict=True
        ):
            columns[name] += list(values) if name in ("region", "year") else values.tolist()
    return columns


def after_a_rise(predictor, driver, rounds, rise=1.1):
    """The elasticity at each step after a lasting rise, in a model of one series."""
    last = predictor.history.drivers[-1, predictor.card.features.index(driver)].item()
    scenarios = {name: {driver: {"values": [last * factor]}} for name, factor in (("held", 1), ("risen", rise))}
    rows = forecast_of(predictor, rounds=rounds, scenarios=scenarios).scenarios
    return np.log([risen.value / held.value for held, risen in zip(rows["held"], rows["risen"], strict=True)]) / np.log(
        rise
    )


def after_growth(predictor, driver, rounds):
    """The total's elasticity at the end of faster growth."""
    scenarios = {name: {driver: {"growth_pct": pct}} for name, pct in (("flat", 0), ("fast", 2))}
    totals = forecast_of(predictor, rounds=rounds, scenarios=scenarios, totals=True).totals
    return np.log(totals["fast"][-1].value / totals["flat"][-1].value) / np.log(1.02) / rounds


def elasticity_of(predictor, driver):
    return next(each for each in predictor.card.elasticities if each.driver == driver)
