"""The pretrained network and the smoother, which err in different ways, as one forecast."""

from dataclasses import dataclass

from models.core.schema import Floats, Mask
from models.methods.seasonal.pretrained import Resolution, describe, forecast_pretrained
from models.methods.seasonal.smoother import forecast_smoothed

SMOOTHER_SHARE = 0.3


@dataclass(frozen=True)
class Blend:
    """Each is (series, knots), in logs."""

    change: Floats
    """From the last value."""
    spread: Floats
    disagreement: Floats
    """The smoother less the network."""


def blend(logs: Floats, seen: Mask, resolution: Resolution, smoother_share: float) -> Blend:
    logs, seen = logs[:, -resolution.window :], seen[:, -resolution.window :]
    change, spread = forecast_pretrained(describe(logs, seen, resolution), resolution)
    disagreement = forecast_smoothed(logs, seen, resolution) - change
    return Blend(change + smoother_share * disagreement, spread, disagreement)
