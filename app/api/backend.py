"""What one API process holds, and how a route gets at it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import Depends, Request

from app.api.metrics import Metrics
from app.broker import Broker
from app.db.sessions import Database
from app.services.job_watch import JobWatch
from app.services.offload import Offloader
from app.services.predictors import Predictors
from app.services.store import Store
from app.settings import Settings


class Backend:
    broker: Broker

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(Database(settings.database))
        self.offloader = Offloader()
        self.predictors = Predictors(self.store, self.offloader, max_bytes=settings.model_cache_bytes)
        self.job_watch = JobWatch(self.store)
        self.metrics = Metrics()

    @asynccontextmanager
    async def running(self, _app: object) -> AsyncIterator[None]:
        """The app's lifespan. It needs neither the database nor the broker to be up."""
        self.broker = Broker(self.settings.broker)
        following = asyncio.create_task(self.predictors.follow())
        try:
            yield
        finally:
            following.cancel()
            self.broker.close()
            self.store.database.close()


async def _backend_of(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


BackendDep = Annotated[Backend, Depends(_backend_of)]
