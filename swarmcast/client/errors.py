"""What the client raises."""

from collections.abc import Iterable
from typing import Any

from swarmcast.client.results import Job


class SwarmcastError(Exception):
    """A stable `code`, a `message` for people, and the `rows` (from 1) and `columns` at fault."""

    def __init__(self, code: str, message: str, *, rows: Iterable[int] = (), columns: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.rows = list(rows)
        self.columns = list(columns)

    def __str__(self) -> str:
        return self.message

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets an error of any subclass come back whole from a process pool."""
        return Exception.__new__, (type(self), *self.args), self.__dict__


class ServiceError(SwarmcastError):
    """The service refused a request, or failed on it."""

    def __init__(
        self,
        code: str,
        message: str,
        *,
        status: int,
        rows: Iterable[int] = (),
        columns: Iterable[str] = (),
        request_id: str | None = None,
    ) -> None:
        super().__init__(code, message, rows=rows, columns=columns)
        self.status = status
        self.request_id = request_id


class NotFoundError(ServiceError):
    """There is no such dataset, job, model or example."""


class UnreachableError(SwarmcastError):
    """No swarmcast service answered. With the code `outcome_unknown`, the request may have taken effect."""


class JobFailedError(SwarmcastError):
    """The job failed or was cancelled."""

    def __init__(self, job: Job) -> None:
        if error := job.error:
            super().__init__(error.code, f"{job.id} failed: {error.message}", rows=error.rows, columns=error.columns)
        else:
            super().__init__(f"job_{job.status}", f"{job.id} was {job.status}.")
        self.job = job


class WaitTimeoutError(SwarmcastError, TimeoutError):
    """The wait is over, but the job goes on."""

    def __init__(self, job: Job, seconds: float) -> None:
        super().__init__("wait_timeout", f"{job.id} is still {job.status} after {seconds:g} s. It was not cancelled.")
        self.job = job
