"""How much of a forecast's change since the last row comes from the trend, the season, each event and each driver.

The transforms name their own parts. A driver's part is what the forecast would lose if that driver alone stayed as it
was. Effects multiply, so each is measured in logs and scaled by the logarithmic mean, which shares their interaction
without regard to order (the log-mean Divisia index of Ang 2005). The trend is what is left.
"""

from dataclasses import replace

import numpy as np

from models.core.forecast import LEVEL, Forecast
from models.core.schema import Floats
from models.data.panel import Paths
from models.pipeline.fitted import FittedPipeline

TREND = "trend"
OF_THE_TREND = (LEVEL, "bounds", "return to the mean")  # these components shape the trend and the drivers' effects


@np.errstate(all="ignore")
def contributions(pipeline: FittedPipeline, paths: Paths) -> dict[str, Floats]:
    """By name, as (paths, points). They sum to the value less the actual one at each path's origin."""
    history, origin = pipeline.history, paths.origin
    held, actual = history.drivers[origin, None], history.target[origin, None]
    forecast = pipeline.predict(paths)
    before = _named(pipeline.predict(Paths(origin, paths.group, history.time[origin, None], held)))
    named = _named(forecast)
    parts = {name: named.get(name, np.zeros_like(paths.time)) - before.get(name, 0) for name in {**named, **before}}
    parts = {name: part for name, part in parts.items() if part.any() or name in history.driver_names}

    start, end = actual - sum(before.values()), _underlying(forecast)
    growth = np.log(end / start)
    log_mean = np.where(np.abs(growth) > 1e-9, (end - start) / growth, start)
    for column, name in enumerate(history.driver_names):
        if name in parts or (history.timeline and name == history.timeline.name):
            continue
        is_held = np.arange(held.shape[-1]) == column
        without = _underlying(pipeline.predict(replace(paths, drivers=np.where(is_held, held, paths.drivers))))
        multiplies = (np.minimum(start, np.minimum(end, without)) > 0) & pipeline.method.needs_origin
        parts[name] = np.where(multiplies, log_mean * np.log(end / without), end - without)
    trend = f"{TREND} (unexplained)" if TREND in parts else TREND
    return {trend: forecast.value - actual - sum(parts.values()), **parts}


def _named(forecast: Forecast) -> dict[str, Floats]:
    return {name: part for name, part in forecast.components.items() if name not in OF_THE_TREND}


def _underlying(forecast: Forecast) -> Floats:
    return forecast.value - sum(_named(forecast).values())
