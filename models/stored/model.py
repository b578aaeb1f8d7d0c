"""A trained model as it is stored and exported: versioned JSON that holds all that a prediction needs."""

from typing import Literal

import numpy as np
from pydantic import Field, JsonValue

from models.core.errors import Notice
from models.core.schema import Array, Frozen, Name
from models.core.table import Cell
from models.data.correlations import Correlations
from models.data.hierarchy import Aggregate
from models.data.panel import Panel
from models.data.paths import DriverProjection
from models.data.timeline import Timeline
from models.evaluation.baseline_checks import clear_defeat
from models.evaluation.intervals import Calibration
from models.evaluation.metrics import Metrics
from models.evaluation.scores import Evaluation, PredictedRow
from models.evaluation.splits import SchemeName
from models.explain.elasticities import Elasticity
from models.methods.base import Member
from models.methods.registry import AnyFitted
from models.pipeline.findings import EventEffect, Shock
from models.pipeline.fitted import FittedPipeline
from models.pipeline.miv import Impact
from models.pipeline.seasonality import Seasonality
from models.spec import Form, MethodName
from models.totals.sums import ErrorCorrelation
from models.transforms.bounds import Bounds
from models.transforms.registry import AnyTransform


class ModelCard(Frozen):
    """What a model is, how it was made, and how well it did."""

    method: MethodName
    form: Form
    target: Name
    time: Name | None
    group: Name | None
    features: list[Name]
    """The drivers that a prediction needs."""
    n_rows: int
    metrics: Metrics
    """Out of sample and with true drivers, from the first of `evaluations`."""
    evaluations: list[Evaluation]
    """The one that the spec asked for comes first. The last also sets the intervals."""
    members: list[Member]
    impacts: list[Impact]
    elasticities: list[Elasticity] = Field(default=[])
    """Empty in a model that was trained by release 0.1.0."""
    coefficients: dict[Name, float] = Field(default={})
    """A linear model's slopes, in the target's units for each unit of a driver."""
    categories: dict[Name, list[str]] = Field(default={})
    """The labels that each text driver may take."""
    events: list[EventEffect] = Field(default=[])
    """The declared events, the 0/1 drivers and the text drivers' labels of a table with time."""
    shocks: list[Shock] = Field(default=[])
    """What was found besides, and kept out of the trend and the ordinary error."""
    season: Seasonality | None = None
    """Null where the target has none."""
    hidden: int | None
    hidden_search: dict[int, float]
    """Validation RMSE by number of hidden nodes, where that was searched."""
    warnings: list[Notice]
    spec: dict[str, JsonValue]
    """Submit this with the same data to get the same model."""
    settings: dict[str, JsonValue]
    """Every setting that had an effect, defaults included."""
    seed: int
    data_sha256: str
    swarmcast_version: str


class History(Frozen):
    """The training rows, by group and then time. Without time, only those that hold a column's extremes."""

    target: Array
    drivers: Array
    time: Array
    group: list[int]


class Model(Frozen):
    format: Literal["swarmcast-model"] = "swarmcast-model"
    format_version: Literal[1] = 1
    card: ModelCard
    transforms: list[AnyTransform] = Field(default=[], max_length=20)
    fitted: AnyFitted
    projection: DriverProjection = DriverProjection()
    calibration: Calibration
    error_correlation: ErrorCorrelation | None = None
    aggregates: list[Aggregate] | None = None
    """The series that hold others. Null where they were not looked for."""
    bounds: Bounds
    timeline: Timeline | None
    group_labels: list[Cell]
    """By group number; `[null]` for a table of one series."""
    history: History
    unused_columns: list[Name]
    """The dataset's other columns, which a request may carry."""
    constants: dict[Name, Cell]
    backtests: dict[SchemeName, list[PredictedRow]]
    correlations: Correlations

    def panel(self) -> Panel:
        history, names = self.history, tuple(self.card.features)
        drivers = history.drivers.reshape(len(history.target), len(names))
        group = np.array(history.group, dtype=np.intp)
        return Panel(
            history.target,
            drivers,
            history.time,
            group,
            names,
            self.timeline,
            self.group_labels,
            self.card.categories,
            self.card.target,
        )

    def clear_defeat(self) -> list[Notice]:
        return clear_defeat(self.card.evaluations, self.calibration.errors, self.calibration.ordinary_share)

    def pipeline(self) -> FittedPipeline:
        return FittedPipeline(self.panel(), self.transforms, self.fitted, self.bounds, self.projection)


def dump_model(model: Model) -> bytes:
    return model.model_dump_json().encode()


def load_model(data: bytes) -> Model:
    return Model.model_validate_json(data)
