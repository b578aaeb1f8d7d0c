"""With no room to write, new work is refused, old models answer, and a finished job waits for space."""

from contextlib import contextmanager

import psutil
from sqlalchemy import text

from tests.support.jobs import QUICK, ROWS, SLOW, finish, job_body, predict, start, train, upload, versions
from tests.support.waiting import wait_until


@contextmanager
def sqlite_without_space(backend, service):
    """No file may grow past the size of the write-ahead log, to which every commit appends."""
    processes = [service.process, *service.children()]
    with backend.database.write() as session:
        session.connection()
        size = (backend.storage["data_dir"] / "swarmcast.db-wal").stat().st_size
        for process in processes:
            process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))
    yield
    for process in processes:
        process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))


@contextmanager
def postgres_without_space(backend, _service):
    """Filling a real volume would need a mount, so inserts raise the error that PostgreSQL gives for one."""
    with backend.database.write() as session:
        session.execute(
            text("CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'")
        )
        for table in ("jobs", "datasets", "models"):
            session.execute(text(f"CREATE TRIGGER no_space BEFORE INSERT ON {table} EXECUTE FUNCTION no_space()"))
    yield
    with backend.database.write() as session:
        session.execute(
            text("CREATE OR REPLACE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'")
        )


def test_a_full_disk_loses_nothing(backend):
    without_space = {"sqlite": sqlite_without_space, "postgres": postgres_without_space}[backend.name]
    service = backend.serve()
    upload(service)
    before = predict(service, train(service, name="old"))
    job_id = start(service, SLOW, name="waiting")

    with without_space(backend, service):
        for path, body in [("/datasets", {"rows": ROWS}), ("/jobs", job_body(QUICK))]:
            refusal = service.http.post(path, json=body)
            assert (refusal.status_code, refusal.json()["code"]) == (507, "storage_full")
        wait_until(lambda: service.events("waiting for disk space"), "the job to need the disk")
        assert predict(service, "old") == before

    assert finish(service, job_id)["attempt"] == 1
    assert versions(service, "waiting") == [1]
    assert len(service.http.get("/datasets").json()["items"]) == 1
