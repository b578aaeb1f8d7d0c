"""The broker or the database goes away, and comes back."""

import time

from app.broker import Broker
from tests.support.jobs import QUICK, SLOW, finish, job_body, predict, read_job, start, submit, train, upload, versions
from tests.support.waiting import wait_until


def test_redis_is_down_at_submission_and_comes_back_empty(distributed):
    service = distributed.serve()
    upload(service)
    before = predict(service, train(service, name="old"))
    running = start(service, SLOW)
    distributed.redis.stop()
    finish(service, running)

    waiting = submit(service, QUICK)
    assert service.health()["broker"] is False
    assert predict(service, "old") == before

    distributed.redis.start()
    assert finish(service, waiting)["attempt"] == 1
    assert service.health()["broker"] is True
    assert not service.events("worker exited; starting another")


def test_redis_is_frozen(distributed):
    service = distributed.serve()
    upload(service)
    before = predict(service, train(service, name="old"))
    distributed.redis.freeze()

    started_at = time.monotonic()
    jobs = [submit(service, QUICK) for _ in range(10)]
    assert time.monotonic() - started_at < 15  # waiting out the socket's timeout each time would take 20
    assert service.health()["broker"] is False
    assert predict(service, "old") == before

    distributed.redis.thaw()
    assert [finish(service, job_id)["attempt"] for job_id in jobs] == [1] * 10


def test_messages_lost_with_redis_are_made_up_for(distributed):
    service = distributed.serve(workers=0)
    upload(service)
    jobs = [submit(service, QUICK) for _ in range(3)]
    distributed.redis.stop()
    workers = distributed.work()
    wait_until(lambda: workers.events("broker unreachable"), "the worker to miss the broker")
    distributed.redis.start()
    assert [finish(service, job_id)["attempt"] for job_id in jobs] == [1] * 3


def test_postgresql_restarts_and_finished_work_is_kept(distributed):
    service = distributed.serve()
    upload(service)
    before = predict(service, train(service, name="old"))
    running, waiting = start(service, SLOW, name="running"), submit(service, QUICK)
    distributed.postgres.stop()
    try:
        refusal = service.http.post("/jobs", json=job_body(QUICK))
        assert (refusal.status_code, refusal.headers["content-type"]) == (503, "application/problem+json")
        assert service.http.get("/health/ready").status_code == 503
        wait_until(lambda: service.events("waiting for the database"), "the job to need the database")
        assert predict(service, "old") == before
    finally:
        distributed.postgres.start()
    assert [finish(service, job_id)["attempt"] for job_id in (running, waiting)] == [1, 1]
    assert versions(service, "running") == [1]


def test_duplicate_messages_run_nothing_twice(backend):
    service = backend.serve(workers=2)
    upload(service)
    broker = Broker(backend.settings().broker)
    backend.callback(broker.close)
    jobs = []
    for _ in range(5):
        jobs.append(submit(service, QUICK, name="once"))
        broker.wake_workers(10)
    finished = [finish(service, job_id) for job_id in jobs]
    broker.wake_workers(10)
    train(service)
    assert [read_job(service, job_id) for job_id in jobs] == finished
    assert [job["attempt"] for job in finished] == [1] * 5
    assert versions(service, "once") == [5, 4, 3, 2, 1]
