"""A comparison's parts go to every worker, and make way for short jobs."""

import psutil

from tests.support.jobs import finish, read_job, search, start, submit, train, upload
from tests.support.waiting import wait_until

CANDIDATES = [{"method": method} for method in ("pso-bp", "ga-bp", "woa-bp", "ssa-bp")]


def comparison(repeats):
    return search(iterations=100) | {"kind": "compare", "candidates": CANDIDATES, "repeats": repeats}


def without_timings(value):
    if isinstance(value, dict):
        return {key: without_timings(item) for key, item in value.items() if "seconds" not in key}
    return [without_timings(item) for item in value] if isinstance(value, list) else value


def result_of(service, job_id):
    finish(service, job_id)
    return without_timings(service.http.get(f"/jobs/{job_id}/result").json())


def test_one_worker_and_four_give_the_same_numbers_even_if_one_dies(backend):
    service = backend.serve(log_level="debug")
    upload(service)
    alone = result_of(service, submit(service, comparison(repeats=4)))

    others = backend.work(workers=3, log_level="debug", worker_cores=2)
    service.wait_for_workers(4)
    job_id = submit(service, comparison(repeats=4))
    first, *_ = wait_until(lambda: others.events("task started"), "the other workers to join in")
    psutil.Process(first["pid"]).kill()
    assert result_of(service, job_id) == alone


def test_a_short_job_does_not_wait_for_a_comparison_to_end(embedded):
    service = embedded.serve()
    upload(service)
    job_id = start(service, comparison(repeats=1000))
    wait_until(lambda: read_job(service, job_id)["progress"] > 0, "the parts to start")
    train(service)
    assert read_job(service, job_id)["status"] == "running"
