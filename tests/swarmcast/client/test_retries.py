import threading
from urllib.parse import urlsplit

import pytest

from swarmcast import Client, ServiceError, UnreachableError
from swarmcast.client import predicting
from tests.swarmcast.relay import LOSE_REPLY, relaying

LINEAR = {"target": "y", "time": "year", "method": "linear"}


@pytest.fixture
def relay(service):
    with relaying(service) as server:
        yield server


@pytest.fixture
def relayed(relay):
    with Client(relay.url) as made:
        made.health()
        relay.seen.clear()
        yield made


def test_a_submission_whose_reply_is_lost_makes_one_job(client, relay, relayed, line_rows, name):
    dataset = client.upload(line_rows)
    relay.faults = [LOSE_REPLY, 502, LOSE_REPLY]
    job = relayed.jobs.submit(dataset, name=name, **LINEAR)
    assert relay.seen == ["POST /jobs"] * 4
    assert [found.id for found in client.jobs.list(name=name)] == [job.id]


def test_a_named_upload_whose_reply_is_lost_stores_one_dataset(client, relay, relayed, line_rows, name):
    relay.faults = [LOSE_REPLY]
    dataset = relayed.upload(line_rows, name=name)
    assert [found.id for found in client.datasets.list(name=name)] == [dataset.id]


def test_a_rollback_whose_reply_is_lost_goes_back_one_version(client, relay, relayed, line_model, name):
    for _ in range(2):
        client.models.import_(client.models.export(line_model), name=name)
    relay.faults = [LOSE_REPLY]
    with pytest.raises(UnreachableError, match="may have taken effect") as caught:
        relayed.models.roll_back(name)
    assert caught.value.code == "outcome_unknown"
    assert client.models.get(name).version == 2


@pytest.mark.parametrize("fault", [LOSE_REPLY, 504])
def test_no_call_that_could_act_twice_is_repeated(client, relay, relayed, line_model, line_rows, name, fault):
    export, dataset = client.models.export(line_model), client.upload(line_rows, name=name)
    calls = [
        lambda: relayed.upload(line_rows),
        lambda: relayed.datasets.append(dataset),
        lambda: relayed.datasets.join(dataset, dataset, on="year"),
        lambda: relayed.datasets.delete(name),
        lambda: relayed.jobs.delete(name),
        lambda: relayed.models.import_(export, name=name),
        lambda: relayed.models.roll_back(name),
        lambda: relayed.models.rename(name, f"{name}-2"),
        lambda: relayed.models.delete(name),
    ]
    for call in calls:
        relay.faults = [fault]
        with pytest.raises(UnreachableError):
            call()
    assert len(relay.seen) == len(calls)


def test_any_call_is_retried_after_too_many_requests(client, relay, relayed, line_model, name):
    relay.faults = [429]
    assert relayed.models.import_(client.models.export(line_model), name=name).version == 2


def test_a_refusal_is_not_retried(relay, relayed, line_model):
    with pytest.raises(ServiceError):
        relayed.predict(line_model, {"z": 1})
    assert relay.seen == ["POST /predict"]


def test_retries_end(relay):
    relay.faults = [503] * 1000
    with Client(relay.url, retry_seconds=0.3) as impatient, pytest.raises(UnreachableError, match="503"):
        impatient.health()
    assert len(relay.seen) < 10


def test_all_batches_go_to_one_version(client, relay, relayed, line_model, line_rows, name, monkeypatch):
    monkeypatch.setattr(predicting, "BATCH_ROWS", 2)
    other = client.train(client.upload(line_rows), target="y", time="year", method="naive")
    relay.after_each = lambda: client.models.import_(client.models.export(other), name=name)
    result = relayed.predict(name, {"x": [1, 2, 3, 4, 5]})
    assert relay.seen == ["POST /predict"] * 3
    assert (result.model_version, result.value) == (1, pytest.approx([13, 16, 19, 22, 25]))


def test_a_wait_outlasts_a_restart(embedded, line_rows):
    first = embedded.serve(workers=0)
    with Client(first.url) as client:
        job = client.jobs.submit(client.upload(line_rows), **LINEAR)
        first.kill()
        restart = threading.Thread(target=embedded.serve, kwargs={"port": urlsplit(first.url).port})
        restart.start()
        assert client.jobs.wait(job).status == "succeeded"
        restart.join()


def test_no_service_is_said_plainly_and_without_the_password(dead_url):
    with Client(dead_url.replace("//", "//me:secret@")) as client, pytest.raises(UnreachableError) as caught:
        client.health()
    assert str(caught.value).startswith(f"No service answers at {dead_url} ")
    assert "secret" not in f"{caught.value} {client}"
