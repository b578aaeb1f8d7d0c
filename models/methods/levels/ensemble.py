"""`auto` for tables without time: networks that see the table on different scales, blended by left-out error."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from models.core.progress import Progress, progress_within
from models.core.schema import Array, Floats, Frozen, Ints
from models.data.panel import Panel
from models.methods.base import (
    Fitted,
    Forecaster,
    Member,
    Method,
    Run,
    Size,
)
from models.methods.levels.ensemble_members import (
    HIDDEN_SIZES,
    MAX_HIDDEN_WEIGHTS,
    MAX_NETWORK_ROWS,
    MAX_PROCESS_ROWS,
    VIEWS,
    FittedMember,
    gaussian_process_members,
    network_members,
    views_of,
)
from models.methods.levels.piecewise import PiecewiseLinear, settle, toward_ranks, unbiased
from models.methods.levels.scaling import canonical_order, offset_of, row_by_row
from models.methods.networks import SWARM_ROWS, search_seconds
from models.network.architecture import Network
from models.network.fitting import Trace
from models.network.gaussian_process import GaussianProcess
from models.spec import Recipe

EQUAL_SHARES_ROWS = 30  # the belief that all members are equally good counts as this many rows


class Part(Frozen):
    name: str
    share: float
    ranked: bool
    """Whether it reads the standard scores through the ensemble's `ranks`."""
    networks: list[Array]
    """The weights of tansig networks with a linear path. The part averages their outputs and that of `process`."""
    process: GaussianProcess | None = Field(alias="radial")
    offsets: Array
    """Added to the output, by group number. The last serves groups that were not seen."""
    level: PiecewiseLinear
    """From the output to the target's units."""

    def bind(self, inputs: int) -> Callable[[Floats, Ints], Floats]:
        layers = [Network.holding(each[None], inputs, "tansig", True).layers(each[None]) for each in self.networks]
        models = [each.predict for each in layers] + ([self.process.bind()] if self.process else [])

        def predict(scores: Floats, groups: Ints) -> Floats:
            outputs = sum(model(scores) for model in models) / len(models)
            return self.share * self.level(np.ravel(outputs + offset_of(self.offsets, groups)))

        return predict


class Ensemble(Fitted):
    needs_origin = False
    kind: Literal["ensemble"] = "ensemble"
    mean: Array
    scale: Array
    """A driver's standard score is (value - mean) x scale."""
    ranks: list[PiecewiseLinear]
    parts: list[Part]
    network_traces: list[Trace]

    def bind(self, history: Panel) -> Forecaster:
        parts = [(part.ranked, part.bind(len(self.ranks))) for part in self.parts]
        sizes = [part.process.coefficients.size for part in self.parts if part.process]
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


def _ranked(scores: Floats, ranks: Sequence[PiecewiseLinear]) -> Floats:
    ranked = np.empty_like(scores)
    for column, rescale in enumerate(ranks):
        ranked[:, column] = rescale(scores[:, column])
    return ranked


def fit(optimiser: str | None, runs: Sequence[Run], recipe: Recipe, progress: Progress) -> list[Ensemble]:
    count = len(runs)
    return [
        _fit_one(optimiser, run, recipe, progress_within(progress, done / count, (done + 1) / count))
        for done, run in enumerate(runs)
    ]


def _fit_one(optimiser: str | None, run: Run, recipe: Recipe, progress: Progress) -> Ensemble:
    panel = run.panel.take(np.random.default_rng(run.seed).permutation(canonical_order(run.panel)))
    mean, varies = panel.drivers.mean(axis=0), np.ptp(panel.drivers, axis=0) > 0
    scale = 1 / np.where(varies, panel.drivers.std(axis=0).clip(min=1e-150), np.inf)
    scores = settle((panel.drivers - mean) * scale)
    ranks = [toward_ranks(column) for column in scores.T]
    views = views_of(panel, scores, _ranked(scores, ranks))

    directions = recipe.directions(panel.driver_names)
    members, traces = network_members(
        views, run.seed, directions, optimiser, recipe.swarm, progress_within(progress, 0, 0.6)
    )
    if not directions.any():  # nothing can hold a Gaussian process to a direction
        members += gaussian_process_members(views, progress_within(progress, 0.6, 1))
    return Ensemble(mean=mean, scale=scale, ranks=ranks, parts=_blend(members, panel), network_traces=traces)


def _blend(members: Sequence[FittedMember], panel: Panel) -> list[Part]:
    judged = panel.take(np.arange(len(members[0].left_out)))
    levels = [unbiased(each.view.level, each.left_out - each.view.target[: len(judged)]) for each in members]
    predictions = [
        level(each.left_out + offset_of(each.view.offsets, judged.group))
        for each, level in zip(members, levels, strict=True)
    ]
    shares = _shares((np.array(predictions) - judged.target) / (np.ptp(panel.target) or 1))
    return [
        Part(
            name=f"{'Gaussian process' if each.process else 'BP networks'} on {each.view.name}",
            share=share,
            ranked=each.view.ranked,
            networks=each.networks,
            process=each.process,
            offsets=each.view.offsets,
            level=level,
        )
        for each, level, share in zip(members, levels, shares, strict=True)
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


def _seconds(optimiser: str | None, recipe: Recipe, size: Size) -> float:
    rows, drivers, _ = size
    training = 1.5e-4 * min(rows, MAX_NETWORK_ROWS) + 1e-5 * min(rows, SWARM_ROWS) * drivers
    searching = search_seconds(optimiser, recipe, rows, min(MAX_HIDDEN_WEIGHTS, 10 * (drivers + 2)))
    return 0.02 + training + 3e-7 * min(rows, MAX_PROCESS_ROWS) ** 2 + len(VIEWS) * len(HIDDEN_SIZES) * searching


def method(optimiser: str | None) -> Method:
    return Method(
        partial(fit, optimiser),
        partial(_seconds, optimiser),
        reads=("effects",),
        defaults={"swarm": {"bound": 0.5, "iterations": 10}},  # its inputs are standardised
        optimiser=optimiser,
        needs_origin=False,
        extrapolates=False,
        takes_preset=False,
    )
