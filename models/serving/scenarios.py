"""Forecasts along named scenarios of the drivers."""

from itertools import combinations

import numpy as np

from models.core.errors import InputError, Notice, listing
from models.core.schema import Floats, Ints, Mask
from models.core.table import name_key
from models.data.panel import Paths
from models.data.paths import SLACK
from models.data.timeline import Timeline
from models.serving.driver_plans import follow_plan, read_time
from models.serving.outlook import Forecast, ForecastRow, Outlook, Scenario
from models.serving.placing import check_reach
from models.serving.prediction import Predictor
from models.serving.warnings import check_horizon, check_level

MAX_FORECAST_CELLS = 2_000_000
"""Scenarios times groups times steps times drivers."""


@np.errstate(all="ignore")
def forecast(predictor: Predictor, outlook: Outlook) -> Forecast:
    model, history = predictor.model, predictor.history
    timeline, calibration, names = model.timeline, model.calibration, history.driver_names
    if timeline is None:
        raise InputError("needs_time", "This model has no time, so it has no future to forecast. Use /predict.")
    scenarios = outlook.scenarios or {"baseline": {}}
    group = _choose_groups(predictor, outlook)
    origin = history.last_rows[group]
    time = _future_times(timeline, history.time[origin], outlook, cells_each=len(scenarios) * (len(names) + 2))
    elapsed = time - history.time[origin, None]
    is_new = np.diff(elapsed, prepend=0) > SLACK
    row_group = np.broadcast_to(group[:, None], time.shape)[is_new]
    labels = [
        (timeline.label(steps), model.group_labels[number])
        for steps, number in zip(time[is_new], row_group, strict=True)
    ]
    impact = {each.driver: each.share for each in model.card.impacts if each.used}
    projected = predictor.pipeline.project_drivers(origin, time)

    warnings = check_level(calibration, outlook.level) + check_horizon(calibration, float(elapsed.max()))
    answers, curves, visited = {}, {}, []
    for title, scenario in scenarios.items():
        plans = _match_plans(predictor, scenario, warnings)
        drivers, sources = projected.copy(), np.full(projected.shape, "projected", dtype=object)
        for name, plan in plans.items():
            column = names.index(name)
            start = history.time[origin], history.drivers[origin, column]
            drivers[..., column], sources[..., column] = follow_plan(name, plan, timeline, *start, time)
        # Projecting adds error in proportion to how much of the model's response rests on the projected drivers.
        unplanned = sum(share for name, share in impact.items() if name not in plans) / (sum(impact.values()) or 1)
        scale = np.hypot(calibration.scale, unplanned * calibration.projection_scale)[group, None]
        values = predictor.pipeline.predict(Paths(origin, group, time, drivers)).value
        finished = predictor.finish(values, calibration.widen(calibration.multiplier(outlook.level) * scale, elapsed))
        visited.append(drivers[is_new])
        curves[title] = finished[0]
        cells = (array[is_new].tolist() for array in (*finished, drivers, sources))
        answers[title] = [
            ForecastRow(
                time=when,
                group=label,
                value=value,
                lower=lower,
                upper=upper,
                drivers=dict(zip(names, used, strict=True)),
                driver_sources=dict(zip(names, whence, strict=True)),
            )
            for (when, label), value, lower, upper, used, whence in zip(labels, *cells, strict=True)
        ]
    warnings += predictor.ranges.check(np.concatenate(visited), np.tile(row_group, len(visited)))
    warnings += _crossings(curves, is_new)
    return Forecast(level=outlook.level, scenarios=answers, warnings=list(dict.fromkeys(warnings)))


def _choose_groups(predictor: Predictor, outlook: Outlook) -> Ints:
    if outlook.groups is None:
        return np.arange(len(predictor.model.group_labels))
    if predictor.card.group is None:
        raise InputError("unknown_group", "This model has one series and no groups.")
    return np.array(list(dict.fromkeys(predictor.groups.numbers(outlook.groups, must_be_known=True))))


def _future_times(timeline: Timeline, last: Floats, outlook: Outlook, cells_each: int) -> Floats:
    """Whole steps after each series' last row, ending exactly at `until`, as (series, points)."""
    end = last + (outlook.rounds or 0)
    if outlook.until is not None:
        end = np.full(len(last), read_time(timeline, outlook.until))
        if timeline.is_dated and len(str(outlook.until)) <= len("2030-06") and timeline.step <= 1:
            end = last + np.floor(end - last + SLACK)  # a bare year or month means each step up to its end
        if (end - last).max() < SLACK:
            raise InputError("until_in_history", f"`until` must come after {timeline.label(last.min())}, the last row.")
    points = float(np.ceil((end - last).max() - SLACK))
    check_reach(points, len(last), timeline.name)
    if (cells := int(points) * len(last) * cells_each) > MAX_FORECAST_CELLS:
        message = (
            f"The answer would hold {cells:,} numbers; the limit is {MAX_FORECAST_CELLS:,}. Ask for fewer `groups`."
        )
        raise InputError("request_too_large", message)
    return np.minimum(last[:, None] + np.arange(1, points + 1), np.maximum(end, last)[:, None])


def _match_plans(predictor: Predictor, scenario: Scenario, warnings: list[Notice]) -> Scenario:
    features = {name_key(name): name for name in predictor.card.features}
    unused = {name_key(name) for name in predictor.model.unused_columns} - {name_key(predictor.card.target)}
    if unknown := [name for name in scenario if name_key(name) not in features.keys() | unused]:
        message = f"Unknown: {listing(unknown)}. The model's drivers are {listing(features.values(), 20) or 'none'}."
        raise InputError("unknown_driver", message, columns=unknown)
    if len(set(map(name_key, scenario))) < len(scenario):
        raise InputError("column_repeated", "A scenario gives one driver twice, in two spellings.")
    if ignored := [name for name in scenario if name_key(name) in unused]:
        warnings.append(
            Notice("driver_not_used", f"The model does not read {listing(ignored)}, so it changes nothing.")
        )
    return {features[name_key(name)]: plan for name, plan in scenario.items() if name_key(name) in features}


def _crossings(curves: dict[str, Floats], is_new: Mask) -> list[Notice]:
    pairs = []
    for (first, one), (second, other) in combinations(curves.items(), 2):
        apart = is_new & ~np.isclose(one, other, rtol=1e-9, atol=0)
        if (((one > other) & apart).any(axis=1) & ((one < other) & apart).any(axis=1)).any():
            pairs.append(f"{first} and {second}")
    return (
        [Notice("scenarios_cross", f"These scenarios change places over time: {listing(pairs, quoted=False)}.")]
        if pairs
        else []
    )
