"""Fitting a recipe: screen the drivers, size the hidden layer, then fit. Each run sees its own rows and no others."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.core.progress import Progress, progress_within
from models.core.schema import Floats
from models.evaluation.metrics import measure
from models.evaluation.splits import MIN_FITTED_ROWS, latest_fifth, long_enough
from models.explain.miv import above_threshold, mean_impacts
from models.methods.base import Run
from models.methods.registry import Method, method_of
from models.pipeline import FitResult
from models.spec import MAX_SEED, Recipe

HIDDEN_SIZES_TRIED = 10


@dataclass(frozen=True)
class _Order:
    """One fit, with everything about it decided."""

    run: Run
    kept: list[int]
    hidden: int | None = None


def derive_seed(seed: int, *purpose: int) -> int:
    return int(np.random.SeedSequence(seed, spawn_key=purpose).generate_state(1, np.uint64)[0]) & MAX_SEED


def seeds_for_choices(recipe: Recipe) -> tuple[int, int]:
    """How many seeds vote on the drivers and on the hidden size. The papers let one run decide."""
    return (5, 3) if recipe.is_random and not recipe.preset else (1, 1)


def learn(
    runs: Sequence[Run], recipe: Recipe, progress: Progress, *, timed: bool, method: Method | None = None
) -> list[FitResult]:
    if not runs:
        return []
    method = method or method_of(recipe)
    names = runs[0].panel.driver_names
    orders = [_Order(run, [names.index(name) for name in method.drivers(recipe, names)]) for run in runs]
    searches = recipe.family == "bp" and recipe.network.hidden == "search"
    if not recipe.screens:
        return _size_and_fit(orders, recipe, method, progress, timed=timed, searches=searches)

    screenings = _screen(orders, recipe, method, progress_within(progress, 0, 0.6), timed=timed, searches=searches)
    orders = [
        replace(order, kept=np.flatnonzero(above_threshold(impacts.mean(axis=0), recipe.miv.threshold)).tolist())
        for order, impacts in zip(orders, screenings, strict=True)
    ]
    searches = searches or (recipe.family == "bp" and recipe.miv.resize)
    results = _size_and_fit(orders, recipe, method, progress_within(progress, 0.6, 1), timed=timed, searches=searches)
    return [replace(result, screening=impacts) for result, impacts in zip(results, screenings, strict=True)]


def _screen(
    orders: list[_Order], recipe: Recipe, method: Method, progress: Progress, *, timed: bool, searches: bool
) -> list[Floats]:
    """Each run's impacts as (seeds, drivers). Drivers that move together share credit by chance, so seeds vote."""
    if searches:
        orders, _ = _size(orders, recipe, method, progress_within(progress, 0, 0.8), timed=timed)
        progress = progress_within(progress, 0.8, 1)
    seeds, _ = seeds_for_choices(recipe)
    fits = [
        replace(order, run=Run(order.run.panel, derive_seed(order.run.seed, 1, vote)))
        for order in orders
        for vote in range(seeds)
    ]
    impacts = [mean_impacts(result) for result in _used_once(_fit(fits, recipe, method, progress))]
    return list(np.reshape(impacts, (len(orders), seeds, -1)))


def _size_and_fit(
    orders: list[_Order], recipe: Recipe, method: Method, progress: Progress, *, timed: bool, searches: bool
) -> list[FitResult]:
    if not searches:
        return _fit(orders, recipe, method, progress)
    orders, errors = _size(orders, recipe, method, progress_within(progress, 0, 0.9), timed=timed)
    results = _fit(orders, recipe, method, progress_within(progress, 0.9, 1))
    return [replace(result, size_errors=by_size) for result, by_size in zip(results, errors, strict=True)]


def _size(
    orders: list[_Order], recipe: Recipe, method: Method, progress: Progress, *, timed: bool
) -> tuple[list[_Order], list[dict[int, float]]]:
    """Try floor(sqrt(drivers + 1)) + 1..10 hidden nodes on a fifth of each run's rows, set aside."""
    _, seeds = seeds_for_choices(recipe)
    smallest = [math.isqrt(len(order.kept) + 1) + 1 for order in orders]
    fits, checks = [], []
    for number, order in enumerate(orders):
        panel = order.run.panel
        aside = latest_fifth(panel.time, order.run.seed, timed=timed)
        usable = long_enough(panel.group, ~aside) if recipe.form == "changes" else np.ones_like(aside)
        inner, check = panel.take(~aside & usable), panel.take(aside & usable)
        if len(inner) >= MIN_FITTED_ROWS and len(check):
            for hidden in range(smallest[number], smallest[number] + HIDDEN_SIZES_TRIED):
                fits += [
                    _Order(Run(inner, derive_seed(order.run.seed, 2, vote)), order.kept, hidden)
                    for vote in range(seeds)
                ]
                checks += [(number, hidden, check)] * seeds

    scores: list[dict[int, list[float]]] = [defaultdict(list) for _ in orders]
    for (number, hidden, check), result in zip(checks, _used_once(_fit(fits, recipe, method, progress)), strict=True):
        if (rmse := measure(check.target, result.predict(check.group, check.time, check.drivers)).rmse) is not None:
            scores[number][hidden].append(rmse)
    errors = [{hidden: float(np.median(votes)) for hidden, votes in by_size.items()} for by_size in scores]
    sized = [
        replace(order, hidden=min(by_size, key=by_size.__getitem__, default=default))
        for order, by_size, default in zip(orders, errors, smallest, strict=True)
    ]
    return sized, errors


def _used_once(results: list[FitResult]) -> Iterator[FitResult]:
    """A fit that has predicted caches arrays several times its table's size. A copy takes them with it."""
    return (replace(result) for result in results)


def _fit(orders: list[_Order], recipe: Recipe, method: Method, progress: Progress) -> list[FitResult]:
    """Orders of one shape are fitted as one batch."""
    batches = defaultdict(list)
    for number, order in enumerate(orders):
        batches[len(order.kept), order.hidden].append(number)
    results: dict[int, FitResult] = {}
    for (_, hidden), numbers in batches.items():
        sized = recipe
        if hidden is not None:
            sized = recipe.model_copy(update={"network": recipe.network.model_copy(update={"hidden": hidden})})
        batch = [orders[number] for number in numbers]
        runs = [Run(order.run.panel.keep_drivers(order.kept), order.run.seed) for order in batch]
        stretch = progress_within(progress, len(results) / len(orders), (len(results) + len(batch)) / len(orders))
        for number, order, fitted in zip(numbers, batch, method.fit(runs, sized, stretch), strict=True):
            results[number] = FitResult(fitted, sized, order.run.panel, order.kept)
    return [results[number] for number in range(len(orders))]
