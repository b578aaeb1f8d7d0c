"""One scenario, followed step by step: its drivers' paths, and the model's answer along them."""

from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.core.errors import InputError, Notice, listing
from models.core.schema import Floats
from models.core.table import name_key
from models.data.panel import Paths
from models.explain.contributions import contributions
from models.explain.doubt import response_sd
from models.serving.driver_plans import follow_plan
from models.serving.future import Future
from models.serving.group_plans import keep_sums_in_step, split_plan
from models.serving.outlook import Outlook, Scenario
from models.serving.prediction import Predictor
from models.serving.switch_plans import numbered, plan_events, stepwise
from models.serving.unmeasured import unmeasured_shift
from models.transforms.events import Events
from models.transforms.season.transform import Season

STEPWISE_SHARE = 0.8  # a driver that stood still in more of its rows than this moves in steps


@dataclass(frozen=True)
class Trajectory:
    """Totals, sums, differences and fare plans are all made from these (series, points) arrays."""

    paths: Paths
    sources: NDArray[Any]  # where each of `paths.drivers` came from
    value: Floats
    lower: Floats
    upper: Floats
    warnings: list[Notice]
    contributions: dict[str, Floats] = field(default_factory=dict)


def follow_scenario(
    predictor: Predictor, future: Future, projected: Floats, scenario: Scenario, outlook: Outlook
) -> Trajectory:
    warnings: list[Notice] = []
    events = plan_events(predictor, future, scenario)
    plans = _match_plans(predictor, {name: plan for name, plan in scenario.items() if not plan.event}, warnings)
    drivers, sources = _plan_drivers(predictor, future, projected, plans)
    uneventful = drivers.copy() if events else drivers
    for event in events:
        if event.name in predictor.history.driver_names:
            column = predictor.history.driver_names.index(event.name)
            mine = slice(None) if event.groups is None else np.isin(future.group, event.groups)
            drivers[mine, :, column] = event.holds(future.group[mine, None], future.time[mine])
            sources[mine, :, column] = "given"
    paths = Paths(future.origin, future.group, future.time, drivers, events)
    forecast = predictor.pipeline.predict(paths)
    widths = _widths(predictor, future, sources, outlook.level)
    deviations = NormalDist().inv_cdf((1 + outlook.level) / 2)
    if plans and predictor.card.elasticities:
        widths = np.hypot(widths, deviations * _departure_sd(predictor, paths, projected, forecast.value))
    value, lower, upper = predictor.finish(paths, forecast.value, widths, outlook.level)
    if len(stated := tuple(event for event in events if event.log_factor is not None)) < len(events):
        without = predictor.pipeline.predict(replace(paths, drivers=uneventful, events=stated)).value
        reach = deviations * unmeasured_shift(value, without)
        lower = predictor.pipeline.hold(value - np.hypot(value - lower, reach), paths)
        upper = predictor.pipeline.hold(value + np.hypot(upper - value, reach), paths)
    parts = contributions(predictor.pipeline, paths) if outlook.explain else {}
    return Trajectory(paths, sources, value, lower, upper, warnings, parts)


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


def _plan_drivers(
    predictor: Predictor, future: Future, projected: Floats, plans: Scenario
) -> tuple[Floats, NDArray[Any]]:
    history = predictor.history
    drivers, sources = projected.copy(), np.full(projected.shape, "projected", dtype=object)
    for name, plan in plans.items():
        column = history.driver_names.index(name)
        for series, part in split_plan(predictor, future, name, plan):
            start = future.last_time[series], history.drivers[future.origin[series], column]
            part = numbered(name, part, history.categories.get(name))
            values, whence = follow_plan(name, part, future.timeline, *start, future.time[series])
            if part.growth_pct is not None and (season := predictor.pipeline.transform(Season)):
                values = season.in_season(name, values, future.group[series], start[0], future.time[series])
            if _moves_in_steps(predictor, name):
                is_between = whence == "interpolated"
                values, whence = stepwise(values, is_between, start[1]), np.where(is_between, "held", whence)
            drivers[series, :, column], sources[series, :, column] = values, whence
    keep_sums_in_step(predictor, future, drivers, sources)
    return drivers, sources


def _moves_in_steps(predictor: Predictor, name: str) -> bool:
    """A switch does. So does a fare that always has: whoever gives next January's does not mean it to creep up."""
    history = predictor.history
    if name in history.switches and predictor.pipeline.transform(Events):
        return True
    if not any(each.driver == name and each.role == "fare" for each in predictor.card.elasticities):
        return False
    changes = np.diff(history.drivers[:, history.driver_names.index(name)])[history.position[1:] > 0]
    return bool((changes == 0).mean() > STEPWISE_SHARE)


def _widths(predictor: Predictor, future: Future, sources: NDArray[Any], level: float) -> Floats:
    """Projecting adds error in proportion to how much of the model's response rests on the projected drivers."""
    calibration = predictor.model.calibration
    impact = {each.driver: each.share for each in predictor.card.impacts if each.used}
    shares = np.array([impact.get(name, 0.0) for name in predictor.history.driver_names])
    unplanned = (sources[:, 0] == "projected") @ shares / (shares.sum() or 1)
    scale = np.hypot(calibration.scale[future.group], unplanned * calibration.projection_scale[future.group])
    return calibration.widen(
        calibration.multiplier(level) * scale[:, None], future.group[:, None], future.time, future.elapsed
    )


def _departure_sd(predictor: Predictor, paths: Paths, projected: Floats, value: Floats) -> Floats:
    """The doubt that the elasticities add where drivers leave their projections, in the calibration's units."""
    shifts = response_sd(predictor.pipeline, predictor.card.elasticities, paths, replace(paths, drivers=projected))
    in_logs: Floats = np.linalg.norm(shifts, axis=-1)
    calibration = predictor.model.calibration
    return in_logs if calibration.in_logs or calibration.seasonal else in_logs * np.abs(value)
