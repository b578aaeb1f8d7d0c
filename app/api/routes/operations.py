"""Probes and metrics."""

from contextlib import suppress
from typing import Literal

from anyio import move_on_after, to_thread
from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST

from app.api.backend import Backend, BackendDep
from app.api.metrics import Snapshot
from app.api.problems import HttpError
from app.db.sessions import UNAVAILABLE
from app.services.job_times import recent_job_times
from app.services.queue.presence import count_workers
from app.services.queue.statistics import queue_statistics
from models.core.errors import Notice
from models.core.schema import Frozen

_PROBE_SECONDS = 3
_NO_WORKER = Notice("no_worker", "No worker is running, so jobs wait. Start one with `swarmcast worker`.")
_NO_BROKER = Notice("no_broker", "The broker does not answer, so jobs wait until it is back.")

router = APIRouter(tags=["Operations"])


class Liveness(Frozen):
    alive: Literal[True] = True


class Readiness(Frozen):
    ready: bool
    """Whether a job would be accepted. That takes only the database: jobs wait there for a broker and a worker."""
    database: bool
    broker: bool
    workers: int | None
    """How many are alive; null while the database is down."""
    warnings: list[Notice]
    """What would keep an accepted job waiting."""


@router.get("/health/live")
async def live() -> Liveness:
    return Liveness()


@router.get("/health/ready")
async def ready(backend: BackendDep) -> Readiness:
    """200 when the service can take work, else 503. Either way it reports the database, the broker and the workers.

    Losing a worker or the broker is only a warning: a load balancer must not stop predictions and submissions for it.
    """
    workers, broker = await _count_workers(backend), False
    with move_on_after(_PROBE_SECONDS):
        broker = await to_thread.run_sync(backend.broker.is_reachable, abandon_on_cancel=True)
    warnings = [notice for notice, applies in ((_NO_WORKER, workers == 0), (_NO_BROKER, not broker)) if applies]
    database = workers is not None
    state = Readiness(ready=database, database=database, broker=broker, workers=workers, warnings=warnings)
    if not state.ready:
        raise HttpError(503, "not_ready", "The database does not answer.", extensions=dict(state))
    return state


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(backend: BackendDep) -> Response:
    """In Prometheus's text format."""
    jobs = None
    with move_on_after(_PROBE_SECONDS), suppress(*UNAVAILABLE):
        jobs = await backend.store.read(queue_statistics), await backend.store.read(recent_job_times)
    return Response(backend.metrics.render(Snapshot(backend.predictors, jobs)), media_type=CONTENT_TYPE_LATEST)


async def _count_workers(backend: Backend) -> int | None:
    with move_on_after(_PROBE_SECONDS), suppress(*UNAVAILABLE):
        return await backend.store.read(count_workers)
    return None
