"""A Bayesian regression of the target's logarithm on the drivers', for their long-run elasticities.

    change = drift + elasticities . the drivers' lagged changes + noise

A small grid of models varies the lag and the noise: a random walk, plus a wandering slope,
plus deviations that pass. With much of the last, this is a regression on levels; with none, one on changes. Each model
is fitted by generalised least squares under Student's t, and all are averaged by their evidence. A pool adds the
differences between its series' levels, which show where decades of adjustment lead (Pesaran and Smith 1995).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.core.schema import Floats, Ints, Mask
from models.data.panel import Panel
from models.data.series import differences, medians, ratio
from models.transforms.long_run.design import (
    DRIFT,
    LAGS,
    LEAST_NOISE,
    TARGET,
    changes_on_grid,
    sample_series,
    split_common,
    whiteners_of,
)
from models.transforms.long_run.hyperparameters import TUNED
from models.transforms.long_run.lags import step_years
from models.transforms.long_run.priors import Priors

ITERATIONS = 3
MOST_OWN_LAGS = 3  # bounds the search
PRIOR = TUNED.regression


@dataclass(frozen=True)
class Posterior:
    elasticities: Floats  # (series, drivers) in the long run
    covariance: Floats  # (drivers, drivers) of the pool's
    short_run_sd: Floats  # (drivers,)
    t_ratio: Floats  # (drivers,) of the table's own evidence, without that driver's prior
    table_sd: Floats  # (drivers,) the same evidence's standard error
    deferred: Floats  # (drivers,)
    damping: Floats  # (drivers,)


class _Fit(NamedTuple):
    """One model along the first axis of each array."""

    shift: Floats  # from the prior mean
    covariance: Floats
    variance: Floats
    prior_variance: Floats
    evidence: Floats


def regress_in_real_terms(panel: Panel, levels: Floats, priors: Priors, pairs: list[tuple[int, int]]) -> Posterior:
    """Each fare of `pairs` is divided by its price level, which then also gets that fare's effect in reverse."""
    if not pairs:
        return regress(panel, levels, priors)
    mixing, like = np.eye(len(priors.mean)), np.arange(len(priors.mean))
    for fare, prices in pairs:
        mixing[prices, fare], like[prices] = -1, fare
    real = regress(panel, levels @ mixing, priors)
    return Posterior(
        elasticities=real.elasticities @ mixing.T,
        covariance=mixing @ real.covariance @ mixing.T,
        short_run_sd=np.sqrt(mixing**2 @ real.short_run_sd**2),
        t_ratio=real.t_ratio[like] * np.where(like == np.arange(len(like)), 1, -1),
        table_sd=real.table_sd[like],
        deferred=real.deferred[like],
        damping=real.damping[like],
    )


