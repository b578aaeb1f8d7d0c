"""Scenarios from a table of drivers' paths, as agencies publish their projections.

The table has the model's time and any of its drivers, and may have its group and a column `scenario`. An empty
driver's cell is a gap to interpolate. An empty group or scenario means all of them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from models.core.errors import InputError, Notice, listing
from models.core.table import Cell, Column, Table, name_key
from models.data.cells import label_key
from models.data.paths import SLACK
from models.data.timeline import Timeline
from models.serving.future import Future
from models.serving.outlook import BASELINE, MAX_SCENARIOS, DriverPlan, Scenario
from models.serving.prediction import Predictor
from models.serving.trajectory import Trajectory

SCENARIO = "scenario"
OTHER_BASE = 0.05  # a projection that starts further than this from the history is in other units, or out of date

_Path = dict[str, Any]
"""A driver's figures by time."""
_Paths = dict[tuple[str | None, str], dict[int | None, _Path]]
"""By scenario and driver, then by group number. None stands for all."""


def read_scenarios(
    predictor: Predictor, timeline: Timeline, table: Table, given: Mapping[str, Scenario]
) -> tuple[dict[str, Scenario], list[Notice]]:
    """The table's scenarios, then the request's. Where both plan a driver of one scenario, the request's plan holds."""
    card = predictor.card
    columns = {name_key(column.name): column for column in table.columns}
    time, group = (name and columns.pop(name_key(name), None) for name in (timeline.name, card.group))
    if not time and timeline.parts and all(name_key(name) in columns for name in timeline.parts.columns):
        parts = [columns.pop(name_key(name)).values for name in timeline.parts.columns]
        time = Column(timeline.name, "date", timeline.parts.join_all(parts))
    drivers = {name: columns.pop(name_key(name)) for name in card.features if name_key(name) in columns}
    named = columns.pop(SCENARIO, None)
    if not time or not drivers:
        message = (
            f"A scenario table needs the column {timeline.name!r} and one of the model's drivers: "
            f"{listing(card.features, 20) or 'it has none'}. This one has {listing(c.name for c in table.columns)}."
        )
        raise InputError("missing_column", message, columns=card.features if time else [timeline.name])
    warnings = _check_columns(predictor, list(drivers.values()), list(columns.values()))
    numbers = _number_groups(predictor, group, warnings) if group else [None] * table.n_rows
    names = _scenario_names(named, given) if named else [None] * table.n_rows
    paths = _collect(time, numbers, names, drivers)
    warnings += _check_bases(predictor, timeline, paths)

    titles = list(dict.fromkeys([*filter(None, names), *given])) or [BASELINE]
    if len(titles) > MAX_SCENARIOS:
        raise InputError("request_too_large", f"There are {len(titles):,} scenarios; the limit is {MAX_SCENARIOS}.")
    scenarios = {}
    for title in titles:
        own = given.get(title, {})
        plans = {
            name: _plan(predictor, by_group)
            for name in drivers
            if name_key(name) not in map(name_key, own)
            and (by_group := paths.get((None, name), {}) | paths.get((title, name), {}))
        }
        scenarios[title] = plans | own
    return scenarios, warnings


def check_length(
    predictor: Predictor, future: Future, trajectories: Mapping[str, Trajectory], given: Mapping[str, Scenario]
) -> list[Notice]:
    """A population that stops growing because its table ran out is seldom what anyone meant."""
    history, is_last = predictor.history, future.time == future.time.max()
    held = dict.fromkeys(
        name
        for title, trajectory in trajectories.items()
        for name, sources in zip(history.driver_names, trajectory.sources[is_last].T, strict=True)
        if "held" in sources and name not in history.switches
        if name_key(name) not in map(name_key, given.get(title, {}))
    )
    message = f"The scenario table ends before the forecast does, so its last figure is held for {listing(held)}."
    return [Notice("scenario_table_ends", message)] if held else []


def _check_columns(predictor: Predictor, drivers: list[Column], others: list[Column]) -> list[Notice]:
    """Text, such as a source or a note, is passed over. Figures under an unknown name may be a misspelt driver."""
    for column in drivers:
        if name_key(column.name) in map(name_key, predictor.card.categories):
            continue
        if rows := [row for row, cell in enumerate(column.values, 1) if isinstance(cell, str)]:
            message = f"{column.name!r} in the scenario table must hold numbers."
            raise InputError("not_a_number", message, rows=rows, columns=[column.name])
    unused = set(map(name_key, predictor.model.unused_columns))
    figures = [column.name for column in others if column.is_numeric]
    if unknown := [name for name in figures if name_key(name) not in unused]:
        message = f"Unknown: {listing(unknown)}. The model's drivers are {listing(predictor.card.features, 20)}."
        raise InputError("unknown_driver", message, columns=unknown)
    message = f"The model does not read {listing(figures)}, so it changes nothing."
    return [Notice("driver_not_used", message)] if figures else []


