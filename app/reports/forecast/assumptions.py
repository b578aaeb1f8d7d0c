"""What a forecast rests on, in words: the model, and each scenario's plan for each driver."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from app.reports.forecast.data import ForecastData
from app.reports.formatting import counted, joined, number
from app.reports.model_verdict import judge_model
from app.reports.verdict import Finding
from models.core.table import Cell, name_key
from models.serving.outlook import DriverPlan, Source
from models.spec import Period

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
    facts["Events"] = " ".join(
        f"{each.name}, {joined(_during(*period) for period in each.periods[:_MOST_POINTS])}: "
        f"{each.effect_pct:+.1f}% ({each.source})."
        for each in card.events
        if each.periods
    )
    return [Finding(topic=topic, text=text) for topic, text in facts.items() if text]


def assumptions_of(data: ForecastData) -> Iterator[Assumption]:
    """Each of the model's drivers, then whatever else a scenario plans."""
    switches = data.model.panel().switches
    for scenario, rows in data.forecast.scenarios.items():
        plans = {name_key(name): (name, plan) for name, plan in data.outlook.scenarios.get(scenario, {}).items()}
        for driver in data.model.card.features:
            if planned := plans.pop(name_key(driver), None):
                words = _plan_in_words(data, planned[1])
            else:
                words = _sources_in_words({row.driver_sources[driver] for row in rows}, driver in switches)
            if len(data.series) == 1 and driver not in switches:
                words += f" It is {number(float(rows[-1].drivers[driver]), 4)} in {rows[-1].time}."
            yield Assumption(scenario, data.caption.with_unit(driver), words)
        for name, plan in plans.values():
            yield Assumption(scenario, name, "Not read by the model. " * (not plan.event) + _plan_in_words(data, plan))


def request_of(data: ForecastData) -> str:
    """The fields that repeat this forecast."""
    return json.dumps(
        data.outlook.model_dump(mode="json", exclude_unset=True, exclude={"model", "format"}), ensure_ascii=False
    )


def _sources_in_words(sources: set[Source], is_switch: bool) -> str:
    if sources != {"projected"}:
        return "From the scenario table" + (", and projected where that has none." if "projected" in sources else ".")
    return "Not planned, so it follows its history." if is_switch else "Projected from its recent trend, fading."


def _plan_in_words(data: ForecastData, plan: DriverPlan) -> str:
    each = "a round" if data.model.timeline and data.model.timeline.unit == "round" else "a year"
    if plan.event:
        return _event_in_words(plan.event)
    if plan.hold:
        return "Held at its last value."
    if isinstance(plan.growth_pct, dict):
        *earlier, (_, last) = plan.growth_pct.items()
        rates = [f"{rate:+g}% {each} up to {time}" for time, rate in earlier]
        return f"{', then '.join([*rates, f'{last:+g}% {each}'])}."
    if plan.growth_pct is not None:
        return f"{plan.growth_pct:+g}% {each}."
    if isinstance(plan.values, dict):
        points = [f"{_as_typed(value)} in {time}" for time, value in plan.values.items()]
    else:
        points = list(map(_as_typed, plan.values or ()))
    shown = points if len(points) <= _MOST_POINTS else [*points[:2], "…", points[-1]]
    return f"Given as {', '.join(shown)}; the last holds."


def _event_in_words(event: Period) -> str:
    size = "the size that was learnt" if event.effect_pct is None else f"{event.effect_pct:+g}%"
    return f"An event {_during(event.start, event.end)}, of {size}."


def _during(start: Cell, end: Cell) -> str:
    return f"from {start} on" if end is None else f"in {start}" if start == end else f"from {start} to {end}"


def _as_typed(value: object) -> str:
    return f"{value:,.10g}" if isinstance(value, float) else str(value)
