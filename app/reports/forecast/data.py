"""What every file of a forecast is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from app.reports.caption import Caption
from app.reports.grids import Estimate
from app.reports.series import Line, largest_series
from app.services.provenance import SYNTHETIC
from models.core.errors import Notice
from models.core.table import Cell
from models.serving.outlook import Forecast, Outlook
from models.stored.model import Model

Scenarios = Mapping[str, Sequence[Estimate]]


@dataclass(frozen=True)
class Subject:
    """One series, or the total of them all: its actual values, and its path in each scenario."""

    name: str
    history: Line
    scenarios: Scenarios

    @property
    def recent_history(self) -> Line:
        """Enough rows to judge the paths by, and not so many that they are squeezed into a corner."""
        most = max(40, 3 * max(map(len, self.scenarios.values())))
        return Line(time=self.history.time[-most:], value=self.history.value[-most:])


@dataclass(frozen=True)
class ForecastData:
    model: Model
    outlook: Outlook
    forecast: Forecast
    caption: Caption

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
    def totals(self) -> Scenarios:
        return self.forecast.totals or {}

    @property
    def differences(self) -> Scenarios:
        return self.forecast.differences or {}

    @property
    def model_warnings(self) -> list[Notice]:
        """Those from its training that the forecast does not repeat."""
        return [notice for notice in self.model.card.warnings if notice not in self.forecast.warnings]

    @cached_property
    def series(self) -> dict[Cell, Subject]:
        """By group, in the forecast's order."""
        histories = self._histories()
        return {
            group: Subject(self.model.card.target if group is None else str(group), histories[group], scenarios)
            for group, scenarios in split_by_group(self.forecast.scenarios).items()
        }

    @cached_property
    def subjects(self) -> list[Subject]:
        """What a chart or a summary has room for: the total, then the largest series."""
        labels = self.model.group_labels
        shown = largest_series(self.model, (number for number, label in enumerate(labels) if label in self.series))
        total = [Subject("Total", Line(time=[], value=[]), self.totals)] if self.totals else []
        return total + [self.series[labels[number]] for number in shown]

    def _histories(self) -> dict[Cell, Line]:
        model, history = self.model, self.model.history
        assert model.timeline
        labels = {steps: model.timeline.label(steps) for steps in set(history.time.tolist())}
        lines = {label: Line(time=[], value=[]) for label in model.group_labels}
        for number, steps, value in zip(history.group, history.time.tolist(), history.target.tolist(), strict=True):
            line = lines[model.group_labels[number]]
            line.time.append(labels[steps])
            line.value.append(value)
        return lines


def split_by_group(scenarios: Mapping[str, Sequence[Any]]) -> dict[Cell, dict[str, list[Any]]]:
    groups: dict[Cell, dict[str, list[Any]]] = {}
    for name, rows in scenarios.items():
        for row in rows:
            groups.setdefault(row.group, {}).setdefault(name, []).append(row)
    return groups
