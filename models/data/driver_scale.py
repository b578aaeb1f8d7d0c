"""Drivers measured without units, so that a coefficient on them is an elasticity."""

from functools import cached_property
from typing import Self

import numpy as np

from models.core.schema import Array, Floats, Frozen, Mask


class DriverScale(Frozen):
    """A driver that was always positive is measured by its logarithm, any other in multiples of its mean size."""

    logged: list[bool]
    unit: Array
    """Half the least value, or the mean size."""

    @classmethod
    def of(cls, drivers: Floats) -> Self:
        least, size = drivers.min(axis=0), np.abs(drivers).mean(axis=0)
        return cls(logged=(least > 0).tolist(), unit=np.where(least > 0, least / 2, np.where(size > 0, size, 1)))

    @cached_property
    def is_logged(self) -> Mask:
        return np.array(self.logged, dtype=bool)

    def levels(self, drivers: Floats) -> Floats:
        multiples = drivers / self.unit
        if all(self.logged) and multiples.min(initial=1) >= 1:
            return np.log(multiples)
        # Below one unit the logarithm is mirrored, so that zero and less stay finite and in order.
        excess = multiples - 1
        return np.where(self.is_logged, np.copysign(np.log1p(np.abs(excess)), excess), multiples)
