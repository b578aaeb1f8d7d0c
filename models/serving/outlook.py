"""What a planner asks for, and what comes back."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictInt, model_validator

from models.core.errors import Notice
from models.core.schema import Count, Frozen, Name, Number
from models.core.table import Cell
from models.data.paths import MAX_STEPS
from models.evaluation.intervals import DEFAULT_LEVEL
from models.spec import MAX_DRIVERS, Label

Growth = Annotated[Number, Field(gt=-100, le=10_000)]
Source = Literal["growth", "given", "interpolated", "held", "projected"]


class DriverPlan(Frozen):
    """One of `growth_pct`, `values` and `hold`."""

    growth_pct: Growth | Annotated[dict[Name, Growth], Field(min_length=1, max_length=MAX_STEPS)] | None = None
    """Percent a year, or a round. By period, `{"2025": 6, "2035": 4}` is 6 up to 2025 and 4 from then on."""
    values: (
        Annotated[dict[Name, Number], Field(min_length=1, max_length=MAX_STEPS)]
        | Annotated[list[Number], Field(min_length=1, max_length=MAX_STEPS)]
        | None
    ) = None
    """By time, with straight lines between, or one for each step. The last one holds."""
    hold: Literal[True] | None = None
    """Keep the last value seen."""

    @model_validator(mode="after")
    def _is_one_plan(self) -> Self:
        if [self.growth_pct, self.values, self.hold].count(None) != 2:
            raise ValueError("give exactly one of growth_pct, values and hold")
        return self


Scenario = Annotated[dict[Name, DriverPlan], Field(max_length=MAX_DRIVERS)]


class Outlook(Frozen):
    until: StrictInt | Number | Name | None = None
    """The last year, round or date to forecast."""
    rounds: Annotated[Count, Field(ge=1, le=MAX_STEPS)] | None = None
    """Instead of `until`: so many steps after each series' last row."""
    scenarios: dict[Name, Scenario] = Field(default={}, max_length=50)
    """Drivers that a scenario leaves out are projected. With no scenario there is one, `baseline`."""
    groups: Annotated[list[Label], Field(min_length=1, max_length=10_000)] | None = None
    """By default all."""
    level: Number = Field(DEFAULT_LEVEL, gt=0, lt=1)

    @model_validator(mode="after")
    def _has_one_end(self) -> Self:
        if (self.until is None) == (self.rounds is None):
            raise ValueError("give either until or rounds")
        return self


class ForecastRow(Frozen):
    time: Cell
    group: Cell = None
    value: float
    lower: float
    upper: float
    drivers: dict[str, float]
    driver_sources: dict[str, Source]


class Forecast(Frozen):
    level: float
    scenarios: dict[str, list[ForecastRow]]
    warnings: list[Notice]
