"""Fitting a pipeline: its transforms, then the choice of drivers and of the hidden size, then the method.

Each run sees its own rows and no others. All runs of one shape reach the method in one call, which it may vectorise.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from models.core.progress import Progress, no_progress, progress_within
from models.core.schema import Floats
from models.data.dataset import MIN_FITTED_ROWS, before_last, long_enough
from models.data.panel import Panel
from models.methods.base import HIDDEN_SIZES_TRIED, Method, Run
from models.methods.registry import method_of
from models.pipeline.miv import above_threshold, mean_impacts
from models.pipeline.result import FitResult
from models.spec import MAX_SEED, Recipe
from models.transforms.base import Transform
from models.transforms.categories import Categories
from models.transforms.long_run.transform import LongRun
from models.transforms.registry import TRANSFORMS
from models.transforms.shocks import Shocks


def derive_seed(seed: int, *purpose: int) -> int:
    return int(np.random.SeedSequence(seed, spawn_key=purpose).generate_state(1, np.uint64)[0]) & MAX_SEED


@dataclass(frozen=True)
class _Fit:
    """One fit to make, with everything about it decided."""

    panel: Panel
    seed: int
    transforms: list[Transform]
    chosen: list[int]
    """The drivers for the method."""
    hidden: int | None = None

    @property
    def kept(self) -> list[int]:
        """The method's drivers, then the transforms' own."""
        reserved = {name for transform in self.transforms for name in transform.reserved}
        own = [index for index, name in enumerate(self.panel.driver_names) if name in reserved]
        return list(dict.fromkeys([*self.chosen, *own]))

    def run(self) -> Run:
        panel = self.panel.keep_drivers(self.kept)
        for transform in self.transforms:
            panel = transform.remove(panel)
        return Run(panel, self.seed)


@dataclass(frozen=True)
class Pipeline:
    recipe: Recipe
    method: Method
    transforms: Sequence[type[Transform]] = ()

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        """A preset follows its paper to the letter, and the papers have no transforms."""
        method = method_of(recipe)
        kinds = [method.swaps.get(kind, kind) for kind in ([Categories] if recipe.preset else TRANSFORMS)]
        kinds = [kind for kind in kinds if kind is not LongRun or method.has_long_run]
        return cls(recipe, method, [kind for kind in kinds if kind and (method.needs_origin or not kind.needs_origin)])

    @property
    def votes(self) -> tuple[int, int]:
        """How many seeds vote on the drivers and on the hidden size. The papers let one run decide."""
        return (5, 3) if self.method.is_random and not self.recipe.preset else (1, 1)

    @property
    def searches_size(self) -> bool:
        return self.method.is_network and self.recipe.network.hidden == "search"

    @property
    def sizes_after_screening(self) -> bool:
        return self.method.screens and self.method.is_network and (self.searches_size or self.recipe.miv.resize)

    def fit(self, runs: Sequence[Run], progress: Progress = no_progress) -> list[FitResult]:
        by_panel = {id(run.panel): run for run in runs}  # no transform is random, so a panel's seeds share them
        shared = {key: self._fit_transforms(run, progress) for key, run in by_panel.items()}
        fits = [replace(shared[id(run.panel)], seed=run.seed) for run in runs]
        if not fits:
            return []
        if not self.method.screens:
            return self._size_and_fit(fits, progress, searches=self.searches_size)
        screenings = self._screen(fits, progress_within(progress, 0, 0.6))
        fits = [self._screened(fit, impacts.mean(axis=0)) for fit, impacts in zip(fits, screenings, strict=True)]
        results = self._size_and_fit(fits, progress_within(progress, 0.6, 1), searches=self.sizes_after_screening)
        return [replace(result, screening=impacts) for result, impacts in zip(results, screenings, strict=True)]

    def _fit_transforms(self, run: Run, progress: Progress) -> _Fit:
        panel, transforms = run.panel, []
        for kind in self.transforms:
            progress(0.0)
            if kind is not LongRun and (transform := kind.fit(panel, self.recipe)):
                panel = transform.remove(panel)
                transforms.append(transform)
        names = run.panel.driver_names
        chosen = [names.index(name) for name in self.method.drivers(self.recipe, names)]
        fit = _Fit(run.panel, run.seed, transforms, chosen)
        return self._with_long_run(fit, panel, whole=not chosen) if LongRun in self.transforms else fit

    def _with_long_run(self, fit: _Fit, history: Panel, *, whole: bool = False) -> _Fit:
        """A method that reads no drivers is shown its collapses, which must not pass for a driver's effect."""
        collapsed = np.zeros(len(history), dtype=bool)
        for shocks in (each for each in fit.transforms if whole and isinstance(each, Shocks)):
            for episode in shocks.found:
                collapsed[episode.first : episode.last + 1] |= episode.kind == "collapse"
        long_run = LongRun.fit(history, self.recipe, whole=whole, ignored=collapsed)
        return replace(fit, transforms=[*fit.transforms, long_run]) if long_run else fit

    def _screen(self, fits: list[_Fit], progress: Progress) -> list[Floats]:
        """Each run's impacts as (seeds, drivers). Drivers that move together share credit by chance, so seeds vote."""
        if self.searches_size:
            fits, _ = self._size(fits, progress_within(progress, 0, 0.8))
            progress = progress_within(progress, 0.8, 1)
        seeds, _ = self.votes
        voters = [replace(fit, seed=derive_seed(fit.seed, 1, vote)) for fit in fits for vote in range(seeds)]
        impacts = [mean_impacts(result) for result in _used_once(self._fit_method(voters, progress))]
        return list(np.reshape(impacts, (len(fits), seeds, -1)))

    def _screened(self, fit: _Fit, impacts: Floats) -> _Fit:
        """A transform's own drivers stay whatever their impact, and must not crowd out the method's.

        The drivers that stay take over the long run of those that go, so that is fitted again.
        """
        outer = [transform for transform in fit.transforms if not isinstance(transform, LongRun)]
        own = np.isin(fit.panel.driver_names, [name for transform in outer for name in transform.reserved])
        passes = above_threshold(impacts * ~own, self.recipe.miv.threshold)
        kept = replace(fit, chosen=np.flatnonzero(passes).tolist()).kept
        screened = replace(fit, chosen=sorted(kept), transforms=outer)
        return self._with_long_run(screened, screened.run().panel) if LongRun in self.transforms else screened

    def _size_and_fit(self, fits: list[_Fit], progress: Progress, *, searches: bool) -> list[FitResult]:
        if not searches:
            return self._fit_method(fits, progress)
        fits, errors = self._size(fits, progress_within(progress, 0, 0.9))
        results = self._fit_method(fits, progress_within(progress, 0.9, 1))
        return [replace(result, size_errors=by_size) for result, by_size in zip(results, errors, strict=True)]

    def _size(self, fits: list[_Fit], progress: Progress) -> tuple[list[_Fit], list[dict[int, float]]]:
        """Try floor(sqrt(drivers + 1)) + 1..10 hidden nodes on a fifth of each run's rows, set aside."""
        smallest = [math.isqrt(len(fit.chosen) + 1) + 1 for fit in fits]
        tried, checks = [], []
        for number, fit in enumerate(fits):
            inner, check = self._set_aside(fit)
            if len(inner) >= MIN_FITTED_ROWS and len(check):
                for hidden in range(smallest[number], smallest[number] + HIDDEN_SIZES_TRIED):
                    for vote in range(self.votes[1]):
                        tried.append(replace(fit, panel=inner, seed=derive_seed(fit.seed, 2, vote), hidden=hidden))
                        checks.append((number, hidden, check))

        scores: list[dict[int, list[float]]] = [defaultdict(list) for _ in fits]
        for (number, hidden, check), result in zip(checks, _used_once(self._fit_method(tried, progress)), strict=True):
            misses = result.predict(check.group, check.time, check.drivers) - check.target
            if math.isfinite(rmse := math.hypot(*misses) / math.sqrt(len(misses))):
                scores[number][hidden].append(rmse)
        errors = [{hidden: float(np.median(votes)) for hidden, votes in by_size.items()} for by_size in scores]
        sized = [
            replace(fit, hidden=min(by_size, key=by_size.__getitem__, default=default))
            for fit, by_size, default in zip(fits, errors, smallest, strict=True)
        ]
        return sized, errors

    def _set_aside(self, fit: _Fit) -> tuple[Panel, Panel]:
        """The rows to fit and the latest fifth, which without time is drawn at random."""
        panel = fit.panel
        order = panel.time if panel.timeline else np.random.default_rng(fit.seed).permutation(len(panel))
        inner = before_last(order, max(1, len(np.unique(order)) // 5))
        usable = long_enough(panel.group, inner) | (not self.method.needs_origin)
        return panel.take(inner & usable), panel.take(~inner & usable)

    def _fit_method(self, fits: list[_Fit], progress: Progress) -> list[FitResult]:
        runs, batches = [fit.run() for fit in fits], defaultdict(list)
        for number, (fit, run) in enumerate(zip(fits, runs, strict=True)):
            batches[len(run.panel.driver_names), fit.hidden].append(number)
        results: dict[int, FitResult] = {}
        for (_, hidden), numbers in batches.items():
            recipe = self.recipe
            if hidden is not None:
                recipe = recipe.model_copy(update={"network": recipe.network.model_copy(update={"hidden": hidden})})
            stretch = progress_within(progress, len(results) / len(fits), (len(results) + len(numbers)) / len(fits))
            batch = self.method.fit([runs[number] for number in numbers], recipe, stretch)
            for number, fitted in zip(numbers, batch, strict=True):
                fit = fits[number]
                results[number] = FitResult(recipe, fit.panel, fit.kept, fit.transforms, fitted)
        return [results[number] for number in range(len(fits))]


def _used_once(results: list[FitResult]) -> Iterator[FitResult]:
    """A fit that has predicted caches arrays several times its table's size. A copy takes them with it."""
    return (replace(result) for result in results)
