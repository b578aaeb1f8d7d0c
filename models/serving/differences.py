"""How far one scenario's gap to another may be out.

A bad year would hit both alike, so it is no part of the gap's error. What is left is the doubt about how strongly the
target answers its drivers. That doubt is the same in every series and at every time, so it does not average out: each
independent source of it is carried as a signed shift, which is summed like the values before the sources are combined.
"""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from models.core.errors import Notice
from models.core.schema import Floats
from models.explain.doubt import response_sd
from models.serving.prediction import Predictor
from models.serving.trajectory import Trajectory
from models.serving.unmeasured import UNMEASURED_DOUBT, unmeasured_shift

_ASSUMED = Notice(
    "difference_doubt_assumed",
    f"Part of this gap rests on an effect whose doubt the model has not measured. "
    f"It is taken as {UNMEASURED_DOUBT:.0%} of that effect.",
)


def gap_shifts(predictor: Predictor, one: Trajectory, other: Trajectory) -> tuple[Floats, list[Notice]]:
    """(series, points, sources): how the gap moves when each source of doubt is one standard deviation out."""
    elasticities, unmeasured = predictor.card.elasticities, _unmeasured_part(predictor, one, other)
    shifts = unmeasured[..., None]
    if elasticities:
        in_logs = response_sd(predictor.pipeline, elasticities, one.paths, other.paths)
        shifts = np.concatenate([one.value[..., None] * in_logs, shifts], axis=-1)
    return shifts, [_ASSUMED] if unmeasured.any() else []


def gap_interval(gap: Floats, shifts: Floats, level: float) -> tuple[Floats, Floats, Floats]:
    reach = NormalDist().inv_cdf((1 + level) / 2) * np.linalg.norm(shifts, axis=-1)
    return gap, gap - reach, gap + reach


def _unmeasured_part(predictor: Predictor, one: Trajectory, other: Trajectory) -> Floats:
    """The shift that comes from learnt events, and from drivers with no elasticity. Stated sizes are exact."""
    has_none = ~np.isin(predictor.history.driver_names, [each.driver for each in predictor.card.elasticities])
    drivers = np.where(has_none, other.paths.drivers, one.paths.drivers)
    events = (
        *(event for event in one.paths.events if event.log_factor is not None),
        *(event for event in other.paths.events if event.log_factor is None),
    )
    same_events = len(events) == len(one.paths.events) and all(event in events for event in one.paths.events)
    if same_events and np.array_equal(drivers, one.paths.drivers):
        return np.zeros(one.value.shape)
    without = predictor.pipeline.predict(replace(one.paths, drivers=drivers, events=events)).value
    return unmeasured_shift(one.value, without)
