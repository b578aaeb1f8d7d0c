"""kill -9 and SIGSTOP, during jobs. A job that is named once must end with exactly one version."""

import psutil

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


def worker_of(command, job_id, *, attempt=1):
    def started():
        events = command.events("job started")
        return [event for event in events if (event["job_id"], event["attempt"]) == (job_id, attempt)]

    return psutil.Process(wait_until(started, f"attempt {attempt} to start")[0]["pid"])


def test_a_killed_worker_is_replaced_and_its_job_gives_the_same_model(backend):
    service = backend.serve(lease_seconds=3600)  # the replacement must not need the lease to run out
    upload(service)
    job_id = submit(service, SLOW, name="interrupted")
    worker_of(service, job_id).kill()
    assert finish(service, job_id)["attempt"] == 2
    assert versions(service, "interrupted") == [1]
    assert predict(service, "interrupted") == predict(service, train(service, SLOW))


def test_a_job_that_kills_every_worker_fails_after_three_attempts(backend):
    service = backend.serve()
    upload(service)
    poison, innocent = submit(service, ENDLESS), submit(service, QUICK)
    for attempt in (1, 2, 3):
        worker_of(service, poison, attempt=attempt).kill()
    job = wait_for_job(service, poison, "failed")
    assert (job["attempt"], job["error"]["code"]) == (3, "worker_lost")
    assert "3 attempts" in job["error"]["message"]
    assert finish(service, innocent)["attempt"] == 1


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
    running, waiting = start(service, SLOW, name="running"), submit(service, QUICK, name="waiting")
    service.kill()

    service = backend.serve()
    assert [finish(service, job_id)["attempt"] for job_id in (running, waiting)] == [2, 1]
    assert versions(service, "running") == versions(service, "waiting") == [1]
    assert predict(service, "old") == before


def test_a_worker_frozen_past_its_lease_cannot_write_when_it_thaws(backend):
    service = backend.serve(workers=2, lease_seconds=2)
    upload(service)
    job_id = submit(service, SLOW, name="frozen")
    frozen = worker_of(service, job_id)
    with backend.database.write() as session:  # frozen with SQLite's write lock, it would hold up everyone
        session.connection()
        frozen.suspend()
    job = finish(service, job_id)
    assert job["attempt"] >= 2

    frozen.resume()
    wait_until(lambda: service.events("work dropped"), "the thawed worker to give up")
    assert read_job(service, job_id) == job
    assert versions(service, "frozen") == [1]
    assert is_running(frozen)
