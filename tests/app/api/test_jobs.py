import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.jobs import QUICK, ROWS, job_body, submit, upload
from tests.support.problems import refusal
from tests.support.waiting import PATIENCE_SECONDS, wait_until

WAIT = {"Prefer": "wait=60"}


@pytest.fixture
def body(http, name):
    return job_body(QUICK, dataset_id=http.post("/datasets", json={"rows": ROWS}).json()["id"], name=name)


def test_one_request_trains_and_the_job_can_be_repeated_from_its_spec(http, body):
    del body["seed"]
    reply = http.post("/jobs", json=body | {"method": "bp"}, headers=WAIT)
    job = reply.json()
    assert (reply.status_code, job["status"], job["progress"], job["attempt"]) == (202, "succeeded", 1, 1)
    assert http.get(reply.headers["location"]).json() == job
    model = http.get(f"/jobs/{job['id']}/result").json()
    assert (model["id"], model["job_id"], model["seed"]) == (job["model_id"], job["id"], job["spec"]["seed"])
    assert model["data_sha256"] == http.get(f"/datasets/{body['dataset_id']}").json()["sha256"]

    twin = http.post("/jobs", json=job["spec"] | {"dataset_id": job["dataset_id"]}, headers=WAIT).json()
    assert http.get(f"/models/{twin['model_id']}").json()["metrics"] == model["metrics"]

    assert http.post(f"/jobs/{job['id']}/cancel").json()["status"] == "succeeded"
    assert http.delete(f"/jobs/{job['id']}").status_code == 204
    assert refusal(http.get(f"/jobs/{job['id']}")) == (404, "job_not_found")
    assert http.get(f"/models/{job['model_id']}").json()["job_id"] is None


def test_a_name_answers_with_the_new_version_as_soon_as_its_job_is_seen_to_succeed(http, body, name):
    for version in (1, 2, 3):
        http.post("/jobs", json=body, headers=WAIT)
        answer = http.post("/predict", json={"model": name, "rows": [{"income": 3, "fuel": 2}]}).json()
        assert (answer["model_name"], answer["model_version"]) == (name, version)


def test_a_comparison_has_a_result_and_a_report(http, body):
    del body["method"]
    compare = {"kind": "compare", "repeats": 2, "candidates": [{"method": "linear", "label": "<b>"}, {"method": "bp"}]}
    job = http.post("/jobs", json=body | compare, headers=WAIT).json()
    assert (job["status"], job["model_id"]) == ("succeeded", None)
    assert '"<b>"' in http.get(f"/jobs/{job['id']}/result").text
    report = http.get(f"/jobs/{job['id']}/report")
    assert report.headers["content-type"] == "text/html; charset=utf-8"
    assert "&lt;b&gt;" in report.text


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"target": "trucks"}, (422, "unknown_column")),
        ({"dataset_id": "nothing"}, (404, "dataset_not_found")),
        ({"holdot": 5}, (422, "invalid_request")),
        ({"name": "cars@2"}, (422, "invalid_request")),
        ({"name": "mdl_" + "0" * 24}, (422, "invalid_request")),
    ],
)
def test_a_bad_spec_is_refused_at_submission(http, body, name, change, expected):
    assert refusal(http.post("/jobs", json=body | change)) == expected
    assert http.get("/jobs", params={"name": name}).json()["items"] == []


def test_keys_the_queue_limit_and_waiting_with_no_worker(backend):
    service = backend.serve(workers=0, max_queued_jobs=2)
    http, key = service.http, {"Idempotency-Key": "night 1"}
    upload(service)
    with ThreadPoolExecutor(6) as pool:
        twins = list(pool.map(lambda _: http.post("/jobs", json=job_body(QUICK), headers=key).json(), range(6)))
    (job_id,) = {job["id"] for job in twins}
    other_id = submit(service, QUICK)

    full = http.post("/jobs", json=job_body(QUICK))
    assert (refusal(full), full.headers["retry-after"]) == ((429, "queue_full"), "5")
    reordered = dict(reversed(job_body(QUICK).items()))
    assert backend.serve(workers=0).http.post("/jobs", json=reordered, headers=key).json()["id"] == job_id
    assert refusal(http.post("/jobs", json=job_body(QUICK, seed=8), headers=key)) == (422, "idempotency_key_reused")

    assert http.get(f"/jobs/{job_id}", headers={"Prefer": "respond-async, wait=0.05"}).json()["status"] == "queued"
    assert refusal(http.get(f"/jobs/{job_id}/result")) == (409, "job_not_succeeded")
    assert refusal(http.delete(f"/jobs/{job_id}")) == (409, "job_active")
    assert [notice["code"] for notice in http.get("/health/ready").json()["warnings"]] == ["no_worker"]
    assert "swarmcast_queued_jobs 2.0" in http.get("/metrics").text

    assert asyncio.run(cancel_while_many_wait(service.url, job_id)) == {"cancelled"}
    assert [job["id"] for job in http.get("/jobs?status=queued").json()["items"]] == [other_id]


def test_a_service_that_stops_still_tells_a_waiting_caller_its_job(embedded):
    service = embedded.serve(workers=0)
    upload(service)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(service.http.post, "/jobs", json=job_body(QUICK), headers=WAIT)
        wait_until(lambda: service.events("job accepted"), "the job to be accepted")
        service.process.terminate()
        assert (waiting.result().status_code, waiting.result().json()["status"]) == (202, "queued")
    assert service.process.wait() == 0
    assert "Traceback" not in service.log


async def cancel_while_many_wait(url, job_id):
    """More requests wait than the service has threads, so the cancel gets through only if they hold none."""
    async with httpx.AsyncClient(base_url=url, timeout=PATIENCE_SECONDS, trust_env=False) as http:
        waiting = [asyncio.create_task(http.get(f"/jobs/{job_id}", headers=WAIT)) for _ in range(60)]
        await asyncio.sleep(0.5)
        await http.post(f"/jobs/{job_id}/cancel")
        return {reply.json()["status"] for reply in await asyncio.gather(*waiting)}


def test_a_key_whose_job_was_cancelled_or_failed_trains_again(backend):
    service = backend.serve(workers=0)
    upload(service)

    def send(*prefer):
        headers = [("Idempotency-Key", "night"), *(("Prefer", each) for each in prefer)]
        return service.http.post("/jobs", json=job_body(QUICK), headers=headers).json()

    cancelled = service.http.post(f"/jobs/{send()['id']}/cancel").json()
    hurried = backend.work(job_deadline_seconds=1e-9)
    failed = send("wait=60")
    hurried.kill()
    backend.work()
    succeeded = send("respond-async", "wait=60")  # a second Prefer header counts too
    assert [job["status"] for job in (cancelled, failed, succeeded)] == ["cancelled", "failed", "succeeded"]
    assert send()["id"] == succeeded["id"]
    assert len(service.http.get("/jobs").json()["items"]) == 3
