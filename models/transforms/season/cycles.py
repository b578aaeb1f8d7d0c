"""A cycle of a whole number of steps, such as the months of a year, with the calendar's effects beside it.

Each series is a regression on seasonal dummies, calendar regressors and a drift, with errors that follow a local level
model (Harvey 1989). Taking an exponentially weighted mean from both sides whitens those errors, so a change of level
spoils two or three rows and no more. Turbulent rows then lose their weight, which is how a lockdown drops out. The
factors are shrunk toward the pool's shape, or else toward nothing, by James and Stein's rule.
"""

from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.data.smoothing import TINY, calm_weights, median_where, outlier_weights

LEVEL_MEMORY = 0.4  # of the local level, a step; errors hardly change between 0.1 and 0.7
EVIDENCE_MEMORY = 0.95  # a cycle: the calendar's effects change slowly
REWEIGHTINGS = 3
CLEARLY_ODD = 0.1  # as a weight
LOADING_SD = 0.5  # a series' season is its pool's times about 1, give or take this
LEAST_NOISE = 2e-4  # else the bend of an exact line would pass for a season
RIDGE = 1e-4  # keeps a phase that was never seen solvable


@dataclass(frozen=True)
class Regressors:
    """The calendar's regressors, and what is believed of their coefficients."""

    values: Floats  # (steps, regressors)
    prior_mean: Floats
    prior_sd: Floats
    doubt: Floats
    """The squared t statistic below which a coefficient stays at its prior mean."""


NO_REGRESSORS = Regressors(np.zeros((1, 0)), np.zeros(0), np.zeros(0), np.zeros(0))


@dataclass(frozen=True)
class Cycle:
    factors: Floats  # (series, length) in logs, by step modulo the length
    coefficients: Floats  # (series, regressors)
    found: Mask  # (series,)


def fit_cycle(
    logs: Floats,
    steps: Ints,
    length: int,
    regressors: Regressors,
    *,
    memory: float,
    significance: float,
    pooling: bool,
) -> Cycle:
    """`logs` and `steps` are (series, rows), a short series repeating its first row. A cycle's age costs `memory`."""
    contrasts = np.eye(length)[:, :-1] - 1 / length
    calendar = regressors.values.take(steps, axis=0, mode="clip")
    age = (steps[:, -1:] - steps) / length
    seasonal = _whiten(np.concatenate([contrasts[steps % length], age[..., None]], axis=2))
    calendar, moves = _whiten(calendar), _whiten(logs)
    target = moves - calendar @ regressors.prior_mean
    counted = np.diff(steps, prepend=steps[:, :1]) > 0
    freedom = counted.sum(axis=1) - length
    # With about one row for each factor the fit can follow even a step, so rows are judged as if it had no season.
    can_judge = np.clip(freedom / length - 0.75, 0, 1)[:, None]
    lasting = EVIDENCE_MEMORY**age

    design = np.concatenate([seasonal, calendar], axis=2)
    spread = 2.5 * median_where(np.abs(moves), counted) + 1e-5
    weights = plain = counted * outlier_weights(moves, spread)
    variance = (spread[:, 0] / 10) ** 2
    for _ in range(REWEIGHTINGS):
        penalty = np.column_stack([np.full((len(logs), length), RIDGE), variance[:, None] / regressors.prior_sd**2])
        solution, precision = _regress(design, target, weights * lasting, penalty + TINY)
        residuals = target - (design @ solution[..., None])[..., 0]
        calm, spread = calm_weights(residuals, counted, reach=1)
        weights = counted * (calm * outlier_weights(residuals, spread)) ** can_judge * plain ** (3 - 3 * can_judge)
        # Downweighting hides a sixth of normal errors' variance, and each coefficient takes up to one row's.
        spare = np.maximum(freedom - calendar.shape[2] / 2, 0.5)
        variance = 1.2 * (weights * residuals**2).sum(axis=1) / spare + LEAST_NOISE**2

    errors = np.diagonal(np.linalg.inv(precision), axis1=1, axis2=2)[:, length:] * variance[:, None]
    errors = np.where(freedom[:, None] > length / 2, errors, 1e6)
    coefficients = _shrink_coefficients(solution[:, length:], errors, regressors.doubt, pooling=pooling)
    target = target - (calendar @ coefficients[..., None])[..., 0]

    # Finely graded weights would favour the rows that agree with the fit, so the test drops only the worst.
    chance = _chance_of_no_season(seasonal, target, np.minimum(weights / CLEARLY_ODD, 1) ** 2)
    found, recency = chance < significance, memory**age
    solution, gram = _regress(seasonal, target, weights * recency, np.full((1, length), RIDGE))
    noise = variance * ((weights * recency**2).sum(axis=1) + TINY) / ((weights * recency).sum(axis=1) + TINY)
    own, precision = solution[:, :-1], _without_drift(gram) * ((freedom > 1) / noise)[:, None, None]
    prior = np.zeros_like(own)
    # Of many series a few pass the test by chance, and they must not give their season to the rest.
    if pooling and (lenders := chance < significance / len(logs)).any():
        prior, borrows = _pool_shape(own, precision, lenders, contrasts)
        found = found | borrows
    kept = np.clip(1 - (length - 1) / (_product(own - prior, precision, own - prior) + TINY), 0, 1)
    factors = (prior + kept[:, None] * (own - prior)) @ contrasts.T
    return Cycle(factors * found[:, None], (coefficients + regressors.prior_mean) * found[:, None], found)


