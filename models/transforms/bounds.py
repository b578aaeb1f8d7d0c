"""The range that a model's predictions and intervals stay in."""

from typing import Self

import numpy as np

from models.core.schema import Floats, Frozen
from models.data.panel import Panel
from models.spec import Recipe

POSITIVE_FLOOR = 1e-3  # of the smallest value seen


class Bounds(Frozen):
    floor: float | None
    ceiling: float | None

    @classmethod
    def of(cls, panel: Panel, recipe: Recipe) -> Self:
        """Unless the user or a paper says otherwise, a target that was never negative stays so."""
        floor, lowest = recipe.floor, float(panel.target.min())
        if recipe.per:  # both are then per head, and the transforms hold them
            return cls(floor=POSITIVE_FLOOR * lowest if lowest >= 0 <= (floor or 0) else None, ceiling=None)
        # A floor of 0 asks for the same, and must not move a positive series' intervals out of logs.
        if lowest >= 0 and (floor == 0 or (floor is None and recipe.preset is None)):
            floor = POSITIVE_FLOOR * lowest
        return cls(floor=floor, ceiling=recipe.ceiling)

    def hold(self, values: Floats) -> Floats:
        if self.floor is not None:
            values = np.maximum(values, self.floor)
        return values if self.ceiling is None else np.minimum(values, self.ceiling)
