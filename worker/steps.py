"""What each kind of task computes. The work is done outside any transaction, and returns how to record it."""

from dataclasses import dataclass, replace

from sqlalchemy.orm import Session

from app.db.sessions import Database
from app.db.tables import Job, Step, Task
from app.services.datasets import labels_from, load_packed
from app.services.models import store_model
from app.services.packing import pack_model
from app.services.queue.leases import Claim
from app.services.queue.lifecycle import succeed
from app.services.queue.parts import add_parts, finish_part, part_outputs
from models.core.errors import SwarmcastError
from models.jobs.comparing.comparison import combine, count_parts, run_part
from models.jobs.plan import TrainingPlan, validate
from models.jobs.training import train
from models.spec import Spec
from worker.attempt import Attempt
from worker.outcomes import Record


@dataclass(frozen=True)
class Inputs:
    job_id: str
    plan: TrainingPlan
    data_sha256: str


def load_inputs(database: Database, claim: Claim) -> Inputs:
    if claim.dataset_id is None:
        raise SwarmcastError("dataset_deleted", "The job's dataset was deleted before the job could use it.")
    with database.read() as session:
        dataset, packed = load_packed(session, claim.dataset_id)
    plan = validate(packed.unpack(), Spec.model_validate(claim.spec))
    return Inputs(claim.job_id, replace(plan, warnings=[*labels_from(dataset), *plan.warnings]), dataset.sha256)


def perform(database: Database, attempt: Attempt, inputs: Inputs, *, cores: int) -> Record:
    match attempt.claim.step:
        case Step.TRAIN:
            return _train(attempt, inputs)
        case Step.SPLIT:
            count = count_parts(inputs.plan)
            return lambda session, job, task: add_parts(session, job, task, count)
        case Step.PART:
            output = run_part(inputs.plan, attempt.claim.position, attempt.report, cores)
            return lambda session, job, task: finish_part(session, job, task, output)
        case Step.COMBINE:
            return _combine(database, inputs)


def _train(attempt: Attempt, inputs: Inputs) -> Record:
    model = pack_model(train(inputs.plan, attempt.report, data_sha256=inputs.data_sha256))

    def record(session: Session, job: Job, _task: Task) -> None:
        job.model_id = store_model(session, model=model, name=job.name, job_id=job.id, dataset_id=job.dataset_id).id
        succeed(session, job)

    return record


def _combine(database: Database, inputs: Inputs) -> Record:
    with database.read() as session:
        outputs = part_outputs(session, inputs.job_id)
    result = combine(inputs.plan, outputs, data_sha256=inputs.data_sha256).model_dump_json().encode()

    def record(session: Session, job: Job, _task: Task) -> None:
        job.result = result
        succeed(session, job)

    return record
