"""kill -9 and SIGSTOP, during jobs. A job that is named once must end with exactly one version."""

import time
from contextlib import contextmanager

import psutil
from sqlalchemy import select

from app.db.tables import UNFINISHED, Status, Step, Task, Worker
from app.services.queue.lifecycle import lock_job
from tests.support.jobs import (
    ENDLESS,
    QUICK,
    SLOW,
    finish,
    predict,
    read_job,
    start,
    submit,
    train,
    upload,
    versions,
    wait_for_job,
)
from tests.support.processes import is_running
from tests.support.waiting import wait_until


@contextmanager
def caught_at_work(backend, job_id, *, attempt=1):
    """The process that holds one of the job's parts. It can write nothing to the job until the block ends."""
    holder = select(Worker.pid).join(Task, Task.worker_id == Worker.id)
    holder = holder.where(Task.job_id == job_id, Task.step == Step.PART, Task.status == Status.RUNNING)
    while True:
        with backend.database.write() as session:
            assert lock_job(session, job_id).status in UNFINISHED
            pid = session.scalar(holder.where(Task.attempt == attempt))
            if pid and psutil.pid_exists(pid):
                yield psutil.Process(pid)
                return
        time.sleep(0.03)


def test_a_killed_worker_is_replaced_and_its_job_gives_the_same_model(backend):
    service = backend.serve(lease_seconds=3600)  # the replacement must not need the lease to run out
    upload(service)
    job_id = submit(service, SLOW, name="interrupted")
    with caught_at_work(backend, job_id) as worker:
        worker.kill()
    assert finish(service, job_id)["attempt"] == 2
    assert versions(service, "interrupted") == [1]
    assert predict(service, "interrupted") == predict(service, train(service, SLOW))


def test_a_job_that_kills_every_worker_fails_after_three_attempts(backend):
    service = backend.serve()
    upload(service)
    poison = submit(service, ENDLESS)
    for attempt in (1, 2, 3):
        with caught_at_work(backend, poison, attempt=attempt) as worker:
            worker.kill()
    job = wait_for_job(service, poison, "failed")
    assert (job["attempt"], job["error"]["code"]) == (3, "worker_lost")
    assert "3 attempts" in job["error"]["message"]
    assert finish(service, submit(service, QUICK))["attempt"] == 1


def test_jobs_carry_on_without_the_api(backend):
    workers, service = backend.work(), backend.serve(workers=0)
    upload(service)
    jobs = [start(service, SLOW), submit(service, QUICK)]
    service.kill()
    wait_until(lambda: len(workers.events("job succeeded")) == 2, "both jobs")
    service = backend.serve(workers=0)
    assert [finish(service, job_id)["attempt"] for job_id in jobs] == [1, 1]


def test_the_whole_service_is_killed_and_started_again(backend):
    service = backend.serve(lease_seconds=2)
    upload(service)
    before = predict(service, train(service, name="old"))
    running = submit(service, SLOW, name="running")
    with caught_at_work(backend, running):
        service.kill()
    service = backend.serve(workers=0)
    waiting = submit(service, QUICK, name="waiting")
    service.kill()

    service = backend.serve()
    assert [finish(service, job_id)["attempt"] for job_id in (running, waiting)] == [2, 1]
    assert versions(service, "running") == versions(service, "waiting") == [1]
    assert predict(service, "old") == before


def test_a_worker_frozen_past_its_lease_cannot_write_when_it_thaws(backend):
    service = backend.serve(workers=2, lease_seconds=2)
    upload(service)
    job_id = submit(service, SLOW, name="frozen")
    with caught_at_work(backend, job_id) as frozen:  # so not with SQLite's write lock, which would hold up everyone
        frozen.suspend()
    job = finish(service, job_id)
    assert job["attempt"] >= 2

    frozen.resume()
    wait_until(lambda: service.events("work dropped"), "the thawed worker to give up")
    assert read_job(service, job_id) == job
    assert versions(service, "frozen") == [1]
    assert is_running(frozen)
