"""Estimating a job's work and memory, so that one that could never finish is refused at once."""

import numpy as np

from models.core.errors import InputError
from models.data.dataset import Dataset
from models.data.paths import MAX_STEPS
from models.data.seasonality import CALENDAR_SEASONS, MONTHLY, calendar_season, steps_per_year
from models.evaluation.splits import Scheme
from models.jobs.comparing.plan import ComparisonPlan
from models.methods.base import HIDDEN_SIZES_TRIED, Size
from models.methods.networks import count_weights
from models.methods.registry import method_of
from models.pipeline.fitting import Pipeline
from models.pipeline.miv import MOST_ROWS
from models.spec import Recipe
from models.transforms.long_run.transform import MOST_DRIVERS
from models.transforms.season.days import YEARS
from models.transforms.season.pattern import YEARLY_CYCLES

MAX_JOB_SECONDS = 1800
MAX_COMPARISON_SECONDS = 4 * 3600
MAX_MEMORY_BYTES = 4 * 2**30
MAX_COMPARED_PREDICTIONS = 5_000_000
MAX_WEIGHTS = 3000

_WORKING_BYTES = 30e6


def _size(dataset: Dataset) -> Size:
    """Without time, each label of a text driver but one is a driver of its own."""
    panel = dataset.panel
    labels = 0 if dataset.timeline else sum(len(each) - 2 for each in panel.categories.values())
    return Size(len(panel), len(panel.driver_names) + labels, len(panel.first_rows))


def _count_events(recipe: Recipe, dataset: Dataset) -> int:
    panel = dataset.panel
    return (
        len(recipe.events) + len(panel.switches) + sum(map(len, panel.categories.values())) if dataset.timeline else 0
    )


def _season_numbers(recipe: Recipe, dataset: Dataset) -> int:
    """In one design matrix and its normal equations. Weeks have no dummies."""
    panel, length = dataset.panel, int(recipe.season or 0)
    if not length or length == calendar_season(panel.timeline) == CALENDAR_SEASONS["week"]:
        return 0
    rows = min(YEARLY_CYCLES * length, int(panel.position.max()) + 1)
    return len(panel.first_rows) * length * (rows + length)


def _season_bytes(recipe: Recipe, dataset: Dataset) -> float:
    """The regression's, and for days and weeks the backfitting's grids and each fit's tables."""
    if not recipe.season:
        return 0
    panel, per_year = dataset.panel, steps_per_year(dataset.timeline, int(recipe.season))
    cells = len(panel.first_rows) * min(float(np.ptp(panel.time)) + 1, YEARS * per_year) * (per_year > MONTHLY)
    tables = len(panel.first_rows) * (len(panel.driver_names) + 1) * (per_year > MONTHLY)
    return float(80 * _season_numbers(recipe, dataset) + 200 * cells + 2e5 * tables)


def fit_seconds(recipe: Recipe, dataset: Dataset) -> float:
    """One fit of the whole pipeline on one core, to within a factor of a few."""
    pipeline, (rows, drivers, _) = Pipeline.of(recipe), _size(dataset)
    seconds = pipeline.method.seconds(recipe, _size(dataset))
    seconds += 2e-8 * (rows + min(rows, MOST_ROWS) * drivers) * (drivers + 1)  # scoring, and the drivers' impacts
    seconds += 1e-6 * rows * bool(dataset.timeline and pipeline.transforms)  # looking for shocks and other shapes
    if events := _count_events(recipe, dataset):
        seconds += len(dataset.panel.first_rows) * 1e-4 * events + rows * events * (2e-7 + 2e-9 * events)
    if recipe.season:  # the target and each driver get a regression on the season's dummies
        seconds += (drivers + 1) * (3e-3 + 2e-8 * _season_numbers(recipe, dataset) + 1.5e-6 * rows)
    screening_seeds, sizing_seeds = pipeline.votes
    sizings = pipeline.searches_size + pipeline.sizes_after_screening
    seconds *= 1 + pipeline.method.screens * screening_seeds + sizings * sizing_seeds * HIDDEN_SIZES_TRIED
    if pipeline.method.has_long_run and drivers:
        pools = 1 if recipe.changes.pooling else len(dataset.panel.first_rows)
        seconds += (1 + pipeline.method.screens) * (2e-3 * pools + 4e-7 * rows * (min(drivers, MOST_DRIVERS) + 2))
    return seconds


def training_seconds(recipe: Recipe, dataset: Dataset, schemes: list[Scheme]) -> float:
    return count_fits(schemes) * fit_seconds(recipe, dataset)


def training_bytes(recipe: Recipe, dataset: Dataset, schemes: list[Scheme]) -> float:
    pipeline, size = Pipeline.of(recipe), _size(dataset)
    numbers_each = 3 * (size.drivers + 5) + pipeline.method.numbers_per_row(size)
    if pipeline.method.screens:
        numbers_each += (size.drivers + 2) * pipeline.votes[0]
    return (
        _WORKING_BYTES
        + _season_bytes(recipe, dataset)
        + 8 * size.rows * (numbers_each * count_fits(schemes) + 5 * _count_events(recipe, dataset))
    )


def count_fits(schemes: list[Scheme]) -> int:
    return 1 + sum(len(scheme.splits) for scheme in schemes)


def check_training(recipe: Recipe, dataset: Dataset, schemes: list[Scheme]) -> float:
    """Returns the estimated seconds, as `check_comparisons` does."""
    _check_size(recipe, dataset, schemes)
    _check_seconds(seconds := training_seconds(recipe, dataset, schemes), MAX_JOB_SECONDS)
    return seconds


def check_comparisons(comparisons: list[ComparisonPlan], dataset: Dataset) -> float:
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
    return seconds


def _check_seconds(seconds: float, limit: float) -> None:
    if seconds > limit:
        raise InputError(
            "job_too_large",
            f"This is an estimated {seconds / 60:,.0f} minutes of work, and the limit is {limit / 60:,.0f}. "
            "Use fewer rows, drivers, repeats, folds or iterations, or a smaller network.",
        )


def _check_size(recipe: Recipe, dataset: Dataset, schemes: list[Scheme]) -> None:
    panel, method = dataset.panel, method_of(recipe)
    if method.is_network and (weights := count_weights(recipe, _size(dataset).drivers)) > MAX_WEIGHTS:
        raise InputError("job_too_large", f"The network has about {weights:,} weights; the limit is {MAX_WEIGHTS:,}.")
    if (memory := training_bytes(recipe, dataset, schemes)) > MAX_MEMORY_BYTES:
        message = f"This needs an estimated {memory / 2**30:.1f} GiB; the limit is {MAX_MEMORY_BYTES / 2**30:.0f} GiB."
        raise InputError("job_too_large", f"{message} Use fewer rows, drivers or folds.")
    if method.needs_origin:
        held_out = (np.ptp(panel.time[split.test]) for scheme in schemes for split in scheme.splits)
        if (steps := max([np.diff(panel.time)[panel.position[1:] > 0].max(), *held_out])) > MAX_STEPS:
            message = f"A gap in time, or the holdout, spans {steps:,.0f} steps; the limit is {MAX_STEPS:,}."
            raise InputError("horizon_too_far", message)
