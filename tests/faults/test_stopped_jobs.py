"""Cancels and deadlines free the worker, and store nothing."""

from tests.support.jobs import ENDLESS, read_job, start, submit, train, upload, versions, wait_for_job
from tests.support.waiting import wait_until


def test_cancel_while_queued_and_while_running(backend):
    service = backend.serve()
    upload(service)
    running, queued = start(service, ENDLESS, name="unwanted"), submit(service, ENDLESS, name="unwanted")
    wait_until(lambda: read_job(service, running)["progress"] > 0, "progress to show")
    for job_id in (queued, running):
        assert service.http.post(f"/jobs/{job_id}/cancel").json()["status"] == "cancelled"

    train(service)
    jobs = [read_job(service, job_id) for job_id in (queued, running)]
    assert [(job["status"], job["attempt"]) for job in jobs] == [("cancelled", 0), ("cancelled", 1)]
    assert versions(service, "unwanted") == []
    assert not service.events("worker exited; starting another")


def test_a_job_past_its_deadline_fails_with_the_reason(backend):
    service = backend.serve(job_deadline_seconds=3)
    upload(service)
    job = wait_for_job(service, submit(service, ENDLESS), "failed")
    assert (job["attempt"], job["error"]["code"]) == (1, "deadline_exceeded")
    assert "3 seconds" in job["error"]["message"]
    wait_until(lambda: service.events("work dropped"), "the computation to stop")
