"""Forecasts along named scenarios of the drivers, in steps.

1. `future_of` settles which series and times are wanted.
2. `follow_scenario` turns each scenario into a `Trajectory`: its drivers' paths, and the model's answer along them.
3. `_rows` and `_warnings` turn the trajectories into the reply.
"""

from itertools import combinations

import numpy as np

from models.core.errors import Notice, listing
from models.core.schema import Mask
from models.serving.future import Future, future_of
from models.serving.outlook import Forecast, ForecastRow, Outlook
from models.serving.prediction import Predictor
from models.serving.trajectory import Trajectory, follow_scenario
from models.serving.warnings import check_horizon, check_level


@np.errstate(all="ignore")
def forecast(predictor: Predictor, outlook: Outlook) -> Forecast:
    scenarios = outlook.scenarios or {"baseline": {}}
    future = future_of(predictor, outlook, len(scenarios))
    projected = predictor.pipeline.project_drivers(future.origin, future.time)
    trajectories = {
        name: follow_scenario(predictor, future, projected, scenario, outlook) for name, scenario in scenarios.items()
    }
    return Forecast(
        level=outlook.level,
        scenarios={name: _rows(predictor, future, trajectory) for name, trajectory in trajectories.items()},
        warnings=_warnings(predictor, future, trajectories, outlook.level),
    )


def _rows(predictor: Predictor, future: Future, trajectory: Trajectory) -> list[ForecastRow]:
    names, is_new = predictor.history.driver_names, future.is_new
    times, which = np.unique(future.time[is_new], return_inverse=True)
    labels = [future.timeline.label(steps) for steps in times]
    columns = {
        "time": [labels[index] for index in which.tolist()],
        "group": [predictor.model.group_labels[number] for number in future.row_group.tolist()],
        "value": trajectory.value[is_new].tolist(),
        "lower": trajectory.lower[is_new].tolist(),
        "upper": trajectory.upper[is_new].tolist(),
        "drivers": [dict(zip(names, row, strict=True)) for row in trajectory.paths.drivers[is_new].tolist()],
        "driver_sources": [dict(zip(names, row, strict=True)) for row in trajectory.sources[is_new].tolist()],
    }
    return [ForecastRow(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]


def _warnings(predictor: Predictor, future: Future, trajectories: dict[str, Trajectory], level: float) -> list[Notice]:
    calibration = predictor.model.calibration
    visited = np.concatenate([trajectory.paths.drivers[future.is_new] for trajectory in trajectories.values()])
    warnings = [
        *predictor.doubts.about(future.group),
        *check_level(calibration, level),
        *check_horizon(calibration, float(future.elapsed.max())),
        *(notice for trajectory in trajectories.values() for notice in trajectory.warnings),
        *predictor.ranges.check(visited, np.tile(future.row_group, len(trajectories))),
        *_crossings(trajectories, future.is_new),
    ]
    return list(dict.fromkeys(warnings))


def _crossings(trajectories: dict[str, Trajectory], is_new: Mask) -> list[Notice]:
    pairs = []
    for first, second in combinations(trajectories, 2):
        one, other = trajectories[first].value, trajectories[second].value
        apart = is_new & ~np.isclose(one, other, rtol=1e-9, atol=0)
        if (((one > other) & apart).any(axis=1) & ((one < other) & apart).any(axis=1)).any():
            pairs.append(f"{first} and {second}")
    message = f"These scenarios change places over time: {listing(pairs, quoted=False)}."
    return [Notice("scenarios_cross", message)] if pairs else []