def _number_groups(predictor: Predictor, column: Column, warnings: list[Notice]) -> list[int | None]:
    """A table may cover more regions than the model. But if it also lacks one, a name is likely to be misspelt."""
    found = predictor.groups.numbers(column.values, must_be_known=False).tolist()
    numbers = [None if cell is None else number for cell, number in zip(column.values, found, strict=True)]
    unknown = dict.fromkeys(cell for cell, number in zip(column.values, numbers, strict=True) if number == -1)
    covered = {*numbers, *(each.group for each in predictor.aggregates)}
    lacking = [label for number, label in enumerate(predictor.model.group_labels) if number not in covered]
    if unknown and lacking:
        message = f"The model has no {column.name} {listing(unknown)}, and the scenario table lacks {listing(lacking)}."
        rows = [row for row, number in enumerate(numbers, 1) if number == -1]
        raise InputError("unknown_group", message, rows=rows, columns=[column.name])
    if unknown:
        message = (
            f"The model has no {column.name} {listing(unknown)}, so those rows of the scenario table are not read."
        )
        warnings.append(Notice("unknown_group", message))
    return numbers


def _scenario_names(column: Column, given: Mapping[str, Scenario]) -> list[str | None]:
    """Spellings that differ only in case or padding are one scenario."""
    spelt = {label_key(name): name for name in given}
    cells = dict.fromkeys(cell for cell in column.values if cell is not None)
    names = {cell: spelt.setdefault(label_key(cell), str(cell).strip()) for cell in cells}
    return [None if cell is None else names[cell] for cell in column.values]


def _collect(
    time: Column, numbers: Sequence[int | None], names: Sequence[str | None], drivers: dict[str, Column]
) -> _Paths:
    paths: _Paths = defaultdict(lambda: defaultdict(dict))
    for driver, column in drivers.items():
        for row, (when, number, name, cell) in enumerate(zip(time.values, numbers, names, column.values, strict=True)):
            if cell is None or number == -1:
                continue
            if when is None:
                message = f"Row {row + 1} of the scenario table has no {time.name!r}."
                raise InputError("missing_value", message, rows=[row + 1], columns=[time.name])
            if paths[name, driver][number].setdefault(str(when), cell) != cell:
                message = (
                    f"The scenario table has two figures for {driver!r} in {when}. "
                    f"Tell its rows apart by the model's group, or by a column {SCENARIO!r}."
                )
                raise InputError("repeated_time", message, rows=[row + 1], columns=[driver])
    return paths


def _plan(predictor: Predictor, by_group: dict[int | None, _Path]) -> DriverPlan:
    """Built without validation: the table was checked, and its size has the datasets' limit."""
    if by_group.keys() == {None}:
        return DriverPlan.model_construct(values=by_group[None])
    labels = predictor.model.group_labels
    paths = {str(label): by_group.get(number) or by_group.get(None) for number, label in enumerate(labels)}
    return DriverPlan.model_construct(values={label: path for label, path in paths.items() if path})


def _check_bases(predictor: Predictor, timeline: Timeline, paths: _Paths) -> list[Notice]:
    """A table that overlaps the history should agree with it, or the first step ahead is a jump that nobody meant."""
    history, labels, read = predictor.history, predictor.model.group_labels, cache(timeline.end)
    faults: dict[str, Cell] = {}
    for (_, driver), by_group in paths.items():
        for number, path in by_group.items() if driver not in history.switches else ():
            row = history.last_rows[number or 0]
            times, figures = np.array(sorted((read(time), figure) for time, figure in path.items())).T
            seen = history.drivers[row, history.driver_names.index(driver)]
            overlaps = (
                times[0] - SLACK < history.time[row] < times[-1] + SLACK
                and (np.abs(times - history.time[row]) < 1).any()
            )
            if overlaps and abs(np.interp(history.time[row], times, figures) - seen) > OTHER_BASE * abs(seen):
                faults[driver if number is None else f"{driver} ({labels[number]})"] = None
    message = (
        f"The scenario table is more than {OTHER_BASE:.0%} from the history at its last row, so the forecast starts "
        f"with a jump. Check the units and the base year of: {listing(faults, quoted=False)}."
    )
    return [Notice("scenario_base_differs", message)] if faults else []
