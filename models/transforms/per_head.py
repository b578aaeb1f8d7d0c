"""A target that is a multiple of one driver, such as cars of people, is forecast per head."""

from dataclasses import replace
from typing import ClassVar, Literal, Self

import numpy as np

from models.core.errors import InputError
from models.core.forecast import Forecast
from models.core.schema import Floats, Name
from models.data.panel import Panel, Paths
from models.spec import Recipe
from models.transforms.base import Transform


class PerHead(Transform):
    kind: Literal["per-head"] = "per-head"
    reads: ClassVar[tuple[str, ...]] = ("per",)

    driver: Name
    ceiling: float | None = None
    """Per head."""

    @classmethod
    def fit(cls, history: Panel, recipe: Recipe) -> Self | None:
        return cls(driver=recipe.per, ceiling=recipe.ceiling) if recipe.per else None

    @property
    def reserved(self) -> tuple[str, ...]:
        return (self.driver,)

    def heads(self, drivers: Floats, history: Panel) -> Floats:
        heads = drivers[..., history.driver_names.index(self.driver)]
        if heads.min(initial=1) <= 0:
            message = f"{self.driver!r} must be positive, since the target is counted per unit of it."
            raise InputError("per_not_positive", message, columns=[self.driver])
        return heads

    def _others(self, history: Panel) -> list[int]:
        return [column for column, name in enumerate(history.driver_names) if name != self.driver]

    def remove(self, history: Panel) -> Panel:
        target = history.target / self.heads(history.drivers, history)
        return replace(history, target=target, target_name=f"{history.target_name} per head").keep_drivers(
            self._others(history)
        )

    def remove_from_drivers(self, paths: Paths, history: Panel) -> Paths:
        return replace(paths, drivers=paths.drivers[..., self._others(history)])

    def restore(self, forecast: Forecast, paths: Paths, history: Panel) -> Forecast:
        heads = self.heads(paths.drivers, history)
        parts: dict[str, Floats] = {name: part * heads for name, part in forecast.components.items()}
        scaled = Forecast(forecast.value * heads, parts)
        return (
            scaled if self.ceiling is None else scaled.revised("bounds", np.minimum(scaled.value, self.ceiling * heads))
        )
