"""What a forecast rests on, in words: the model, and each scenario's plan for each driver."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from app.reports.forecast.data import ForecastData
from app.reports.formatting import counted, decimals, joined, number
from app.reports.model_verdict import judge_model
from app.reports.verdict import Finding
from models.core.table import Cell, name_key
from models.data.cells import label_key
from models.explain.elasticities import Elasticity
from models.serving.outlook import DriverPlan, Source
from models.spec import Period

_MOST_POINTS = 8
_SOURCES = {"table": "from the table", "prior": "assumed", "both": "partly assumed", "stated": "as stated"}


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
    facts["Elasticities"] = _elasticities_in_words(card.elasticities)
    facts["Events"] = " ".join(
        f"{each.name}, {joined(_during(*period) for period in each.periods[:_MOST_POINTS])}: "
        f"{each.effect_pct:+.1f}% ({each.source})."
        for each in card.events
        if each.periods
    )
    return [Finding(topic=topic, text=text) for topic, text in facts.items() if text]


def assumptions_of(data: ForecastData) -> Iterator[Assumption]:
    """Each of the model's drivers, then whatever else a scenario plans."""
    switches, verb = data.predictor.history.switches, "averages" if data.outlook.sum_by else "is"
    for scenario, rows in data.forecast.scenarios.items():
        plans = {name_key(name): (name, plan) for name, plan in data.outlook.scenarios.get(scenario, {}).items()}
        for driver in data.model.card.features:
            if planned := plans.pop(name_key(driver), None):
                words = _plan_in_words(data, planned[1])
            else:
                words = _sources_in_words({row.driver_sources[driver] for row in rows}, driver in switches)
            if len(data.series) == 1 and driver not in switches:
                words += f" It {verb} {number(float(rows[-1].drivers[driver]), 4)} in {rows[-1].time}."
            yield Assumption(scenario, data.caption.with_unit(driver), words)
        for name, plan in plans.values():
            yield Assumption(scenario, name, "Not read by the model. " * (not plan.event) + _plan_in_words(data, plan))


def request_of(data: ForecastData) -> str:
    """The fields that repeat this forecast."""
    return json.dumps(
        data.outlook.model_dump(mode="json", exclude_unset=True, exclude={"model", "format"}), ensure_ascii=False
    )


def _elasticities_in_words(elasticities: list[Elasticity]) -> str:
    leading = sorted(elasticities, key=lambda each: -abs(each.long_run.value))[:_MOST_POINTS]
    effects = [
        f"{each.driver} {decimals(each.long_run.value, 2)}% ({decimals(each.long_run.lower, 2)} to "
        f"{decimals(each.long_run.upper, 2)}, {_SOURCES[each.decided_by]})"
        for each in leading
    ]
    more = f" {len(elasticities) - len(leading)} smaller ones are left out." * (len(leading) < len(elasticities))
    return f"The long-run effect of 1% more of each driver, with its 80% interval: {'; '.join(effects)}.{more}" * bool(
        effects
    )


def _sources_in_words(sources: set[Source], is_switch: bool) -> str:
    if sources != {"projected"}:
        return "From the scenario table" + (", and projected where that has none." if "projected" in sources else ".")
    return "Not planned, so it follows its history." if is_switch else "Projected from its recent trend, fading."


def _plan_in_words(data: ForecastData, plan: DriverPlan) -> str:
    if plan.event:
        return _event_in_words(plan.event)
    if plan.hold:
        return "Held at its last value."
    each = "a round" if data.model.timeline and data.model.timeline.unit == "round" else "a year"
    path, say = (plan.values, _values_in_words) if plan.values else (plan.growth_pct, partial(_growth_in_words, each))
    groups = set(map(label_key, data.model.group_labels))
    if isinstance(path, dict) and groups.issuperset(map(label_key, path)):
        return " ".join(_shortened([f"{group}: {say(own)}." for group, own in path.items()]))
    words = say(path)
    return f"{words[0].upper()}{words[1:]}."


def _growth_in_words(each: str, rates: Any) -> str:
    *earlier, (_, last) = rates.items() if isinstance(rates, dict) else [(None, rates)]
    return ", then ".join([*(f"{rate:+g}% {each} up to {time}" for time, rate in earlier), f"{last:+g}% {each}"])


def _values_in_words(values: Any) -> str:
    if isinstance(values, dict):
        points = [f"{_as_typed(value)} in {time}" for time, value in values.items()]
    else:
        points = list(map(_as_typed, values if isinstance(values, list) else [values]))
    return f"given as {', '.join(_shortened(points))}; the last holds"


def _shortened(items: list[str]) -> list[str]:
    return items if len(items) <= _MOST_POINTS else [*items[:3], f"… {len(items) - 4:,} more …", items[-1]]


def _event_in_words(event: Period) -> str:
    size = "the size that was learnt" if event.effect_pct is None else f"{event.effect_pct:+g}%"
    where = f" in {joined(map(str, event.groups))}" if event.groups else ""
    return f"An event {_during(event.start, event.end)}{where}, of {size}."


def _during(start: Cell, end: Cell) -> str:
    return f"from {start} on" if end is None else f"in {start}" if start == end else f"from {start} to {end}"


def _as_typed(value: object) -> str:
    return f"{value:,.10g}" if isinstance(value, float) else str(value)
