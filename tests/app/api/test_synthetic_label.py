import pytest

from examples import EXAMPLES

FARES = EXAMPLES["synthetic-fares"]
SPEC = {"target": "fare", "time": "year", "group": "line"}


def is_labelled(result):
    return [notice["code"] for notice in result["warnings"]].count("synthetic_data") == 1


def finish(http, **body):
    return http.post("/jobs", json=SPEC | body, headers={"Prefer": "wait=60"}).json()


@pytest.fixture
def uploaded(http):
    return http.post("/datasets", content=FARES.read_bytes()).json()


def test_the_label_follows_the_rows_to_every_answer(http, uploaded):
    row = FARES.predict_rows[0]
    longer = http.post("/datasets/append", json={"datasets": [uploaded["id"]], "rows": [row | {"fare": 5}]}).json()
    job = finish(http, dataset_id=longer["id"], method="drift")
    model = http.post("/models/import", content=http.get(f"/models/{job['model_id']}/export").content).json()
    asked = {"model": model["id"]}
    fare_round = {"rule": {"weights": {}}, "fare": 2, "changes_pct": {}, "row": row}

    assert all(map(is_labelled, (uploaded, longer, job, model)))
    assert is_labelled(http.post("/predict", json=asked | {"rows": [row]}).json())
    assert is_labelled(http.post("/forecast", json=asked | {"rounds": 1}).json())
    assert is_labelled(http.post("/fare-adjustments", json=asked | fare_round).json()["model"])
    assert (
        "synthetic_data" in http.post("/forecast?format=csv", json=asked | {"rounds": 1}).headers["swarmcast-warnings"]
    )


def test_a_comparison_on_a_join_is_labelled(http, uploaded):
    years = http.post(
        "/datasets", json={"rows": [{"year": year, "oil": year % 7} for year in range(1990, 2025)]}
    ).json()
    joined = http.post("/datasets/join", json={"left": uploaded["id"], "right": years["id"], "on": ["year"]}).json()
    job = finish(http, dataset_id=joined["id"], kind="compare", candidates=[{"method": "drift"}, {"method": "naive"}])
    assert is_labelled(http.get(f"/jobs/{job['id']}/result").json())
    assert not is_labelled(years)
    assert not is_labelled(http.post("/examples/nyc-fares").json())
