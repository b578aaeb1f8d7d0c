"""The forecasts that need no model, and that any model has to beat."""

from typing import Literal

import numpy as np
from pydantic import Field

from models.core.schema import Count, Floats
from models.data.panel import Panel, Paths
from models.data.paths import rows_before
from models.methods.base import (
    AS_THE_ROWS_STAND,
    Fitted,
    Forecaster,
    Method,
    no_drivers,
    one_by_one,
    seconds_per_series,
)
from models.spec import MAX_SEASON, Recipe
from models.transforms.season.transform import Season


class StraightLine(Fitted):
    """The origin's value, carried on at no slope, the series' mean slope so far, or its latest slope."""

    kind: Literal["straight-line"] = "straight-line"
    slope: Literal["naive", "drift", "last-change"]

    def bind(self, history: Panel) -> Forecaster:
        back = np.minimum(history.position, {"naive": 0, "last-change": 1, "drift": len(history)}[self.slope])
        earlier = np.arange(len(history)) - back
        elapsed = history.time - history.time[earlier]
        slopes = (history.target - history.target[earlier]) / np.where(elapsed > 0, elapsed, 1)

        def forecast(paths: Paths) -> Floats:
            origin = paths.origin[:, None]
            values: Floats = history.target[origin] + slopes[origin] * (paths.time - history.time[origin])
            return values

        return forecast


def fit_straight_line(panel: Panel, recipe: Recipe) -> StraightLine:
    return StraightLine.model_validate({"slope": recipe.method})


STRAIGHT_LINE = Method(
    one_by_one(fit_straight_line), seconds_per_series(1e-5), drivers=no_drivers, swaps=AS_THE_ROWS_STAND
)


class SeasonalNaive(Fitted):
    """The latest value at the same point of the season: last year's month, or last week's day."""

    kind: Literal["seasonal-naive"] = "seasonal-naive"
    length: Count = Field(ge=1, le=MAX_SEASON)
    """1 in a table with no season, which makes it `naive`."""

    def bind(self, history: Panel) -> Forecaster:
        def forecast(paths: Paths) -> Floats:
            origin = paths.origin[:, None]
            seasons = np.ceil(np.maximum(np.rint(paths.time - history.time[origin]), 1) / self.length)
            rows = rows_before(history, history.group[origin], paths.time - seasons * self.length + 0.5)
            # The row before stands in for one that is missing, and the origin for a season that the series lacks.
            return history.target[np.where(rows >= 0, rows, origin)]

        return forecast


SEASONAL_NAIVE = Method(
    one_by_one(lambda panel, recipe: SeasonalNaive(length=int(recipe.season or 1))),
    seconds_per_series(1e-5),
    drivers=no_drivers,
    reads=("season",),
    swaps=AS_THE_ROWS_STAND | {Season: None},
)
