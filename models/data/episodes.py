"""Follow each jump in a series until the rows say what it was.

A shock is a gap between a series and the path that it was on. What the gap does next gives the shock its kind, after
the additive outlier, level shift and temporary change of intervention analysis (Box and Tiao 1975, Chen and Liu 1993):

    outlier           it closes at once
    collapse, surge   it closes later, or a fall wins back much of its depth
    step              it stays

A shock that reaches the last row is unsettled. Its gap then has a likely half-life, and a shortest and a longest one.
The series are followed together, one shock of each at a time, so that each is judged on a history cleared of the last.
"""

from dataclasses import dataclass, fields, replace
from typing import Literal

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.data.outliers import (
    JUMP_DEVIATIONS,
    LEAST_JUMP,
    Departures,
    ShiftScale,
    by_series,
    deviation,
    find_jumps,
    jumps_among,
    lagged_change,
    median,
    medians_around,
    recent_rows,
    rows_a_year,
)
from models.data.panel import Panel

Kind = Literal["outlier", "step", "collapse", "surge"]

SAME_LEVEL = 2.5  # deviations within which two rows stand at one level
CLEAR_MOVE = 3.0  # deviations beyond which a move is no chance
MEMORY_YEARS = 8  # how far back the old path's growth is measured, and how long a recovery may take
GROWTH_DAMPING = 0.95  # a year, on the old path
ROWS_FOR_SPREAD = 10  # of the level's window each
RECOVERED_SHARE = 0.25  # of its depth, that a fall must win back to count as a collapse with recovery
SLIP = 0.6  # in logs, nearly a halving or a doubling. Changes of definition are mostly smaller, and slips larger
DEEP = 0.35  # in logs, about 30%
DEEP_FALL_YEARS = 2  # for so long a deep fall may yet recover
FLAT_FALL_YEARS = 0.25  # unless many rows lie flat at the new level, and it is less than a halving
RECOVERY_DOUBT = 2.0  # a recovery may go on so many times faster, or slower, than it has
FIRST_HALF_LIFE = 1.5  # years: of a collapse that has yet to turn, about as transit's was after 2020
ELASTICITY_SPREAD = 0.5  # the prior's standard deviation, when asking whether drivers explain a jump
ELASTICITY_VARIETY = 0.2  # how far one series' elasticity lies from its pool's
FOR_EVER = 1e9  # as a half-life, in steps
AT_ONCE = 1e-3


@dataclass(frozen=True)
class Episode:
    first: int
    last: int
    """The last row that is off both the old path and the new one; `first` for a clean step."""
    kind: Kind
    depth: float
    """The gap at its widest, on the series' scale."""
    lasting: float
    """The gap that is left in the end, or in the last row."""
    half_lives: tuple[float, float, float] | None = None
    """While it is unsettled: the likely, the shortest and the longest, in steps."""


@dataclass(frozen=True)
class Episodes:
    found: list[Episode]
    scale: ShiftScale
    gaps: Floats
    """(rows,) take these off the levels for a history without shocks, at the level that each series has settled on."""


def find_episodes(panel: Panel, plainly: Floats | None = None) -> Episodes:
    """Where the target has been stretched, a jump must show in it `plainly` too."""
    scale = ShiftScale.of(panel, panel.target)
    levels = scale.levels(panel.target, panel.series)
    departures = Departures.of(panel, levels)
    jumps = jumps_among(departures, panel, panel.target)
    if plainly is not None:
        jumps &= find_jumps(panel, plainly)
    if not jumps.any():
        return Episodes([], scale, np.zeros(len(panel)))
    driven, doubt = explained_by_drivers(panel, levels, departures.spread, ordinary=~jumps)
    tracker = _Tracker(panel, levels - driven, departures, doubt)
    waiting = np.flatnonzero(jumps)
    while len(waiting):
        tracker.follow(waiting[np.diff(panel.series[waiting], prepend=-1) > 0])
        waiting = waiting[waiting > tracker.reached[panel.series[waiting]]]
    found = sorted((each for episodes in tracker.found for each in episodes), key=lambda each: each.first)
    return Episodes(found, scale, tracker.gaps - tracker.settled[panel.series])


