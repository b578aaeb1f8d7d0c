"""Weigh the structural models by how well each predicted a series, step by step, and average them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from models.core.progress import Progress, progress_within
from models.core.schema import Floats, Ints
from models.methods.changes.distributed_lag import LAGS
from models.methods.changes.hyperparameters import TUNED
from models.methods.changes.kalman import DEVIATION, ELASTICITIES, SLOPE, Windows, run_filter
from models.methods.changes.model_grid import ModelGrid, model_grid
from models.methods.changes.steps import Steps
from models.methods.changes.structure import Structure
from models.methods.changes.windows import cut_windows

MODELS_UP_TO = {4: 512, 60: 256, 200: 128}  # by the number of series
FEWEST_MODELS = 64
CACHED_NUMBERS = 100_000
MODELS_AT_ONCE = 200_000  # series times models


@dataclass(frozen=True)
class Average:
    structure: Structure
    driven: Floats  # (series,) the weight of the models that have drivers
    unexplained: Floats  # (series,) the one-step error, as a share of what it is without drivers


def average_structures(
    runs: Sequence[Steps], directions: Sequence[Floats], pooling: bool, progress: Progress
) -> list[Average]:
    averages: list[Average] = []
    for batch, count in _batches(runs):
        models = model_grid(count, len(directions[0]))
        width = min(TUNED.kalman.window, max(1, *(int(runs[index].panel.position.max()) for index in batch)))
        windows = Windows.join([cut_windows(runs[index], directions[index], width) for index in batch])
        declared = np.concatenate([np.tile(directions[index], (runs[index].count, 1)) for index in batch]).T
        batch_progress = progress_within(progress, batch[0] / len(runs), (batch[-1] + 1) / len(runs))
        state, evidence = _filter(windows, models, declared, batch_progress)
        first = 0
        for index in batch:
            own = slice(first, first + runs[index].count)
            averages.append(_average(state[:, own], evidence[own], windows.length[own], models, pooling))
            first = own.stop
    return averages


def _batches(runs: Sequence[Steps]) -> Iterator[tuple[list[int], int]]:
    """Runs to filter together, and the number of models that they can afford."""
    for count, indices in groupby(range(len(runs)), lambda index: _affordable(runs[index].count)):
        alike = list(indices)
        at_once = max(1, MODELS_AT_ONCE // (count * max(runs[index].count for index in alike)))
        for first in range(0, len(alike), at_once):
            yield alike[first : first + at_once], count


def _affordable(series: int) -> int:
    return next((count for most, count in MODELS_UP_TO.items() if series <= most), FEWEST_MODELS)


def _filter(windows: Windows, models: ModelGrid, directions: Floats, progress: Progress) -> tuple[Floats, Floats]:
    """Each model's last state and log evidence, with every declared direction enforced."""
    size, count = 2 + len(directions), len(windows.length)
    state, evidence = np.empty((size, count, len(models))), np.empty((count, len(models)))
    order = np.argsort(-windows.length)
    at_once = max(1, CACHED_NUMBERS // (size**2 * len(models)))
    for first in range(0, count, at_once):
        series = order[first : first + at_once]
        filtered = run_filter(windows.take(series), models)
        elasticities = filtered.state[ELASTICITIES]
        wrong = elasticities * directions[:, series, None] < 0
        # The likelihood that is lost by moving an elasticity of the wrong sign to zero.
        lost = np.divide(elasticities**2 / 2, filtered.variance[ELASTICITIES], out=wrong * 0.0, where=wrong)
        elasticities[wrong] = 0
        state[:, series], evidence[series] = filtered.state, filtered.log_likelihood - lost.sum(axis=0)
        progress(min(1, (first + at_once) / count))
    return state, evidence


def _average(state: Floats, evidence: Floats, length: Ints, models: ModelGrid, pooling: bool) -> Average:
    has_drivers = models.included.any(axis=0)
    gain = _log_mean(evidence) - _log_mean(evidence[:, ~has_drivers])
    if pooling:
        votes = np.log(np.exp(evidence - _log_mean(evidence)[:, None]) + TUNED.grid.min_vote)
        evidence = evidence + (votes.sum(axis=0) - votes) * TUNED.grid.pool_votes / (
            len(votes) - 1 + TUNED.grid.pool_votes
        )
    weights = np.exp(evidence - _log_mean(evidence)[:, None]) / len(models)

    weighted = state * weights
    slope_damping = np.array(TUNED.dynamics.slope_dampings)
    slopes = weighted[SLOPE] @ np.eye(len(slope_damping))[models.slope_kind]
    deviations = weighted[DEVIATION] @ np.eye(len(TUNED.dynamics.deviation_dampings))[models.deviation_kind]
    lag = np.eye(len(LAGS))[models.lag]
    structure = Structure(
        amplitudes=np.hstack([slopes * slope_damping / (1 - slope_damping), -deviations]),
        fading=(weighted[ELASTICITIES] @ lag).transpose(1, 0, 2),
    )
    return Average(
        structure,
        weights @ has_drivers / (weights @ has_drivers + weights @ ~has_drivers),
        np.exp(-np.maximum(gain, 0) / (length + 1)),
    )


def _log_mean(logs: Floats) -> Floats:
    top = logs.max(axis=1)
    result: Floats = top + np.log(np.exp(logs - top[:, None]).mean(axis=1))
    return result
