"""Estimating a job's work and memory, so that one that could never finish is refused at once."""

import math

import numpy as np

from models.core.errors import InputError
from models.data.dataset import Dataset
from models.evaluation.selection import HIDDEN_SIZES_TRIED, seeds_for_choices
from models.evaluation.splits import Scheme
from models.explain.miv import MOST_ROWS
from models.jobs.comparing.plan import ComparisonPlan
from models.methods.changes import screening
from models.methods.levels import ensemble_members, svr
from models.spec import Recipe
from models.swarm.optimisers import evaluations

MAX_JOB_SECONDS = 1800
MAX_COMPARISON_SECONDS = 4 * 3600
MAX_MEMORY_BYTES = 4 * 2**30
MAX_COMPARED_PREDICTIONS = 5_000_000
MAX_WEIGHTS = 3000
MAX_STEPS = 1000
"""The furthest that any path runs from its origin."""

_WORKING_BYTES = 30e6
_SWARM_ROWS = 4000  # a swarm scores a sample of a larger table
_ENSEMBLE_NETWORKS = 9
_SERIES_SECONDS = {"gompertz": 0.02, "contract": 3e-4, "gm11": 5e-5}
_USUAL_EPOCHS = 200  # second-order trainers nearly always converge by then


def fit_seconds(recipe: Recipe, dataset: Dataset) -> float:
    """One fit on one core, to within a factor of a few."""
    rows, drivers = len(dataset.panel), len(dataset.panel.driver_names)
    seconds = _method_seconds(recipe, rows, drivers, series=len(dataset.panel.first_rows))
    seconds += 2e-8 * (rows + min(rows, MOST_ROWS) * drivers) * (drivers + 1)  # scoring, and the drivers' impacts
    screening_seeds, sizing_seeds = seeds_for_choices(recipe)
    searches = recipe.family == "bp" and (recipe.network.hidden == "search" or (recipe.screens and recipe.miv.resize))
    sizings = (1 + (recipe.screens and recipe.network.hidden == "search")) * searches
    return seconds * (1 + recipe.screens * screening_seeds + sizings * sizing_seeds * HIDDEN_SIZES_TRIED)


def _method_seconds(recipe: Recipe, rows: int, drivers: int, series: int) -> float:
    match recipe.family, recipe.form:
        case "auto", "levels":
            networks = 1.5e-4 * min(rows, ensemble_members.MAX_NETWORK_ROWS) + 1e-5 * min(rows, _SWARM_ROWS) * drivers
            process = 3e-7 * min(rows, ensemble_members.MAX_PROCESS_ROWS) ** 2
            weights = min(ensemble_members.MAX_HIDDEN_WEIGHTS, 10 * (drivers + 2))
            return 0.02 + networks + process + _ENSEMBLE_NETWORKS * _search_seconds(recipe, rows, weights)
        case "auto", _:
            read = min(drivers, screening.MAX_DRIVERS)
            filtering = 1e-4 * series + 5e-4 * min(series, 30) + 2e-7 * rows * (read + 5)
            return filtering + _network_seconds(recipe, rows, read) / 2
        case "bp", _:
            return _network_seconds(recipe, rows, drivers)
        case "svr", _:
            searching = 0 if recipe.svr.penalty and recipe.svr.gamma else 1.5e-3 * min(rows, svr.MAX_SEARCH_ROWS)
            return 0.01 + searching + 2e-8 * rows**2 * (drivers + 20)
        case _:
            return series * _SERIES_SECONDS.get(recipe.family, 1e-5) + 2e-10 * rows * (drivers + 1) ** 2


def _weights(recipe: Recipe, drivers: int) -> int:
    hidden = recipe.network.hidden
    nodes = math.isqrt(drivers + 1) + HIDDEN_SIZES_TRIED if hidden == "search" else hidden
    return (nodes + 1) * (drivers + 5)


def _search_seconds(recipe: Recipe, rows: int, weights: int) -> float:
    if not recipe.optimiser:
        return 0
    each = 3e-10 * weights * (min(rows, _SWARM_ROWS) + 20)
    return each * evaluations(recipe.optimiser, recipe.swarm) + 1e-5 * recipe.swarm.iterations


