"""The networks from which the ensemble for tables without time is blended."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from models.core.progress import Progress, progress_within
from models.core.schema import Floats
from models.data.panel import Panel
from models.methods.levels.piecewise import PiecewiseLinear, power_scale
from models.methods.levels.scaling import group_offsets, offset_of
from models.network.architecture import Network
from models.network.fitting import Trace, fit_networks
from models.network.gaussian_process import GaussianProcess, Kernel, fit_gaussian_process
from models.network.relevance import left_out_outputs, relevance_training_set
from models.network.settings import TrainingSettings
from models.swarm.settings import SwarmSettings

# Each view: its name, whether the drivers are ranked, the target's power, and the kernel of its Gaussian process.
VIEWS: tuple[tuple[str, bool, float, Kernel | None], ...] = (
    ("plain values", False, 1, "matern-3/2"),
    ("ranks, square-root target", True, 0.5, "matern-1/2"),
    ("ranks, log target", True, 0, None),
)
HIDDEN_SIZES = (3, 6, 9)
TRAINING = TrainingSettings(algorithm="bayesian", epochs=20)  # further epochs fit noise, despite the penalty
LONG_TRAINING, LONG_TABLE = TrainingSettings(algorithm="bayesian", epochs=40), 2000
TOLERANCE = 1e-4

# These bound a fit's work, whatever the table's size. Each network of a long table gets different rows.
MAX_HIDDEN_WEIGHTS = 320
MAX_EPOCH_PRODUCTS = 4e8
MAX_NETWORK_ROWS = 20_000
MAX_PROCESS_ROWS = 1000
MAX_BLENDING_ROWS = 4000


@dataclass(frozen=True)
class View:
    """The table on one pair of scales."""

    name: str
    ranked: bool
    kernel: Kernel | None
    inputs: Floats
    target: Floats  # less each group's offset
    offsets: Floats
    level: PiecewiseLinear


@dataclass(frozen=True)
class FittedMember:
    view: View
    networks: list[Floats]
    process: GaussianProcess | None
    left_out: Floats  # its outputs for the blending rows, as if it had not been fitted to them


def views_of(panel: Panel, scores: Floats, ranked_scores: Floats) -> list[View]:
    views = []
    for name, ranked, power, kernel in VIEWS:
        inputs, (target, level) = ranked_scores if ranked else scores, power_scale(panel.target, power)
        offsets = group_offsets(inputs, target, panel.group)
        views.append(View(name, ranked, kernel, inputs, target - offset_of(offsets, panel.group), offsets, level))
    return views


def network_members(
    views: Sequence[View],
    seed: int,
    directions: Floats,
    optimiser: str | None,
    swarm: SwarmSettings,
    progress: Progress,
) -> tuple[list[FittedMember], list[Trace]]:
    """For each view, a swarm-started network of each size."""
    rows, inputs = views[0].inputs.shape
    judged = min(rows, MAX_BLENDING_ROWS)
    long = rows >= LONG_TABLE
    sizes = sorted({min(size * (1 + long), max(2, MAX_HIDDEN_WEIGHTS // (inputs + 1))) for size in HIDDEN_SIZES})
    weights: list[list[Floats]] = [[] for _ in views]
    left_out, traces = np.zeros((len(views), len(sizes), judged)), []
    for stage, hidden in enumerate(sizes):
        network = Network(inputs, hidden, "tansig", linear_path=True)
        count = min(rows, MAX_NETWORK_ROWS, max(MAX_BLENDING_ROWS, int(MAX_EPOCH_PRODUCTS / network.size**2)))
        windows = [(np.arange(count) + count * (stage * len(views) + index)) % rows for index in range(len(views))]
        training_sets = [
            relevance_training_set(network, view.inputs[window], view.target[window], (seed, hidden, index), directions)
            for index, (view, window) in enumerate(zip(views, windows, strict=True))
        ]
        stage_progress = progress_within(progress, stage / len(sizes), (stage + 1) / len(sizes))
        training = LONG_TRAINING if long else TRAINING
        results = fit_networks(network, training_sets, optimiser, swarm, training, stage_progress, TOLERANCE)
        for index, (view, window, trained) in enumerate(zip(views, windows, results, strict=True)):
            outputs = network.layers(trained.weights[None]).predict(view.inputs[:judged])[0]
            outputs[window[window < judged]] = left_out_outputs(network, training_sets[index], trained)[window < judged]
            left_out[index, stage] = outputs
            weights[index].append(trained.weights)
            traces.append(trained.trace)
    averages = left_out.mean(axis=1)
    return [FittedMember(view, weights[index], None, averages[index]) for index, view in enumerate(views)], traces


def gaussian_process_members(views: Sequence[View], progress: Progress) -> Iterator[FittedMember]:
    fitted, others = slice(MAX_PROCESS_ROWS), slice(MAX_PROCESS_ROWS, MAX_BLENDING_ROWS)
    for done, view in enumerate(views):
        if view.kernel:
            view_progress = progress_within(progress, done / len(views), (done + 1) / len(views))
            process, left_out = fit_gaussian_process(
                view.kernel, view.inputs[fitted], view.target[fitted], view_progress
            )
            yield FittedMember(view, [], process, np.append(left_out, process.bind()(view.inputs[others])))
