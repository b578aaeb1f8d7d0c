"""A BP network that was trained once, on simulated series alone, to forecast the level of an adjusted series.

A table is too short to teach a network what follows an outlier, a step or a collapse. A simulator can, and a network
that is fitted to its draws approximates the Bayesian forecast under that prior (Mueller and others 2022, "Transformers
can do Bayesian inference"). `python -m scripts.pretrain` holds the simulator, and remakes the weights.

The network reads the history in blocks that lengthen with their age. For each of a few horizons, the knots, it answers
with weights over those blocks' levels, shares of several slopes, a correction, and the size of its own error.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from models.core.schema import Floats, Mask
from models.data.smoothing import median_where

WEIGHTS_FILE = "pretrained.npz"
SLOPES = 5


@dataclass(frozen=True)
class Resolution:
    """The shape of one network's question. All is counted in steps."""

    name: str
    cycle: int
    blocks: tuple[int, ...]
    """Their lengths, latest first."""
    knots: tuple[int, ...]

    @property
    def window(self) -> int:
        return sum(self.blocks)

    @property
    def outputs(self) -> int:
        return len(self.knots) * (len(self.blocks) + SLOPES + 2)


QUARTERS = Resolution("quarters", 4, (1,) * 12 + (2,) * 6 + (4,) * 4, (1, 2, 3, 4, 6, 8, 12, 20))
MONTHS = Resolution("months", 12, (1,) * 6 + (2,) * 3 + (3,) * 8 + (6,) * 6 + (12,) * 4, (1, 2, 4, 7, 12, 18, 30, 60))
DAYS = Resolution("days", 7, (1,) * 7 + (2, 2, 3, 3, 4) + (7,) * 7 + (14,) * 3 + (28,) * 3, (1, 2, 3, 5, 8, 14, 28, 56))


class Inputs(NamedTuple):
    """In numpy's arrays, or in PyTorch's while it is trained."""

    features: Any  # (series, features)
    levels: Any  # (series, blocks) from the last value
    slopes: Any  # (series, SLOPES) a step
    scale: Any  # (series, 1) of a step's change


def describe(logs: Floats, seen: Mask, resolution: Resolution) -> Inputs:
    """`logs` and `seen` are (series, window), as `latest` gives them."""
    past, seen = (logs[:, ::-1] - logs[:, -1:]).astype(np.float32), seen[:, ::-1]
    window, cycle, lengths = resolution.window, resolution.cycle, np.array(resolution.blocks)
    starts = np.cumsum(lengths) - lengths
    moves, moved = np.abs(np.diff(past, append=past[:, -1:])), np.pad(seen[:, 1:], ((0, 0), (0, 1)))
    scale = 0.7 * median_where(moves[:, : window // 2], moved[:, : window // 2]) + 0.3 * median_where(moves, moved)
    scale += 0.05 * moves.sum(axis=1, keepdims=True) / np.maximum(moved.sum(axis=1, keepdims=True), 1) + 1e-4

    def interquartile_mean(start: int, length: int) -> Floats:
        cut = (length + 1) // 4
        return np.asarray(np.sort(past[:, start : start + length])[:, cut : length - cut].mean(axis=1))

    def slope(lag: int, count: int) -> Floats:
        return median_where((past[:, :-lag] - past[:, lag:])[:, :count], seen[:, lag:][:, :count]) / lag

    levels = np.column_stack(list(map(interquartile_mean, starts, lengths)))
    spans = (cycle // 2, cycle // 2), (cycle, cycle), (cycle, 3 * cycle), (cycle, window), (3 * cycle, window)
    slopes = np.column_stack([slope(*span) for span in spans])
    heights = levels - np.sort(past[:, :3])[:, 1:2]
    # Most are in units of the series' own noise. The others tell a collapse, or fast growth, by its size in percent.
    features = [
        np.arcsinh(heights / scale) / 2,
        np.arcsinh(np.diff(levels) / scale),
        np.tanh(2 * heights),
        np.log(np.add.reduceat(moves, starts, axis=1) / lengths / scale + 0.3),
        seen[:, starts[1::2]] - 1.0,
        np.arcsinh(slopes * cycle / scale),
        np.tanh(slopes * cycle * 8),
        np.log(scale) / 1.5 + 2.5,
    ]
    return Inputs(*(each.astype(np.float32) for each in (np.column_stack(features), levels, slopes, scale)))


def forward(weights: list[Any], inputs: Inputs, knots: Any, library: ModuleType = np) -> tuple[Any, Any]:
    """The change from the last value at each knot, and the log of its spread. `weights` alternate with biases."""
    hidden = inputs.features
    for depth, (matrix, bias) in enumerate(zip(weights[:-2:2], weights[1:-2:2], strict=True)):
        layer = (hidden @ matrix + bias).clip(0)
        hidden = hidden + layer if depth else layer
    outputs = (hidden @ weights[-2] + weights[-1]).reshape(len(hidden), len(knots), -1)
    attention = library.exp(outputs[..., : -SLOPES - 2].clip(-25, 25))
    level = (attention * inputs.levels[:, None]).sum(-1) / attention.sum(-1)
    slope = (library.tanh(outputs[..., -SLOPES - 2 : -2] / 4) * inputs.slopes[:, None]).sum(-1)
    correction = inputs.scale * library.sinh(outputs[..., -2].clip(-8, 8) / 2) * knots**0.5
    return level + slope * knots + correction, outputs[..., -1] + library.log(inputs.scale * knots**0.3)


@cache
def shipped_weights(name: str) -> list[Floats]:
    with files(__package__).joinpath(WEIGHTS_FILE).open("rb") as file, np.load(file) as arrays:
        return [arrays[key].astype(np.float32) for key in sorted(arrays) if key.startswith(name)]


def forecast_pretrained(inputs: Inputs, resolution: Resolution) -> tuple[Floats, Floats]:
    """The change and its spread at each knot, as (series, knots)."""
    change, log_spread = forward(shipped_weights(resolution.name), inputs, np.array(resolution.knots, np.float32))
    return change.astype(float), np.exp(log_spread.clip(-12, 1).astype(float))
