"""Trainings and comparisons."""

import re
from asyncio import CancelledError
from contextlib import suppress
from typing import Annotated

import structlog
from fastapi import APIRouter, Depends, Header, Query, Request, Response
from sqlalchemy.exc import IntegrityError

from app.api.backend import Backend, BackendDep
from app.api.replies import file_content, file_reply, json_reply, location
from app.api.routes.models import ReportOptions, get_model, get_model_report
from app.api.schemas.common import TIDY_UP, Page, ReferencePath
from app.api.schemas.jobs import JobRequest, JobsQuery, JobView
from app.api.schemas.models import ModelView
from app.api.strict_route import StrictRoute
from app.db.sessions import UNAVAILABLE
from app.db.tables import UNFINISHED, Job, Status
from app.reports.caption import Caption
from app.reports.model_data import ModelReport
from app.reports.rendering import comparison_report
from app.services import jobs
from app.services.captions import job_source
from app.services.datasets import load_packed
from app.services.offload import HEAVY_BYTES
from models.jobs.comparing.comparison_result import Comparison

MAX_WAIT_SECONDS = 60
_WAIT = re.compile(r'(?:^|,)\s*wait\s*=\s*"?([0-9]+(?:\.[0-9]+)?)', re.IGNORECASE)


async def _seconds_to_wait(
    request: Request,
    _first: Annotated[
        str | None,
        Header(alias="Prefer", description=f"`wait=N` holds the reply until the job ends, up to {MAX_WAIT_SECONDS} s."),
    ] = None,
) -> float:
    """The parameter only documents the header, which may come several times. Client generators take no list there."""
    wait = _WAIT.search(",".join(request.headers.getlist("prefer")))
    return min(float(wait[1]), MAX_WAIT_SECONDS) if wait else 0


Wait = Annotated[float, Depends(_seconds_to_wait)]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        pattern=r"^[\x20-\x7e]{1,255}$",
        description="Sending the same key and body again gives the same job, unless that failed or was cancelled.",
    ),
]

router = APIRouter(prefix="/jobs", route_class=StrictRoute)
log = structlog.get_logger()


@router.post("", tags=["Jobs"], status_code=202)
async def submit_job(
    request: Request,
    response: Response,
    body: JobRequest,
    backend: BackendDep,
    wait: Wait,
    key: IdempotencyKey = None,
) -> JobView:
    """Check a spec against its dataset, and queue a training or a comparison."""
    idempotency = jobs.idempotency_of(key, await request.json()) if key else None
    job = await backend.store.read(jobs.find_repeated, idempotency) if idempotency else None
    job = job or await _accept(backend, body, idempotency)
    response.headers["Location"] = location(request, f"/jobs/{job.id}")
    return _view(request, await _after_waiting(backend, job, wait))


@router.get("", tags=["Jobs"])
async def list_jobs(request: Request, query: Annotated[JobsQuery, Query()], backend: BackendDep) -> Page[JobView]:
    rows, cursor = await backend.store.read(jobs.list_jobs, **dict(query))
    return Page(items=[_view(request, row) for row in rows], next=cursor)


@router.get("/{job}", tags=["Jobs"])
async def get_job(request: Request, job: ReferencePath, backend: BackendDep, wait: Wait) -> JobView:
    return _view(request, await _after_waiting(backend, await backend.store.read(jobs.find_job, job), wait))


@router.get("/{job}/result", tags=["Jobs"], response_model=Comparison | ModelView)
async def get_job_result(job: ReferencePath, backend: BackendDep) -> Response:
    """A comparison's ranking, or a training's model."""
    outcome = await backend.store.read(jobs.load_outcome, job)
    return json_reply(outcome) if isinstance(outcome, bytes) else await get_model(outcome, backend)


@router.get("/{job}/report", tags=["Jobs"], response_model=Comparison | ModelReport, responses=file_content(["html"]))
async def get_job_report(job: ReferencePath, options: ReportOptions, backend: BackendDep) -> Response:
    """The result as one HTML page."""
    outcome = await backend.store.read(jobs.load_outcome, job)
    if isinstance(outcome, str):
        return await get_model_report(outcome, options, backend)
    if options.format == "json":
        return json_reply(outcome)
    job_id, source = await backend.store.read(job_source, job)
    caption = Caption(options.title, options.units or {}, source)
    page = await backend.offloader.run(comparison_report, outcome, caption, heavy=True)
    return file_reply(page, f"{job_id}-report", "html")


@router.post("/{job}/cancel", tags=["Jobs"])
async def cancel_job(request: Request, job: ReferencePath, backend: BackendDep) -> JobView:
    """A job that has already ended stays as it is."""
    return _view(request, await backend.store.write(jobs.cancel_job, reference=job))


@router.delete("/{job}", tags=[TIDY_UP], status_code=204)
async def delete_job(job: ReferencePath, backend: BackendDep) -> None:
    """Forget a job that has ended. Its model stays."""
    await backend.store.write(jobs.delete_job, reference=job)


async def _accept(backend: Backend, body: JobRequest, idempotency: jobs.Idempotency | None) -> Job:
    dataset, table = await backend.store.read(load_packed, body.dataset_id)
    checked = await backend.offloader.run(jobs.check_spec, table, body.spec(), heavy=table.nbytes > 4 * HEAVY_BYTES)
    try:
        job = await backend.store.write(
            jobs.submit_job,
            checked=checked,
            dataset_id=dataset.id,
            name=body.name,
            idempotency=idempotency,
            max_queued=backend.settings.max_queued_jobs,
        )
    except IntegrityError:  # at this very moment, the key was taken by a request on another dataset
        if idempotency and (repeated := await backend.store.read(jobs.find_repeated, idempotency)):
            return repeated
        raise
    backend.broker.wake_workers()
    log.info("job accepted", job_id=job.id, kind=job.kind)
    return job


async def _after_waiting(backend: Backend, job: Job, seconds: float) -> Job:
    if job.status in UNFINISHED and seconds:
        # If the service stops or the database fails now, an error would suggest that the job was never accepted.
        with suppress(CancelledError, *UNAVAILABLE):
            await backend.job_watch.wait(job.id, seconds)
            job = await backend.store.read(jobs.find_job, job.id)
    if job.name and job.model_id and (served := backend.predictors.peek(job.name)) and served.entry.id != job.model_id:
        await backend.predictors.refresh()  # whoever has seen the job succeed gets its model by name
    return job


def _view(request: Request, job: Job) -> JobView:
    report = location(request, f"/jobs/{job.id}/report") if job.status == Status.SUCCEEDED else None
    return JobView.model_validate(job).model_copy(update={"report_url": report})
