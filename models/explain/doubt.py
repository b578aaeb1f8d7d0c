"""How the elasticities' doubt bears on a scenario."""

from collections.abc import Collection, Sequence

import numpy as np

from models.core.errors import Notice, listing
from models.core.schema import Floats
from models.data.driver_scale import DriverScale
from models.data.panel import Paths
from models.explain.elasticities import DEVIATIONS, Elasticity, ElasticityRange
from models.pipeline.fitted import FittedPipeline
from models.transforms.long_run.lags import lagged, step_years
from models.transforms.long_run.transform import LongRun


def response_sd(pipeline: FittedPipeline, elasticities: Sequence[Elasticity], one: Paths, other: Paths) -> Floats:
    """Independent shifts of log(one's value / the other's), each of one standard deviation, as (paths, points, any).

    A shift is the same draw for every series and time: sum it over those first, and then take the norm.
    """
    history, long_run = pipeline.history, pipeline.transform(LongRun)
    scale = DriverScale.of(history.drivers)
    names = [each.driver for each in elasticities]
    apart = scale.levels(one.drivers) - scale.levels(other.drivers)
    apart = apart[..., [history.driver_names.index(name) for name in names]]
    short, long = (np.array([_sd(getattr(each, run)) for each in elasticities]) for run in ("short_run", "long_run"))
    if long_run is None:
        return np.asarray(apart * long)

    shared = [name for name in long_run.names if name in names]
    here, there = [names.index(name) for name in shared], [long_run.names.index(name) for name in shared]
    horizon, settled = (one.time - history.time[one.origin, None])[..., None], apart.copy()
    damping = long_run.damping[one.group, None][..., there]
    settled[..., here] = lagged(apart[..., here], horizon, np.ones(1), damping, step_years(history))
    # Drivers that rose together have errors that cancel, as long as a scenario moves them together.
    correlation = np.eye(len(names))
    spread = np.sqrt(np.diag(long_run.covariance)).clip(1e-12)
    correlation[np.ix_(here, here)] = (long_run.covariance / np.outer(spread, spread))[np.ix_(there, there)]
    variances, axes = np.linalg.eigh(correlation)
    shifts: Floats = ((apart - settled) * short + settled * long) @ (axes * np.sqrt(variances.clip(0)))
    return shifts


def _sd(estimate: ElasticityRange) -> float:
    return (estimate.upper - estimate.lower) / 2 / DEVIATIONS


def untold(elasticities: Sequence[Elasticity], moved: Collection[str]) -> list[Notice]:
    """A warning, if a scenario moves drivers whose effect neither the table nor the user has told."""
    unknown = [each for each in elasticities if each.driver in moved and not (each.can_tell or each.stated)]
    if not unknown:
        return []
    ranges = (f"{each.driver} ({each.long_run.lower:+.2f} to {each.long_run.upper:+.2f})" for each in unknown)
    message = (
        f"The table cannot tell what these drivers do on their own, so the scenario rests partly on an assumption. "
        f"Their long-run elasticities may be: {listing(ranges, quoted=False)}. State what you know in `effects`."
    )
    return [Notice("elasticity_unknown", message)]
