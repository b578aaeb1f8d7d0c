"""A long training as independent parts, which any worker may run in any order.

Each part makes some of the training's fits. The parts depend on the spec and the table alone, never on the workers, so
neither do the numbers. But for rounding, they are those that `train` gives.
"""

import math
from collections.abc import Sequence
from dataclasses import astuple, fields
from typing import Self

import numpy as np
from pydantic import TypeAdapter

from models.core.progress import JobProgress, no_progress
from models.core.schema import Array, Frozen
from models.evaluation.backtest import Predicted
from models.jobs.plan import TrainingPlan
from models.jobs.runs import Outcome, Runs
from models.jobs.training import assemble_model
from models.jobs.workload import count_fits
from models.methods.base import Run
from models.methods.registry import AnyFitted
from models.network.settings import NetworkSettings
from models.pipeline.result import FitResult
from models.spec import Recipe
from models.stored.model import Model
from models.transforms.registry import AnyTransform

PART_SECONDS = 2.0  # fits that are much shorter gain more from sharing a batch than from another worker

_OWN_FIELDS = [field.name for field in fields(FitResult) if field.name not in ("recipe", "panel")]
_FLOAT = np.dtype("<f8")


class _SavedOutcome(Frozen, ser_json_bytes="base64", val_json_bytes="base64"):
    """An `Outcome` less what the plan gives."""

    network: NetworkSettings
    kept: list[int]
    transforms: list[AnyTransform]
    fitted: AnyFitted
    screening: Array | None
    size_errors: dict[int, float]
    impacts: Array
    predicted: list[bytes]
    """With true drivers, then with projected ones, as raw floats: they are many, and some may be NaN."""

    @classmethod
    def of(cls, outcome: Outcome) -> Self:
        fit, arrays = outcome.fit, astuple(outcome.predicted) if outcome.predicted else ()
        predicted = [array.astype(_FLOAT).tobytes() for array in arrays if array is not None]
        own = {name: getattr(fit, name) for name in _OWN_FIELDS}
        return cls(network=fit.recipe.network, impacts=outcome.impacts, predicted=predicted, **own)

    def restore(self, recipe: Recipe, run: Run) -> Outcome:
        sized = recipe.model_copy(update={"network": self.network})
        fit = FitResult(sized, run.panel, **{name: getattr(self, name) for name in _OWN_FIELDS})
        arrays = [np.frombuffer(raw, _FLOAT) for raw in self.predicted]
        predicted = Predicted(arrays[0], arrays[1] if arrays[1:] else None) if arrays else None
        return Outcome(fit, predicted, self.impacts)


_SAVED = TypeAdapter(list[_SavedOutcome])


def count_parts(plan: TrainingPlan) -> int:
    return len(_parts(plan))


def run_part(plan: TrainingPlan, index: int, progress: JobProgress = no_progress) -> bytes:
    outcomes = Runs(plan).perform(_parts(plan)[index], lambda share: progress("fitting", share))
    return _SAVED.dump_json([_SavedOutcome.of(outcome) for outcome in outcomes])


def combine(
    plan: TrainingPlan, parts: Sequence[bytes], progress: JobProgress = no_progress, *, data_sha256: str = ""
) -> Model:
    runs, saved = Runs(plan), dict[int, _SavedOutcome]()
    for numbers, part in zip(_parts(plan), parts, strict=True):
        saved.update(zip(numbers, _SAVED.validate_json(part), strict=True))
    outcomes = [saved[number].restore(plan.recipe, run) for number, run in enumerate(runs.all)]
    return assemble_model(runs, outcomes, progress, data_sha256=data_sha256)


def _parts(plan: TrainingPlan) -> list[list[int]]:
    """Each part's runs, dealt so that two workers end close together.

    Parts come in pairs. Any that hold an extra run hold the earliest origins, which have the fewest rows, and go
    first. The others follow from the largest down.
    """
    fits = count_fits(plan.schemes)
    pairs = min(fits // 2, math.ceil(plan.estimated_seconds / PART_SECONDS / 2))
    parts = np.array_split([*range(1, fits), 0], max(1, 2 * pairs))
    return [part.tolist() for part in sorted(parts, key=len)[::-1]]
