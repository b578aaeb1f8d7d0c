from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.problems import refusal

ROW = {"cpi": 1, "wage": 2}


def add_versions(http, export, name, count):
    return [http.post("/models/import", params={"name": name}, json=export).json() for _ in range(count)]


def ask(http, model):
    return http.post("/predict", json={"model": model, "rows": [ROW]})


def answering(http, model):
    return ask(http, model).json()["model_version"]


def test_versions_through_pins_renames_and_deletions(backend, line_export):
    http = backend.serve(workers=0).http
    with ThreadPoolExecutor(3) as pool:
        made = list(pool.map(lambda _: add_versions(http, line_export, "票价", 1)[0], range(3)))
    assert sorted(model["version"] for model in made) == [1, 2, 3]
    assert (answering(http, "票价"), answering(http, "票价@1")) == (3, 1)

    assert http.post("/models/票价/rollback").json()["version"] == answering(http, "票价") == 2
    add_versions(http, line_export, "票价", 1)
    listed = [(item["version"], item["current"], item["pinned"]) for item in http.get("/models").json()["items"]]
    assert sorted(listed) == [(1, False, False), (2, True, True), (3, False, False), (4, False, False)]
    assert refusal(http.delete("/models/票价@2")) == (409, "model_pinned")
    assert refusal(http.put("/models/票价/pin", json={"version": 9})) == (404, "model_not_found")
    assert http.put("/models/票价/pin", json={"version": 1}).json()["version"] == answering(http, "票价") == 1
    assert refusal(http.post("/models/票价/rollback")) == (409, "no_earlier_version")

    assert http.patch("/models/票价", json={"name": "fares"}).json()["pinned"]
    assert (answering(http, "fares"), refusal(ask(http, "票价"))) == (1, (404, "model_not_found"))
    assert http.delete("/models/fares/pin").json()["version"] == answering(http, "fares") == 4

    assert refusal(http.delete("/models/fares")) == (409, "several_versions")
    assert http.delete("/models/fares@4").status_code == 204
    assert answering(http, "fares") == 3
    assert http.delete("/models/fares?all_versions=true").status_code == 204
    assert http.get("/models").json() == {"items": [], "next": None}


def test_a_version_number_never_means_a_second_model(http, line_export, name):
    add_versions(http, line_export, name, 2)
    http.delete(f"/models/{name}?all_versions=true")
    add_versions(http, line_export, f"{name} draft", 2)
    assert http.patch(f"/models/{name} draft", json={"name": name}).json()["version"] == 4
    assert refusal(ask(http, f"{name}@1")) == (404, "model_not_found")
    assert add_versions(http, line_export, f"{name} draft", 1)[0]["version"] == 3


def test_one_model_can_join_a_name_but_two_names_are_never_merged(http, line_export, name):
    add_versions(http, line_export, name, 1)
    (draft,) = add_versions(http, line_export, f"{name} draft", 1)
    assert refusal(http.patch(f"/models/{name} draft", json={"name": name})) == (409, "name_taken")
    assert refusal(http.put(f"/models/{draft['id']}/pin", json={"version": 1})) == (422, "name_needed")
    assert http.patch(f"/models/{draft['id']}", json={"name": name}).json()["version"] == answering(http, name) == 2


def test_an_import_exports_the_same_and_has_a_report(http, line, line_export):
    assert http.get(f"/models/{line}/export").json() == line_export
    report = http.get(f"/models/{line}/report")
    assert "<svg" in report.text
    assert report.headers["content-security-policy"].startswith("default-src 'none'")
    assert http.get(f"/models/{line}/report?format=json").json()["card"] == line_export["card"]


@pytest.mark.parametrize("document", [{}, [], {"card": 1}, None])
def test_what_is_not_an_export_is_refused(http, document):
    assert refusal(http.post("/models/import", json=document))[0] == 422


def test_the_cache_keeps_within_its_size(embedded, line_export):
    http = embedded.serve(workers=0, model_cache_bytes=1).http
    add_versions(http, line_export, "fares", 3)
    assert [answering(http, f"fares@{version}") for version in (1, 2, 3, 1)] == [1, 2, 3, 1]
    assert "swarmcast_loaded_models 1.0" in http.get("/metrics").text
