"""A Bayesian regression of the target's logarithm on the drivers', for their long-run elasticities.

    change = drift + elasticities . the drivers' lagged changes + noise

A small grid of models varies the lag and the noise: a random walk, plus a wandering slope,
plus deviations that pass. With much of the last, this is a regression on levels; with none, one on changes. Each model
is fitted by generalised least squares under Student's t, and all are averaged by their evidence. A pool adds the
differences between its series' levels, which show where decades of adjustment lead (Pesaran and Smith 1995).
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models.core.schema import Floats, Mask
from models.data.panel import Panel
from models.data.series import medians, ratio
from models.transforms.long_run.lags import fresh_history, step_years
from models.transforms.long_run.priors import Priors

LAGS = np.array([(0, 0), (1, 0), (0.4, 0.4), (0.6, 0.6), (0.8, 0.8)])
"""The share of an effect that is deferred, and its damping: at once, a step late, and three partial adjustments."""
LAG_ODDS = np.array([3, 0.3, 2, 2, 2])
NOISES = ((0, 0), (0.3, 0), (2, 0), (0, 2), (1, 2), (0, 30))  # the slope's and the deviations' variances, to the walk's
SLOPE_DAMPING = 0.85  # a year
DRIFT_SD = 0.02  # a year: the trend's claim to the credit for steady growth
TAIL_DEGREES = 5.0  # of the noise: a break or a lockdown hardly moves an elasticity
PRIOR_DEGREES = 4.0  # of the priors: clear evidence can reach any elasticity
BETWEEN_SD = 0.25  # how far a slope across series may be from an elasticity, since they differ in other ways too
SERIES_SPREAD = 0.5  # of a series' elasticity around its pool's, as a share of the prior's spread
POOL_DOUBT = 0.25  # series are alike in more ways than their common shock allows for
YEARS = 30  # an earlier era had other elasticities
MAX_TIMES, MAX_ROWS = 180, 1500  # these bound the work: times are merged into blocks, and series are sampled
MIN_POOL = 4  # series, for a slope across them
ITERATIONS = 3
LEAST_NOISE = 1e-10
DRIFT, TARGET = -2, -1  # the columns that follow the drivers'


@dataclass(frozen=True)
class Posterior:
    elasticities: Floats  # (series, drivers) in the long run
    pooled: Floats  # (drivers,)
    covariance: Floats  # (drivers, drivers) of the pooled ones
    short_run_sd: Floats  # (drivers,)
    t_ratio: Floats  # (drivers,) of the table's own evidence, without that driver's prior
    table_sd: Floats  # (drivers,) the same evidence's standard error
    deferred: float
    damping: float


def regress(panel: Panel, levels: Floats, priors: Priors) -> Posterior:
    """`levels` are the drivers without units. Rows whose target is not positive say nothing."""
    step, count = step_years(panel), len(priors.mean)
    changes, present, years = _changes(panel, levels, step)
    changes[..., TARGET] -= changes[..., :count] @ priors.mean
    sample = _sample(panel, present)
    independent, inside, rows = _split_common(changes, present, sample)
    whiteners, log_scales = _whiteners(present.shape[1], round(years, 3))
    white = (whiteners[:, None, None] @ independent).reshape(-1, *independent.shape[1:])
    fit = _fit(white, inside, rows, priors, *_between(panel, levels, priors.mean))

    noise, lag = np.indices((len(NOISES), len(LAGS))).reshape(2, -1)
    evidence = fit.evidence - (log_scales @ (inside.T @ (rows / np.maximum(inside.sum(axis=1), 1))))[noise]
    evidence = evidence / len(sample) ** POOL_DOUBT + np.log(LAG_ODDS)[lag]
    weights = np.exp(evidence - evidence.max())
    weights /= weights.sum()

    by_model, at_once = priors.mean + fit.shift, 1 - LAGS[lag, :1]
    pooled = weights @ by_model
    spread = by_model - pooled
    covariance = np.tensordot(weights, fit.covariance, 1) + (spread.T * weights) @ spread
    first = by_model * at_once
    short_run_variance = weights @ (fit.variance * at_once**2 + (first - weights @ first) ** 2)
    best = int(weights.argmax())
    own = _own_shifts(changes[lag[best]], present, whiteners[noise[best]], fit.shift[best], priors.sd)
    precision = np.maximum(weights @ (1 / fit.variance - 1 / fit.prior_variance), 0)
    pull = weights @ (by_model / fit.variance - priors.mean / fit.prior_variance)
    deferred = float(weights @ LAGS[lag, 0])
    return Posterior(
        elasticities=pooled + own,
        pooled=pooled,
        covariance=covariance,
        short_run_sd=np.sqrt(short_run_variance),
        t_ratio=ratio(pull, np.sqrt(precision)) * (precision * priors.sd**2 > 1e-6),
        table_sd=np.maximum(precision, 1e-6) ** -0.5,
        deferred=deferred,
        damping=float(weights @ LAGS[lag].prod(axis=1)) / max(deferred, 1e-9),
    )


def _changes(panel: Panel, levels: Floats, step: float) -> tuple[Floats, Mask, float]:
    """Changes on a common grid of times, as (lags, series, times, columns), scaled to equal variance.

    Also which cells hold one, and the years between times.
    """
    lagged = [
        levels - deferred * fresh_history(panel, levels, np.full(len(panel), damping), step)
        for deferred, damping in LAGS
    ]
    age = panel.time.max() - panel.time
    used = (panel.target > 0) & (age <= max(YEARS / step, YEARS))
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
    return grid, present, step * width


def _sample(panel: Panel, present: Mask) -> list[int]:
    """Series from the smallest to the largest, so that the numbering of the groups has no effect."""
    by_size = np.lexsort((panel.target[panel.first_rows], panel.target[panel.last_rows]))
    by_size = by_size[present[by_size].any(axis=1) | (not present.any())]
    count = min(len(by_size), MAX_ROWS // present.shape[1])
    return [int(series) for series in by_size[np.linspace(0, len(by_size) - 1, count).round().astype(int)]]


def _common(changes: Floats, present: Mask) -> Floats | None:
    """The mean over series at each time, the calm ones weighing more. None if too few of them share their times."""
    used = present[present.any(axis=1)]
    if len(used) < 2 or used.mean() < 0.6:
        return None
    target = changes[0, ..., TARGET]
    roughness = np.abs(np.diff(target, prepend=target[:, :1])).mean(axis=1, keepdims=True)
    weights = present / (roughness + roughness.mean() / 10 + LEAST_NOISE)
    mean: Floats = np.einsum("st,...stc->...tc", ratio(weights, weights.sum(axis=0)), changes)[..., None, :, :]
    return mean


def _split_common(changes: Floats, present: Mask, sample: list[int]) -> tuple[Floats, Mask, Floats]:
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
def _whiteners(times: int, years: float) -> tuple[Floats, Floats]:
    """For each of `NOISES`, the matrix that turns changes into independent errors, and the log of each one's scale."""
    apart = np.abs(np.subtract.outer(np.arange(times), np.arange(times)))
    slope, deviation = min(years, 1) * SLOPE_DAMPING ** (apart * years), 2.0 * (apart == 0) - (apart == 1)
    roots = np.linalg.cholesky([np.eye(times) + first * slope + second * deviation for first, second in NOISES])
    return np.linalg.inv(roots), np.log(np.einsum("ktt->kt", roots))


