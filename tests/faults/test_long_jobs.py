"""A long training spreads over the workers, and holds up nothing else."""

import numpy as np

from tests.support.jobs import ENDLESS, QUICK, finish, predict, read_job, search, start, submit, train, upload
from tests.support.waiting import wait_until


def test_a_short_job_passes_a_long_one_and_its_model_keeps_the_name(backend):
    service = backend.serve()
    upload(service)
    long = start(service, ENDLESS, name="cars")
    corrected = train(service, QUICK, name="cars")
    assert read_job(service, long)["status"] == "running"
    model = service.http.get("/models/cars").json()
    assert (model["id"], model["version"]) == (corrected, 2)


def test_two_workers_share_one_training_and_give_one_workers_numbers(embedded):
    service = embedded.serve(workers=2, log_level="debug")
    upload(service)
    spec = search(iterations=6000)
    shared = finish(service, submit(service, spec))["model_id"]
    assert len({event["pid"] for event in service.events("task started") if event["step"] == "part"}) == 2
    service.kill()
    alone = embedded.serve()
    assert predict(alone, train(alone, spec)) == predict(alone, shared)


def test_a_solver_that_cannot_be_interrupted_is_ended_with_its_process(embedded):
    service = embedded.serve(log_level="debug")
    noise = np.random.default_rng(0).random((20_000, 3)).T.tolist()
    rows = [dict(zip(("income", "fuel", "cars"), row, strict=True)) for row in zip(*noise, strict=True)]
    service.http.post("/datasets", json={"name": "cars", "rows": rows})
    job = start(service, {"method": "svr", "svr": {"penalty": 10_000, "gamma": 100}})
    wait_until(lambda: service.events("task started"), "a fit to start")
    (worker,) = [child for child in service.children() if "worker" in child.cmdline()]
    before = worker.cpu_times().user
    wait_until(lambda: worker.cpu_times().user > before + 2, "the solver to be at work")
    service.http.post(f"/jobs/{job}/cancel")
    wait_until(lambda: service.events("worker exited; starting another"), "the worker to be replaced")
    train(service)
