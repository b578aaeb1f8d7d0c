"""Shocks that nobody declared: out of the history that a method learns from, and into the interval while unsettled."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from models.core.forecast import Forecast, Interval
from models.core.schema import Array, Floats, Ints, Mask
from models.data.episodes import AT_ONCE, DEEP, FOR_EVER, Episode, find_episodes
from models.data.outliers import rows_a_year
from models.data.panel import Panel, Paths
from models.data.paths import SLACK, kept_by_place
from models.spec import Recipe
from models.transforms.base import Disturbed, Transform
from models.transforms.shifts import Rescaling, StepFunction, StoredShiftScale, Vector, by_group

LIKELY, SHORTEST, LONGEST = range(3)
BEYOND_RECORD, BEST_GROWTH = 1.15, 1.05  # at once, and a year
STOPPED = -6.0  # in logs: a fall this deep is one to zero
ONE_SIDED = 0.65  # of the usual width: either outcome can leave the joint interval on one side only


class _Outcomes(NamedTuple):
    """What the shocks mean at some places, whatever the drivers there."""

    likely: Rescaling
    is_open: bool
    lowest: Rescaling
    highest: Rescaling
    """From the likely outcome."""
    lower_side: Floats
    upper_side: Floats
    """Multiples of the ordinary half-widths."""
    elapsed: Floats
    is_deep: Mask | None
    has_stopped: Mask | None
    """None where no series is."""


class Shocks(Transform):
    kind: Literal["shocks"] = "shocks"
    scale: StoredShiftScale
    gaps: StepFunction
    """What is taken out of the history's rows."""
    end: Vector
    """By group number, as are the rest: the time of the series' last row."""
    open_gap: Vector
    """The gap in that row, where a shock is unsettled."""
    half_lives: Array
    """(groups, 3) of that gap, in steps: the likely one, the shortest and the longest."""
    is_removed: Vector
    """1 where that gap is out of the history, so that the forecast has to put it back."""
    found: list[Episode]
    """By row of the history. No prediction reads them."""

    removes_settled: ClassVar[bool] = True

    @classmethod
    def removes(cls, episode: Episode) -> bool:
        """Whether an unsettled shock leaves the history."""
        return True

    @classmethod
    def fit(cls, history: Panel, recipe: Recipe) -> "Shocks | None":
        # Near a ceiling the odds leap at an ordinary rise.
        plainly = history.target / (1 + np.abs(history.target / recipe.ceiling)) if recipe.ceiling else None
        if history.timeline is None or not (episodes := find_episodes(history, plainly)).found:
            return None
        gaps = episodes.gaps if cls.removes_settled else np.zeros(len(history))
        open_gap, is_removed = np.zeros((2, len(history.group_labels) + 1))
        half_lives = np.full((len(open_gap), 3), FOR_EVER)
        for episode in episodes.found:
            if episode.half_lives:
                group, rows = history.group[episode.first], slice(episode.first, episode.last + 1)
                open_gap[group], half_lives[group] = episode.lasting, episode.half_lives
                if cls.removes(episode):
                    gaps[rows], is_removed[group] = episodes.gaps[rows], 1
                elif episode.kind == "outlier":
                    half_lives[group, LIKELY] = FOR_EVER  # the method goes on from the row as it stands
        return Shocks(
            scale=StoredShiftScale.of(history, episodes.scale),
            gaps=StepFunction.through(history, gaps),
            end=by_group(history, history.time[history.last_rows]),
            open_gap=open_gap,
            half_lives=half_lives,
            is_removed=is_removed,
            found=episodes.found,
        )

    def remove(self, history: Panel) -> Panel:
        gaps = self.gaps.at(history.group, history.time)
        return replace(history, target=self.scale.taken_off(history.target, history.group, gaps))

    def restore(self, forecast: Forecast, paths: Paths, history: Panel) -> Forecast:
        return forecast.revised("shocks", self._outcomes(paths.group[:, None], paths.time).likely(forecast.value))

    def widen(self, interval: Interval, paths: Paths, history: Panel) -> Interval:
        """To hold the intervals of both outcomes: that the gap closes, and that it stays."""
        group, value = paths.group[:, None], interval.value
        outcomes = self._outcomes(group, paths.time)
        if not outcomes.is_open:
            return interval
        lower = outcomes.lowest(value - (value - interval.lower) * outcomes.lower_side)
        upper = outcomes.highest(value + (interval.upper - value) * outcomes.upper_side)
        # In logs a series that has fallen far has endless room above, but the best that it can do is to recover.
        if outcomes.is_deep is not None and (year := rows_a_year(history)) > 1:
            recovered = interval.record * BEST_GROWTH ** (outcomes.elapsed / year)
            np.minimum(upper, BEYOND_RECORD * np.maximum(recovered, value), out=upper, where=outcomes.is_deep)
        if outcomes.has_stopped is not None:
            np.minimum(lower, 0, out=lower, where=outcomes.has_stopped)
        return Interval(value, lower, upper, interval.record, interval.multiplier)

    @cached_property
    def _outcomes(self) -> Callable[[Ints, Floats], _Outcomes]:
        return kept_by_place(self._outcomes_at)

    def _outcomes_at(self, group: Ints, time: Floats) -> _Outcomes:
        elapsed, open_gap = time - self.end[group], self.open_gap[group]
        likely, first, second = (self._left(group, time, outcome) for outcome in (LIKELY, SHORTEST, LONGEST))
        gaps = self.is_removed[group] * likely
        if (is_past := elapsed < SLACK).any():
            gaps = np.where(is_past, self.gaps.at(group, time), gaps)
        # The old path was last seen a row before the jump, so it is a step further off than the new level.
        jump, old_side = open_gap * (self.half_lives[group, SHORTEST] <= AT_ONCE), np.sqrt(1 + 1 / elapsed.clip(1))
        fall = open_gap * np.array(self.scale.logged)[group]
        is_deep, has_stopped = (mask if mask.any() else None for mask in (fall < -DEEP, fall < STOPPED))
        return _Outcomes(
            likely=self.scale.adding(group, gaps),
            is_open=bool(open_gap.any()),
            lowest=self.scale.adding(group, np.minimum(first, second) - likely),
            highest=self.scale.adding(group, np.maximum(first, second) - likely),
            lower_side=np.select([jump > 0, jump < 0], [old_side, ONE_SIDED], 1),
            upper_side=np.select([jump < 0, jump > 0], [old_side, ONE_SIDED], 1),
            elapsed=elapsed,
            is_deep=is_deep,
            has_stopped=has_stopped,
        )

    def disturbed(self, history: Panel) -> Disturbed:
        passing, lasting = np.zeros((2, len(history)), dtype=bool)
        for episode in self.found:
            # For a year after a recovery stops short, a forecast still expects more of it.
            after = rows_a_year(history) * (episode.kind == "collapse" and episode.lasting != 0)
            end = min(episode.last + after, history.last_rows[history.series[episode.first]])
            passing[episode.first : end + 1] = True
            lasting[episode.first] = bool(episode.lasting)
        return Disturbed(passing, lasting)

    def _left(self, group: Ints, time: Floats, outcome: int) -> Floats:
        elapsed = np.maximum(time - self.end[group], 0)
        return np.asarray(self.open_gap[group] * 0.5 ** (elapsed / np.abs(self.half_lives[group, outcome])))


class SuspectLastRows(Shocks):
    """For a method that has learnt how collapses and steps go on, and must see them."""

    removes_settled = False

    @classmethod
    def removes(cls, episode: Episode) -> bool:
        return episode.kind == "outlier"


class WatchedShocks(SuspectLastRows):
    """For a method that is defined by the rows as they stand. It only lists the shocks, and widens the interval."""

    @classmethod
    def removes(cls, episode: Episode) -> bool:
        return False
