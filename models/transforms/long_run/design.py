"""The rows of the long-run regression: a panel's changes on one grid of times, made independent of each other."""

from functools import lru_cache

import numpy as np

from models.core.schema import Floats, Mask
from models.data.panel import Panel
from models.data.series import ratio
from models.transforms.long_run.hyperparameters import TUNED
from models.transforms.long_run.lags import fresh_history

LAGS = np.array(TUNED.regression.lags)
MAX_TIMES, MAX_ROWS = 180, 1500  # these bound the work: times are merged into blocks, and series are sampled
SHARED_TIMES = 0.6  # of a pool's cells must be filled for it to have a common shock
LONGEST_SEASON, MIN_CYCLES = 13, 3
LEAST_NOISE = 1e-10
DRIFT, TARGET = -2, -1  # the columns that follow the drivers'


def changes_on_grid(panel: Panel, levels: Floats, step: float) -> tuple[Floats, Mask, float]:
    """Changes on a common grid of times, as (lags, series, times, columns), scaled to equal variance.

    Also which cells hold one, and the years between times.
    """
    lagged = [
        levels - deferred * fresh_history(panel, levels, damping, step) if deferred else levels
        for deferred, damping in LAGS
    ]
    age = panel.time.max() - panel.time
    used = (panel.target > 0) & (age <= max(TUNED.regression.years / step, TUNED.regression.years))
    ages, cell = np.unique(age[used], return_inverse=True)
    width = max(1, -(-len(ages) // MAX_TIMES))
    times = max(1, -(-len(ages) // width))
    keys, block = np.unique(panel.series[used] * times + times - 1 - cell // width, return_inverse=True)
    columns = np.column_stack([*lagged, panel.time * step, np.log(panel.target, where=used, out=age * 0.0)])[used]
    sizes = np.bincount(block)
    blocks = np.add.reduceat(columns, np.cumsum(sizes) - sizes) / sizes[:, None]

    series, time = np.divmod(keys, times)
    follows = np.flatnonzero(np.diff(series) == 0) + 1
    change = blocks[follows] - blocks[follows - 1]
    change /= np.sqrt(change[:, DRIFT, None] / (step * width))

    count, cells = levels.shape[1], (series[follows], time[follows] - 1)
    present = np.zeros((len(panel.first_rows), max(1, times - 1)), dtype=bool)
    present[cells] = True
    grid = np.zeros((len(LAGS), *present.shape, count + 2))
    grid[:, *cells, :count] = change[:, :DRIFT].reshape(len(change), len(LAGS), count).swapaxes(0, 1)
    grid[:, *cells, DRIFT:] = change[:, DRIFT:]
    if 1 < (period := round(1 / step)) <= min(LONGEST_SEASON, present.shape[1] / MIN_CYCLES) and width == 1:
        _remove_season(grid, present, period)
    return grid, present, step * width


def _remove_season(grid: Floats, present: Mask, period: int) -> None:
    """A fare that rises each January has left part of its effect in the season, so all columns lose theirs alike."""
    phases = np.eye(period)[np.arange(present.shape[1]) % period]
    counts = (present @ phases)[..., None]
    usual = phases.T @ grid / np.maximum(counts, 1)
    usual -= (usual * counts).sum(axis=-2, keepdims=True) / np.maximum(counts.sum(axis=-2, keepdims=True), 1)
    grid -= phases @ (usual * (counts >= MIN_CYCLES)) * present[..., None]


def sample_series(panel: Panel, present: Mask) -> list[int]:
    """Series from the smallest to the largest, so that the numbering of the groups has no effect."""
    by_size = np.lexsort((panel.target[panel.first_rows], panel.target[panel.last_rows]))
    by_size = by_size[present[by_size].any(axis=1) | (not present.any())]
    count = min(len(by_size), MAX_ROWS // present.shape[1])
    return [int(series) for series in by_size[np.linspace(0, len(by_size) - 1, count).round().astype(int)]]


def _common(changes: Floats, present: Mask) -> Floats | None:
    """The mean over series at each time, the calm ones weighing more. None if too few of them share their times."""
    used = present[present.any(axis=1)]
    if len(used) < 2 or used.mean() < SHARED_TIMES:
        return None
    target = changes[0, ..., TARGET]
    roughness = np.abs(np.diff(target, prepend=target[:, :1])).mean(axis=1, keepdims=True)
    weights = present / (roughness + roughness.mean() / 10 + LEAST_NOISE)
    mean: Floats = np.einsum("st,...stc->...tc", ratio(weights, weights.sum(axis=0)), changes)[..., None, :, :]
    return mean


def split_common(changes: Floats, present: Mask, sample: list[int]) -> tuple[Floats, Mask, Floats]:
    """A recession hits every series at once, so a pool becomes its mean and the series' departures from that.

    Also which cells count, and how many independent rows each of these series holds.
    """
    common, own, inside = _common(changes, present), changes[:, sample], present[sample]
    if common is None:
        return own, inside, inside.sum(axis=1).astype(float)
    inside = np.vstack([inside & (present.sum(axis=0) > 1), present.any(axis=0)])
    departures = (own - common) * inside[:-1, :, None]
    departures[..., DRIFT] = own[..., DRIFT]
    rows = inside.sum(axis=1) * np.append(np.full(len(sample), 1 - 1 / present.any(axis=1).sum()), 1)
    return np.concatenate([departures, common], axis=1), inside, rows


@lru_cache(32)
def whiteners_of(times: int, years: float) -> tuple[Floats, Floats]:
    """For each kind of noise, the matrix that turns changes into independent errors, and the logs of their scales."""
    apart = np.abs(np.subtract.outer(np.arange(times), np.arange(times)))
    slope, deviation = (
        min(years, 1) * TUNED.regression.slope_damping ** (apart * years),
        2.0 * (apart == 0) - (apart == 1),
    )
    roots = np.linalg.cholesky(
        [np.eye(times) + first * slope + second * deviation for first, second in TUNED.regression.noises]
    )
    return np.linalg.inv(roots), np.log(np.einsum("ktt->kt", roots))
