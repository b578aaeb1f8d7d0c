"""The interface that every method shares, so that backtests, comparisons, exports and serving treat all alike."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from models.core.errors import Notice
from models.core.progress import Progress
from models.core.schema import Floats, Frozen, Ints
from models.data.panel import Forecaster as Forecaster
from models.data.panel import Panel
from models.network.fitting import Trace
from models.spec import Recipe
from models.transforms.base import Transform
from models.transforms.mean_reversion import MeanReversion
from models.transforms.new_series import NewSeries
from models.transforms.saturation import Saturation
from models.transforms.shocks import Shocks, WatchedShocks

HIDDEN_SIZES_TRIED = 10
SPREAD_LEVEL = 0.8
"""The share of errors that should lie within a method's own `spread`."""
OWN_SHAPE: dict[type[Transform], type[Transform] | None] = {Saturation: None, MeanReversion: None, NewSeries: None}
"""The swaps of a method whose curve is its whole point."""
AS_THE_ROWS_STAND = OWN_SHAPE | {Shocks: WatchedShocks}
"""Those of a rule that is defined on the last rows, whatever they hold."""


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
    """What a method has fitted, as plain data. Each subclass has its own `kind`, which tags it in JSON."""

    needs_origin: ClassVar[bool] = True
    """Whether it goes on from a row of the history. A model of levels reads only a row's own cells."""

    @property
    def walks(self) -> bool:
        """Whether it reaches a later time by visiting every step on the way. Otherwise one point is a steady path."""
        return False

    @abstractmethod
    def bind(self, history: Panel) -> Forecaster:
        """Prepare to predict from `history`, the rows that were fitted. Slow set-up belongs here, not in the call."""

    def spread(self, history: Panel, origin: Ints, elapsed: Floats) -> Floats | None:
        """Its own view of half the 80% interval's width, in logs, so many steps after each origin. Most have none."""
        return None

    def traces(self) -> list[Trace]:
        """How the networks were found, the most telling first."""
        return []

    def members(self) -> list[Member]:
        """The parts of a blend, with weights that sum to 1."""
        return []


Fit = Callable[[Sequence[Run], Recipe, Progress], Sequence[Fitted]]
"""Fits all runs at once: folds, origins and seeds. They have equally many drivers, but not equally many rows."""


class Size(NamedTuple):
    rows: int
    drivers: int
    series: int


@dataclass(frozen=True)
class Method:
    """A method in one form: how it fits, what that costs, which settings it reads and what it can do."""

    fit: Fit
    seconds: Callable[[Recipe, Size], float]
    """One fit on one core, to within a factor of a few."""
    numbers_per_row: Callable[[Size], int] = lambda size: 0
    """Its own working memory."""
    reads: tuple[str, ...] = ()
    """The recipe's settings that it reads, beyond those of a network, a swarm or screening."""
    defaults: dict[str, Any] = field(default_factory=dict)
    """Where they differ from those of the settings' classes."""
    drivers: Callable[[Recipe, tuple[str, ...]], list[str]] = lambda recipe, names: list(names)
    """Which of the drivers on offer it reads."""
    check: Callable[[Panel, Recipe], list[Notice]] = lambda panel, recipe: []
    """Refuses a table that the method cannot fit, and warns of one that it will fit badly."""
    optimiser: str | None = None
    """The swarm that chooses its networks' starting weights."""
    is_network: bool = False
    """Whether it is one network, which `network` and `training` describe."""
    screens: bool = False
    """Whether MIV chooses its drivers."""
    needs_origin: bool = True
    """As `Fitted.needs_origin`. Such a method needs time, and must not be cross-validated."""
    extrapolates: bool = True
    """Whether it goes on beyond the drivers' range, and can follow time alone."""
    has_long_run: bool = False
    """Whether long-run elasticities are applied around it. If it reads no drivers, they carry their whole effect."""
    takes_preset: bool = True
    steps_by_round: bool = False
    """Whether each row is an event, so that a backtest must visit the real rows and no points between them."""
    swaps: Mapping[type[Transform], type[Transform] | None] = field(default_factory=dict)
    """The transforms that it takes in another form, or not at all."""
    library: str | None = None
    """A module that is slow to import, and that `fit` imports on first use."""

    @property
    def is_random(self) -> bool:
        return self.is_network or self.optimiser is not None


def no_drivers(recipe: Recipe, names: tuple[str, ...]) -> list[str]:
    return []


def seconds_per_series(seconds: float) -> Callable[[Recipe, Size], float]:
    return lambda recipe, size: size.series * seconds + 2e-10 * size.rows * (size.drivers + 1) ** 2


def one_by_one(fit: Callable[[Panel, Recipe], Fitted]) -> Fit:
    def fit_each(runs: Sequence[Run], recipe: Recipe, progress: Progress) -> list[Fitted]:
        fitted = []
        for done, run in enumerate(runs):
            progress(done / len(runs))
            fitted.append(fit(run.panel, recipe))
        return fitted

    return fit_each
