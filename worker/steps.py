"""What each kind of task computes. The work is done outside any transaction, and returns how to record it."""

from dataclasses import asdict, dataclass, replace
from functools import partial

from sqlalchemy.orm import Session

from app.db.sessions import Database
from app.db.tables import Job, Step, Task
from app.services.datasets import labels_from, load_packed
from app.services.models import find_model, pin_warnings, store_model
from app.services.packing import pack_model
from app.services.queue.leases import Claim
from app.services.queue.lifecycle import succeed
from app.services.queue.parts import add_parts, finish_part, part_outputs
from models.core.errors import SwarmcastError
from models.jobs import training_parts
from models.jobs.comparing import comparison
from models.jobs.comparing.comparison_result import Comparison
from models.jobs.plan import TrainingPlan, validate
from models.jobs.training import train
from models.spec import Spec
from models.stored.model import Model
from worker.attempt import Attempt
from worker.outcomes import Record


@dataclass(frozen=True)
class Inputs:
    job_id: str
    plan: TrainingPlan
    data_sha256: str


class Steps:
    """One thread's way through tasks. It keeps a job's table between that job's parts."""

    def __init__(self, database: Database, *, cores: int) -> None:
        self._database = database
        self._cores = cores
        self._inputs: Inputs | None = None

    def perform(self, attempt: Attempt) -> Record:
        claim, progress = attempt.claim, attempt.report
        inputs = self._inputs_of(claim)
        plan, sha256 = inputs.plan, inputs.data_sha256
        compares = plan.spec.kind == "compare"
        match claim.step:
            case Step.TRAIN:
                return _storing(train(plan, progress, data_sha256=sha256))
            case Step.SPLIT:
                return partial(add_parts, count=(comparison if compares else training_parts).count_parts(plan))
            case Step.PART if compares:
                return partial(finish_part, output=comparison.run_part(plan, claim.position, progress, self._cores))
            case Step.PART:
                return partial(finish_part, output=training_parts.run_part(plan, claim.position, progress))
            case Step.COMBINE if compares:
                return _reporting(comparison.combine(plan, self._part_outputs(claim), data_sha256=sha256))
            case Step.COMBINE:
                return _storing(training_parts.combine(plan, self._part_outputs(claim), progress, data_sha256=sha256))

    def _inputs_of(self, claim: Claim) -> Inputs:
        if self._inputs is None or self._inputs.job_id != claim.job_id:
            self._inputs = None  # never hold two tables at once
            self._inputs = _load_inputs(self._database, claim)
        return self._inputs

    def _part_outputs(self, claim: Claim) -> list[bytes]:
        with self._database.read() as session:
            return part_outputs(session, claim.job_id)


def _load_inputs(database: Database, claim: Claim) -> Inputs:
    if claim.dataset_id is None:
        raise SwarmcastError("dataset_deleted", "The job's dataset was deleted before the job could use it.")
    with database.read() as session:
        dataset, packed = load_packed(session, claim.dataset_id)
    plan = validate(packed.unpack(), Spec.model_validate(claim.spec))
    return Inputs(claim.job_id, replace(plan, warnings=[*labels_from(dataset), *plan.warnings]), dataset.sha256)


def _storing(model: Model) -> Record:
    packed = pack_model(model)
    # The card notes any defeat by a baseline. A job, like an answer, speaks only of a clear one.
    warnings = [each for each in model.card.warnings if each.code != "baseline_wins"] + model.clear_defeat()

    def record(session: Session, job: Job, _task: Task) -> None:
        job.model_id = store_model(session, model=packed, name=job.name, job_id=job.id, dataset_id=job.dataset_id).id
        pinned = pin_warnings(find_model(session, job.name)) if job.name else []
        job.warnings = [asdict(notice) for notice in (*warnings, *pinned)]
        succeed(session, job)

    return record


def _reporting(result: Comparison) -> Record:
    document = result.model_dump_json().encode()

    def record(session: Session, job: Job, _task: Task) -> None:
        job.result = document
        succeed(session, job)

    return record
