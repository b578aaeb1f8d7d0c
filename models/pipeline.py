"""A fitted model together with the rows and drivers that it was fitted on."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from models.core.errors import InputError
from models.core.schema import Floats, Ints
from models.data.panel import Panel
from models.data.paths import predict_along_smooth_paths, predict_levels, rows_before
from models.methods.base import Fitted, Forecaster
from models.spec import Recipe
from models.transforms.bounds import Bounds


@dataclass(frozen=True)
class FitResult:
    fitted: Fitted
    recipe: Recipe
    panel: Panel
    """With every driver on offer."""
    kept: list[int]
    screening: Floats | None = None
    """Mean impact values before screening, as (seeds, drivers)."""
    size_errors: dict[int, float] = field(default_factory=dict)
    """Validation RMSE by number of hidden nodes, where that was searched."""

    @cached_property
    def history(self) -> Panel:
        keeps_all = self.kept == list(range(len(self.panel.driver_names)))
        return self.panel if keeps_all else self.panel.keep_drivers(self.kept)  # a copy for each fold adds up

    @cached_property
    def forecaster(self) -> Forecaster:
        return self.fitted.bind(self.history)

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds.of(self.panel, self.recipe)

    @property
    def hidden(self) -> int | None:
        return self.fitted.traces()[0].hidden if self.recipe.family == "bp" else None

    @np.errstate(all="ignore")
    def predict(self, group: Ints, time: Floats, drivers: Floats) -> Floats:
        """As `/predict` would answer, or NaN where it would refuse, as with no earlier row to start from."""
        drivers = drivers[:, self.kept]
        if self.recipe.form == "levels":
            seen = np.where(np.isin(group, self.panel.group), group, -1)
            return self.bounds.hold(predict_levels(self.forecaster, seen, time, drivers))
        origin = rows_before(self.history, group, time)
        values = np.full(len(time), np.nan)
        if (rows := origin >= 0).any():
            with suppress(InputError):
                values[rows] = predict_along_smooth_paths(
                    self.forecaster, self.history, origin[rows], time[rows], drivers[rows], walks=self.fitted.walks
                )
        return self.bounds.hold(values)
