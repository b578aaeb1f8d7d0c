"""How far one scenario's gap to another may be out.

A bad year would hit both alike, so it is no part of the gap's error. What is left is the doubt about how strongly the
target answers its drivers. That doubt is the same in every series and at every time, so it does not average out: each
independent source of it is carried as a signed shift, which is summed like the values before the sources are combined.
"""

from statistics import NormalDist

import numpy as np

from models.core.errors import Notice
from models.core.schema import Floats
from models.serving.prediction import Predictor
from models.serving.trajectory import Trajectory

ASSUMED_DOUBT = 0.5  # of an effect, as one standard deviation: two tables' elasticities commonly differ by as much

_ASSUMED = Notice(
    "difference_doubt_assumed",
    f"This model holds no measure of its elasticities' doubt, so it is taken as {ASSUMED_DOUBT:.0%} of their effect. "
    "Train it again to measure it.",
)


def gap_shifts(predictor: Predictor, one: Trajectory, other: Trajectory) -> tuple[Floats, list[Notice]]:
    """(series, points, sources): how the gap moves when each source of doubt is one standard deviation out."""
    gap = one.value - other.value
    return ASSUMED_DOUBT * gap[..., None], [_ASSUMED] if gap.any() else []


def gap_interval(gap: Floats, shifts: Floats, level: float) -> tuple[Floats, Floats, Floats]:
    reach = NormalDist().inv_cdf((1 + level) / 2) * np.linalg.norm(shifts, axis=-1)
    return gap, gap - reach, gap + reach
