from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, InstanceOf, WithJsonSchema, model_validator

from app.api.schemas.common import Reference
from app.api.schemas.datasets import CELL_SCHEMA, Row, Rows
from app.tables.options import ReadingOptions
from models.core.errors import Notice
from models.core.fare_rule import FareAdjustment, FareRound
from models.core.schema import Frozen, Name, Number
from models.core.table import Cell
from models.evaluation.intervals import DEFAULT_LEVEL
from models.serving.outlook import Outlook, ScenarioForecasts
from models.spec import MAX_DRIVERS

Level = Annotated[float, Field(gt=0, lt=1, description="The share of outcomes that the interval should hold.")]
PredictFormat = Literal["json", "csv", "arrow", "feather", "parquet"]
ForecastFormat = Literal["json", "csv", "svg", "png", "xlsx", "html"]
Cells = Annotated[InstanceOf[list[Any]], WithJsonSchema({"type": "array", "items": CELL_SCHEMA})]


class PredictRequest(Frozen):
    model: Reference
    """An id, a name, or `name@3`."""
    rows: Rows | None = None
    columns: Annotated[dict[str, Cells], Field(min_length=1, fail_fast=True)] | None = None
    """Instead of `rows`, and quicker for many: a list of cells for each column. The reply has columns too."""
    level: Annotated[Level, Field(strict=True)] = DEFAULT_LEVEL

    @model_validator(mode="after")
    def _has_one_table(self) -> Self:
        if (self.rows is None) == (self.columns is None):
            raise ValueError("give either rows or columns")
        return self

    @property
    def n_rows(self) -> int:
        return len(self.rows) if self.rows else max(map(len, (self.columns or {}).values()))


class FormatQuery(Frozen):
    format: PredictFormat | None = None
    """Left out, `Accept` decides. `arrow` is Arrow's stream format, and `feather` its file format."""


class PredictFileQuery(FormatQuery, ReadingOptions):
    model: Reference
    """For a file: an id, a name, or `name@3`."""
    level: Level = DEFAULT_LEVEL


class Answer(Frozen):
    model_id: str
    model_name: str | None
    model_version: int | None


class Prediction(Frozen):
    time: Cell = None
    group: Cell = None
    value: float
    lower: float
    upper: float


class PredictionColumns(Frozen):
    time: list[Cell] = Field(default=[])
    group: list[Cell] = Field(default=[])
    value: list[float]
    lower: list[float]
    upper: list[float]


class PredictedRows(Answer):
    level: float
    predictions: list[Prediction]
    """In the request's order. `time` and `group` are there if the model has them."""
    warnings: list[Notice]


class PredictedColumns(Answer):
    level: float
    columns: PredictionColumns
    warnings: list[Notice]


class ForecastQuery(Frozen):
    format: ForecastFormat | None = None
    """Left out, `Accept` decides."""


class ForecastRequest(ForecastQuery, Outlook):
    model: Reference
    """An id, a name, or `name@3`."""
    scenario_table: Reference | None = None
    """A dataset with the model's time, any of its drivers, and optionally its group and a column `scenario`."""
    title: Name | None = None
    """The heading of a chart, a workbook or a page."""
    units: Name | Annotated[dict[Name, Name], Field(max_length=MAX_DRIVERS + 1)] = Field(default={})
    """For those files: the target's units, or each column's, as in `{"riders": "thousands", "fare": "dollars"}`."""


class ForecastReply(ScenarioForecasts, Answer):
    pass


def _with_floats(value: object) -> object:
    """The fare's figures arrive as decimals, and a model works in floats."""
    if isinstance(value, dict):
        return {name: _with_floats(cell) for name, cell in value.items()}
    return float(value) if isinstance(value, Decimal) else value


class FareRequest(FareRound):
    model: Reference | None = None
    """A model of the fare, to set beside the formula."""
    row: Annotated[Row, BeforeValidator(_with_floats)] | None = None
    """The round's time, group and drivers, as for /predict."""
    level: Annotated[Level, Field(strict=True), BeforeValidator(_with_floats)] = DEFAULT_LEVEL

    @model_validator(mode="after")
    def _row_needs_model(self) -> Self:
        if self.model is None and (self.row is not None or "level" in self.model_fields_set):
            raise ValueError("row and level have no effect without a model")
        return self


class CrossCheck(Answer):
    level: float
    value: Number
    lower: Number
    upper: Number
    gap: Number
    """The model's fare less the formula's `new_fare`."""
    gap_pct: Number
    """The gap as a percentage of `new_fare`."""
    formula_inside_interval: bool
    warnings: list[Notice]


class FareReply(FareAdjustment):
    model: CrossCheck | None
