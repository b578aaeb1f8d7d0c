"""`auto` for tables without time: networks that see the table on different scales, blended by left-out error."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from models.methods.base import Fitted, Forecaster, Member, Run, Tick, Trace, tick_within
from models.methods.levels import canonical_order, group_offsets, offset_of, row_by_row
from models.methods.warps import Warp, power_scale, settle, toward_ranks, unbiased
from models.network.architecture import Network
from models.network.fitting import fit_networks
from models.network.radial import Kernel, Radial, fit_radial
from models.network.relevance import left_out_outputs, relevance_lesson
from models.network.settings import TrainingSettings
from models.panel import Panel
from models.schema import Array, Floats, Frozen, Ints
from models.spec import Recipe

# Each view: its name, whether the drivers are ranked, the target's power, and the kernel of its radial network.
VIEWS: tuple[tuple[str, bool, float, Kernel | None], ...] = (
    ("plain values", False, 1, "matern-3/2"),
    ("ranks, square-root target", True, 0.5, "matern-1/2"),
    ("ranks, log target", True, 0, None),
)
HIDDEN_SIZES = (3, 6, 9)
TRAINING = TrainingSettings(algorithm="bayesian", epochs=20)  # further epochs fit noise, despite the penalty
LONG_TRAINING, LONG_TABLE = TrainingSettings(algorithm="bayesian", epochs=40), 2000
TOLERANCE = 1e-4
EQUAL_SHARES_ROWS = 30  # the belief that all members are equally good counts as this many rows

# These bound a fit's work, whatever the table's size. Each network of a long table gets different rows.
MAX_HIDDEN_WEIGHTS = 320
MAX_EPOCH_PRODUCTS = 4e8
MAX_NETWORK_ROWS = 20_000
MAX_RADIAL_ROWS = 1000
MAX_BLENDING_ROWS = 4000


class Part(Frozen):
    name: str
    share: float
    ranked: bool
    """Whether it reads the standard scores through the ensemble's `ranks`."""
    networks: list[Array]
    """The weights of tansig networks with a linear path. The part averages their outputs and that of `radial`."""
    radial: Radial | None
    offsets: Array
    """Added to the output, by group number. The last serves groups that were not seen."""
    level: Warp
    """From the output to the target's units."""

    def bind(self, inputs: int) -> Callable[[Floats, Ints], Floats]:
        layers = [Network.holding(each[None], inputs, "tansig", True).layers(each[None]) for each in self.networks]
        models = [each.predict for each in layers] + ([self.radial.bind()] if self.radial else [])

        def predict(scores: Floats, groups: Ints) -> Floats:
            outputs = sum(model(scores) for model in models) / len(models)
            return self.share * self.level(np.ravel(outputs + offset_of(self.offsets, groups)))

        return predict


