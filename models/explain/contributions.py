"""How much of a forecast's change since the last row comes from the trend, the season, each event and each driver.

The transforms name their own parts. A driver's part is what the forecast would lose if that driver alone stayed as it
was. Effects multiply, so each is measured in logs and scaled by the logarithmic mean, which shares their interaction
without regard to order (the log-mean Divisia index of Ang 2005). The trend is what is left.
"""

from dataclasses import replace
from itertools import accumulate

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
    before = pipeline.predict(Paths(origin, paths.group, history.time[origin, None], held))
    growth = np.log(forecast.value / actual)
    log_mean = np.where(np.abs(growth) > 1e-9, (forecast.value - actual) / growth, actual)

    def share(factor: Floats, amount: Floats) -> Floats:
        """Where something is not positive, or a model adds its effects up, a part is a plain difference."""
        scaled = log_mean * np.log(factor)
        return np.where(np.isfinite(scaled) & (actual > 0) & pipeline.method.needs_origin, scaled, amount)

    now, then, parts = _factors(forecast), _factors(before), {}
    for name in {**now, **then}:
        amount = forecast.components.get(name, np.zeros_like(paths.time)) - before.components.get(name, 0)
        if amount.any() or name in history.driver_names:
            parts[name] = share(np.divide(now.get(name, 1), then.get(name, 1)), amount)
    for column, name in enumerate(history.driver_names):
        if name not in parts and not (history.timeline and name == history.timeline.name):
            is_held = np.arange(held.shape[-1]) == column
            without = pipeline.predict(replace(paths, drivers=np.where(is_held, held, paths.drivers))).value
            parts[name] = share(forecast.value / without, forecast.value - without)
    trend = f"{TREND} (unexplained)" if TREND in parts else TREND
    return {trend: forecast.value - actual - sum(parts.values()), **parts}


def _factors(forecast: Forecast) -> dict[str, Floats]:
    """By how much each named component multiplied what came before it."""
    totals = list(accumulate(forecast.components.values()))
    steps = zip(list(forecast.components)[1:], totals[1:], totals, strict=False)
    return {name: after / before for name, after, before in steps if name not in OF_THE_TREND}