def regress(panel: Panel, levels: Floats, priors: Priors) -> Posterior:
    """`levels` are the drivers without units. Rows whose target is not positive say nothing."""
    changes, present, years = changes_on_grid(panel, levels, step_years(panel))
    sample, between = sample_series(panel, present), _between(panel, levels, priors.mean)
    independent, inside, rows = split_common(changes, present, sample)
    whiteners, log_scales = whiteners_of(present.shape[1], round(years, 3))
    log_volume = log_scales @ (inside.T @ (rows / np.maximum(inside.sum(axis=1), 1)))

    can_lag = _persist(panel, levels)

    def fit_lags(lags: Ints) -> _Fit:
        """Every kind of noise, for each of these choices of a lag for every driver."""
        white = whiteners @ _with_lags(independent, lags, priors.mean)[:, :, None]
        fit = _fit(white.swapaxes(1, 2).reshape(-1, *independent.shape[1:]), inside, rows, priors, *between)
        evidence = (fit.evidence.reshape(len(lags), -1) - log_volume) / len(sample) ** PRIOR.pool_doubt
        odds = np.take(PRIOR.lag_odds, lags).mean(axis=1) * np.where(
            np.ptp(np.where(can_lag, lags, lags.max(axis=1, keepdims=True)), axis=1), PRIOR.mixed_lag_odds, 1
        )
        return fit._replace(evidence=(evidence + np.log(odds)[:, None]).ravel())

    lags, fit = _search_lags(fit_lags, priors.mean, can_lag)
    weights = np.exp(fit.evidence - fit.evidence.max())
    weights /= weights.sum()
    deferred, damping = np.moveaxis(LAGS[lags.repeat(len(whiteners), axis=0)], -1, 0)

    by_model = priors.mean + fit.shift
    pooled, first = weights @ by_model, by_model * (1 - deferred)
    precision = np.maximum(weights @ (1 / fit.variance - 1 / fit.prior_variance), 0)
    pull = weights @ (by_model / fit.variance - priors.mean / fit.prior_variance)
    best = int(weights.argmax())
    lag, noise = divmod(best, len(whiteners))
    own = _own_shifts(_with_lags(changes, lags[[lag]], by_model[best])[0], present, whiteners[noise], priors.sd)
    return Posterior(
        elasticities=pooled + own,
        covariance=np.tensordot(weights, fit.covariance, 1) + ((by_model - pooled).T * weights) @ (by_model - pooled),
        short_run_sd=np.sqrt(weights @ (fit.variance * (1 - deferred) ** 2 + (first - weights @ first) ** 2)),
        t_ratio=ratio(pull, np.sqrt(precision)) * (precision * priors.sd**2 > 1e-6),
        table_sd=np.maximum(precision, 1e-6) ** -0.5,
        deferred=weights @ deferred,
        damping=ratio(weights @ (deferred * damping), weights @ deferred),
    )


def _with_lags(changes: Floats, lags: Ints, elasticities: Floats) -> Floats:
    """Each driver's column under its own lag, and the target less what `elasticities` explain."""
    columns = np.pad(lags, ((0, 0), (0, 2)))
    chosen = np.moveaxis(changes[columns, ..., np.arange(columns.shape[1])], 1, -1)
    chosen[..., TARGET] -= chosen[..., :DRIFT] @ elasticities
    return chosen


def _persist(panel: Panel, levels: Floats) -> Mask:
    """By von Neumann's ratio. A driver that keeps returning to its mean, as rain does, has no effect that builds up."""
    lengths = np.bincount(panel.series)
    centred = levels - (np.add.reduceat(levels, panel.first_rows) / lengths[:, None])[panel.series]
    most = max(PRIOR.passing_ratio, PRIOR.passing_rows / lengths.mean())
    return np.asarray((differences(panel, levels) ** 2).sum(axis=0) <= most * (centred**2).sum(axis=0) + LEAST_NOISE)


