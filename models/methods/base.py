"""The interface that every method shares, so that backtests, comparisons, exports and serving treat all alike."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from models.core.progress import Progress
from models.core.schema import Floats, Frozen
from models.data.panel import Panel, Paths
from models.network.fitting import Trace
from models.spec import Recipe

Forecaster = Callable[[Paths], Floats]
"""Gives the target at every point of every path, as (paths, points). One path's answer never depends on another."""


@dataclass(frozen=True)
class Run:
    """One fit to make. Its result does not depend on which other seeds are fitted in the same call."""

    panel: Panel
    seed: int


class Member(Frozen):
    """One part of a blend."""

    name: str
    weight: float


class Fitted(Frozen):
    """What a method has learnt, as plain data. Each subclass has its own `kind`, which tags it in JSON."""

    @property
    def walks(self) -> bool:
        """Whether it reaches a later time by visiting every step on the way. Otherwise one point is a steady path."""
        return False

    @abstractmethod
    def bind(self, history: Panel) -> Forecaster:
        """Prepare to predict from `history`, the rows that were fitted. Slow set-up belongs here, not in the call."""

    def traces(self) -> list[Trace]:
        """How the networks were found, the most telling first."""
        return []

    def members(self) -> list[Member]:
        """The parts of a blend, with weights that sum to 1."""
        return []


Fit = Callable[[Sequence[Run], Recipe, Progress], Sequence[Fitted]]
"""Fits all runs at once: folds, origins and seeds. They have equally many drivers, but not equally many rows."""
