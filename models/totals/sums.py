"""Sums of forecasts, and how far they may be out.

Adding the bounds up would take all errors to move as one, and adding their squares would take them to be independent.
Real errors lie between, and are modelled as variance components (as in a two-way random effects model). Each error has
a part that lasts and a part that is noise of its own step, and each part is partly common to all series. A sum's
variance then needs four passes over its terms, and no covariance matrix.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field

from models.core.schema import Floats, Frozen, Ints
from models.data.paths import SLACK
from models.data.timeline import Timeline

USUAL_CORRELATION = 0.4  # regions and modes share an economy; published transport tables mostly give 0.1 to 0.7


class ErrorCorrelation(Frozen):
    between_series: float = Field(ge=0, le=1)
    noise_steps: float = Field(ge=0, le=1e6)
    """How many steps ahead the lasting part of the error has grown as large as the noise."""

    @classmethod
    def usual(cls, timeline: Timeline | None) -> Self:
        """Before any backtest. The finer the steps, the more of one step's error is weather and chance."""
        return cls(
            between_series=USUAL_CORRELATION, noise_steps=min(timeline.steps_per_year if timeline else 1, 366) ** 0.5
        )

    def lasting_share(self, elapsed: Floats) -> Floats:
        steps = np.maximum(elapsed, 1)
        return steps / (steps + self.noise_steps)


@dataclass(frozen=True)
class Cells:
    """What is to be added up: series at times."""

    group: Ints
    time: Floats
    elapsed: Floats
    """Steps since the series' last known row; 0 or less for an actual value."""

    @cached_property
    def tick(self) -> Ints:
        """Equal times share a number, and later times have larger ones."""
        return np.unique(np.round(self.time / SLACK / 10), return_inverse=True)[1]


@dataclass(frozen=True)
class Sums:
    """`count` sums of cells. Each term says that one cell is in one sum, and a cell may be in several."""

    cells: Cells
    cell: Ints  # (terms,)
    sum: Ints  # (terms,)
    count: int

    @classmethod
    def by(cls, cells: Cells, key: Ints) -> Self:
        """One sum for each distinct key, in the keys' order."""
        keys, number = np.unique(key, return_inverse=True)
        return cls(cells, np.arange(len(key)), number, len(keys))

    def add(self, values: Floats) -> Floats:
        """From (cells,) to (sums,), or from (cells, columns) to (sums, columns)."""
        if values.ndim == 1:
            return np.bincount(self.sum, values[self.cell], self.count).astype(float, copy=False)
        return np.reshape([self.add(column) for column in values.T], (-1, self.count)).T

    def interval(
        self, value: Floats, lower: Floats, upper: Floats, correlation: ErrorCorrelation
    ) -> tuple[Floats, Floats, Floats]:
        """Each side is summed by itself, so lopsided intervals give a lopsided one."""
        if np.array_equal(self.sum, np.arange(self.count)):
            return value[self.cell], lower[self.cell], upper[self.cell]
        total = self.add(value)
        return total, total - self.spread(value - lower, correlation), total + self.spread(upper - value, correlation)

    def spread(self, spreads: Floats, correlation: ErrorCorrelation) -> Floats:
        """From the size of each cell's error to that of each sum's."""
        share, common = correlation.lasting_share(self.cells.elapsed), correlation.between_series
        lasting, noise = spreads * np.sqrt(share), spreads * np.sqrt(1 - share)
        shared = self.add(lasting) ** 2 + _add_squares(noise, *self.by_time)
        own = _add_squares(lasting, *self.by_series) + self.add(noise**2)
        return np.sqrt(common * shared + (1 - common) * own)

    @cached_property
    def by_time(self) -> tuple["Sums", Ints]:
        return self._split(self.cells.tick)

    @cached_property
    def by_series(self) -> tuple["Sums", Ints]:
        return self._split(self.cells.group)

    def _split(self, key: Ints) -> tuple["Sums", Ints]:
        """Each sum cut into one piece for each key, and the sum that each piece came from."""
        span = key.max() + 1
        pieces, number = np.unique(self.sum * span + key[self.cell], return_inverse=True)
        return Sums(self.cells, self.cell, number, len(pieces)), pieces // span


def _add_squares(values: Floats, pieces: Sums, whole: Ints) -> Floats:
    return np.bincount(whole, pieces.add(values) ** 2).astype(float, copy=False)
