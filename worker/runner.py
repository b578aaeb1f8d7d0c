"""Taking tasks from the queue and seeing each to its end."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import structlog

from app.broker import Broker
from app.db.sessions import UNAVAILABLE, Database, describe_failure, is_storage_full
from app.db.tables import Step
from app.services.queue.leases import ClaimLostError, claim_task, fence, next_in_turn
from app.services.queue.presence import count_workers, leave
from app.services.queue.recovery import release
from app.settings import Settings
from worker.attempt import Attempt
from worker.outcomes import Record, failure, log_outcome
from worker.steps import Inputs, load_inputs, perform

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
        log_outcome(job)

    def retire(self) -> None:
        """Hand back the task in hand, and take no other. Its computation need not stop first: it is fenced off."""
        self._claiming.acquire()
        with self.database.write() as session:
            jobs = release(session, self.worker_id, lost=False)
            leave(session, self.worker_id)
        for job in jobs:
            log.info("job handed back", job_id=job.id)

    def _claim(self) -> Attempt | None:
        while True:
            with self.database.read() as session:
                job_id = next_in_turn(session)
            if job_id is None:
                return None
            with self._claiming, self.database.write() as session:
                claim = claim_task(session, job_id, worker_id=self.worker_id, lease_seconds=self.settings.lease_seconds)
            if claim is not None:
                return Attempt(claim, deadline_seconds=self.settings.job_deadline_seconds)

    def _run(self, attempt: Attempt) -> None:
        claim = attempt.claim
        if claim.step in (Step.TRAIN, Step.SPLIT):
            log.info("job started", attempt=claim.attempt, pid=os.getpid())
        else:
            log.debug("task started", step=claim.step, position=claim.position, attempt=claim.attempt, pid=os.getpid())
        try:
            self._compute_and_record(attempt)
        except ClaimLostError:
            log.info("work dropped", reason="the job has ended, or another worker has it", attempt=claim.attempt)
        if claim.step == Step.SPLIT:
            with suppress(*UNAVAILABLE), self.database.read() as session:
                self.broker.wake_workers(count_workers(session) - 1)

    def _compute_and_record(self, attempt: Attempt) -> None:
        try:
            outcome = _outlast_outage(attempt, lambda: self._compute(attempt))
            attempt.raise_if_overdue()
            _outlast_outage(attempt, lambda: self.record(attempt, outcome))
        except ClaimLostError:
            raise
        except Exception as error:
            attempt.raise_if_stopped()  # an ended job's inputs may vanish; that is no fault
            outcome = failure(error)
            _outlast_outage(attempt, lambda: self.record(attempt, outcome))

    def _compute(self, attempt: Attempt) -> Record:
        if self._inputs is None or self._inputs.job_id != attempt.claim.job_id:
            self._inputs = None  # never hold two tables at once
            self._inputs = load_inputs(self.database, attempt.claim)
        return perform(self.database, attempt, self._inputs, cores=self.settings.worker_cores)


def _outlast_outage(attempt: Attempt, action: Callable[[], Result]) -> Result:
    """Keep trying while the database is away or its disk is full, so that finished work is not thrown away."""
    while True:
        try:
            return action()
        except UNAVAILABLE as error:
            phase = "waiting for disk space" if is_storage_full(error) else "waiting for the database"
            if attempt.phase != phase:
                log.warning(phase, reason=describe_failure(error))
            attempt.report(phase, attempt.share)
        time.sleep(RETRY_SECONDS)
