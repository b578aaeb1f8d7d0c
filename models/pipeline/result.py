"""What fitting a pipeline to one run's rows gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from models.core.schema import Floats, Ints
from models.data.panel import Panel
from models.data.paths import DriverProjection
from models.data.seasonality import steps_per_year
from models.methods.base import Fitted
from models.methods.registry import method_of
from models.pipeline.fitted import FittedPipeline
from models.spec import Recipe
from models.transforms.base import Transform
from models.transforms.bounds import Bounds


@dataclass(frozen=True)
class FitResult:
    recipe: Recipe
    panel: Panel
    """With every driver on offer."""
    kept: list[int]
    transforms: Sequence[Transform]
    fitted: Fitted
    screening: Floats | None = None
    """Mean impact values before screening, as (seeds, drivers)."""
    size_errors: dict[int, float] = field(default_factory=dict)
    """Validation RMSE by number of hidden nodes, where that was searched."""

    @cached_property
    def pipeline(self) -> FittedPipeline:
        history, bounds = self.panel.keep_drivers(self.kept), Bounds.of(self.panel, self.recipe)
        projection = DriverProjection()
        if self.recipe.season:
            projection = DriverProjection.by_year(steps_per_year(history.timeline, self.recipe.season))
        return FittedPipeline(history, self.transforms, self.fitted, bounds, projection)

    @property
    def hidden(self) -> int | None:
        return self.fitted.traces()[0].hidden if method_of(self.recipe).is_network else None

    def predict(self, group: Ints, time: Floats, drivers: Floats) -> Floats:
        """From every driver on offer."""
        return self.pipeline.predict_or_nan(group, time, drivers[:, self.kept])
