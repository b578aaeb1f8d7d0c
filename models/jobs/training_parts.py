"""A long training as independent parts, which any worker may run in any order.

Each part makes some of the training's fits. The parts depend on the spec and the table alone, never on the workers, so
neither do the numbers. But for rounding, they are those that `train` gives.
"""

import math
from collections.abc import Sequence
from typing import Self

from pydantic import TypeAdapter

from models.core.progress import JobProgress, no_progress
from models.core.schema import Array, Frozen
from models.jobs.plan import TrainingPlan
from models.jobs.training import assemble_model, prepare_runs
from models.jobs.workload import count_fits
from models.methods.base import Run
from models.methods.registry import AnyFitted
from models.network.settings import NetworkSettings
from models.pipeline.fitting import Pipeline
from models.pipeline.result import FitResult
from models.spec import Recipe
from models.stored.model import Model
from models.transforms.registry import AnyTransform

PART_SECONDS = 2.0  # fits that are much shorter gain more from sharing a batch than from another worker


class _SavedFit(Frozen):
    """A `FitResult` less what the plan gives."""

    network: NetworkSettings
    kept: list[int]
    transforms: list[AnyTransform]
    fitted: AnyFitted
    screening: Array | None
    size_errors: dict[int, float]

    @classmethod
    def of(cls, result: FitResult) -> Self:
        own = {name: getattr(result, name) for name in cls.model_fields.keys() - {"network"}}
        return cls(network=result.recipe.network, **own)

    def restore(self, recipe: Recipe, run: Run) -> FitResult:
        own = dict(self)
        return FitResult(recipe.model_copy(update={"network": own.pop("network")}), run.panel, **own)


_SAVED_FITS = TypeAdapter(list[_SavedFit])


def count_parts(plan: TrainingPlan) -> int:
    return len(_parts(plan))


def run_part(plan: TrainingPlan, index: int, progress: JobProgress = no_progress) -> bytes:
    _, runs = prepare_runs(plan)
    own = [runs[number] for number in _parts(plan)[index]]
    results = Pipeline.of(plan.recipe).fit(own, lambda share: progress("fitting", share))
    return _SAVED_FITS.dump_json([_SavedFit.of(result) for result in results])


def combine(
    plan: TrainingPlan, parts: Sequence[bytes], progress: JobProgress = no_progress, *, data_sha256: str = ""
) -> Model:
    backtests, runs = prepare_runs(plan)
    saved: dict[int, _SavedFit] = {}
    for numbers, part in zip(_parts(plan), parts, strict=True):
        saved.update(zip(numbers, _SAVED_FITS.validate_json(part), strict=True))
    results = [saved[number].restore(plan.recipe, run) for number, run in enumerate(runs)]
    return assemble_model(plan, backtests, results, progress, data_sha256=data_sha256)


def _parts(plan: TrainingPlan) -> list[list[int]]:
    """Each part's runs. The largest go first, and parts come in pairs, so that two workers end close together."""
    fits = count_fits(plan.schemes)
    largest_first = [0, *range(fits - 1, 0, -1)]
    count = min(fits, 2 * math.ceil(plan.estimated_seconds / PART_SECONDS / 2))
    return [largest_first[first::count] for first in range(count)]
