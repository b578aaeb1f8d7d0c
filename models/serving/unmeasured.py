"""The doubt about an effect whose error the model has not measured, such as a past event that a scenario repeats."""

import numpy as np

from models.core.schema import Floats

UNMEASURED_DOUBT = 0.4  # of an effect, as one standard deviation: two studies of one effect commonly differ by as much


def unmeasured_shift(value: Floats, without: Floats) -> Floats:
    """One standard deviation of `value`, signed as the effect is. It shrinks as a loss nears the whole."""
    kept = np.divide(value, without, out=np.ones(without.shape), where=value * without > 0)
    return np.asarray(UNMEASURED_DOUBT * (value - without) * np.sqrt(np.minimum(kept, 1)))
