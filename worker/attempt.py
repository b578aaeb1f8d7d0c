"""What the thread that computes and the thread that keeps the lease know of the task in hand."""

import time

from app.services.queue.leases import Claim, ClaimLostError


class Attempt:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.phase: str | None = None
        self.share = 0.0
        self.stopped_at: float | None = None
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
