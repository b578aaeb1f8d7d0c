"""Bland and Altman's limits of agreement between predictions and actual values."""

import numpy as np

from models.core.schema import Floats, Frozen

LIMIT = 1.96


class Agreement(Frozen):
    n: int
    bias: float
    """The mean of predicted less actual."""
    deviation: float
    lower: float
    upper: float
    outside: int
    can_fall_outside: bool
    """False for five points or fewer, none of which can lie 1.96 deviations from their own mean."""


@np.errstate(all="ignore")
def bland_altman(actual: Floats, predicted: Floats) -> Agreement | None:
    differences, count = predicted - actual, len(actual)
    if count < 2 or not np.isfinite(deviation := float(differences.std(ddof=1))):
        return None
    bias = float(differences.mean())
    return Agreement(
        n=count,
        bias=bias,
        deviation=deviation,
        lower=bias - LIMIT * deviation,
        upper=bias + LIMIT * deviation,
        outside=int((np.abs(differences - bias) > LIMIT * deviation).sum()),
        can_fall_outside=(count - 1) / count**0.5 > LIMIT,
    )
