"""What every file of a forecast is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from app.reports.caption import Caption
from app.reports.grids import Estimate
from app.reports.series import Line, by_group, largest_series
from app.services.provenance import SYNTHETIC
from models.core.errors import Notice
from models.core.table import Cell
from models.data.cells import label_key
from models.serving.actuals import Actual, actuals
from models.serving.outlook import Outlook, ScenarioForecasts
from models.serving.prediction import Predictor
from models.stored.model import Model

Scenarios = Mapping[str, Sequence[Estimate]]


@dataclass(frozen=True)
class Subject:
    """One series, or the total of them all: its actual values, and its path in each scenario."""

    name: str
    group: Cell
    history: Line
    scenarios: Scenarios

    @property
    def recent_history(self) -> Line:
        """Enough rows to judge the paths by, and not so many that they are squeezed into a corner."""
        most = max(40, 3 * max(map(len, self.scenarios.values())))
        return Line(time=self.history.time[-most:], value=self.history.value[-most:])


@dataclass(frozen=True)
class ForecastData:
    predictor: Predictor
    outlook: Outlook
    forecast: ScenarioForecasts
    caption: Caption

    @property
    def model(self) -> Model:
        return self.predictor.model

    @property
    def target(self) -> str:
        return self.caption.with_unit(self.model.card.target)

    @property
    def title(self) -> str:
        title = self.caption.title or f"{self.target}, forecast by {self.model.card.method}"
        return f"Synthetic data: {title}" if SYNTHETIC in self.model.card.warnings else title

    @property
    def interval(self) -> str:
        return f"{100 * self.forecast.level:g}% interval"

    @property
    def per_1000(self) -> str:
        """In the table's own units, which need not be people."""
        return f"{self.model.card.target} per 1,000 {self.model.card.spec.get('per')}"

    @property
    def totals(self) -> Scenarios:
        return self.forecast.totals or {}

    @property
    def total_name(self) -> str:
        """The table may well have a series of its own called Total."""
        return "All series" if "total" in map(label_key, self.model.group_labels) else "Total"

    @property
    def differences(self) -> Scenarios:
        return self.forecast.differences or {}

    @property
    def model_warnings(self) -> list[Notice]:
        """Those from its training that the forecast does not repeat."""
        return [notice for notice in self.model.card.warnings if notice not in self.forecast.warnings]

    @property
    def is_yearly(self) -> bool:
        """Whether rows are whole years, or rounds, and so have no season."""
        return (
            self.outlook.sum_by == "year" or not self.model.timeline or self.model.timeline.frequency in ("year", None)
        )

    @cached_property
    def series(self) -> Mapping[Cell, Scenarios]:
        """By group, in the forecast's order."""
        return split_by_group(self.forecast.scenarios)

    @cached_property
    def subjects(self) -> list[Subject]:
        """What a chart or a summary has room for: the total, then the largest series."""
        labels = self.model.group_labels
        shown = largest_series(self.model, (number for number, label in enumerate(labels) if label in self.series))
        rows, totals = actuals(self.predictor, self.outlook, among=shown)
        histories = by_group(rows)
        subjects = [Subject(self.total_name, None, _line(totals), self.totals)] if self.totals else []
        for group in (labels[number] for number in shown):
            name = self.model.card.target if group is None else str(group)
            subjects.append(Subject(name, group, _line(histories[group]), self.series[group]))
        return subjects


def _line(rows: Sequence[Actual]) -> Line:
    return Line(time=[row.time for row in rows], value=[row.value for row in rows])


def split_by_group(scenarios: Mapping[str, Sequence[Any]]) -> dict[Cell, dict[str, list[Any]]]:
    groups: dict[Cell, dict[str, list[Any]]] = {}
    for name, rows in scenarios.items():
        for row in rows:
            groups.setdefault(row.group, {}).setdefault(name, []).append(row)
    return groups
