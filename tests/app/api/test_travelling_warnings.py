from tests.support.jobs import finish, submit
from tests.support.shapes import from_row, steady


def trained_on(service, factors, name="riders"):
    columns = steady(factors)
    rows = [{"year": year, "riders": riders} for year, riders in zip(columns["year"], columns["riders"], strict=True)]
    dataset = service.http.post("/datasets", json={"rows": rows}).json()["id"]
    return finish(service, submit(service, {"dataset_id": dataset, "target": "riders", "time": "year", "name": name}))


def warnings_of(service, model):
    replies = (
        service.http.post("/predict", json={"model": model, "rows": [{"year": 2021}]}),
        service.http.post("/forecast", json={"model": model, "rounds": 3}),
    )
    predicted, forecast = ([notice["code"] for notice in reply.json()["warnings"]] for reply in replies)
    assert predicted == forecast
    return predicted


def test_a_routine_answer_has_none_and_a_suspect_row_is_named_everywhere(service):
    assert trained_on(service, 1.0)["warnings"] == []
    assert warnings_of(service, "riders") == []
    job = trained_on(service, from_row(20, 10))
    assert [notice["code"] for notice in job["warnings"]] == warnings_of(service, "riders") == ["suspect_last_row"]
    chart = service.http.post("/forecast", json={"model": "riders", "rounds": 3, "format": "svg"})
    assert "The series ends on a jump: 2020" in chart.text
    report = service.http.get("/models/riders/report").text
    assert report.count("The series ends on a jump") == 1
    assert "too early to be sure" in report


def test_a_name_that_is_pinned_to_an_older_version_says_so(service):
    trained_on(service, 1.0, "kept")
    assert service.http.put("/models/kept/pin", json={"version": 1}).status_code == 200
    assert warnings_of(service, "kept") == []
    assert [notice["code"] for notice in trained_on(service, 2.0, "kept")["warnings"]] == ["pinned_to_older_version"]
    assert warnings_of(service, "kept") == ["pinned_to_older_version"]
    assert warnings_of(service, "kept@1") == []
