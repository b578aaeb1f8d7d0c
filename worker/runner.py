"""Taking tasks from the queue and seeing each to its end."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn, TypeVar

import structlog

from app.broker import Broker
from app.db.sessions import UNAVAILABLE, Database, describe_failure, is_storage_full, lock_catalogue
from app.db.tables import Step
from app.services.queue.leases import ClaimLostError, claim_task, fence, next_in_turn
from app.services.queue.presence import count_workers, leave
from app.services.queue.recovery import release
from app.settings import Settings
from worker.attempt import Attempt
from worker.outcomes import Record, failure, log_outcome
from worker.steps import Steps

RETRY_SECONDS = 0.5
RETIRE_SECONDS = 4.0
LONG_TASK_SECONDS = 0.5

Result = TypeVar("Result")

log = structlog.get_logger()


class Runner:
    def __init__(self, worker_id: str, settings: Settings, database: Database, broker: Broker) -> None:
        self.worker_id = worker_id
        self.settings = settings
        self.database = database
        self.broker = broker
        self._attempts: set[Attempt] = set()
        self._claiming = threading.Lock()
        self._side_lane: threading.Thread | None = None

    def attempts(self) -> tuple[Attempt, ...]:
        return tuple(self._attempts)

    def work(self, *, short_only: bool = False) -> None:
        """Run tasks until none is waiting."""
        steps = Steps(self.database, cores=self.settings.worker_cores)
        try:
            while attempt := self._claim(short_only):
                self._attempts.add(attempt)
                try:
                    with structlog.contextvars.bound_contextvars(job_id=attempt.claim.job_id):
                        self._run(attempt, steps)
                finally:
                    self._attempts.remove(attempt)
        except UNAVAILABLE as error:
            log.warning("cannot take work", reason=describe_failure(error))

    def let_short_jobs_pass(self) -> None:
        """Run them in a second thread while a long task holds this worker. One fit can take minutes, and not split."""
        if not (self._side_lane and self._side_lane.is_alive()) and self._next_job(short_only=True):
            self._side_lane = threading.Thread(target=self.work, kwargs={"short_only": True}, daemon=True)
            self._side_lane.start()

    def record(self, attempt: Attempt, record: Record) -> None:
        """Write a task's outcome, in the same transaction as the proof that the task is still ours."""
        with self.database.write() as session:
            lock_catalogue(session)  # the outcome may be a model
            job, task = fence(session, attempt.claim)
            job.work_seconds += attempt.seconds
            record(session, job, task)
        log_outcome(job)

    def retire(self) -> NoReturn:
        """Hand back the tasks in hand, and exit. Their computation need not stop first: it is fenced off."""
        threading.Timer(RETIRE_SECONDS, os._exit, [1]).start()
        try:
            self._claiming.acquire()
            with self.database.write() as session:
                jobs = release(session, self.worker_id, lost=False)
                leave(session, self.worker_id)
            for job in jobs:
                log.info("job handed back", job_id=job.id)
        except UNAVAILABLE as error:
            log.warning("stopped without the database; a job waits for its lease", reason=describe_failure(error))
        finally:
            os._exit(0)

    def _next_job(self, short_only: bool) -> str | None:
        if short_only and all(attempt.seconds < LONG_TASK_SECONDS for attempt in self.attempts()):
            return None
        with self.database.read() as session:
            return next_in_turn(session, short_only=short_only)

    def _claim(self, short_only: bool) -> Attempt | None:
        while job_id := self._next_job(short_only):
            with self._claiming, self.database.write() as session:
                claim = claim_task(session, job_id, worker_id=self.worker_id, lease_seconds=self.settings.lease_seconds)
            if claim is not None:
                return Attempt(claim, deadline_seconds=self.settings.job_deadline_seconds)
        return None

    def _run(self, attempt: Attempt, steps: Steps) -> None:
        claim = attempt.claim
        if claim.step in (Step.TRAIN, Step.SPLIT):
            log.info("job started", attempt=claim.attempt, pid=os.getpid())
        else:
            write = log.debug if claim.attempt == 1 else log.info
            write("task started", step=claim.step, position=claim.position, attempt=claim.attempt, pid=os.getpid())
        try:
            self._compute_and_record(attempt, steps)
        except ClaimLostError:
            log.info("work dropped", reason="the job has ended, or another worker has it", attempt=claim.attempt)
        if claim.step == Step.SPLIT:
            with suppress(*UNAVAILABLE), self.database.read() as session:
                self.broker.wake_workers(count_workers(session) - 1)

    def _compute_and_record(self, attempt: Attempt, steps: Steps) -> None:
        try:
            outcome = _outlast_outage(attempt, lambda: steps.perform(attempt))
            attempt.raise_if_overdue()
            _outlast_outage(attempt, lambda: self.record(attempt, outcome))
        except ClaimLostError:
            raise
        except Exception as error:
            attempt.raise_if_stopped()  # an ended job's inputs may vanish; that is no fault
            outcome = failure(error)
            _outlast_outage(attempt, lambda: self.record(attempt, outcome))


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
