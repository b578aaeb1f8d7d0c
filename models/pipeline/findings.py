"""What a fitted pipeline found in its history, as a model's card lists it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import Literal

import numpy as np

from models.core.errors import Notice, listing
from models.core.schema import Frozen
from models.core.table import Cell
from models.data.episodes import Episode, Kind
from models.data.panel import Paths
from models.pipeline.fitted import FittedPipeline
from models.transforms.events import Effect, Events
from models.transforms.shocks import Shocks

MOST_CLAUSES = 4
MOST_SETTLED = 200  # the deepest are listed


class Shock(Frozen):
    kind: Kind
    """While it is not `settled`, the likeliest."""
    group: Cell
    start: Cell
    end: Cell
    settled: bool
    """False while the last rows cannot yet say how it ends. Intervals then hold both outcomes."""
    depth_pct: float
    """At its widest, against the path that the series was on. For a series that can be negative, of its mean size."""
    lasting_pct: float
    """What was left in the end, or is left in the last row."""


class EventEffect(Frozen):
    name: str
    source: Literal["learnt", "stated", "unknown"]
    effect_pct: float
    """Over all of its rows, in a typical series. For a series with many zeros or negative values, of its mean size."""
    by_group: dict[str, float]
    """Where it was learnt on several series."""
    periods: list[tuple[Cell, Cell]]
    """A declared event's starts and ends."""
    groups: list[Cell] | None
    """Those that it was declared for; null for all."""


def describe_shocks(pipeline: FittedPipeline) -> list[Shock]:
    shocks, history = pipeline.transform(Shocks), pipeline.history
    if shocks is None or history.timeline is None:
        return []
    settled = sorted((each for each in shocks.found if not each.half_lives), key=lambda each: -abs(each.depth))
    listed = [*settled[:MOST_SETTLED], *(each for each in shocks.found if each.half_lives)]
    return [
        Shock(
            kind=episode.kind,
            group=history.group_labels[history.group[episode.first]],
            start=history.timeline.label(history.time[episode.first]),
            end=history.timeline.label(history.time[episode.last]),
            settled=not episode.half_lives,
            depth_pct=_percent(pipeline, shocks, episode, episode.depth),
            lasting_pct=_percent(pipeline, shocks, episode, episode.lasting),
        )
        for episode in sorted(listed, key=lambda each: each.first)
    ]


def _percent(pipeline: FittedPipeline, shocks: Shocks, episode: Episode, gap: float) -> float:
    """Of the target itself, where the gap was measured in its odds."""
    history, row = pipeline.history, np.array([episode.first - 1])
    group = history.group[row]
    if not shocks.scale.logged[group[0]]:
        return round(100 * gap, 1)
    before = history.target[row, None]
    bend = pipeline.bend(Paths(row, group, history.time[row, None], history.drivers[row, None]))
    if bend is None or not before.item():
        return round(100 * float(np.expm1(gap)), 1)
    return round(100 * (bend.values(bend.odds(before) * np.exp(gap)) / before - 1).item(), 1)


def describe_events(pipeline: FittedPipeline) -> list[EventEffect]:
    events = pipeline.transform(Events)
    return [_describe(pipeline, events, effect) for effect in events.effects] if events else []


def _describe(pipeline: FittedPipeline, events: Events, effect: Effect) -> EventEffect:
    labels, timeline = pipeline.history.group_labels, pipeline.history.timeline
    assert timeline
    is_factor = np.array(events.scale.logged[:-1]) | (effect.source == "stated")
    percents = (100 * np.where(is_factor, np.expm1(effect.size[:-1] * is_factor), effect.size[:-1])).round(1)
    groups = effect.groups
    chosen = list(range(len(labels))) if groups is None else groups
    varies = effect.source == "learnt" and len(chosen) > 1
    return EventEffect(
        name=effect.name,
        source=effect.source,
        effect_pct=round(float(np.median(percents[chosen])), 1),
        by_group={str(labels[group]): percents[group] for group in chosen} if varies else {},
        periods=[
            (timeline.label(window.first), None if window.last is None else timeline.label(window.last))
            for window in effect.windows
        ],
        groups=None if groups is None else [labels[group] for group in groups],
    )


def unsettled_warnings(shocks: Iterable[Shock]) -> list[Notice]:
    """These go with every answer. They give sizes in percent, since a client may be allowed no actual values."""
    unsettled = [shock for shock in shocks if not shock.settled]
    notices = []
    if jumps := [shock for shock in unsettled if shock.kind != "collapse"]:
        message = (
            f"The series ends on a jump: {_in_words(jumps)}. That may be a slip, a part period or a real change, so "
            "the interval holds both the old path and the new level. Correct it, or declare an event."
        )
        notices.append(Notice("suspect_last_row", message))
    if collapses := [shock for shock in unsettled if shock.kind == "collapse"]:
        message = (
            f"A collapse is not over: {_in_words(collapses)}. "
            "The interval allows for a quick recovery, and for one that stalls."
        )
        notices.append(Notice("recovery_uncertain", message))
    return notices


def _in_words(shocks: list[Shock]) -> str:
    """Series that jumped together share a clause."""
    alike = defaultdict(list)
    for shock in shocks:
        gap = f"{abs(shock.lasting_pct):,.0f}% {'below' if shock.lasting_pct < 0 else 'above'}"
        alike[shock.kind, shock.start, shock.end].append((gap, "" if shock.group is None else f" in {shock.group}"))
    clauses = []
    for (kind, start, end), ((gap, where), *others) in islice(alike.items(), MOST_CLAUSES):
        gaps = listing([f"{gap} its earlier path{where}", *map("".join, others)], MOST_CLAUSES, quoted=False)
        if kind == "collapse":
            clauses.append(f"after the fall of {start}, {end} lies {gaps}")
        else:
            rows = end if start == end else f"since {start}, {end}"
            clauses.append(f"{rows} lies {gaps} (taken as {'passing' if kind == 'outlier' else 'lasting'})")
    return "; ".join(clauses) + ("; the model's card lists more" if len(alike) > MOST_CLAUSES else "")
