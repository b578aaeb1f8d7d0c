"""Jobs of known length on a small synthetic table, driven over HTTP."""

import math

from tests.support.waiting import wait_until

ROWS = [{"income": 1 + row / 10, "fuel": 2 + math.sin(row), "cars": 5 + row / 5 + math.cos(row)} for row in range(60)]


def search(*, iterations, population=200, hidden=10):
    swarm = {"population": population, "iterations": iterations}
    return {"method": "pso-bp", "network": {"hidden": hidden}, "swarm": swarm}


QUICK = {"method": "linear"}
SLOW = search(iterations=2000)  # a second or two: long enough to be caught running
ENDLESS = search(iterations=10_000, population=1000, hidden=50)  # longer than any test waits


def upload(service):
    reply = service.http.post("/datasets", json={"name": "cars", "rows": ROWS})
    assert reply.status_code == 201, reply.text
    return reply.json()["id"]


def job_body(spec, **more):
    return {"dataset_id": "cars", "target": "cars", "seed": 7} | spec | more


def submit(service, spec, **more):
    reply = service.http.post("/jobs", json=job_body(spec, **more))
    assert reply.status_code == 202, reply.text
    return reply.json()["id"]


def read_job(service, job_id):
    return service.http.get(f"/jobs/{job_id}").json()


def wait_for_job(service, job_id, *statuses, attempt=0):
    def reached():
        job = read_job(service, job_id)
        if job["status"] in statuses and job["attempt"] >= attempt:
            return job
        assert job["status"] not in ("succeeded", "failed", "cancelled"), job
        return None

    return wait_until(reached, f"{job_id} to be {statuses}")


def start(service, spec, **more):
    return wait_for_job(service, submit(service, spec, **more), "running")["id"]


def finish(service, job_id):
    return wait_for_job(service, job_id, "succeeded")


def train(service, spec=QUICK, **more):
    return finish(service, submit(service, spec, **more))["model_id"]


def ask(service, model):
    return service.http.post("/predict", json={"model": model, "rows": [{"income": 3.0, "fuel": 2.5}]})


def predict(service, model):
    reply = ask(service, model)
    assert reply.status_code == 200, reply.text
    return reply.json()["predictions"]


def versions(service, name):
    models = service.http.get("/models", params={"name": name}).json()["items"]
    return sorted((model["version"] for model in models), reverse=True)