def find_breaks(panel: Panel, values: Floats) -> list[int]:
    """The rows in which a column leaves its path. Where there may be seasons, only those after which it stays away."""
    column = replace(panel.keep_drivers([]), target=values)
    found = find_episodes(column).found
    return [each.first for each in found if rows_a_year(panel) == 1 or (each.kind == "step" and not each.half_lives)]


def explained_by_drivers(
    panel: Panel, levels: Floats, spread: Floats, ordinary: Mask, lag: int = 1
) -> tuple[Floats, Floats]:
    """What the drivers add to each level, by a ridge regression of the ordinary changes, and each change's doubt.

    A fall that comes with a fare rise is evidence of an elasticity, and must not be taken for a shock.
    """
    drivers = panel.drivers
    if not drivers.size:
        return np.zeros(len(panel)), np.zeros(len(panel))
    inputs = np.log(drivers, out=drivers / np.abs(drivers).mean(axis=0).clip(1e-150), where=drivers.min(axis=0) > 0)
    changes = np.column_stack([lagged_change(panel, column, lag) for column in (*inputs.T, levels)])
    usual = np.column_stack([median(by_series(panel, column)) for column in changes.T])
    changes = np.nan_to_num(changes - usual[panel.series])
    scaled = (changes / np.maximum(spread, LEAST_JUMP / JUMP_DEVIATIONS)[panel.series, None])[ordinary]
    moments, count = scaled.T @ scaled, drivers.shape[1]
    covariance = np.linalg.inv(moments[:-1, :-1] + np.eye(count) / ELASTICITY_SPREAD**2)
    elasticities = covariance @ moments[:-1, -1]
    moves = changes[:, :-1]
    variance = (moves @ (covariance + ELASTICITY_VARIETY**2 * np.eye(count)) * moves).sum(axis=1)
    return inputs @ elasticities, np.sqrt(variance)


@dataclass(frozen=True)
class _OldPaths:
    """The paths that some series were on when they jumped, one along each array."""

    start: Ints
    level: Floats
    """At the time of `start`."""
    growth: Floats
    spread: Floats

    def take(self, chosen: Mask) -> "_OldPaths":
        return _OldPaths(*(getattr(self, field.name)[chosen] for field in fields(self)))


