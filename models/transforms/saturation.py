"""A floor and a ceiling that bend a forecast instead of clipping it.

The method sees the odds, `(y - floor) / (1 - (y - floor) / (ceiling - floor))`. Far from the ceiling they are the value
above the floor, so trends and elasticities keep their meaning. Steady growth in them is a logistic curve in the target.
"""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from models.core.forecast import Forecast
from models.core.schema import Floats, Ints
from models.data.panel import Panel, Paths
from models.spec import Recipe
from models.transforms.base import Transform
from models.transforms.shifts import Vector, by_group

MARGIN = 0.005  # of a series' size: how far beyond a bound that it touches its odds are taken from
DEEPEST = 20.0  # in sizes of the series: a floor further down is as good as none, and would only cost precision
RECENT_CHANGES = 5
STEPS_TO_ZERO = 50  # a series that would reach zero sooner is let through it, where the floor allows


@dataclass(frozen=True)
class Bend:
    """The map between a target and its odds. Each field broadcasts against the values."""

    floor: Floats
    reciprocal: Floats
    """Of the room between the floor and the ceiling; 0 where there is no ceiling."""

    def odds(self, values: Floats) -> Floats:
        above = values - self.floor
        return above / np.maximum(1 - np.maximum(above, 0) * self.reciprocal, MARGIN / 2)

    def values(self, odds: Floats) -> Floats:
        odds = np.where(self.reciprocal > 0, np.maximum(odds, 0), odds)
        return self.floor + odds / (1 + odds * self.reciprocal)


class Saturation(Transform):
    kind: Literal["saturation"] = "saturation"
    floor: Vector
    """By group number. A little below the user's where the series touches it, and 0 where it plays no part."""
    reciprocal: Vector
    """By group number: one over the room between the floor and the ceiling, or 0."""

    @classmethod
    def fit(cls, history: Panel, recipe: Recipe) -> Self | None:
        if history.timeline is None or (not recipe.floor and recipe.ceiling is None):
            return None
        target, first, last = history.target, history.first_rows, history.last_rows
        low, high = np.minimum.reduceat(target, first), np.maximum.reduceat(target, first)
        size = np.maximum(np.abs(low), np.abs(high)).clip(1e-150)
        floor = np.zeros(len(first))
        if recipe.floor:
            floor = np.minimum(recipe.floor, np.maximum(low, recipe.floor) - MARGIN * size).clip(-DEEPEST * size)
        if recipe.floor and recipe.floor < 0:
            earlier = np.maximum(last - RECENT_CHANGES, first)
            fall = (target[earlier] - target[last]) / np.maximum(history.time[last] - history.time[earlier], 1)
            floor *= (low <= 0) | (target[last] < STEPS_TO_ZERO * fall)
        elif not recipe.floor and recipe.ceiling is not None:
            floor = np.where(low < 0, -DEEPEST * size, 0)
        reciprocal = np.zeros(len(first))
        if recipe.ceiling is not None:
            room = np.maximum(recipe.ceiling, np.minimum(high, recipe.ceiling) + MARGIN * size) - floor
            reciprocal = np.divide(1, room, out=reciprocal, where=room > 0)
        return cls(floor=by_group(history, floor), reciprocal=by_group(history, reciprocal))

    def bend(self, group: Ints) -> Bend:
        return Bend(self.floor[group], self.reciprocal[group])

    def remove(self, history: Panel) -> Panel:
        return replace(history, target=self.bend(history.group).odds(history.target))

    def restore(self, forecast: Forecast, paths: Paths, history: Panel) -> Forecast:
        return forecast.revised("bounds", self.bend(paths.group[:, None]).values(forecast.value))
