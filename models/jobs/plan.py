"""A spec checked against its table, ready to run."""

import secrets
from dataclasses import dataclass, replace

import numpy as np

from models.core.errors import InputError, Notice
from models.core.table import Table
from models.data.dataset import Dataset, build_dataset
from models.data.seasonality import season_length
from models.evaluation.splits import DEFAULT_FOLDS, Scheme, folds, holdout, rolling_origins
from models.jobs.comparing.plan import ComparisonPlan, plan_comparisons
from models.jobs.presets import PAPER_TEST_ROWS
from models.jobs.recipes import check_recipe, given_settings, inert_settings, refuse_inert, resolve
from models.jobs.workload import check_comparisons, check_training
from models.methods.registry import method_of
from models.spec import Recipe, Spec


@dataclass(frozen=True)
class TrainingPlan:
    spec: Spec
    """With its seed filled in. Validating it again gives the same plan."""
    seed: int
    dataset: Dataset
    recipe: Recipe
    """A training job's; a comparison has its comparisons' instead."""
    schemes: list[Scheme]
    """Those that the spec asks for, then the one that suits the table."""
    comparisons: list[ComparisonPlan]
    warnings: list[Notice]
    estimated_seconds: float


def validate(table: Table, spec: Spec) -> TrainingPlan:
    dataset = build_dataset(table, spec)
    seed = secrets.randbelow(2**31) if spec.seed is None else spec.seed
    schemes = _choose_schemes(spec, dataset, seed)
    if spec.kind == "compare":
        comparisons, notices = plan_comparisons(spec, dataset, schemes[0], seed)
        seconds = check_comparisons(comparisons, dataset)
        recipe = comparisons[0].candidates[0].recipe
    else:
        comparisons, given = [], given_settings(spec)
        recipe = resolve(given, dataset)
        unread = inert_settings(given, recipe) | (spec.model_fields_set & {"candidates", "repeats"})
        refuse_inert(unread, f"training {recipe.method} on {recipe.form}")
        if spec.folds and method_of(recipe).needs_origin:
            message = "`folds` would let a model of changes see its future. Use `holdout`, or set `form` to levels."
            raise InputError("folds_need_levels", message)
        notices = check_recipe(recipe, dataset)
        if recipe.ceiling is not None and "ceiling" not in given:
            message = f"{dataset.target!r} is taken as a share, with a ceiling of {recipe.ceiling:g}."
            notices.append(Notice("share_ceiling", f"{message} Set `ceiling` to another, or to null."))
        seconds = check_training(recipe, dataset, schemes)
    notices += _scored_too_early(dataset, schemes[0])
    # Columns that were found are not written back, so that the worker finds them again and repeats the warnings.
    resolved = spec.model_copy(update={"seed": seed})
    return TrainingPlan(resolved, seed, dataset, recipe, schemes, comparisons, [*dataset.warnings, *notices], seconds)


def _choose_schemes(spec: Spec, dataset: Dataset, seed: int) -> list[Scheme]:
    if spec.kind == "compare" and spec.holdout and spec.folds:
        raise InputError("two_schemes", "A comparison ranks on one set of splits. Give `holdout` or `folds`.")
    schemes = []
    if spec.holdout or (spec.preset and not spec.folds):
        schemes.append(holdout(dataset, spec.holdout or PAPER_TEST_ROWS, in_file_order=spec.preset is not None))
    if spec.folds or dataset.timeline is None:
        schemes.append(folds(dataset, spec.folds or DEFAULT_FOLDS, seed))
    season = None if spec.preset else season_length(dataset.timeline, spec.season)
    if dataset.timeline:
        schemes.append(rolling_origins(dataset, season, spec.horizon))
    elif spec.horizon:
        raise InputError("needs_time", "`horizon` needs a `time` column.")
    return [replace(scheme, season=season) for scheme in schemes]


def _scored_too_early(dataset: Dataset, scheme: Scheme) -> list[Notice]:
    """A preset holds out the file's last rows, which need not be the latest."""
    if scheme.name != "holdout" or not scheme.looks_ahead:
        return []
    split, panel = scheme.splits[0], dataset.panel
    followed = np.intersect1d(split.test + 1, split.train)
    if not panel.position[followed].any():
        return []
    message = "The file's last rows are not its latest, so their score is not that of a forecast. Sort it by time."
    return [Notice("holdout_not_latest", message)]
