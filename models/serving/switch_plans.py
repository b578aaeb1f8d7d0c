"""A scenario's plans for things that are on or off: events, 0/1 drivers and text drivers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from models.core.errors import InputError, listing
from models.core.schema import Floats, Mask
from models.core.table import name_key
from models.data.cells import label_numbers
from models.data.panel import Occurrence
from models.data.paths import SLACK
from models.serving.future import Future
from models.serving.outlook import DriverPlan, Scenario
from models.serving.prediction import Predictor
from models.transforms.events import Events, occurrence


def plan_events(predictor: Predictor, future: Future, scenario: Scenario) -> tuple[Occurrence, ...]:
    events, history = predictor.pipeline.transform(Events), predictor.history
    sized = {name_key(each.name): each.name for each in (events.effects if events else ()) if each.source != "unknown"}
    others = {name_key(name) for name in history.driver_names if name not in (events.flags if events else ())}
    planned = []
    for name, plan in scenario.items():
        if plan.event is None:
            continue
        if name_key(name) in others:
            raise InputError("bad_event", f"{name!r} is a driver that is not 0 or 1. Give the event another name.")
        if plan.event.effect_pct is None and name_key(name) not in sized:
            known = f"It knows the size of {listing(sized.values())}." if sized else "It was trained with no events."
            raise InputError("event_needs_size", f"Give {name!r} an `effect_pct`: the model has none for it. {known}")
        each = occurrence(sized.get(name_key(name), name), plan.event, history)
        if each.first < future.last_time.min() + SLACK:
            message = f"{name!r} starts inside the history. Declare such an event in `events` when you train."
            raise InputError("event_in_history", message)
        trained = events.named(name) if events else []
        planned.append(replace(each, groups=trained[-1].groups) if trained and each.groups is None else each)
    return tuple(planned)


def numbered(name: str, plan: DriverPlan, labels: Sequence[str] | None) -> DriverPlan:
    """The plan with a text driver's labels as their numbers. Any other driver takes no text."""
    given: list[Any] = list(plan.values.values()) if isinstance(plan.values, dict) else plan.values or []
    if labels is None:
        if text := [value for value in given if isinstance(value, str)]:
            raise InputError("not_a_number", f"{name!r} takes numbers, not {text[0]!r:.40}.", columns=[name])
        return plan
    if plan.growth_pct is not None:
        raise InputError("bad_plan", f"{name!r} is text, and cannot grow. Give it `values`.", columns=[name])
    numbers = label_numbers(name, given, labels)
    values = dict(zip(plan.values, numbers, strict=True)) if isinstance(plan.values, dict) else numbers or None
    return plan.model_copy(update={"values": values})


def stepwise(values: Floats, is_between: Mask, last_value: Floats) -> Floats:
    """Keep each value until the next is given. Half a lockdown means nothing."""
    given = np.maximum.accumulate(np.where(is_between, 0, np.arange(1, values.shape[1] + 1)), axis=1)
    return np.take_along_axis(np.column_stack([last_value, values]), given, axis=1)
