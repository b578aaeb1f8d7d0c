"""Forecasts along named scenarios of the drivers, in steps.

1. `future_of` settles which series and times are wanted.
2. `follow_scenario` turns each scenario into a `Trajectory`: its drivers' paths, and the model's answer along them.
3. A `Ledger` says which of those points add up to each row of the reply.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, compress
from typing import Any

import numpy as np

from models.core.errors import InputError, Notice, listing
from models.core.schema import Floats, Mask
from models.core.table import Table, name_key
from models.evaluation.scores import finite_or_none
from models.explain.doubt import untold
from models.serving.differences import gap_interval, gap_shifts
from models.serving.future import Future, future_of, timeline_of
from models.serving.outlook import BASELINE, DifferenceRow, ForecastRow, Outlook, Scenario, ScenarioForecasts, TotalRow
from models.serving.prediction import Predictor
from models.serving.scenario_table import check_length, read_scenarios
from models.serving.tally import Ledger, Tally
from models.serving.trajectory import Trajectory, follow_scenario
from models.serving.warnings import check_horizon, check_level
from models.transforms.per_head import PerHead
from models.transforms.season.transform import SEASON

CLEAR_GAP = 0.005  # scenarios closer than this share are level, whichever is above


@np.errstate(all="ignore")
def forecast(predictor: Predictor, outlook: Outlook, scenario_table: Table | None = None) -> ScenarioForecasts:
    scenarios, warnings = outlook.scenarios or {BASELINE: {}}, list[Notice]()
    if scenario_table is not None:
        scenarios, warnings = read_scenarios(predictor, timeline_of(predictor), scenario_table, outlook.scenarios)
    against = None if outlook.against is None else _find_scenario(outlook.against, scenarios)
    future = future_of(predictor, outlook, len(scenarios))
    ledger = Ledger(predictor, future, totals=outlook.totals)
    projected = predictor.pipeline.project_drivers(future.origin, future.time)
    trajectories = {
        name: follow_scenario(predictor, future, projected, scenario, outlook) for name, scenario in scenarios.items()
    }
    if scenario_table is not None:
        warnings += check_length(predictor, future, trajectories, outlook.scenarios)
    differences = None if against is None else _differences(ledger, trajectories, against, outlook.level, warnings)
    warnings += [
        *trajectory_warnings(predictor, future, list(trajectories.values()), outlook.level),
        *ledger.warnings(),
    ]
    return ScenarioForecasts(
        level=outlook.level,
        scenarios={name: _rows(ledger.by_series, each) for name, each in trajectories.items()},
        totals={name: _totals(ledger.total, each) for name, each in trajectories.items()} if outlook.totals else None,
        differences=differences,
        warnings=list(dict.fromkeys([*warnings, *_crossings(trajectories, future.is_new)])),
    )


def _find_scenario(name: str, scenarios: dict[str, Scenario]) -> str:
    found = name if name in scenarios else {name_key(each): each for each in scenarios}.get(name_key(name))
    if found is None:
        raise InputError("unknown_scenario", f"`against` is {name!r}, and the scenarios are {listing(scenarios)}.")
    return found


def _rows(tally: Tally, trajectory: Trajectory) -> list[ForecastRow]:
    names, is_new = tally.ledger.predictor.history.driver_names, tally.ledger.future.is_new
    drivers, sources = tally.mean(trajectory.paths.drivers), trajectory.sources[is_new][tally.last_cell]
    cells = drivers.astype(object)
    for name, labels in tally.ledger.predictor.card.categories.items():
        numbers = trajectory.paths.drivers[is_new][tally.last_cell, names.index(name)]
        cells[:, names.index(name)] = np.array(labels, dtype=object)[numbers.astype(np.intp)]
    columns: dict[str, Any] = {
        "group": tally.group,
        "actual": tally.actual,
        "drivers": [dict(zip(names, row, strict=True)) for row in cells.tolist()],
        "driver_sources": [dict(zip(names, row, strict=True)) for row in sources.tolist()],
        **_contributions(tally, trajectory),
    }
    interval = tally.interval(trajectory)
    if per_head := tally.ledger.predictor.pipeline.transform(PerHead):
        columns["per_1000"] = (1000 * interval[0] / drivers[:, names.index(per_head.driver)]).tolist()
    return [ForecastRow(**row) for row in _records(tally, interval, columns)]


def _contributions(tally: Tally, trajectory: Trajectory) -> dict[str, list[dict[str, float]]]:
    if not trajectory.contributions:
        return {}
    amounts = tally.add(np.stack(list(trajectory.contributions.values()), axis=-1))
    if periods := tally.ledger.future.periods:
        # The steps' parts start from the last step, and a sum's should start from the last whole period. What lies
        # between those is mostly season, of which a whole year has none.
        names, change = list(trajectory.contributions), tally.interval(trajectory)[0] - tally.last_whole_period()
        season = names.index(SEASON) if SEASON in names else 0
        amounts[:, season] += np.nan_to_num(change - amounts.sum(axis=1))
        if periods.name == "year" and season:
            amounts[:, 0], amounts[:, season] = amounts[:, 0] + amounts[:, season], 0  # the trend comes first
    return {"contributions": [dict(zip(trajectory.contributions, row, strict=True)) for row in amounts.tolist()]}


def _totals(tally: Tally, trajectory: Trajectory) -> list[TotalRow]:
    ledger, interval = tally.ledger, tally.interval(trajectory)
    columns: dict[str, Any] = {"actual": tally.actual, **_contributions(tally, trajectory)}
    if per_head := ledger.predictor.pipeline.transform(PerHead):
        heads = trajectory.paths.drivers[..., ledger.predictor.history.driver_names.index(per_head.driver)]
        rates = 1000 * interval[0] / tally.mean_total(heads)
        columns["per_1000"] = finite_or_none(rates)
    return [TotalRow(**row) for row in _records(tally, interval, columns)]


def _differences(
    ledger: Ledger, trajectories: dict[str, Trajectory], against: str, level: float, warnings: list[Notice]
) -> dict[str, list[DifferenceRow]]:
    """The groups' rows, then the total's."""
    base, differences = trajectories[against], {}
    has_total = ledger.with_totals and ledger.predictor.card.group is not None
    for name, trajectory in trajectories.items():
        if name == against:
            continue
        shifts, notices = gap_shifts(ledger.predictor, trajectory, base)
        warnings += notices
        differences[name] = [
            DifferenceRow(**row)
            for tally in (ledger.by_series, *([ledger.total] if has_total else []))
            for interval in [gap_interval(tally.add(trajectory.value - base.value), tally.add(shifts), level)]
            for row in _records(tally, interval, {"group": tally.group})
        ]
    return differences


def _records(tally: Tally, interval: Sequence[Floats], more: dict[str, Any]) -> Iterator[dict[str, Any]]:
    value, lower, upper = (side.tolist() for side in interval)
    columns = {"time": tally.time, "value": value, "lower": lower, "upper": upper, **more}
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def trajectory_warnings(
    predictor: Predictor, future: Future, trajectories: list[Trajectory], level: float
) -> list[Notice]:
    calibration = predictor.model.calibration
    # A projection only carries a driver on as it has gone, so the horizon's warning says all that there is to say.
    last = predictor.history.drivers[future.origin, None]
    planned = [np.where(each.sources == "projected", last, each.paths.drivers) for each in trajectories]
    moves = np.any([(drivers != last).any(axis=(0, 1)) for drivers in planned], axis=0)
    visited = np.concatenate([drivers[future.is_new] for drivers in planned])
    return [
        *predictor.doubts.about(future.group),
        *check_level(calibration, level),
        *check_horizon(calibration, float(future.elapsed.max())),
        *(notice for trajectory in trajectories for notice in trajectory.warnings),
        *untold(predictor.card.elasticities, list(compress(predictor.history.driver_names, moves))),
        *predictor.ranges.check(visited, np.tile(future.row_group, len(trajectories))),
    ]


def _crossings(trajectories: dict[str, Trajectory], is_new: Mask) -> list[Notice]:
    pairs = []
    for first, second in combinations(trajectories, 2):
        if trajectories[first].paths.events != trajectories[second].paths.events:
            continue  # an event that comes and goes is meant to cross the others
        one, other = trajectories[first].value, trajectories[second].value
        apart = is_new & ~np.isclose(one, other, rtol=CLEAR_GAP, atol=0)
        if (((one > other) & apart).any(axis=1) & ((one < other) & apart).any(axis=1)).any():
            pairs.append(f"{first} and {second}")
    message = f"These scenarios change places over time: {listing(pairs, quoted=False)}."
    return [Notice("scenarios_cross", message)] if pairs else []
