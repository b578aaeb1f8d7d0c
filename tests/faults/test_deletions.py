"""Things are deleted or renamed while another process needs them."""

from tests.support.jobs import QUICK, ask, finish, predict, read_job, submit, train, upload
from tests.support.waiting import wait_until


def test_a_dataset_stays_for_its_job_and_a_model_outlives_it(backend):
    service = backend.serve(workers=0)
    dataset_id = upload(service)
    job_id = submit(service, QUICK)
    refusal = service.http.delete(f"/datasets/{dataset_id}")
    assert (refusal.status_code, refusal.json()["code"]) == (409, "dataset_in_use")

    backend.work()
    model_id = finish(service, job_id)["model_id"]
    assert service.http.delete(f"/datasets/{dataset_id}").status_code == 204
    assert read_job(service, job_id)["status"] == "succeeded"
    assert len(predict(service, model_id)) == 1


def test_another_api_process_follows_a_new_version_a_rename_and_a_deletion(backend):
    other, service = backend.serve(workers=0, wait=False), backend.serve()
    upload(service)
    first = train(service, name="fleet")
    assert ask(other, "fleet").json()["model_id"] == ask(other, first).json()["model_id"] == first

    second = train(service, name="fleet")
    wait_until(lambda: ask(other, "fleet").json()["model_id"] == second, "the new version")

    assert service.http.patch("/models/fleet", json={"name": "cars"}).status_code == 200
    wait_until(lambda: ask(other, "fleet").status_code == 404, "the old name to go")
    assert ask(other, "cars").json()["model_id"] == second

    assert service.http.delete(f"/models/{first}").status_code == 204
    wait_until(lambda: ask(other, first).status_code == 404, "the deleted model to go")
