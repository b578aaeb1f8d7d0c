"""One column's season and calendar effects, and their fit."""

import numpy as np
from pydantic import Field

from models.core.schema import Array, Floats, Frozen, Ints, Mask
from models.data.panel import Panel
from models.data.smoothing import log_offsets, moves_in_steps
from models.spec import Recipe
from models.transforms.season.calendars import Days
from models.transforms.season.cycles import Regressors, fit_cycle
from models.transforms.season.days import YEARS, fit_days, keys_of
from models.transforms.shifts import Rescaling, by_group

# The cycles that are read, and the weight that each keeps as it ages.
YEARLY_CYCLES, YEARLY_MEMORY = 10, 0.7
WEEKLY_CYCLES, WEEKLY_MEMORY = 26, 0.9
TARGET_SIGNIFICANCE = 0.01
DRIVER_SIGNIFICANCE = 1e-4  # a table has many drivers, and most are smooth
CLOSED_CYCLES = 4
DECIMALS = 5
LARGEST_EFFECT = 30  # in logs


class Pattern(Frozen):
    """One column's effects in logs, by group number. The last row, the pool's mean, serves unseen groups."""

    offsets: Array
    """Added before taking logs."""
    factors: Array
    """(groups + 1, length) by step modulo the season's length."""
    coefficients: Array
    """(groups + 1, regressors)"""
    tables: list[Array] = Field(max_length=10)
    """For each of the season's keys, (groups + 1, kinds). The last is the yearly profile."""
    closed: Array
    """(groups + 1, length) 1 where there is no service, so that the value is 0."""

    def removing(self, group: Ints, effect: Floats) -> Rescaling:
        factor = np.exp(-effect.clip(-LARGEST_EFFECT, LARGEST_EFFECT))
        return Rescaling(factor, self.offsets[group] * (factor - 1))


def fit_pattern(
    history: Panel, values: Floats, recipe: Recipe, regressors: Regressors, days: Days | None, *, is_target: bool
) -> Pattern | None:
    offsets = log_offsets(history, values)
    logs, step = np.log(values + offsets[history.series]), np.rint(history.time).astype(np.intp)
    count, length, pooling = len(offsets), int(recipe.season or 0), recipe.changes.pooling
    longest = int(history.position.max()) + 1
    if longest < 4 or (days is None and longest < length + 3):
        return None
    significance = TARGET_SIGNIFICANCE if is_target else DRIVER_SIGNIFICANCE
    tables, found = list[Floats](), np.zeros(count, dtype=bool)
    factors: Floats = np.zeros((count, length))
    coefficients: Floats = np.zeros((count, regressors.values.shape[1]))
    if days:
        tables, found = _fit_tables(history, logs, step, days, pooling=pooling)
        logs = logs - sum(table[history.series, key[step]] for table, key in zip(tables, keys_of(days), strict=True))
        # A target's holidays were asked for. A driver's must show, or it would be given noise.
        found |= bool(days.names) and is_target
    if days is None or abs(length - days.per_year) > 1:  # else the profile is the cycle
        cycles, memory = (WEEKLY_CYCLES, WEEKLY_MEMORY) if days else (YEARLY_CYCLES, YEARLY_MEMORY)
        rows = history.last_rows[:, None] + np.arange(1 - min(cycles * length, longest), 1)
        rows = np.maximum(rows, history.first_rows[:, None])
        cycle = fit_cycle(
            logs[rows], step[rows], length, regressors, memory=memory, significance=significance, pooling=pooling
        )
        factors, coefficients, found = cycle.factors, cycle.coefficients, found | cycle.found
    found = found & ~moves_in_steps(history, values)  # a fare that rises every January has no season
    if not found.any():
        return None

    def stored(effects: Floats) -> Floats:
        effects = effects * found[:, None]
        return by_group(history, effects, effects.mean(axis=0)).round(DECIMALS) + 0.0  # adding 0 turns -0.0 into 0.0

    return Pattern(
        offsets=by_group(history, offsets, offsets.mean()),
        factors=stored(factors),
        closed=by_group(history, _closed(history, values, step, length) & found[:, None]),
        coefficients=stored(coefficients),
        tables=[stored(table) for table in tables],
    )


def _closed(history: Panel, values: Floats, step: Ints, length: int) -> Mask:
    """The places in the cycle that have lately always been 0, in series that are seldom 0 elsewhere."""
    recent = step > step[history.last_rows][history.series] - CLOSED_CYCLES * length
    cells, size = (history.series * length + step % length)[recent], len(history.first_rows) * length
    rows, zeros = (np.bincount(cells, each, size).reshape(-1, length) for each in (None, values[recent] == 0))
    closed = (zeros == rows) & (rows > 1)
    return np.asarray(closed & ((zeros * ~closed).sum(axis=1) < 0.1 * (rows * ~closed).sum(axis=1))[:, None])


def _fit_tables(history: Panel, logs: Floats, step: Ints, days: Days, *, pooling: bool) -> tuple[list[Floats], Mask]:
    week = max(1, round(7 / days.days_a_step))
    width = week * (min(int(YEARS * days.per_year), int(np.ptp(step)) + 1, int(step.max()) + 1) // week)
    first, count = int(step.max()) + 1 - width, len(history.first_rows)
    if not width:
        return [np.zeros((count, key.max() + 1)) for key in keys_of(days)], np.zeros(count, dtype=bool)
    grid, seen, rows = np.zeros((count, width)), np.zeros((count, width), dtype=bool), step >= first
    cells = history.series[rows], step[rows] - first
    grid[cells], seen[cells] = logs[rows], True
    effects = fit_days(grid, seen, first, days, week)
    tables, found = effects.tables, effects.found
    # A series borrows from the longer ones until it has two years of its own.
    lacking = np.clip(2 - seen.sum(axis=1) / days.per_year, 0, 1)
    if pooling and (lenders := lacking < lacking.min() + 0.01).any() and lacking.min() < 1:
        share = np.where(lenders, 0, lacking - lacking.min())[:, None]
        tables = [share * table[lenders].mean(axis=0) + (1 - share) * table for table in tables]
        found = found | ((share[:, 0] > 0.5) & (found[lenders].mean() > 0.5))
    return tables, found
