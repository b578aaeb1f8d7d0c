"""The interface that every method shares, so that backtests, comparisons, exports and serving treat all alike."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from models.panel import Panel, Paths
from models.schema import Array, Floats, Frozen
from models.spec import Recipe

Forecaster = Callable[[Paths], Floats]
"""Gives the target at every point of every path, as (paths, points). One path's answer never depends on another."""

Tick = Callable[[float], None]
"""Hears the share of the work that is done, at least every second or so. It raises to stop the work."""


def no_tick(share: float) -> None:
    """For callers that do not follow progress."""


def tick_within(tick: Tick, start: float, end: float) -> Tick:
    """Report one stage's progress as its stretch of the whole."""
    return lambda share: tick(start + share * (end - start))


@dataclass(frozen=True)
class Run:
    """One fit to make. Its result does not depend on which other seeds are fitted in the same call."""

    panel: Panel
    seed: int


class Trace(Frozen):
    """How one network was found."""

    search_curve: Array | None
    """The swarm's best fitness at the start and after each iteration."""
    evaluations: int
    """Fitness evaluations that the swarm spent."""
    training_curve: Array
    """The trainer's loss at the start and after each epoch."""
    stop_reason: str
    hidden: int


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


Fit = Callable[[Sequence[Run], Recipe, Tick], Sequence[Fitted]]
"""Fits all runs at once: folds, origins and seeds. They have equally many drivers, but not equally many rows."""
