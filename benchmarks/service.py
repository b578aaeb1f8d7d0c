"""A real `swarmcast serve` on an empty store, and the calls that the benchmarks make of it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.measuring import peak_bytes
from tests.support.backends import Backend
from tests.support.processes import Service

WAIT = {"Prefer": "wait=60"}


@contextmanager
def new_backend() -> Iterator[Backend]:
    with tempfile.TemporaryDirectory() as folder, Backend(Path(folder)) as backend:
        yield backend


def post(service: Service, path: str, **options: object) -> dict:
    reply = service.http.post(path, **options)
    assert reply.is_success, reply.text
    return reply.json()


def run_job(service: Service, spec: dict) -> dict:
    job = post(service, "/jobs", json=spec, headers=WAIT)
    while job["status"] in ("queued", "running"):
        job = service.http.get(f"/jobs/{job['id']}", headers=WAIT).json()
    assert job["status"] == "succeeded", job
    return job


def whole_peak(service: Service) -> int:
    """Of the API, its helpers and its workers."""
    return peak_bytes([service.process, *service.children()])
