"""What the thread that computes and the thread that keeps the lease know of the task in hand."""

import time

from app.services.queue.leases import Claim, ClaimLostError
from models.core.errors import SwarmcastError


class Attempt:
    def __init__(self, claim: Claim, *, deadline_seconds: float) -> None:
        self.claim = claim
        self.phase: str | None = None
        self.share = 0.0
        self.stopped_at: float | None = None
        self._deadline_seconds = deadline_seconds
        self._started_at = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started_at

    def report(self, phase: str, share: float) -> None:
        """The core's progress callback. It only takes a note, which the next heartbeat writes."""
        self.raise_if_stopped()
        self.phase = phase
        self.share = float(share)

    def stop(self) -> None:
        self.stopped_at = self.stopped_at or time.monotonic()

    def raise_if_stopped(self) -> None:
        if self.stopped_at is not None:
            raise ClaimLostError

    def raise_if_overdue(self) -> None:
        if self.claim.seconds_spent + self.seconds > self._deadline_seconds:
            raise SwarmcastError(
                "deadline_exceeded",
                f"The job was stopped after {self._deadline_seconds:g} seconds of work. Make it smaller, or raise "
                "SWARMCAST_JOB_DEADLINE_SECONDS.",
            )
