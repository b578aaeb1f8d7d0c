"""Replies that say what to do next."""

from tests.support.jobs import ROWS

WAIT = {"Prefer": "wait=60"}


def test_a_method_matches_in_any_case_and_its_finished_job_links_to_the_report(http):
    dataset = http.post("/examples/nyc-fares").json()["id"]
    spec = {"dataset_id": dataset, "target": "fare", "method": "Drift"}
    job = http.post("/jobs", json=spec, headers=WAIT).json()
    assert job["spec"]["method"] == "drift"
    assert "Model report" in http.get(job["report_url"]).text


def test_a_near_miss_of_a_datasets_name_suggests_it(http):
    http.post("/datasets", json={"rows": ROWS, "name": "Harbour ferries.csv"})
    assert http.get("/datasets/harbor ferries").json()["detail"].endswith("Did you mean 'Harbour ferries.csv'?")
    assert http.get("/datasets/zzzz").json()["detail"] == "There is no dataset 'zzzz'."


def test_a_prediction_without_drivers_points_to_forecast_only_where_there_is_time(http, line):
    spec = {"dataset_id": http.post("/examples/nyc-fares").json()["id"], "target": "fare", "method": "linear"}
    timed = http.post("/jobs", json=spec, headers=WAIT).json()["model_id"]
    assert "/forecast" in http.post("/predict", json={"model": timed, "rows": [{"year": 2012}]}).json()["detail"]
    assert http.post("/predict", json={"model": line, "rows": [{"cpi": 1}]}).json()["detail"] == "Missing: 'wage'."
