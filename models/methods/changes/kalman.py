"""A robust Kalman filter that runs every model on many series at once.

    change = elapsed x slope + change of the deviation + elasticities . drivers' changes + a lasting shock

The state is the slope, the deviation, then the elasticities. Arrays end in (series, models).
"""

from dataclasses import dataclass, fields

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.methods.changes.distributed_lag import LAGS
from models.methods.changes.hyperparameters import TUNED
from models.methods.changes.model_grid import ModelGrid

SLOPE, DEVIATION, ELASTICITIES = 0, 1, slice(2, None)


@dataclass(frozen=True)
class Windows:
    """The latest steps of some series, along the last axis. They end together, so a short one is padded in front."""

    length: Ints  # (series,)
    elapsed: Floats  # (steps, series)
    change: Floats  # (steps, series) discounted
    driver_change: Floats  # (steps, drivers, lags, series) the part of it that is felt in each step
    noise: Floats  # (series,) a first guess at the variance of one step
    typical: Floats  # (series,) the size of a change
    moves: Mask  # (drivers, series) whether the driver ever did
    lean: Floats  # (drivers, series) the sign of an elasticity's prior mean

    def take(self, series: Ints) -> "Windows":
        return Windows(*(getattr(self, field.name)[..., series] for field in fields(self)))

    @staticmethod
    def join(parts: list["Windows"]) -> "Windows":
        return Windows(*(np.concatenate([getattr(p, field.name) for p in parts], -1) for field in fields(Windows)))


@dataclass(frozen=True)
class Filtered:
    state: Floats  # (2 + drivers, series, models) after the last row
    variance: Floats  # the same shape
    log_likelihood: Floats  # (series, models)


def run_filter(windows: Windows, models: ModelGrid) -> Filtered:
    """`windows` must be sorted from the longest to the shortest."""
    dynamics, tail = TUNED.dynamics, TUNED.kalman.tail_degrees
    damping = np.array(
        [
            np.take(dynamics.slope_dampings, models.slope_kind),
            np.take(dynamics.deviation_dampings, models.deviation_kind),
        ]
    )[:, None]
    state_noise = np.array([models.slope_noise, models.deviation_noise])[:, None]
    all_state, all_covariance = _prior(windows, models, damping, state_noise)
    log_likelihood = np.zeros((len(windows.length), len(models)))
    lag = np.eye(len(LAGS))[models.lag].mT

    for step in range(-int(windows.length[0]), 0):
        begun = slice(np.count_nonzero(windows.length >= -step))
        state, covariance, noise = all_state[:, begun], all_covariance[:, :, begun], windows.noise[begun, None]
        elapsed = windows.elapsed[step, begun, None]
        kept = damping if (elapsed == 1).all() else damping**elapsed
        added = state_noise * (1 - kept**2) / (1 - damping**2) * noise

        loading = np.empty_like(state)
        loading[SLOPE], loading[DEVIATION] = kept[SLOPE] * elapsed, kept[DEVIATION] - 1
        loading[ELASTICITIES] = windows.driver_change[step, :, :, begun].mT @ lag

        error = windows.change[step, begun, None] - (loading * state).sum(axis=0)
        shared = np.einsum("ijsh,jsh->ish", covariance, loading)
        variance = (shared * loading).sum(axis=0) + added[DEVIATION]
        variance += (models.shock_noise * noise + added[SLOPE] * elapsed) * elapsed
        surprise = error**2 / variance
        log_likelihood[begun] -= (np.log(variance) + (tail + 1) * np.log1p(surprise / tail)) / 2
        trust = (tail + 1) / (tail + surprise)

        state[:2] *= kept
        shared[:2] *= kept
        shared[SLOPE] += added[SLOPE] * elapsed
        shared[DEVIATION] += added[DEVIATION]
        covariance[:2] *= kept[:, None]
        covariance[:, :2] *= kept
        covariance[SLOPE, SLOPE] += added[SLOPE]
        covariance[DEVIATION, DEVIATION] += added[DEVIATION]

        gain = shared * (np.minimum(trust, 1) / variance)
        state += gain * error
        covariance -= gain[:, None] * shared
    return Filtered(all_state, np.einsum("iish->ish", all_covariance), log_likelihood)


def _prior(windows: Windows, models: ModelGrid, damping: Floats, state_noise: Floats) -> tuple[Floats, Floats]:
    size = 2 + len(windows.lean)
    state = np.zeros((size, len(windows.length), len(models)))
    covariance = np.zeros((size, *state.shape))
    variance = np.einsum("iish->ish", covariance)  # a view of the diagonal
    variance[:2] = state_noise * windows.noise[:, None] / (1 - np.minimum(damping, TUNED.kalman.max_slope_memory) ** 2)
    variance[SLOPE] += (TUNED.kalman.first_slope_spread * windows.typical[:, None]) ** 2

    moves = windows.moves[..., None]
    state[ELASTICITIES] = models.elasticity[:, None] * windows.lean[..., None] * moves
    variance[ELASTICITIES] = models.spread[:, None] ** 2 * moves
    return state, covariance
