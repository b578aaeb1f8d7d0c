import itertools
import secrets

import pytest


@pytest.fixture
def http(service):
    return service.http


@pytest.fixture
def name():
    """A name that no other test on the shared service has."""
    return f"test {secrets.token_hex(4)}"


@pytest.fixture(scope="session")
def line_export(service):
    """A model without time of exactly fare = 1 + 2 cpi + 3 wage, exported."""
    rows = [
        {"cpi": cpi, "wage": wage, "fare": 1 + 2 * cpi + 3 * wage}
        for cpi, wage in itertools.product(range(5), repeat=2)
    ]
    return _train_and_export(service.http, rows, target="fare", method="linear")


@pytest.fixture(scope="session")
def series_export(service):
    """A model that repeats the last fare: 19 on the first line, 29 on the second."""
    rows = [
        {"line": line, "year": 2010 + step, "cpi": 100 + step**1.5, "fare": start + step}
        for line, start in (("=Red", 10), ("蓝线", 20))
        for step in range(10)
    ]
    return _train_and_export(service.http, rows, target="fare", time="year", group="line", method="naive")


@pytest.fixture(scope="session")
def line(service, line_export):
    return service.http.post("/models/import", json=line_export).json()["id"]


@pytest.fixture(scope="session")
def series(service, series_export):
    return service.http.post("/models/import", json=series_export).json()["id"]


def _train_and_export(http, rows, **spec):
    dataset = http.post("/datasets", json={"rows": rows}).json()
    job = http.post("/jobs", json={"dataset_id": dataset["id"], "seed": 1} | spec, headers={"Prefer": "wait=60"}).json()
    assert job["status"] == "succeeded", job
    return http.get(f"/models/{job['model_id']}/export").json()
