"""Where each scenario ends, which a workbook and a page both open with."""

from typing import NamedTuple

from app.reports.forecast.data import ForecastData
from app.reports.formatting import counted, joined, number
from app.reports.grids import Estimate
from models.core.table import Cell

_SCENARIOS_NAMED = 3


class Ending(NamedTuple):
    subject: str
    scenario: str
    last_time: Cell
    last_actual: float | None
    end: Estimate
    change: float | None
    """As a share of the last actual value. None within a year, where the season would be taken for growth."""


def endings_of(data: ForecastData) -> list[Ending]:
    endings = []
    for subject in data.subjects:
        time, actual = (subject.history.time or [None])[-1], (subject.history.value or [None])[-1]
        for scenario, rows in subject.scenarios.items():
            change = rows[-1].value / actual - 1 if actual and actual > 0 and data.is_yearly else None
            endings.append(Ending(subject.name, scenario, time, actual, rows[-1], change))
    return endings


def headline_of(data: ForecastData) -> str:
    card, subject = data.model.card, data.subjects[0]
    ends = {scenario: rows[-1] for scenario, rows in subject.scenarios.items()}
    low, high = (pick(ends.values(), key=lambda end: end.value) for pick in (min, max))
    end = f"round {high.time}" if data.model.timeline and data.model.timeline.unit == "round" else high.time
    if len(data.series) > 1 and not data.totals:
        scenarios = f", in {counted(len(ends), 'scenario')}" if len(ends) > 1 else ""
        return f"The forecast of {data.target} to {end}, for {len(data.series):,} series by {card.group}{scenarios}."
    whose = "total " if data.totals else ""
    where = f" in {subject.name}" if card.group and not data.totals else ""
    if len(ends) == 1:
        figures = f"{number(low.value)} ({data.interval}: {number(low.lower)} to {number(low.upper)})"
    elif len(ends) <= _SCENARIOS_NAMED:
        figures = joined(f"{number(row.value)} under “{scenario}”" for scenario, row in ends.items())
    else:
        figures = f"{number(low.value)} to {number(high.value)}, over {len(ends)} scenarios"
    return f"For {end}, the forecast of {whose}{data.target}{where} is {figures}."
