"""Taking tasks from the queue and seeing each to its end."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import structlog

from app.broker import Broker
from app.db.sessions import UNAVAILABLE, Database, describe_failure, is_storage_full
from app.db.tables import Status, Step
from app.services.queue.leases import ClaimLostError, claim_task, fence, next_in_turn
from app.services.queue.lifecycle import fail
from app.services.queue.presence import count_workers, leave
from app.services.queue.recovery import release
from app.settings import Settings
from models.errors import SwarmcastError
from worker.attempt import Attempt
from worker.steps import Inputs, Record, load_inputs, perform

RETRY_SECONDS = 0.5

Result = TypeVar("Result")

log = structlog.get_logger()


class Runner:
    def __init__(self, worker_id: str, settings: Settings, database: Database, broker: Broker) -> None:
        self.worker_id = worker_id
        self.settings = settings
        self.database = database
        self.broker = broker
        self.attempt: Attempt | None = None
        self._inputs: Inputs | None = None  # kept between the parts of a comparison
        self._claiming = threading.Lock()

    def work(self) -> None:
        """Run tasks until none is waiting."""
        try:
            while attempt := self._claim():
                self.attempt = attempt
                with structlog.contextvars.bound_contextvars(job_id=attempt.claim.job_id):
                    self._run(attempt)
                self.attempt = None
        except UNAVAILABLE as error:
            log.warning("cannot take work", reason=describe_failure(error))
        finally:
            self.attempt = self._inputs = None

    def record(self, attempt: Attempt, record: Record) -> None:
        """Write a task's outcome, in the same transaction as the proof that the task is still ours."""
        with self.database.write() as session:
            job, task = fence(session, attempt.claim)
            job.work_seconds += attempt.seconds
            record(session, job, task)
        if job.status == Status.SUCCEEDED:
            log.info("job succeeded", job_id=job.id, model_id=job.model_id, seconds=round(job.work_seconds, 3))
        elif job.error:
            log.warning("job failed", job_id=job.id, code=job.error["code"])

    def record_failure(self, attempt: Attempt, error: SwarmcastError) -> None:
        self.record(attempt, lambda session, job, _task: fail(session, job, error))

    def retire(self) -> None:
        """Hand back the task in hand, and take no other. Its computation need not stop first: it is fenced off."""
        self._claiming.acquire()
        with self.database.write() as session:
            jobs = release(session, self.worker_id, lost=False)
            leave(session, self.worker_id)
        for job in jobs:
            log.info("job handed back to the queue", job_id=job.id)

    def _claim(self) -> Attempt | None:
        while True:
            with self.database.read() as session:
                job_id = next_in_turn(session)
            if job_id is None:
                return None
            with self._claiming, self.database.write() as session:
                claim = claim_task(session, job_id, worker_id=self.worker_id, lease_seconds=self.settings.lease_seconds)
            if claim is not None:
                return Attempt(claim)

    def _run(self, attempt: Attempt) -> None:
        claim = attempt.claim
        if claim.step in (Step.TRAIN, Step.SPLIT):
            log.info("job started", attempt=claim.attempt)
        try:
            try:
                self._compute_and_record(attempt)
            except ClaimLostError:
                raise
            except Exception as error:
                _outlast_outage(attempt, partial(self.record_failure, attempt, _explain(error)), or_full_disk=True)
        except ClaimLostError:
            log.info("work dropped: the job has ended or moved on", attempt=claim.attempt)

    def _compute_and_record(self, attempt: Attempt) -> None:
        def compute() -> Record:
            if self._inputs is None or self._inputs.job_id != attempt.claim.job_id:
                self._inputs = None  # never hold two tables at once
                self._inputs = load_inputs(self.database, attempt.claim)
            return perform(self.database, attempt, self._inputs, cores=self.settings.worker_cores)

        record = _outlast_outage(attempt, compute)
        self.check_deadline(attempt)
        _outlast_outage(attempt, partial(self.record, attempt, record))
        if attempt.claim.step == Step.SPLIT:
            with suppress(*UNAVAILABLE), self.database.read() as session:
                self.broker.wake_workers(count_workers(session) - 1)

    def check_deadline(self, attempt: Attempt) -> None:
        limit = self.settings.job_deadline_seconds
        if attempt.claim.seconds_spent + attempt.seconds > limit:
            raise SwarmcastError(
                "deadline_exceeded",
                f"The job was stopped after {limit:g} seconds of work. Make it smaller, or raise "
                "SWARMCAST_JOB_DEADLINE_SECONDS.",
            )


def _outlast_outage(attempt: Attempt, action: Callable[[], Result], *, or_full_disk: bool = False) -> Result:
    """Keep trying while the database is away, so that finished work is not thrown away."""
    while True:
        try:
            return action()
        except UNAVAILABLE as error:
            if is_storage_full(error) and not or_full_disk:
                raise
        time.sleep(RETRY_SECONDS)
        attempt.raise_if_stopped()


def _explain(error: Exception) -> SwarmcastError:
    if isinstance(error, SwarmcastError):
        return error
    if is_storage_full(error):
        return SwarmcastError("storage_full", "The database's disk is full. Free some space and submit the job again.")
    if isinstance(error, MemoryError):
        return SwarmcastError("out_of_memory", "The worker ran out of memory. Give it more, or make the job smaller.")
    log.error("job crashed", exc_info=error)
    return SwarmcastError("internal_error", "The job met a fault in swarmcast. The worker's log has it, by job id.")