def _search_lags(fit_lags: Callable[[Ints], _Fit], prior_mean: Floats, can_lag: Mask) -> tuple[Ints, _Fit]:
    """All drivers share a lag, unless several show so clearly that each can be given its own, in turn."""
    lags = np.arange(len(LAGS))[:, None] * can_lag
    fit = fit_lags(lags)
    clarity = (np.abs(prior_mean + fit.shift) * (1 / fit.variance - 1 / fit.prior_variance).clip(0) ** 0.5)[
        fit.evidence.argmax()
    ]
    clear = [driver for driver in np.argsort(-clarity)[:MOST_OWN_LAGS] if clarity[driver] > PRIOR.own_lag_t_ratio]
    for driver in clear * 2 * (len(clear) > 1):
        near = np.tile(lags[fit.evidence.argmax() // len(PRIOR.noises)], (len(LAGS), 1))
        near[:, driver] = np.arange(len(LAGS)) * can_lag[driver]
        if len(new := near[~(near[:, None] == lags).all(axis=2).any(axis=1)]):
            lags, fit = np.vstack([lags, new]), _Fit(*map(np.concatenate, zip(fit, fit_lags(new), strict=True)))
    return lags, fit


def _between(panel: Panel, levels: Floats, prior_mean: Floats) -> tuple[Floats, Floats]:
    """The precision and the pull that the series' last levels add."""
    count, rows = len(prior_mean), panel.last_rows[panel.target[panel.last_rows] > 0]
    if len(rows) < PRIOR.min_pool:
        return np.zeros((count, count)), np.zeros(count)
    drivers, target = levels[rows] - levels[rows].mean(axis=0), np.log(panel.target[rows])
    target = target - target.mean() - drivers @ prior_mean
    slopes, _, rank, _ = np.linalg.lstsq(drivers, target, rcond=1e-3)
    noise = (((target - drivers @ slopes) ** 2).sum() + 0.1) / max(len(rows) - rank - 1, 1)
    curvature = drivers.T @ drivers / noise
    doubted = np.linalg.inv(np.eye(count) + curvature * PRIOR.between_sd**2)
    return doubted @ curvature, doubted @ drivers.T @ target / noise


def _without_drift(white: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Each series' weighted cross-products with its drift integrated out, the drift's loadings, and its precision."""
    products = (white * weights[..., None]).mT @ white
    precision = products[..., DRIFT, DRIFT] + PRIOR.drift_sd**-2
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
    prior_variance = np.tile(given, (len(white), 1))
    trust = inside * 1.0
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
        trust = inside * (PRIOR.tail_degrees + 1) / (PRIOR.tail_degrees + errors**2 / noise)
        weights = trust / noise * (PRIOR.tail_degrees + 1) / (PRIOR.tail_degrees + 3)
        heavy = (PRIOR.prior_degrees * given + shift**2 + variance) / (PRIOR.prior_degrees + 1)
        prior_variance = np.where(priors.stated, given, heavy)

    misfit = (PRIOR.tail_degrees + 1) * (inside * np.log1p(errors**2 / noise / PRIOR.tail_degrees)).sum(axis=(1, 2))
    misfit += np.log(noise[..., 0]) @ rows + ((drift / PRIOR.drift_sd) ** 2 + np.log(drift_precision)).sum(axis=1)
    misfit += (shift**2 / used + np.log(used)).sum(axis=1) + np.linalg.slogdet(precision)[1]
    misfit += ((shift @ between - 2 * pull) * shift).sum(axis=1)
    return _Fit(shift, covariance, np.maximum(variance, 1e-30), used, -misfit / 2)


def _own_shifts(changes: Floats, present: Mask, whitener: Floats, prior_sd: Floats) -> Floats:
    """How far each series' elasticities lie from its pool's: as far as its rows show, and the series really differ."""
    count = len(prior_sd)
    own: Floats = np.zeros((len(present), count))
    if len(present) < 2:
        return own
    widest = np.maximum(PRIOR.series_spread * prior_sd, 1e-9) ** 2
    left = changes.copy()
    if len(present) >= PRIOR.min_pool:
        left[..., TARGET] -= medians(left[present, TARGET], np.nonzero(present)[1], present.shape[1]) * present
    white, fitted = whitener @ left, np.ones(len(present))
    loadings = _without_drift(white, present * 1e6)[1]
    for _ in range(ITERATIONS):
        errors = _errors(white, own, loadings)[0] * present
        noise = _noise((errors**2).sum(axis=1), present.sum(axis=1) - fitted)
        products = _without_drift(white, present * PRIOR.tail_degrees / (PRIOR.tail_degrees * noise + errors**2))[0]
        curvature, pull = products[:, :count, :count], products[:, :count, TARGET, None]
        covariance = np.linalg.inv(curvature + np.diag(1 / widest))
        own, learnt = (covariance @ pull)[..., 0], 1 - np.einsum("sdd->sd", covariance) / widest
        fitted = 1 + learnt.sum(axis=1)
    # The spread that is left once chance has had its share (empirical Bayes, by moments).
    spread = ratio((own**2 - learnt * (1 - learnt) * widest).sum(axis=0), (learnt**2).sum(axis=0))
    shifts: Floats = np.linalg.solve(curvature + np.diag(1 / np.clip(spread, 1e-6 * widest, widest)), pull)[..., 0]
    return shifts
