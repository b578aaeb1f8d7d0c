"""The thread beside the computation: it renews leases, keeps the deadline, sweeps, and at worst ends the process."""

import os
import time
from typing import NoReturn

import structlog

from app.db.sessions import UNAVAILABLE, describe_failure
from app.services.queue.leases import ClaimLostError, has_waiting_task, renew
from app.services.queue.presence import announce
from app.services.queue.recovery import has_expired_lease, sweep
from models.core.errors import SwarmcastError
from worker.attempt import Attempt
from worker.outcomes import failure, log_lost
from worker.runner import Runner

BEAT_SECONDS = 0.25
SWEEP_SECONDS = 1.0
STOP_GRACE_SECONDS = 2.0  # the core reports at least every second, except from within a library's solver
DEAF_SECONDS = 30.0

log = structlog.get_logger()


class Heartbeat:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._database = runner.database
        self._lease_seconds = runner.settings.lease_seconds
        self._announce_at = self._sweep_at = 0.0
        self._unwoken_since: float | None = None

    def run(self) -> NoReturn:
        failing = False
        while True:
            try:
                self._tick()
                failing = False
            except UNAVAILABLE as error:
                if not failing:
                    log.warning("database unavailable; trying again", reason=describe_failure(error))
                failing = True
                self._unwoken_since = None
                # Nobody could renew a lease meanwhile, so let the others' heartbeats land before judging them.
                self._sweep_at = time.monotonic() + 2 * SWEEP_SECONDS
            except Exception:
                log.exception("the heartbeat failed")
                _restart("a worker without heartbeats would lose every task")
            time.sleep(BEAT_SECONDS)

    def _tick(self) -> None:
        now = time.monotonic()
        for attempt in self._runner.attempts():
            self._beat(attempt)
        self._runner.let_short_jobs_pass()
        if now >= self._announce_at:
            with self._database.write() as session:
                announce(session, self._runner.worker_id, seconds=self._lease_seconds)
            self._announce_at = now + self._lease_seconds / 4
        if now >= self._sweep_at:
            self._sweep()
            self._sweep_at = now + SWEEP_SECONDS

    def _beat(self, attempt: Attempt) -> None:
        if attempt.stopped_at is not None:
            if time.monotonic() - attempt.stopped_at > STOP_GRACE_SECONDS:
                log.warning("worker exits, to be started afresh", reason="the computation did not stop when asked")
                self._runner.retire()
        elif attempt.seconds > BEAT_SECONDS:  # a short task needs no heartbeat
            try:
                self._renew_or_time_out(attempt)
            except ClaimLostError:
                attempt.stop()

    def _renew_or_time_out(self, attempt: Attempt) -> None:
        try:
            attempt.raise_if_overdue()
        except SwarmcastError as overdue:
            self._runner.record(attempt, failure(overdue))
            attempt.stop()
        else:
            with self._database.write() as session:
                renew(
                    session, attempt.claim, lease_seconds=self._lease_seconds, phase=attempt.phase, share=attempt.share
                )

    def _sweep(self) -> None:
        with self._database.read() as session:
            expired, waiting = has_expired_lease(session), has_waiting_task(session)
        if expired:
            with self._database.write() as session:
                jobs = sweep(session)
            log_lost(jobs)
            self._runner.broker.wake_workers(len(jobs))
        if waiting and not self._runner.attempts():
            self._replace_lost_message()
        else:
            self._unwoken_since = None

    def _replace_lost_message(self) -> None:
        """Only an idle worker sends again, so a long backlog does not multiply messages."""
        self._runner.broker.wake_workers()
        self._unwoken_since = self._unwoken_since or time.monotonic()
        if time.monotonic() - self._unwoken_since > DEAF_SECONDS:
            _restart("work is waiting, but the broker delivers nothing")


def _restart(reason: str) -> NoReturn:
    log.error("worker exits, to be started afresh", reason=reason)
    os._exit(1)
