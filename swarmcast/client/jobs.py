"""`client.jobs`."""

import math
import secrets
import time
from collections.abc import Callable, Iterator
from typing import Any, Literal, Unpack

from swarmcast.client.connection import Connection, path_of
from swarmcast.client.datasets import DatasetRef, dataset_ref
from swarmcast.client.encoding import given, plain
from swarmcast.client.errors import JobFailedError, SwarmcastError, WaitTimeoutError
from swarmcast.client.results import Comparison, Job, Model
from swarmcast.client.schemas import JobRequest

JobRef = Job | str
"""A job, its id, or a name, which means the newest of that name."""
Progress = Callable[[Job], object]

_WATCHED_WAIT_SECONDS = 0.2
_QUIET_WAIT_SECONDS = 10.0
_PAUSE_SECONDS = 0.02  # in case a proxy drops the Prefer header


class Jobs:
    def __init__(self, connection: Connection, request_timeout: float) -> None:
        self._connection = connection
        self._longest_wait = request_timeout / 2

    def submit(
        self,
        dataset: DatasetRef,
        *,
        kind: Literal["train", "compare"] = "train",
        name: str | None = None,
        idempotency_key: str | None = None,
        **spec: Unpack[JobRequest],
    ) -> Job:
        """Queue a job and return at once. A key is made up if none is given, so a retry never queues a second job."""
        key = secrets.token_hex(16) if idempotency_key is None else idempotency_key
        if not (key and key.isascii() and key.isprintable() and key == key.strip()):
            raise SwarmcastError("bad_idempotency_key", "An idempotency key is printable ASCII with no outer spaces.")
        body: dict[str, Any] = plain({**spec, **given(dataset_id=dataset_ref(dataset), kind=kind, name=name)})
        if isinstance(candidates := body.get("candidates"), list):
            body["candidates"] = [{"method": entry} if isinstance(entry, str) else entry for entry in candidates]
        reply = self._connection.send("POST", "/jobs", repeatable=True, body=body, headers={"Idempotency-Key": key})
        return Job.model_validate_json(reply)

    def wait(self, job: JobRef, *, timeout: float | None = None, progress: Progress | None = None) -> Job:
        """Return the job once it has succeeded. `progress` is given its state a few times a second, and at the end."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        job = self._resolve(job)
        while True:
            if progress:
                progress(job)
            if job.status == "succeeded":
                return job
            if job.has_ended:
                raise JobFailedError(job)
            seconds = min(_WATCHED_WAIT_SECONDS if progress else _QUIET_WAIT_SECONDS, self._longest_wait)
            seconds = max(0, min(seconds, deadline - time.monotonic()))
            reply = self._connection.send("GET", _path(job), repeatable=True, headers={"Prefer": f"wait={seconds:.3f}"})
            job = Job.model_validate_json(reply)
            if not job.has_ended and timeout is not None and time.monotonic() >= deadline:
                raise WaitTimeoutError(job, timeout)
            if not job.has_ended:
                time.sleep(_PAUSE_SECONDS)

    def get(self, job: JobRef) -> Job:
        return Job.model_validate(self._connection.get(_path(job)))

    def model(self, job: JobRef) -> Model:
        """The result of a training that has succeeded."""
        return Model.model_validate(self._result(self._resolve(job), "train"))

    def comparison(self, job: JobRef) -> Comparison:
        """The result of a comparison that has succeeded."""
        job = self._resolve(job)
        return Comparison.model_validate({**self._result(job, "compare"), "job_id": job.id})

    def report(self, job: JobRef, *, title: str | None = None, units: str | None = None) -> str:
        """The result as one HTML page."""
        query = {"title": title, "units": units}
        return self._connection.send("GET", f"{_path(job)}/report", repeatable=True, query=query).decode()

    def cancel(self, job: JobRef) -> Job:
        """A job that has already ended stays as it is."""
        reply = self._connection.send("POST", f"{_path(self._resolve(job))}/cancel", repeatable=True)
        return Job.model_validate_json(reply)

    def delete(self, job: JobRef) -> None:
        """Forget a job that has ended. Its model stays."""
        self._connection.send("DELETE", _path(job), repeatable=False)

    def list(self, *, status: str | None = None, name: str | None = None, limit: int | None = None) -> Iterator[Job]:
        """Newest first."""
        items = self._connection.pages("/jobs", page_size=100, limit=limit, status=status, name=name)
        return map(Job.model_validate, items)

    def _result(self, job: Job, kind: str) -> Any:
        if job.kind != kind:
            raise SwarmcastError("wrong_kind", f"{job.id} is a job of the kind {job.kind}, not {kind}.")
        return self._connection.get(f"{_path(job)}/result")

    def _resolve(self, job: JobRef) -> Job:
        """A name may come to mean a newer job between two requests."""
        return self.get(job) if isinstance(job, str) else job


def _path(job: JobRef) -> str:
    return path_of("job", job if isinstance(job, str) else job.id)
