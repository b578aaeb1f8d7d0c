"""What is believed of each driver's long-run elasticity before the table is read.

Where a driver and the trend rise together, the table cannot share the credit between them, and the prior does. It comes
from the user, or else from the role that a column's name gives it. The figures are round ones, and wide on purpose.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from models.core.schema import Floats, Mask
from models.core.table import name_key
from models.data.panel import Panel
from models.spec import Recipe, StatedElasticity

Role = Literal["population", "income", "economy", "price level", "fare", "service", "other"]
Measure = Literal["quantity", "quantity per head", "money", "price"]


def _words(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{english})s?(?![a-z])|{chinese}")


_RATIO = _words("rate|ratio|pct|percent|share|growth|change|inflation|density", "率|比重|密度|增速|%")
_PER = _words("per|pc|capita|percapita|household", "人均|千人|每")
_MONEY = _words("revenue|cost|subsidy|spending|expense|expenditure|receipt|farebox", "收入|成本|补贴|支出")
_FARE = _words("fare|toll|tariff|ticket price", "票价")
_REAL = _words("real|constant|deflated", "实际|不变价")
_PRICE = _words("price", "价格")
_ROLES: dict[Role, re.Pattern[str]] = {
    "price level": _words("cpi|cpih|rpi|hicp|deflator|price level|consumer price|price index", "物价|消费价格"),
    "service": _words("service|vrm|vrh|(?:vehicle|revenue|bus|train|seat) (?:km|mile|hour)", "运营里程"),
    "income": _words("income|wage|earning|gdppc", "可支配收入|工资"),
    "economy": _words("gdp|gni|gnp|grp", "生产总值|国民总收入"),
    "fare": _FARE,
    "population": _words("population|pop|resident|inhabitant|people", "人口"),
}

_FOR_QUANTITIES: dict[Role, tuple[float, float]] = {
    "population": (1.0, 0.1),  # twice the people, twice the cars
    "income": (0.6, 0.3),  # from about 1 where cars are still scarce, to near 0 where they are not
    "fare": (-0.35, 0.3),
    "service": (0.6, 0.3),
    "price level": (0.0, 0.1),
}
_FOLLOWS_PRICES = (0.9, 0.2)
PRIORS: dict[Measure, dict[Role, tuple[float, float]]] = {
    "quantity": _FOR_QUANTITIES,
    "quantity per head": {**_FOR_QUANTITIES, "population": (0.0, 0.1)},
    "money": {**_FOR_QUANTITIES, "fare": (0.65, 0.3), "income": (0.3, 0.3), "price level": (0.5, 0.4)},
    "price": {"price level": _FOLLOWS_PRICES, "population": (0.0, 0.15), "income": (0.0, 0.15)},
}
"""By what the target measures: the mean and the standard deviation that all drivers of a role share."""
UNKNOWN_SD = 0.6
DECLARED_MEAN = 0.3  # the size of an effect of which only the direction is known
ECONOMY_WEIGHT = 0.25  # a total counts for less than income per head, since it holds the population too


@dataclass(frozen=True)
class Priors:
    """One entry for each driver."""

    roles: list[Role]
    mean: Floats
    sd: Floats
    direction: Floats  # 1 or -1 where the user has declared it, else 0
    stated: Mask

    def take(self, columns: list[int]) -> "Priors":
        roles = [self.roles[column] for column in columns]
        return Priors(roles, self.mean[columns], self.sd[columns], self.direction[columns], self.stated[columns])


def _spaced(name: str) -> str:
    return name_key(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name))


@lru_cache(1000)
def role_of(driver: str) -> Role:
    name = _spaced(driver)
    role = next((role for role, words in _ROLES.items() if words.search(name)), None)
    if role is None or _RATIO.search(name) or (role != "income" and _MONEY.search(name) and "revenue " not in name):
        return "other"
    if _PER.search(name):
        return "income" if role in ("income", "economy") else "fare" if role == "fare" else "other"
    return role


def measure_of(panel: Panel) -> Measure:
    name = _spaced(panel.target_name)
    is_relative = _PER.search(name) or _RATIO.search(name)
    if _MONEY.search(name):
        return "price" if is_relative else "money"
    if _FARE.search(name) or _PRICE.search(name):
        return "price"
    return "quantity per head" if is_relative else "quantity"


def deflators(panel: Panel, priors: Priors) -> list[tuple[int, int]]:
    """Pairs of a fare and the price level. Riders answer the real fare, so the two move them by opposite amounts."""
    if "price level" not in priors.roles or measure_of(panel) not in ("quantity", "quantity per head"):
        return []
    prices = priors.roles.index("price level")
    nominal = [
        role == "fare" and not _REAL.search(_spaced(name))
        for role, name in zip(priors.roles, panel.driver_names, strict=True)
    ]
    return (
        []
        if priors.stated[prices] or priors.direction[prices]
        else [(int(fare), prices) for fare in np.flatnonzero(nominal)]
    )


def first_directions(panel: Panel, recipe: Recipe) -> Floats:
    """For a method: those declared, and else those of the roles. Chance must not make a richer future start lower."""
    if not panel.driver_names:
        return np.zeros(0)
    priors = priors_of(panel, recipe)
    return np.where(priors.direction == 0, np.sign(priors.mean), priors.direction)


def priors_of(panel: Panel, recipe: Recipe) -> Priors:
    names, known = panel.driver_names, PRIORS[measure_of(panel)]
    positive = panel.drivers.min(axis=0) > 0
    roles: list[Role] = [role_of(name) if logged else "other" for name, logged in zip(names, positive, strict=True)]
    is_economy = np.array([role == "economy" for role in roles], dtype=bool)
    kinds: list[Role] = ["income" if role == "economy" else role for role in roles]
    kinds = [kind if kind in known else "other" for kind in kinds]

    weight = np.where(is_economy, ECONOMY_WEIGHT, 1)
    share = weight / (np.equal.outer(kinds, kinds) @ weight)
    mean, sd = np.array([known.get(kind, (0, UNKNOWN_SD)) for kind in kinds]).T * [share, np.sqrt(share)]
    is_population = np.equal(kinds, "population")
    mean -= (is_population & (mean > 0)) * share * mean[is_economy].sum()

    direction = recipe.directions(names)
    mean = np.where((direction != 0) & (direction * mean <= 0), direction * DECLARED_MEAN * share, mean)
    stated = np.zeros(len(names), dtype=bool)
    for column, name in enumerate(names):
        if isinstance(effect := recipe.effects.get(name), StatedElasticity):
            mean[column], sd[column], stated[column] = effect.elasticity, effect.sd, True
    return Priors(roles, mean, sd, direction, stated)