def _network_seconds(recipe: Recipe, rows: int, drivers: int) -> float:
    weights, training = _weights(recipe, drivers), recipe.training
    searching = _search_seconds(recipe, rows, weights)
    if training.algorithm == "momentum":
        return searching + training.epochs * (2e-5 + 2e-9 * rows * weights)
    epoch = 2e-5 + 5e-11 * rows * weights * min(rows, weights) + 2e-10 * min(rows, weights) ** 3
    return searching + min(training.epochs, _USUAL_EPOCHS) * epoch / 2


def training_seconds(recipe: Recipe, dataset: Dataset, schemes: list[Scheme]) -> float:
    return _count_fits(schemes) * fit_seconds(recipe, dataset)


def training_bytes(recipe: Recipe, dataset: Dataset, schemes: list[Scheme]) -> float:
    rows, drivers = len(dataset.panel), len(dataset.panel.driver_names)
    numbers_each = 3 * (drivers + 5)
    if recipe.screens:
        numbers_each += (drivers + 2) * seeds_for_choices(recipe)[0]
    if recipe.is_random and recipe.form == "changes":
        numbers_each += 5 * (5 + (min(drivers, screening.MAX_DRIVERS) if recipe.family == "auto" else drivers))
    return _WORKING_BYTES + 8 * rows * numbers_each * _count_fits(schemes)


def _count_fits(schemes: list[Scheme]) -> int:
    return 1 + sum(len(scheme.splits) for scheme in schemes)


def check_training(recipe: Recipe, dataset: Dataset, schemes: list[Scheme]) -> None:
    _check_size(recipe, dataset, schemes)
    _check_seconds(training_seconds(recipe, dataset, schemes), MAX_JOB_SECONDS)


def check_comparisons(comparisons: list[ComparisonPlan], dataset: Dataset) -> None:
    seconds, predictions = 0.0, 0
    for comparison in comparisons:
        splits = len(comparison.scheme.splits)
        for candidate in comparison.candidates:
            _check_size(candidate.recipe, dataset, [comparison.scheme])
            repeat = splits * fit_seconds(candidate.recipe, dataset)
            _check_seconds(repeat, MAX_JOB_SECONDS)
            seconds += candidate.repeats * repeat
            predictions += candidate.repeats * len(comparison.scheme.scored)
    _check_seconds(seconds, MAX_COMPARISON_SECONDS)
    if predictions > MAX_COMPARED_PREDICTIONS:
        message = (
            f"Candidates times repeats times scored rows is {predictions:,}; the limit is {MAX_COMPARED_PREDICTIONS:,}."
        )
        raise InputError("job_too_large", message)


def _check_seconds(seconds: float, limit: float) -> None:
    if seconds > limit:
        raise InputError(
            "job_too_large",
            f"This is an estimated {seconds / 60:,.0f} minutes of work, and the limit is {limit / 60:,.0f}. "
            "Use fewer rows, drivers, repeats, folds or iterations, or a smaller network.",
        )


def _check_size(recipe: Recipe, dataset: Dataset, schemes: list[Scheme]) -> None:
    panel = dataset.panel
    if recipe.family == "bp" and (weights := _weights(recipe, len(panel.driver_names))) > MAX_WEIGHTS:
        raise InputError("job_too_large", f"The network has about {weights:,} weights; the limit is {MAX_WEIGHTS:,}.")
    if (memory := training_bytes(recipe, dataset, schemes)) > MAX_MEMORY_BYTES:
        message = f"This needs an estimated {memory / 2**30:.1f} GiB; the limit is {MAX_MEMORY_BYTES / 2**30:.0f} GiB."
        raise InputError("job_too_large", f"{message} Use fewer rows, drivers or folds.")
    if recipe.form == "changes":
        held_out = (np.ptp(panel.time[split.test]) for scheme in schemes for split in scheme.splits)
        if (steps := max([np.diff(panel.time)[panel.position[1:] > 0].max(), *held_out])) > MAX_STEPS:
            message = f"A gap in time, or the holdout, spans {steps:,.0f} steps; the limit is {MAX_STEPS:,}."
            raise InputError("horizon_too_far", message)