def _whiten(values: Floats) -> Floats:
    """Each row less the exponentially weighted mean of the rows before it."""
    whitened = np.diff(values, axis=1, prepend=values[:, :1])
    for lag in (1, 2, 4):  # each pass doubles the rows that the sum covers
        whitened[:, lag:] += LEVEL_MEMORY**lag * whitened[:, :-lag]
    return whitened


def _regress(design: Floats, target: Floats, weights: Floats, penalty: Floats) -> tuple[Floats, Floats]:
    weighted = (design * weights[..., None]).mT
    gram = weighted @ design + penalty[:, None] * np.eye(design.shape[2])
    return np.linalg.solve(gram, weighted @ target[..., None])[..., 0], gram


def _without_drift(gram: Floats) -> Floats:
    """The factors' precision once the drift, which comes last, is integrated out."""
    return gram[:, :-1, :-1] - gram[:, :-1, -1:] * gram[:, -1:, :-1] / gram[:, -1:, -1:]


def _chance_of_no_season(seasonal: Floats, target: Floats, weights: Floats) -> Floats:
    """The p-value of the F test."""
    from scipy.special import fdtrc

    length = seasonal.shape[2]
    solution, gram = _regress(seasonal, target, weights, np.full((1, length), RIDGE))
    squares = (weights * (target - (seasonal @ solution[..., None])[..., 0]) ** 2).sum(axis=1)
    freedom, factors = weights.sum(axis=1) - length, solution[:, :-1]
    variance = squares / np.maximum(freedom, 1) + LEAST_NOISE**2
    statistic = np.maximum(_product(factors, _without_drift(gram), factors), 0) / (length - 1) / variance
    return np.where(freedom > 1, fdtrc(length - 1, np.maximum(freedom, 1), statistic), 1)


def _product(left: Floats, precision: Floats, right: Floats) -> Floats:
    return (left[:, None] @ precision @ right[..., None])[:, 0, 0]


def _shrink_coefficients(estimates: Floats, errors: Floats, doubt: Floats, *, pooling: bool) -> Floats:
    """Toward the pool's mean, and that toward zero, as far as their squared `errors` leave them in doubt."""

    def shrunk(values: Floats, variances: Floats) -> Floats:
        kept: Floats = np.clip(1 - (doubt * variances / (values**2 + TINY)) ** 2, 0, 1)
        return values * kept

    if not pooling or not estimates.size:
        return shrunk(estimates, errors)
    between = 2 * np.median((estimates - np.median(estimates, axis=0)) ** 2, axis=0) - np.median(errors, axis=0)
    weights = 1 / (errors + np.maximum(between, 0))
    total = weights.sum(axis=0)
    # A table's series share their weather and their strikes, so n of them are worth about the root of n.
    pool = shrunk((weights * estimates).sum(axis=0) / total, np.sqrt(len(estimates)) / total)
    return pool + shrunk(estimates - pool, errors)


def _pool_shape(own: Floats, precision: Floats, lenders: Mask, contrasts: Floats) -> tuple[Floats, Mask]:
    """The other series' mean season, scaled to each series, and whether that suits it better than no season."""
    strength = _product(own, precision, own)
    votes = lenders * strength / (strength + 10 * own.shape[1]) / (np.linalg.norm(own @ contrasts.T, axis=1) + TINY)
    others = (votes @ own - votes[:, None] * own) / (votes.sum() - votes + TINY)[:, None]
    others *= (lenders.sum() > lenders)[:, None]
    loading = (_product(others, precision, own) + LOADING_SD**-2) / (
        _product(others, precision, others) + LOADING_SD**-2
    )
    return loading[:, None] * others, (loading > 0.5) & others.any(axis=1)
