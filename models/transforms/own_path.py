"""For series that a method cannot carry on by itself: a path of their own, plus the method's answer to the drivers."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from models.core.forecast import Forecast
from models.core.schema import Floats, Mask
from models.data.panel import Panel, Paths
from models.data.paths import DriverProjection
from models.transforms.base import Transform


class OwnPath(Transform):
    projection: DriverProjection = DriverProjection()
    """The drivers' future under which a series follows its own path exactly."""

    needs_origin = True
    component: ClassVar[str]

    @abstractmethod
    def own_path(self, paths: Paths, history: Panel) -> tuple[Mask, Floats]:
        """Which paths have one, as (paths, 1), and its values."""

    def remove(self, history: Panel) -> Panel:
        return history

    def remove_from_drivers(self, paths: Paths, history: Panel) -> Paths:
        """Each path twice, the second time with projected drivers, so that the drivers' effect can be told apart."""
        if not history.driver_names:
            return paths
        projected = self.projection.project(history, paths.origin, paths.time)
        origin, group, time = np.tile(paths.origin, 2), np.tile(paths.group, 2), np.tile(paths.time, (2, 1))
        return Paths(origin, group, time, np.concatenate([paths.drivers, projected]), paths.events)

    def restore(self, forecast: Forecast, paths: Paths, history: Panel) -> Forecast:
        count = len(paths.group)
        asked = Forecast(forecast.value[:count], {name: part[:count] for name, part in forecast.components.items()})
        has_one, path = self.own_path(paths, history)
        return asked.revised(
            self.component, np.where(has_one, path + asked.value - forecast.value[-count:], asked.value)
        )
