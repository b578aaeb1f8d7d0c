"""A forecast, and the parts that it is made of."""

from dataclasses import dataclass
from typing import NamedTuple

from models.core.schema import Floats

LEVEL = "level"
"""The component that the method itself gave: its trend and its drivers' effects."""


@dataclass(slots=True)
class Forecast:
    value: Floats  # (paths, points)
    components: dict[str, Floats]  # in the target's units; they sum to the value

    def revised(self, name: str, value: Floats) -> "Forecast":
        """With a new value, the difference being credited to the component `name`."""
        return Forecast(value, {**self.components, name: self.components.get(name, 0) + (value - self.value)})


class Interval(NamedTuple):
    value: Floats
    lower: Floats
    upper: Floats
    record: Floats  # the highest value that each path's series has had
    multiplier: float  # how many mean absolute errors an interval of this level reaches on each side
