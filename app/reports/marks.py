"""The stretches of a series' history that a chart marks: its shocks and its events."""

from typing import Literal

import numpy as np

from models.core.schema import Frozen
from models.core.table import Cell
from models.data.event_sizes import runs_of
from models.stored.model import Model
from models.transforms.events import Events

MOST_RUNS = 12  # an event that comes more often is a part of the calendar, and would bury the chart


class Mark(Frozen):
    kind: Literal["shock", "event"]
    name: str
    start: Cell
    end: Cell
    """The same as `start` for one row, and for a change that lasts."""


def marks_of(model: Model, number: int, times: list[Cell]) -> list[Mark]:
    """Those that touch `times`, the latest rows of one series."""
    assert model.timeline
    marks, label = [], model.group_labels[number]
    first = model.timeline.steps(times[:1])[0]
    for shock in (shock for shock in model.card.shocks if shock.group == label):
        start, end = model.timeline.steps([shock.start, shock.end])
        if end >= first:
            marks.append(
                Mark(kind="shock", name=shock.kind, start=shock.start if start >= first else times[0], end=shock.end)
            )
    events = next((each for each in model.transforms if isinstance(each, Events)), None)
    if events is None:
        return marks
    panel = model.panel()
    panel = panel.take(np.flatnonzero(panel.group == number)[-len(times) :])
    for effect in events.effects:
        runs = runs_of(effect.on(panel.group, panel.time, panel.drivers, panel.driver_names) == 1)
        lasts = any(window.last is None for window in effect.windows)
        for start, end in runs.tolist() if len(runs) <= MOST_RUNS else ():
            marks.append(
                Mark(kind="event", name=effect.name, start=times[start], end=times[start if lasts else end - 1])
            )
    return marks
