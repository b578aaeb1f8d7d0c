"""A new line with one row has no trend of its own, so it takes its pool's."""

from typing import Literal, Self

import numpy as np
from pydantic import Field

from models.core.schema import Floats, Mask, Number
from models.data.outliers import by_series, lagged_change, median, rows_a_year
from models.data.panel import Panel, Paths
from models.spec import Recipe
from models.transforms.own_path import OwnPath

RECENT_YEARS = 8
YEARLY_DAMPING = 0.92  # as for a trend that has held for some years


class NewSeries(OwnPath):
    kind: Literal["new-series"] = "new-series"
    growth: Number = Field(ge=-10, le=10)
    """The median series' recent growth, in logs per step."""
    damping: Number = Field(gt=0, lt=1)

    component = "pool's trend"

    @classmethod
    def fit(cls, history: Panel, recipe: Recipe) -> Self | None:
        if history.timeline is None or (history.first_rows < history.last_rows).all():
            return None
        year = rows_a_year(history)
        recent = history.take(history.time > history.time.max() - RECENT_YEARS * year)
        logs = np.log(np.where(recent.target > 0, recent.target, np.nan))
        rates = by_series(recent, lagged_change(recent, logs, year) / lagged_change(recent, recent.time, year))
        growth = median(np.where(np.isnan(rates).all(axis=1), np.nan, median(rates)))
        return cls(growth=float(growth.clip(-10, 10)), damping=YEARLY_DAMPING ** (1 / year))

    def own_path(self, paths: Paths, history: Panel) -> tuple[Mask, Floats]:
        origin = paths.origin[:, None]
        is_new = (history.first_rows == history.last_rows)[history.series[origin]]
        steps = (1 - self.damping ** (paths.time - history.time[origin])) / (1 - self.damping)
        return is_new, history.target[origin] * np.exp(self.growth * steps)
