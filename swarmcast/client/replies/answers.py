"""Predictions, forecasts and fare rounds."""

from decimal import Decimal
from functools import cached_property
from importlib import import_module
from typing import Any, Literal

from swarmcast.client.replies.base import Cell, Notice, Reply


class Answer(Reply):
    """Which model answered, and at what level of confidence."""

    model_id: str
    model_name: str | None
    model_version: int | None
    level: float
    warnings: list[Notice]


class Prediction(Reply):
    time: Cell = None
    group: Cell = None
    value: float
    lower: float
    upper: float


class Predictions(Answer):
    """A list for each column, in the order of the rows asked for. `time` and `group` are None if the model has none."""

    time: list[Cell] | None = None
    group: list[Cell] | None = None
    value: list[float]
    lower: list[float]
    upper: list[float]

    @property
    def columns(self) -> dict[str, list[Any]]:
        return {name: cells for name in Prediction.model_fields if (cells := getattr(self, name)) is not None}

    @cached_property
    def predictions(self) -> list[Prediction]:
        """The same, row by row."""
        columns = self.columns
        return [Prediction(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]

    def to_frame(self) -> Any:
        """As a pandas DataFrame."""
        return import_module("pandas").DataFrame(self.columns)


class ForecastRow(Prediction):
    drivers: dict[str, float]
    driver_sources: dict[str, str]


class Forecast(Answer):
    scenarios: dict[str, list[ForecastRow]]

    def to_frame(self) -> Any:
        """As a pandas DataFrame with a row for each scenario, group and time. A driver's column is `drivers.NAME`."""
        rows = [
            {"scenario": scenario, **row.model_dump(exclude={"driver_sources"}, exclude_none=True)}
            for scenario, path in self.scenarios.items()
            for row in path
        ]
        return import_module("pandas").json_normalize(rows)


class Term(Reply):
    index: str
    weight: Decimal
    change_pct: Decimal
    contribution_pct: Decimal


class CrossCheck(Answer):
    value: float
    lower: float
    upper: float
    gap: float
    """The model's fare less the formula's."""
    gap_pct: float
    formula_inside_interval: bool


class FareAdjustment(Reply):
    terms: list[Term]
    constant_pct: Decimal
    formula_pct: Decimal
    allowed_pct: Decimal
    applied_pct: Decimal
    limited_by: Literal["trigger", "cap", "floor", "granted"] | None
    carried_pct: Decimal
    """The whole new balance."""
    new_fare: Decimal
    model: CrossCheck | None