class _Tracker:
    def __init__(self, panel: Panel, levels: Floats, departures: Departures, doubt: Floats) -> None:
        self.panel, self.levels, self.departures, self.doubt = panel, levels, departures, doubt
        self.year, self.window = rows_a_year(panel), recent_rows(panel)
        self.stride = max(self.window, self.year / 4)
        """The rows in which a series wanders by about one deviation. Most of what moves a single day passes."""
        self.ahead = medians_around(panel, levels, self.window)[1]
        self.gaps = np.zeros(len(panel))
        self.settled = np.zeros(len(panel.first_rows))
        """The sum of each series' lasting gaps."""
        self.reached = panel.first_rows.copy()
        """The last row of each series that has been accounted for."""
        self.found: list[list[Episode]] = [[] for _ in panel.first_rows]

    def follow(self, starts: Ints) -> None:
        self.reached[self.panel.series[starts]] = starts
        paths = self._old_paths(starts)
        gap = np.abs(self.levels[starts] - self.gaps[starts] - paths.level)
        elapsed = np.maximum(self.panel.time[starts] - self.panel.time[starts - 1], 1)
        least = np.hypot(JUMP_DEVIATIONS * paths.spread * np.sqrt(elapsed), CLEAR_MOVE * self.doubt[starts])
        paths = paths.take(gap > np.maximum(least, LEAST_JUMP))
        # Most gaps close within a few rows, so the long look is kept for the others.
        for rows, is_last_look in ((2 * self.window + 1, False), (MEMORY_YEARS * self.year + 1, True)):
            if len(paths.start):
                paths = paths.take(~self._judge(paths, rows, is_last_look=is_last_look))

    def _old_paths(self, starts: Ints) -> _OldPaths:
        panel, window = self.panel, self.window
        series, first = panel.series[starts], panel.first_rows[panel.series[starts], None]

        def level_before(rows: Ints) -> tuple[Floats, Floats]:
            rows = np.maximum(rows[:, None] - np.arange(1, window + 1), first)
            return median(self.levels[rows] - self.gaps[rows]), median(panel.time[rows])

        # A series may be rougher here than it is on the whole.
        nearby = np.maximum(starts[:, None] - ROWS_FOR_SPREAD * window, first + 1) + np.arange(ROWS_FOR_SPREAD * window)
        usable = (nearby != starts[:, None]) & (nearby <= panel.last_rows[series, None])
        distances = np.where(usable, self.departures.distance[np.minimum(nearby, len(panel) - 1)], np.nan)
        spread = np.maximum(self.departures.spread[series], deviation(distances - median(distances)[:, None]))
        spread = np.maximum(spread, LEAST_JUMP / JUMP_DEVIATIONS / 2)

        level, time = level_before(starts)
        early = np.maximum(starts - MEMORY_YEARS * self.year, first[:, 0] + window)
        early_level, early_time = level_before(np.minimum(early, starts))
        rise, span = level - early_level, np.maximum(time - early_time, 1)
        growth = rise / span * rise**2 / (rise**2 + spread**2 * span / window)  # shrunk as far as it may be chance
        growth *= np.minimum(span / self.year, 1) ** 2  # part of a year may show only the season
        # With too few rows before it, the whole series' growth has to do, unless a deep fall's recovery is in that.
        is_deep = self.departures.distance[starts] < -DEEP
        growth = np.where(panel.position[starts] < 4 * window, self.departures.growth[series] * ~is_deep, growth)
        return _OldPaths(starts, level + growth * (panel.time[starts] - time), growth, spread)

    def _judge(self, paths: _OldPaths, count: int, *, is_last_look: bool) -> Mask:
        """Record what `count` rows say of each path, and say which gaps closed."""
        panel, window = self.panel, self.window
        start, spread = paths.start[:, None], paths.spread[:, None]
        ends = panel.last_rows[panel.series[start]]
        steps = np.arange(min(count, (ends - start).max() + 1))
        rows = np.minimum(start + steps, ends)
        years = (panel.time[rows] - panel.time[start]) / self.year
        damped = self.year * (1 - GROWTH_DAMPING**years) / (1 - GROWTH_DAMPING)
        path = self.gaps[start] + paths.level[:, None] + paths.growth[:, None] * damped
        gaps = self.levels[rows] - path
        sign = np.sign(gaps[:, :1])
        smooth = sign * (self.ahead[rows] - path - paths.growth[:, None] * np.minimum(window // 2, ends - rows))
        depth = np.maximum.accumulate(np.maximum(smooth, sign * gaps[:, :1]), axis=1)
        chance = spread * np.sqrt(1 + steps / self.stride)
        near = np.maximum(SAME_LEVEL * spread, np.minimum(chance, depth * RECOVERED_SHARE / 2))
        is_back = (np.maximum(smooth, sign * gaps) < near) & (depth > CLEAR_MOVE * chance) & (start + steps <= ends)
        closed: Mask = is_back.any(axis=1)
        for index, length in enumerate(is_back.argmax(axis=1).tolist()):
            first, seen = int(start[index, 0]), int(ends[index, 0] - start[index, 0]) + 1
            if closed[index]:
                self._close(first, gaps[index, : length + 1])
            elif is_last_look:
                self._leave(first, gaps[index, :seen], smooth[index, :seen], paths.spread[index])
        return closed

    def _close(self, first: int, gaps: Floats) -> None:
        """The last of `gaps` is back on the path. The rows between are bridged."""
        count = len(gaps) - 1
        gaps = gaps[:-1] - gaps[-1] * np.arange(1, count + 1) / (count + 1)
        depth = float(gaps[np.abs(gaps).argmax()])
        kind: Kind = "outlier" if count <= _brief(self.window) else "collapse" if depth < 0 else "surge"
        self._record(Episode(first, first + count - 1, kind, depth, 0.0), gaps)

    def _leave(self, first: int, gaps: Floats, smooth: Floats, spread: float) -> None:
        """A gap that never closed: a recovery that stopped short or is under way, a step, or too young to tell."""
        window, year, count = self.window, self.year, len(gaps)
        sign, series = float(np.sign(gaps[0])), self.panel.series[first]
        reaches_end = first + count - 1 == self.panel.last_rows[series]
        latest = float(np.median(gaps[-(window // 2 + 1) :]))
        trough = int(smooth[: year + 1].argmax())
        best = trough + int(smooth[trough:].argmin())
        chance = spread * np.sqrt(max(1, (best - trough) / self.stride))
        telling = np.clip(CLEAR_MOVE * chance, RECOVERED_SHARE * smooth[trough], max(smooth[trough] / 2, DEEP))
        if sign < 0 and smooth[trough] - smooth[best] > telling:
            depth = float(gaps[: best + 1].min())
            end = trough + int((smooth[trough:] < smooth[best] + SAME_LEVEL * spread).argmax())
            if count - end > year or not reaches_end:
                return self._record(Episode(first, first + end - 1, "collapse", depth, -float(smooth[end])), gaps[:end])
            half_life = _half_life(smooth, trough, year)
            half_lives = half_life, half_life / RECOVERY_DOUBT, half_life * RECOVERY_DOUBT**2
            return self._record(Episode(first, first + count - 1, "collapse", depth, latest, half_lives), gaps)

        earlier = self.found[series]
        steps = [abs(each.depth) for each in earlier if each.lasting]
        moves_in_steps = len(steps) == len(earlier) > 1 and abs(latest) < 2 * max(steps)
        fall = -sign * smooth[: 2 * window].max()
        is_flat = smooth.std() < SAME_LEVEL / 2 * spread
        years = DEEP_FALL_YEARS if year == 1 or not is_flat else 1 if fall > SLIP else FLAT_FALL_YEARS
        waits = max(years * year * (fall > DEEP), 2 * window - 1)
        # The row of a step has its share of noise too. With none left in it, the series would look calmer than it is.
        ordinary = sign * spread * (window == 1)
        if count > waits or moves_in_steps:
            size = sign * float(smooth[min(window, count) - 1])
            end = int((np.abs(gaps[:window] - size) < SAME_LEVEL * spread).argmax())
            return self._record(Episode(first, first + max(end - 1, 0), "step", size, size), gaps[:end], ordinary)
        is_brief = count <= _brief(window)
        if not is_brief and latest < -SLIP and gaps.std() > SAME_LEVEL / 2 * spread:  # a new definition would lie flat
            half_lives = FIRST_HALF_LIFE * year, min(count, year) / 2, FOR_EVER
            episode = Episode(first, first + count - 1, "collapse", float(gaps.min()), latest, half_lives)
            return self._record(episode, gaps)
        passing = len(earlier) - len(steps) + (year > 1)
        passes = is_brief and (abs(latest) > SLIP or passing > len(steps))
        half_lives = AT_ONCE if passes else FOR_EVER, AT_ONCE if is_brief else count / 2, FOR_EVER
        episode = Episode(first, first + count - 1, "outlier" if passes else "step", latest, latest, half_lives)
        return self._record(episode, gaps)

    def _record(self, episode: Episode, gaps: Floats, ordinary: float = 0) -> None:
        """`gaps` are those of its first rows. The rest have its lasting gap, less the part that is `ordinary`."""
        series, after = self.panel.series[episode.first], episode.first + len(gaps)
        self.gaps[episode.first : after] += gaps
        if episode.lasting and not episode.half_lives:
            self.gaps[after : self.panel.last_rows[series] + 1] += episode.lasting - ordinary
            self.settled[series] += episode.lasting - ordinary
        self.reached[series] = episode.last
        self.found[series].append(episode)


def _brief(window: int) -> int:
    """The most rows that an outlier takes up: one, but for a week of days."""
    return max(1, window // 2)


def _half_life(gaps: Floats, trough: int, year: int) -> float:
    """The steps in which a recovery halves its gap, at the mean of its pace since the trough and in the last year."""
    last = len(gaps) - 1
    starts = np.array([trough, max(trough, last - year)])
    pace = np.mean(np.log2(gaps[starts].clip(1e-9) / max(gaps[last], 1e-9)) / (last - starts))
    return float(1 / np.clip(pace, 0.1 / year, 2 / year if year == 1 else 1))
