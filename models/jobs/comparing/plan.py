"""Who meets whom in a comparison, and on which splits."""

from dataclasses import dataclass

from models.core.errors import InputError, Notice
from models.data.dataset import Dataset
from models.evaluation.splits import Scheme, folds
from models.jobs.presets import PRESETS, Settings
from models.jobs.recipes import SECTIONS, check_recipe, given_settings, inert_settings, merge, refuse_inert, resolve
from models.methods.registry import METHODS, method_of
from models.spec import Candidate, Recipe, Spec
from models.swarm.optimisers import evaluations, iterations_for

SIDE_STUDY_FITS = 20  # seeds times splits for each entry of a paper's side tables


@dataclass(frozen=True)
class PlannedCandidate:
    label: str
    recipe: Recipe
    repeats: int
    """One, where the seed changes nothing."""


@dataclass(frozen=True)
class ComparisonPlan:
    title: str
    scheme: Scheme
    candidates: list[PlannedCandidate]


def plan_comparisons(
    spec: Spec, dataset: Dataset, scheme: Scheme, seed: int
) -> tuple[list[ComparisonPlan], list[Notice]]:
    """The candidates' comparison, or a paper's line-up followed by its side tables."""
    if not len(scheme.scored):
        raise InputError("too_few_rows", "The series are too short to hold any row back for a comparison.")
    shared = given_settings(spec)
    if spec.candidates:
        comparisons = [_comparison("Candidates", spec.candidates, shared, dataset, scheme, spec.repeats)]
    elif spec.preset and "method" not in shared:
        preset = PRESETS[spec.preset]
        line_up = [Candidate(method=method) for method in (*preset.line_up, *(("contract",) if spec.rule else ()))]
        comparisons = [_comparison("The paper's line-up", line_up, shared, dataset, scheme, spec.repeats)]
        for study in preset.studies:
            splits = folds(dataset, min(study.folds, len(dataset.panel)), seed) if study.folds else scheme
            repeats = min(spec.repeats, max(2, SIDE_STUDY_FITS // len(splits.splits)))
            candidates = [Candidate.model_validate(settings) for settings in study.candidates]
            comparisons.append(_comparison(study.title, candidates, shared, dataset, splits, repeats))
    else:
        raise InputError("no_candidates", "A comparison needs `candidates`, or a `preset` and no `method`.")

    planned = comparisons[0].candidates
    unread = set.intersection(*(inert_settings(shared, each.recipe) for each in planned))
    refuse_inert(unread, "any candidate")
    notices = [notice for each in planned for notice in check_recipe(each.recipe, dataset)]
    budgets = [
        evaluations(optimiser, each.recipe.swarm)
        for each in planned
        if (optimiser := method_of(each.recipe).optimiser) and not each.recipe.preset
    ]
    if budgets and max(budgets) > 1.1 * min(budgets):
        message = f"The candidates' own swarm settings give them {min(budgets):,} to {max(budgets):,} evaluations."
        notices.append(Notice("unequal_budgets", message))
    return comparisons, list(dict.fromkeys(notices))


def _comparison(
    title: str, candidates: list[Candidate], shared: Settings, dataset: Dataset, scheme: Scheme, repeats: int
) -> ComparisonPlan:
    planned: list[PlannedCandidate] = []
    for candidate in candidates:
        own = given_settings(candidate)
        given = merge(shared, own)
        if "form" not in own and len(METHODS[Recipe.model_validate(given).method]) == 1:
            given.pop("form", None)  # the job's form is for the candidates that have a choice
        recipe = resolve(given, dataset)
        label = candidate.label or _label(recipe, own)
        refuse_inert(inert_settings(own, recipe), f"the candidate {label!r}")
        method = method_of(recipe)
        if method.needs_origin and not scheme.looks_ahead:
            message = f"`folds` would let {label!r}, a model of changes, see its future. Set its `form` to levels."
            raise InputError("folds_need_levels", message)
        if method.optimiser and not recipe.preset and "iterations" not in own.get("swarm", {}):
            recipe = _with_budget(recipe, method.optimiser, evaluations("pso", Recipe.model_validate(shared).swarm))
        if any(each.label == label for each in planned):
            raise InputError("candidate_repeated", f"Two candidates are called {label!r}. Give each its own `label`.")
        planned.append(PlannedCandidate(label, recipe, repeats if method.is_random else 1))
    return ComparisonPlan(title, scheme, planned)


def _label(recipe: Recipe, own: Settings) -> str:
    details = []
    for key, value in own.items():
        if key in SECTIONS:
            details += [f"{name}={inner}" for name, inner in value.items()]
        elif key != "method":
            details.append(key if isinstance(value, dict) else f"{key}={value}")
    return f"{recipe.method} ({', '.join(details)})" if details else recipe.method


def _with_budget(recipe: Recipe, optimiser: str, budget: int) -> Recipe:
    iterations = iterations_for(optimiser, recipe.swarm, budget)
    return recipe.model_copy(update={"swarm": recipe.swarm.model_copy(update={"iterations": iterations})})
