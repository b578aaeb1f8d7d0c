"""Text drivers in a table without time: one 0/1 column for each label but the commonest."""

from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from models.core.forecast import Forecast
from models.core.schema import Floats, Name
from models.data.columns import MAX_LABELS
from models.data.panel import Panel, Paths
from models.spec import Recipe
from models.transforms.base import Transform


class Categories(Transform):
    kind: Literal["categories"] = "categories"
    labels: dict[Name, Annotated[list[str], Field(max_length=MAX_LABELS)]]
    """By driver. Its column holds a label's place in the list."""

    @classmethod
    def fit(cls, history: Panel, recipe: Recipe) -> Self | None:
        labels = {name: list(each) for name, each in history.categories.items() if name in history.driver_names}
        return cls(labels=labels) if labels else None

    def remove(self, history: Panel) -> Panel:
        names = [
            column
            for name in history.driver_names
            for column in ([f"{name}: {label}" for label in self.labels[name][1:]] if name in self.labels else [name])
        ]
        return replace(history, drivers=self._spread(history.drivers, history), driver_names=tuple(names))

    def remove_from_drivers(self, paths: Paths, history: Panel) -> Paths:
        return replace(paths, drivers=self._spread(paths.drivers, history))

    def restore(self, forecast: Forecast, paths: Paths, history: Panel) -> Forecast:
        return forecast

    def _spread(self, drivers: Floats, history: Panel) -> Floats:
        columns = [drivers[..., :0]]
        for index, name in enumerate(history.driver_names):
            column = drivers[..., index, None]
            columns.append(column == np.arange(1, len(self.labels[name])) if name in self.labels else column)
        return np.concatenate(columns, axis=-1)
