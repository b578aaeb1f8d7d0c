"""What is believed of each driver's long-run elasticity before the table is read.

Where a driver and the trend rise together, the table cannot share the credit between them, and the prior does. It comes
from the user, or else from a column's role, which its name gives it. A pool also knows a population by its figures.
The priors are round numbers, and wide on purpose.
"""

from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats, Mask
from models.data.panel import Panel
from models.data.roles import Measure, Role, is_real, measure_of, role_of
from models.spec import Recipe, StatedElasticity
from models.transforms.long_run.heads import find_heads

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
_LIKE_A_POPULATION = (1.0, 0.2)  # wider than a named one's: it may be another measure of size, such as road length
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


def deflators(panel: Panel, priors: Priors) -> list[tuple[int, int]]:
    """Pairs of a fare and the price level. Riders answer the real fare, so the two move them by opposite amounts."""
    if "price level" not in priors.roles or measure_of(panel) not in ("quantity", "quantity per head"):
        return []
    prices = priors.roles.index("price level")
    nominal = [
        role == "fare" and not is_real(name) for role, name in zip(priors.roles, panel.driver_names, strict=True)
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
    if is_real(panel.target_name):  # its inflation has been taken out
        known = {**known, "price level": _FOR_QUANTITIES["price level"]}
    positive = panel.drivers.min(axis=0) > 0
    roles: list[Role] = [role_of(name) if logged else "other" for name, logged in zip(names, positive, strict=True)]
    scales_with_people = known["population"][0] > 0
    heads = find_heads(panel, roles) if scales_with_people and recipe.changes.pooling else None
    if heads is not None:
        roles[heads], known = "population", {**known, "population": _LIKE_A_POPULATION}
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
