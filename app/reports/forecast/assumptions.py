"""What a forecast rests on, in words: the model, and each scenario's plan for each driver."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from app.reports.forecast.data import ForecastData
from app.reports.formatting import counted, joined, number
from app.reports.model_verdict import judge_model
from app.reports.verdict import Finding
from models.core.table import name_key
from models.serving.outlook import DriverPlan

_MOST_POINTS = 8


class Assumption(NamedTuple):
    scenario: str
    driver: str
    plan: str


def about_the_model(data: ForecastData) -> list[Finding]:
    card, verdict = data.model.card, judge_model(data.model)
    groups = f" in {counted(len(data.model.group_labels), 'group')}" if card.group else ""
    drivers = f"from {joined(card.features)}" if card.features else "from its own history"
    rows, level = counted(card.n_rows, "row"), 100 * data.forecast.level
    facts = {
        "Method": f"{card.method} predicts {data.target} {drivers}, and learnt from {rows}{groups}.",
        "Track record": verdict.headline,
        "Intervals": f"Each is meant to hold {level:g}% of outcomes, if the scenario's plans come true.",
    }
    return [Finding(topic=topic, text=text) for topic, text in facts.items()]


def assumptions_of(data: ForecastData) -> Iterator[Assumption]:
    """Each of the model's drivers, then whatever else a scenario plans."""
    for scenario, rows in data.forecast.scenarios.items():
        plans = {name_key(name): (name, plan) for name, plan in data.outlook.scenarios.get(scenario, {}).items()}
        for driver in data.model.card.features:
            if planned := plans.pop(name_key(driver), None):
                words = _plan_in_words(data, planned[1])
            else:
                words = _sources_in_words({row.driver_sources.get(driver) == "projected" for row in rows})
            if len(data.series) == 1 and driver in rows[-1].drivers:
                words += f" It is {number(rows[-1].drivers[driver], 4)} in {rows[-1].time}."
            yield Assumption(scenario, data.caption.with_unit(driver), words)
        for name, plan in plans.values():
            yield Assumption(scenario, name, f"Not read by the model. {_plan_in_words(data, plan)}")


def request_of(data: ForecastData) -> str:
    """The fields that repeat this forecast."""
    return json.dumps(
        data.outlook.model_dump(mode="json", exclude_unset=True, exclude={"model", "format"}), ensure_ascii=False
    )


def _sources_in_words(projected: set[bool]) -> str:
    if projected == {True}:
        return "Projected from its recent trend, fading."
    return "From the scenario table" + (", and projected where that has none." if True in projected else ".")


def _plan_in_words(data: ForecastData, plan: DriverPlan) -> str:
    each = "a round" if data.model.timeline and data.model.timeline.unit == "round" else "a year"
    if plan.hold:
        return "Held at its last value."
    if isinstance(plan.growth_pct, dict):
        *earlier, (_, last) = plan.growth_pct.items()
        rates = [f"{rate:+g}% {each} up to {time}" for time, rate in earlier]
        return f"{', then '.join([*rates, f'{last:+g}% {each}'])}."
    if plan.growth_pct is not None:
        return f"{plan.growth_pct:+g}% {each}."
    if isinstance(plan.values, dict) and len(plan.values) <= _MOST_POINTS:
        points = joined(f"{value:,.10g} in {time}" for time, value in plan.values.items())
        return f"{points}, with straight lines between; the last holds."
    return "Given values; the last holds."
