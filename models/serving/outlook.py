"""What a planner asks for, and what comes back."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, StrictInt, model_validator

from models.core.errors import Notice
from models.core.schema import Count, Frozen, Name, Number
from models.core.table import Cell
from models.data.paths import MAX_STEPS
from models.evaluation.intervals import DEFAULT_LEVEL
from models.spec import MAX_DRIVERS, Label, Period
from models.totals.periods import PeriodName

BASELINE = "baseline"
MAX_SCENARIOS = 50
MAX_GROUPS = 10_000

_STEPS, _GROUPS = Field(min_length=1, max_length=MAX_STEPS), Field(min_length=1, max_length=MAX_GROUPS)
Growth = Annotated[Number, Field(gt=-100, le=10_000)]
GrowthPath = Growth | Annotated[dict[Name, Growth], _STEPS]
ValuePath = Annotated[dict[Name, Number | Name], _STEPS] | Annotated[list[Number | Name], _STEPS]
Time = StrictInt | Number | Name
Source = Literal["growth", "given", "interpolated", "held", "projected"]


class DriverPlan(Frozen):
    """One of `growth_pct`, `values`, `hold` and `event`.

    The first two may be given by group, as in `{"values": {"North": {"2030": 410}, "South": {"2030": 980}}}`.
    """

    growth_pct: Growth | Annotated[dict[Name, GrowthPath], _GROUPS] | None = None
    """Percent a year, or a round. By period, `{"2025": 6, "2035": 4}` is 6 up to 2025 and 4 from then on."""
    values: (
        Annotated[dict[Name, Number | Name | ValuePath], _GROUPS] | Annotated[list[Number | Name], _STEPS] | None
    ) = None
    """By time, with straight lines between, or one for each step. The last one holds.

    A 0/1 driver, or a text driver with its labels, keeps each value until the next.
    """
    hold: Literal[True] | None = None
    """Keep the last value seen."""
    event: Period | None = None
    """Under any name. Under that of a trained event or a 0/1 driver, the size that was learnt is the default."""

    @model_validator(mode="after")
    def _is_one_plan(self) -> Self:
        if [self.growth_pct, self.values, self.hold, self.event].count(None) != 3:
            raise ValueError("give exactly one of growth_pct, values, hold and event")
        return self


Scenario = Annotated[dict[Name, DriverPlan], Field(max_length=MAX_DRIVERS)]


class Reach(Frozen):
    """Which series to forecast, and how far."""

    until: Time | None = None
    """The last year, round or date to forecast."""
    rounds: Annotated[Count, Field(ge=1, le=MAX_STEPS)] | None = None
    """Instead of `until`: so many steps after each series' last row, or after the latest where series are added up."""
    groups: Annotated[list[Label], _GROUPS] | None = None
    """By default all."""
    level: Number = Field(DEFAULT_LEVEL, gt=0, lt=1)

    @model_validator(mode="after")
    def _has_one_end(self) -> Self:
        if (self.until is None) == (self.rounds is None):
            raise ValueError("give either until or rounds")
        return self


class Outlook(Reach):
    scenarios: dict[Name, Scenario] = Field(default={}, max_length=MAX_SCENARIOS)
    """Drivers that a scenario leaves out are projected. With no scenario there is one, `baseline`."""
    totals: StrictBool = False
    """Also add the groups up. A series that is itself a sum of others is not counted twice."""
    sum_by: PeriodName | None = None
    """Rows are sums over whole periods. One that has begun counts its actual rows, and the last runs to its end."""
    year_start: Annotated[Count, Field(ge=1, le=12)] = 1
    """For `sum_by`: the month in which the budget year begins."""
    against: Name | None = None
    """A scenario's name. Every other scenario's gap to it is given in `differences`."""
    explain: StrictBool = False
    """Give each row its `contributions`: what the trend, the season, each event and each driver add."""

    @model_validator(mode="after")
    def _year_start_needs_sum(self) -> Self:
        if self.year_start != 1 and self.sum_by is None:
            raise ValueError("year_start has no effect without sum_by")
        return self


def _is_none(value: object) -> bool:
    return value is None


IF_ASKED = Field(exclude_if=_is_none)
"""For a reply's field that is left out unless the request calls for it."""


class Estimate(Frozen):
    value: float
    lower: float
    upper: float


class TotalRow(Frozen):
    time: Cell
    value: float
    lower: float
    upper: float
    actual: Annotated[float | None, IF_ASKED] = None
    """The part of `value` that has already happened, where there is one."""
    per_1000: Annotated[float | None, IF_ASKED] = None
    contributions: Annotated[dict[str, float] | None, IF_ASKED] = None


class DifferenceRow(Frozen):
    time: Cell
    group: Cell = None
    """Null for the total, and for a model of one series."""
    value: float
    lower: float
    upper: float


class ForecastRow(Frozen):
    time: Cell
    """With `sum_by`, the period: `2026`, `"2026-Q1"` or `"2026-01"`."""
    group: Cell = None
    value: float
    lower: float
    upper: float
    actual: Annotated[float | None, IF_ASKED] = None
    """The part of `value` that has already happened, where there is one."""
    drivers: dict[str, float | str]
    """With `sum_by`, their means over the period's future steps, or a text driver's last label."""
    driver_sources: dict[str, Source]
    per_1000: Annotated[float | None, IF_ASKED] = None
    """For a model with `per`: the value for each 1,000 of that driver."""
    contributions: Annotated[dict[str, float] | None, IF_ASKED] = None
    """They sum to the value less the series' last actual one. With `sum_by`, that is its last whole period's."""


class ScenarioForecasts(Frozen):
    level: float
    scenarios: dict[str, list[ForecastRow]]
    totals: Annotated[dict[str, list[TotalRow]] | None, IF_ASKED] = None
    differences: Annotated[dict[str, list[DifferenceRow]] | None, IF_ASKED] = None
    """Each scenario less the one named in `against`. The interval is the doubt about the drivers' effects alone."""
    warnings: list[Notice]
