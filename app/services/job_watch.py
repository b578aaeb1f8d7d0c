"""Waiting for jobs to end. However many requests wait, one task polls for them all, and none holds a thread."""

import asyncio
import time
from contextlib import suppress

from app.db.sessions import UNAVAILABLE
from app.services.jobs import still_unfinished
from app.services.store import Store

# Polling takes time from the workers, so it slows as the wait grows: the delay that it adds stays near 1%.
_SHORTEST_PAUSE = 0.004
_LONGEST_PAUSE = 0.025
_PAUSE_PER_SECOND_WAITED = 0.01


class JobWatch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[asyncio.Event, str] = {}
        self._last_joined = 0.0
        self._poller: asyncio.Task[None] | None = None

    async def wait(self, job_id: str, seconds: float) -> None:
        """Return when the job has ended or the time is up."""
        ended = asyncio.Event()
        self._waiting[ended] = job_id
        self._last_joined = time.monotonic()
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), seconds)
        finally:
            del self._waiting[ended]

    async def _poll(self) -> None:
        while self._waiting:
            watched = dict(self._waiting)
            with suppress(*UNAVAILABLE):
                unfinished = await self._store.read(still_unfinished, set(watched.values()))
                for ended, job_id in watched.items():
                    if job_id not in unfinished:
                        ended.set()
            pause = (time.monotonic() - self._last_joined) * _PAUSE_PER_SECOND_WAITED
            await asyncio.sleep(min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE))
