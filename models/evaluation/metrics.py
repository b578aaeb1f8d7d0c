"""Errors in the target's own units."""

from typing import Literal

import numpy as np

from models.core.schema import Floats, Frozen

RankingMetric = Literal["mape", "rmse"]
METRIC_NAMES = ("mse", "rmse", "mae", "mape", "wape", "mase", "r2", "pearson_r2")


class Metrics(Frozen):
    n: int
    mse: float | None = None
    rmse: float | None = None
    mae: float | None = None
    mape: float | None = None
    """A fraction: 0.02 is 2%."""
    wape: float | None = None
    """The absolute errors' sum over the actual values' sum, a fraction. A zero does it no harm."""
    mase: float | None = None
    """The mean absolute error over that of repeating the last season, or the last row, within the fitted rows."""
    r2: float | None = None
    """One less the squared error's share of the variance. Negative when the mean would do better."""
    pearson_r2: float | None = None
    """The squared correlation, which ignores bias."""
    undefined: dict[str, str]
    """Why each null metric is null."""


def no_metrics(reason: str) -> Metrics:
    return Metrics(n=0, undefined=dict.fromkeys(METRIC_NAMES, reason))


@np.errstate(all="ignore")
def measure(actual: Floats, predicted: Floats, naive_errors: Floats | None = None) -> Metrics:
    """`naive_errors` holds each row's unit for MASE. A row whose unit is 0 is left out of it."""
    if not len(actual):
        return no_metrics("No row could be scored.")
    if not np.isfinite(predicted).all():
        return no_metrics("The method has no finite prediction for some of the scored rows.")
    errors = predicted - actual
    mse = np.mean(errors**2)
    covariance = np.mean((actual - actual.mean()) * (predicted - predicted.mean()))
    units = np.zeros(len(actual)) if naive_errors is None else naive_errors
    values = {
        "mse": mse,
        "rmse": np.sqrt(mse),
        "mae": np.mean(np.abs(errors)),
        "mape": np.mean(np.abs(errors / actual)),
        "wape": np.abs(errors).sum() / np.abs(actual).sum(),
        "mase": (np.abs(errors) / units).sum(where=units > 0) / np.count_nonzero(units),
        "r2": 1 - mse / actual.var(),
        "pearson_r2": (covariance / actual.std() / predicted.std()) ** 2,
    }
    undefined = {name: "It is too large to represent." for name, value in values.items() if not np.isfinite(value)}
    if (actual == 0).any():
        undefined["mape"] = "An actual value is 0."
    if not actual.any():
        undefined["wape"] = "Every actual value is 0."
    if not units.any():
        undefined["mase"] = "It needs earlier rows that vary."
    if np.ptp(predicted) == 0:
        undefined["pearson_r2"] = "The predictions do not vary."
    if np.ptp(actual) == 0:
        undefined["r2"] = undefined["pearson_r2"] = "The actual values do not vary."
    defined = {name: float(value) for name, value in values.items() if name not in undefined}
    return Metrics(n=len(actual), undefined=undefined, **defined)


def ranking_metric(actual: Floats, *, timed: bool) -> RankingMetric:
    """Series are judged in percent, so that large ones do not drown small ones, unless they reach zero."""
    return "mape" if timed and ((actual > 0).all() or (actual < 0).all()) else "rmse"