def _between(panel: Panel, levels: Floats, prior_mean: Floats) -> tuple[Floats, Floats]:
    """The precision and the pull that the series' last levels add."""
    count, rows = len(prior_mean), panel.last_rows[panel.target[panel.last_rows] > 0]
    if len(rows) < MIN_POOL:
        return np.zeros((count, count)), np.zeros(count)
    drivers, target = levels[rows] - levels[rows].mean(axis=0), np.log(panel.target[rows])
    target = target - target.mean() - drivers @ prior_mean
    slopes, _, rank, _ = np.linalg.lstsq(drivers, target, rcond=1e-3)
    noise = (((target - drivers @ slopes) ** 2).sum() + 0.1) / max(len(rows) - rank - 1, 1)
    curvature = drivers.T @ drivers / noise
    doubted = np.linalg.inv(np.eye(count) + curvature * BETWEEN_SD**2)
    return doubted @ curvature, doubted @ drivers.T @ target / noise


@dataclass(frozen=True)
class _Fit:
    """One model along the first axis of each array."""

    shift: Floats  # from the prior mean
    covariance: Floats
    variance: Floats
    prior_variance: Floats
    evidence: Floats


def _without_drift(white: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Each series' weighted cross-products with its drift integrated out, the drift's loadings, and its precision."""
    products = (white * weights[..., None]).mT @ white
    precision = products[..., DRIFT, DRIFT] + DRIFT_SD**-2
    loadings = products[..., DRIFT, :] / precision[..., None]
    return products - loadings[..., None] * products[..., None, DRIFT, :], loadings, precision


def _errors(white: Floats, shift: Floats, loadings: Floats) -> tuple[Floats, Floats]:
    """The residuals, and each series' drift."""
    coefficients = np.zeros(loadings.shape)
    coefficients[..., :DRIFT], coefficients[..., TARGET] = -shift, 1
    drift = (loadings * coefficients).sum(axis=-1)
    coefficients[..., DRIFT] = -drift
    return (white @ coefficients[..., None])[..., 0], drift


def _noise(squares: Floats, spare: Floats) -> Floats:
    """Each series' variance, drawn toward its pool's by two rows."""
    squares, spare = squares + LEAST_NOISE, np.maximum(spare, 0.5)
    pooled = np.exp(np.log(squares / spare).mean(axis=-1, keepdims=True))
    variance: Floats = ((squares + 2 * pooled) / (spare + 2))[..., None]
    return variance


def _fit(white: Floats, inside: Mask, rows: Floats, priors: Priors, between: Floats, pull: Floats) -> _Fit:
    """Iteratively reweighted least squares, for all models at once. A stated prior is normal, as its user means it."""
    count, given = len(priors.mean), np.maximum(priors.sd, 1e-9) ** 2
    prior_variance = used = np.tile(given, (len(white), 1))
    trust, fitted = inside * 1.0, np.ones(1)
    weights = trust / _noise((white[..., TARGET] ** 2 * inside).sum(axis=-1), rows + 1) * 100  # a first, loose fit
    for _ in range(ITERATIONS + 1):
        used = prior_variance
        products, loadings, drift_precision = _without_drift(white, weights)
        total = products.sum(axis=1)
        precision = total[:, :count, :count] + between + np.eye(count) / used[:, None]
        covariance = np.linalg.inv(precision)
        shift = (covariance @ (total[:, :count, TARGET] + pull)[..., None])[..., 0]
        variance = np.einsum("mdd->md", covariance)

        errors, drift = _errors(white, shift[:, None], loadings)
        fitted = loadings[..., DRIFT] + (covariance * total[:, :count, :count]).sum(axis=(1, 2))[:, None] / len(rows)
        noise = _noise((trust * errors**2).sum(axis=-1), rows - fitted)
        trust = inside * (TAIL_DEGREES + 1) / (TAIL_DEGREES + errors**2 / noise)
        weights = trust / noise * (TAIL_DEGREES + 1) / (TAIL_DEGREES + 3)
        heavy = (PRIOR_DEGREES * given + shift**2 + variance) / (PRIOR_DEGREES + 1)
        prior_variance = np.where(priors.stated, given, heavy)

    misfit = (TAIL_DEGREES + 1) * (inside * np.log1p(errors**2 / noise / TAIL_DEGREES)).sum(axis=(1, 2))
    misfit += np.log(noise[..., 0]) @ rows + ((drift / DRIFT_SD) ** 2 + np.log(drift_precision)).sum(axis=1)
    misfit += (shift**2 / used + np.log(used)).sum(axis=1) + np.linalg.slogdet(precision)[1]
    misfit += ((shift @ between - 2 * pull) * shift).sum(axis=1)
    return _Fit(shift, covariance, np.maximum(variance, 1e-30), used, -misfit / 2)


def _own_shifts(changes: Floats, present: Mask, whitener: Floats, shift: Floats, prior_sd: Floats) -> Floats:
    """How far each series' elasticities lie from its pool's: as far as its rows show, and the series really differ."""
    count = len(shift)
    own: Floats = np.zeros((len(present), count))
    if len(present) < 2:
        return own
    widest = np.maximum(SERIES_SPREAD * prior_sd, 1e-9) ** 2
    left = changes.copy()
    left[..., TARGET] -= changes[..., :count] @ shift
    if len(present) >= MIN_POOL:
        left[..., TARGET] -= medians(left[present, TARGET], np.nonzero(present)[1], present.shape[1]) * present
    white, fitted = whitener @ left, np.ones(len(present))
    loadings = _without_drift(white, present * 1e6)[1]
    for _ in range(ITERATIONS):
        errors = _errors(white, own, loadings)[0] * present
        noise = _noise((errors**2).sum(axis=1), present.sum(axis=1) - fitted)
        products = _without_drift(white, present * TAIL_DEGREES / (TAIL_DEGREES * noise + errors**2))[0]
        curvature, pull = products[:, :count, :count], products[:, :count, TARGET, None]
        covariance = np.linalg.inv(curvature + np.diag(1 / widest))
        own, learnt = (covariance @ pull)[..., 0], 1 - np.einsum("sdd->sd", covariance) / widest
        fitted = 1 + learnt.sum(axis=1)
    # The spread that is left once chance has had its share (empirical Bayes, by moments).
    spread = ratio((own**2 - learnt * (1 - learnt) * widest).sum(axis=0), (learnt**2).sum(axis=0))
    shifts: Floats = np.linalg.solve(curvature + np.diag(1 / np.clip(spread, 1e-6 * widest, widest)), pull)[..., 0]
    return shifts
