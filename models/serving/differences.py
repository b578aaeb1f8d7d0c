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

UNMEASURED_DOUBT = 0.4  # of an effect, as one standard deviation: two studies of one effect commonly differ by as much

_ASSUMED = Notice(
    "difference_doubt_assumed",
    f"Part of this gap rests on an effect whose doubt the model has not measured. "
    f"It is taken as {UNMEASURED_DOUBT:.0%} of that effect.",
)


def gap_shifts(predictor: Predictor, one: Trajectory, other: Trajectory) -> tuple[Floats, list[Notice]]:
    """(series, points, sources): how the gap moves when each source of doubt is one standard deviation out."""
    elasticities, unmeasured = predictor.card.elasticities, _unmeasured_gap(predictor, one, other)
    shifts = UNMEASURED_DOUBT * unmeasured[..., None]
    if elasticities:
        in_logs = response_sd(predictor.pipeline, elasticities, one.paths, other.paths)
        shifts = np.concatenate([one.value[..., None] * in_logs, shifts], axis=-1)
    return shifts, [_ASSUMED] if unmeasured.any() else []


def gap_interval(gap: Floats, shifts: Floats, level: float) -> tuple[Floats, Floats, Floats]:
    reach = NormalDist().inv_cdf((1 + level) / 2) * np.linalg.norm(shifts, axis=-1)
    return gap, gap - reach, gap + reach


def _unmeasured_gap(predictor: Predictor, one: Trajectory, other: Trajectory) -> Floats:
    """The part of the gap that comes from learnt events and from drivers with no elasticity. Stated sizes are exact."""
    has_none = ~np.isin(predictor.history.driver_names, [each.driver for each in predictor.card.elasticities])
    drivers = np.where(has_none, other.paths.drivers, one.paths.drivers)
    events = (
        *(event for event in one.paths.events if event.log_factor is not None),
        *(event for event in other.paths.events if event.log_factor is None),
    )
    if set(events) == set(one.paths.events) and np.array_equal(drivers, one.paths.drivers):
        return np.zeros(one.value.shape)
    without = predictor.pipeline.predict(replace(one.paths, drivers=drivers, events=events)).value
    # A loss cannot pass the whole, so its doubt shrinks as it nears that.
    kept = np.divide(one.value, without, out=np.ones(without.shape), where=one.value * without > 0)
    return np.asarray((one.value - without) * np.sqrt(np.minimum(kept, 1)))