class Ensemble(Fitted):
    kind: Literal["ensemble"] = "ensemble"
    mean: Array
    scale: Array
    """A driver's standard score is (value - mean) x scale."""
    ranks: list[Warp]
    parts: list[Part]
    network_traces: list[Trace]

    def bind(self, history: Panel) -> Forecaster:
        parts = [(part.ranked, part.bind(len(self.ranks))) for part in self.parts]
        sizes = [part.radial.coefficients.size for part in self.parts if part.radial]
        sizes += [each.size // (len(self.ranks) + 2) for part in self.parts for each in part.networks]

        def predict(drivers: Floats, groups: Ints) -> Floats:
            scores = (drivers - self.mean) * self.scale
            ranked = _ranked(scores, self.ranks)
            return sum((part(ranked if wants else scores, groups) for wants, part in parts), np.zeros(len(groups)))

        return row_by_row(predict, len(self.ranks) + max(sizes))

    def traces(self) -> list[Trace]:
        return self.network_traces

    def members(self) -> list[Member]:
        return [Member(name=part.name, weight=part.share) for part in self.parts]


def _ranked(scores: Floats, ranks: Sequence[Warp]) -> Floats:
    ranked = np.empty_like(scores)
    for column, warp in enumerate(ranks):
        ranked[:, column] = warp(scores[:, column])
    return ranked


@dataclass(frozen=True)
class _View:
    """The table on one pair of scales."""

    name: str
    ranked: bool
    kernel: Kernel | None
    inputs: Floats
    target: Floats  # less each group's offset
    offsets: Floats
    level: Warp


@dataclass(frozen=True)
class _Candidate:
    view: _View
    networks: list[Floats]
    radial: Radial | None
    left_out: Floats  # its outputs for the blending rows, as if it had not been fitted to them


def fit(runs: Sequence[Run], recipe: Recipe, tick: Tick) -> list[Ensemble]:
    count = len(runs)
    return [_fit_one(run, recipe, tick_within(tick, done / count, (done + 1) / count)) for done, run in enumerate(runs)]


def _fit_one(run: Run, recipe: Recipe, tick: Tick) -> Ensemble:
    panel = run.panel.take(np.random.default_rng(run.seed).permutation(canonical_order(run.panel)))
    mean, varies = panel.drivers.mean(axis=0), np.ptp(panel.drivers, axis=0) > 0
    scale = 1 / np.where(varies, panel.drivers.std(axis=0).clip(min=1e-150), np.inf)
    scores = settle((panel.drivers - mean) * scale)
    ranks = [toward_ranks(column) for column in scores.T]
    ranked_scores = _ranked(scores, ranks)

    views = []
    for name, ranked, power, kernel in VIEWS:
        tick(0)
        inputs, (target, level) = ranked_scores if ranked else scores, power_scale(panel.target, power)
        offsets = group_offsets(inputs, target, panel.group)
        views.append(_View(name, ranked, kernel, inputs, target - offset_of(offsets, panel.group), offsets, level))

    directions = np.array([{"+": 1, "-": -1, None: 0}[recipe.effects.get(name)] for name in panel.driver_names])
    candidates, traces = _fit_sigmoid(views, run.seed, directions, recipe, tick_within(tick, 0, 0.6))
    if not directions.any():  # nothing can hold a radial network to a direction
        candidates += _fit_radial(views, tick_within(tick, 0.6, 1))
    return Ensemble(mean=mean, scale=scale, ranks=ranks, parts=_blend(candidates, panel), network_traces=traces)


def _fit_sigmoid(
    views: Sequence[_View], seed: int, directions: Floats, recipe: Recipe, tick: Tick
) -> tuple[list[_Candidate], list[Trace]]:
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
        lessons = [
            relevance_lesson(network, view.inputs[window], view.target[window], (seed, hidden, index), directions)
            for index, (view, window) in enumerate(zip(views, windows, strict=True))
        ]
        stage_tick = tick_within(tick, stage / len(sizes), (stage + 1) / len(sizes))
        training = LONG_TRAINING if long else TRAINING
        results = fit_networks(network, lessons, recipe.optimiser, recipe.swarm, training, stage_tick, TOLERANCE)
        for index, (view, window, learnt) in enumerate(zip(views, windows, results, strict=True)):
            outputs = network.layers(learnt.weights[None]).predict(view.inputs[:judged])[0]
            outputs[window[window < judged]] = left_out_outputs(network, lessons[index], learnt)[window < judged]
            left_out[index, stage] = outputs
            weights[index].append(learnt.weights)
            traces.append(learnt.trace)
    averages = left_out.mean(axis=1)
    return [_Candidate(view, weights[index], None, averages[index]) for index, view in enumerate(views)], traces


def _fit_radial(views: Sequence[_View], tick: Tick) -> Iterator[_Candidate]:
    fitted, others = slice(MAX_RADIAL_ROWS), slice(MAX_RADIAL_ROWS, MAX_BLENDING_ROWS)
    for done, view in enumerate(views):
        if view.kernel:
            view_tick = tick_within(tick, done / len(views), (done + 1) / len(views))
            radial, left_out = fit_radial(view.kernel, view.inputs[fitted], view.target[fitted], view_tick)
            yield _Candidate(view, [], radial, np.append(left_out, radial.bind()(view.inputs[others])))


def _blend(candidates: Sequence[_Candidate], panel: Panel) -> list[Part]:
    judged = panel.take(np.arange(len(candidates[0].left_out)))
    levels = [unbiased(each.view.level, each.left_out - each.view.target[: len(judged)]) for each in candidates]
    predictions = [
        level(each.left_out + offset_of(each.view.offsets, judged.group))
        for each, level in zip(candidates, levels, strict=True)
    ]
    shares = _shares((np.array(predictions) - judged.target) / (np.ptp(panel.target) or 1))
    return [
        Part(
            name=f"{'radial network' if each.radial else 'BP networks'} on {each.view.name}",
            share=share,
            ranked=each.view.ranked,
            networks=each.networks,
            radial=each.radial,
            offsets=each.view.offsets,
            level=level,
        )
        for each, level, share in zip(candidates, levels, shares, strict=True)
        if share > 0
    ]


def _shares(errors: Floats) -> Floats:
    """The average of (members, rows) with the least squared error, drawn toward equal shares, with none negative."""
    moments = errors @ errors.T
    pull = EQUAL_SHARES_ROWS * moments.diagonal().min() / errors.shape[1]
    moments += np.diag(pull + 1e-9 * moments.diagonal() + 1e-20)
    kept = np.arange(len(errors))
    while (solved := np.linalg.solve(moments[np.ix_(kept, kept)], np.ones(len(kept)))).min() < 0:
        kept = np.delete(kept, solved.argmin())
    shares = np.zeros(len(errors))
    shares[kept] = solved / solved.sum()
    return shares
