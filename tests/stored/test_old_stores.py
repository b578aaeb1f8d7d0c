"""What an earlier release stored or exported gives the same answers today."""

import json
import shutil
from pathlib import Path

import pytest

FIXTURES = sorted(Path(__file__).parent.glob("schema-*"))


def assert_answers(service, model, expected):
    reply = service.http.post("/predict", json={"model": model, "rows": expected["rows"]})
    assert reply.status_code == 200, reply.text
    for given, stored in zip(reply.json()["predictions"], expected["predictions"], strict=True):
        numbers = {key: pytest.approx(stored[key], rel=1e-9) for key in ("value", "lower", "upper")}
        assert given == stored | numbers


def test_the_first_schema_has_a_fixture():
    assert FIXTURES[0].name == "schema-0001"


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda folder: folder.name)
def test_a_store_opens_through_the_migrations(embedded, fixture):
    embedded.storage["data_dir"].mkdir()
    shutil.copy(fixture / "swarmcast.db", embedded.storage["data_dir"])
    service = embedded.serve(workers=0)
    answers = json.loads((fixture / "answers.json").read_text())
    for name, expected in answers.items():
        assert_answers(service, name, expected)
    assert [job["status"] for job in service.http.get("/jobs").json()["items"]] == ["succeeded"] * len(answers)
    assert len(service.http.get("/datasets/china-cars/rows").json()["items"]) == 17


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda folder: folder.name)
def test_an_export_is_imported(service, fixture):
    (export,) = fixture.glob("*.export.json")
    reply = service.http.post(
        "/models/import", content=export.read_bytes(), headers={"Content-Type": "application/json"}
    )
    assert reply.status_code == 201, reply.text
    answers = json.loads((fixture / "answers.json").read_text())
    assert_answers(service, reply.json()["id"], answers[export.name.removesuffix(".export.json")])
