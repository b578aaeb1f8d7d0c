"""What a transform is."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple, Self

from models.core.forecast import Forecast, Interval
from models.core.schema import Floats, Frozen, Mask
from models.data.panel import Forecaster, Panel, Paths
from models.spec import Recipe


class Disturbed(NamedTuple):
    """The rows of a history whose errors say nothing of an ordinary forecast's."""

    passing: Mask  # off the series' path, so that no forecast to or from them is ordinary
    lasting: Mask  # where the path itself moved, so that no forecast across them is


class Transform(Frozen):
    """One known part of the target, as plain data. Each subclass has its own `kind`, which tags it in JSON.

    Every `history` and `paths` below is as the transforms before this one left it. Find drivers by name: screening may
    drop any that is not `reserved`. Find rows by group and time: `remove` is also given subsets of the fitted rows.
    """

    reads: ClassVar[tuple[str, ...]] = ()
    """The recipe's settings that it reads."""
    needs_origin: ClassVar[bool] = False
    """Whether it suits only the methods that go on from a row of the history."""

    @classmethod
    @abstractmethod
    def fit(cls, history: Panel, recipe: Recipe) -> Self | None:
        """None where there is nothing to take out."""

    @property
    def reserved(self) -> tuple[str, ...]:
        """The drivers that it reads itself, whatever the method makes of them."""
        return ()

    @abstractmethod
    def remove(self, history: Panel) -> Panel:
        """The same rows without this part. Drivers may be changed, added or dropped."""

    def remove_from_drivers(self, paths: Paths, history: Panel) -> Paths:
        """Do to future drivers what `remove` does to past ones."""
        return paths

    @abstractmethod
    def restore(self, forecast: Forecast, paths: Paths, history: Panel) -> Forecast:
        """Put this part back, by `forecast.revised`."""

    def around(self, method: Forecaster, history: Panel) -> Forecaster:
        """The last transform may wrap the bound method, where its two directions share work or need a slow set-up."""
        return method

    def restore_drivers(self, paths: Paths, history: Panel) -> Floats:
        """Put this part back into drivers that were projected without it. They come in the columns of `history`."""
        return paths.drivers

    def widen(self, interval: Interval, paths: Paths, history: Panel) -> Interval:
        """Add the doubt that no backtest shows. These `paths` have the model's own drivers."""
        return interval

    def disturbed(self, history: Panel) -> Disturbed | None:
        """Of the rows that it was fitted on."""
        return None
