"""Remake the pretrained network's weights: `pip install '.[pretrain]'`, then `python -m scripts.pretrain`.

The seed fixes every draw, so one build of PyTorch on one kind of processor gives the same weights again.
"""

from itertools import pairwise
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch

from models.core.schema import Floats
from models.methods.base import SPREAD_LEVEL
from models.methods.seasonal import pretrained
from models.methods.seasonal.pretrained import Inputs, Resolution, describe, forward
from scripts.pretrain.simulator import PRIORS, simulate

SEED = 0
NODES = 128  # in each hidden layer
SERIES_AT_ONCE = 2000
BATCH = 512
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.05
LEAST_ERROR = 0.003  # no forecast needs to be closer


def pretrain(resolution: Resolution, series: int, steps: int, layers: int) -> list[Floats]:
    rng, parts = np.random.default_rng(SEED), []
    torch.manual_seed(SEED)
    for _ in range(series // SERIES_AT_ONCE + 1):
        past, seen, future = simulate(rng, SERIES_AT_ONCE, resolution)
        parts.append([*describe(past, seen, resolution), future.astype(np.float32)])
    unseen = [torch.from_numpy(array) for array in parts.pop()]
    arrays = [torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)]

    weights = _starting_weights(arrays[0].shape[1], layers, resolution)
    optimiser = torch.optim.AdamW(weights, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1)
    knots = torch.tensor(resolution.knots, dtype=torch.float32)
    ahead = np.arange(1, resolution.knots[-1] + 1)
    between = torch.tensor(np.array([np.interp(ahead, resolution.knots, row) for row in np.eye(len(knots))])).float()
    planned = 4 * resolution.cycle if resolution is pretrained.DAYS else resolution.cycle

    def loss(*batch: Any) -> Any:
        """The log of each series' mean error, so that calm series count as much as wild ones; and a pinball loss."""
        change, log_spread = forward(weights, Inputs(*batch[:-1]), knots, torch)
        errors = (change @ between - batch[-1]).abs()
        reaches = {planned // 4: 0.15, planned: 1.0, len(ahead): 0.4}
        total = sum(share * (errors[:, :reach].mean(1) + LEAST_ERROR).log().mean() for reach, share in reaches.items())
        excess = (errors.detach() + 1e-5).log() - log_spread @ between
        return total + 0.5 * torch.maximum(SPREAD_LEVEL * excess, (SPREAD_LEVEL - 1) * excess).mean()

    for _ in range(steps):
        rows = torch.randint(len(arrays[0]), (BATCH,))
        optimiser.zero_grad()
        loss(*(array[rows] for array in arrays)).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        schedule.step()
    click.echo(f"{resolution.name}: loss {loss(*unseen).item():.4f} on series that it has not seen")
    return [each.detach().numpy().astype(np.float16) for each in weights]


def _starting_weights(features: int, layers: int, resolution: Resolution) -> list[Any]:
    """At first the network is an exponentially weighted mean of the blocks."""
    weights = []
    for inputs, outputs in pairwise((features, *[NODES] * layers, resolution.outputs)):
        weights += [(2 * torch.rand(inputs, outputs) - 1) / inputs**0.5, torch.zeros(outputs)]
    weights[-2] *= 0.1
    blocks = len(resolution.blocks)
    weights[-1].view(len(resolution.knots), -1)[:, :blocks] = -0.5 * torch.arange(blocks)
    return [each.requires_grad_() for each in weights]


@click.command(help=__doc__)
@click.option("--series", default=800_000, show_default=True, help="Simulated for each network.")
@click.option("--steps", default=12_000, show_default=True, help="Of gradient descent.")
@click.option("--layers", type=click.IntRange(0, 4), default=3, show_default=True, help="Hidden ones.")
@click.option("--output", type=Path, default=Path(pretrained.__file__).with_name(pretrained.WEIGHTS_FILE))
def main(series: int, steps: int, layers: int, output: Path) -> None:
    torch.set_num_threads(1)
    arrays: dict[str, Any] = {
        f"{resolution.name}-{number}": array
        for resolution in PRIORS
        for number, array in enumerate(pretrain(resolution, series, steps, layers))
    }
    np.savez_compressed(output, **arrays)


if __name__ == "__main__":
    main()
