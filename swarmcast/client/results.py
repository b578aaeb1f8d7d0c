"""The replies that a script holds on to: their fields come from `schemas`, and their conveniences from here."""

from functools import cached_property
from importlib import import_module
from typing import Any

from pydantic import Field

from swarmcast.client import schemas
from swarmcast.client.reply import Cell


class Dataset(schemas.NewDataset):
    preview: list[dict[str, Cell]] = Field(default=[])
    """The first rows of a table that has just been sent."""


class ExampleDataset(Dataset, schemas.LoadedExample):
    pass


class Job(schemas.JobView):
    @property
    def has_ended(self) -> bool:
        return self.status not in ("queued", "running")


class Model(schemas.ModelView):
    pass


class Comparison(schemas.Comparison):
    job_id: str


class FareAdjustment(schemas.FareReply):
    pass


class Predictions(schemas.Answer):
    """A list for each column, in the order of the rows asked for. `time` and `group` are None if the model has none."""

    level: float
    warnings: list[schemas.Notice]
    time: list[Cell] | None = None
    group: list[Cell] | None = None
    value: list[float]
    lower: list[float]
    upper: list[float]

    @property
    def columns(self) -> dict[str, list[Any]]:
        names = schemas.Prediction.model_fields
        return {name: cells for name in names if (cells := getattr(self, name, None)) is not None}

    @cached_property
    def predictions(self) -> list[schemas.Prediction]:
        """The same, row by row."""
        columns = self.columns
        rows = zip(*columns.values(), strict=True)
        return [schemas.Prediction(**dict(zip(columns, row, strict=True))) for row in rows]

    def to_frame(self) -> Any:
        """As a pandas DataFrame."""
        return import_module("pandas").DataFrame(self.columns)


class Forecast(schemas.ForecastReply):
    def to_frame(self, part: str = "scenarios") -> Any:
        """As a pandas DataFrame with a row for each scenario, group and time. A driver's column is `drivers.NAME`.

        `part` may also be `totals` or `differences`.
        """
        rows = [
            {"scenario": scenario, **row}
            for scenario, path in (self.model_dump(include={part}, exclude_none=True).get(part) or {}).items()
            for row in path
        ]
        for row in rows:
            row.pop("driver_sources", None)
        return import_module("pandas").json_normalize(rows)


class FarePlan(schemas.FarePlanReply):
    def to_frame(self) -> Any:
        """As a pandas DataFrame with a row for each option, and last the solution, if there is one."""
        options = [*self.options, *filter(None, [self.solution])]
        return import_module("pandas").json_normalize([option.model_dump() for option in options])


class Tracking(schemas.TrackingReply):
    def to_frame(self) -> Any:
        """The scored rows, as a pandas DataFrame."""
        return import_module("pandas").DataFrame([row.model_dump() for row in self.rows])
