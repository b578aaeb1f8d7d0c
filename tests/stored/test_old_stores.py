"""What an earlier release stored or exported gives the same answers today."""

import json
import shutil
from pathlib import Path

import pytest

FIXTURES = sorted(Path(__file__).parent.glob("schema-*"))
EXPORTS = sorted(Path(__file__).parent.glob("exports-*/*.export.json"))


def assert_same_rows(given, stored):
    """A later release may add fields to a row."""
    for row, old in zip(given, stored, strict=True):
        numbers = {key: pytest.approx(old[key], rel=1e-9) for key in {"value", "lower", "upper", "drivers"} & set(old)}
        assert {key: row[key] for key in old} == old | numbers


def assert_answers(service, model, expected):
    reply = service.http.post("/predict", json={"model": model, "rows": expected["rows"]})
    assert reply.status_code == 200, reply.text
    assert_same_rows(reply.json()["predictions"], expected["predictions"])


def imported(service, export):
    headers = {"Content-Type": "application/json"}
    reply = service.http.post("/models/import", content=export.read_bytes(), headers=headers)
    assert reply.status_code == 201, reply.text
    return reply.json()["id"]


def test_the_first_schema_has_a_fixture():
    assert FIXTURES[0].name == "schema-0001"
    assert EXPORTS[0].parent.name == "exports-0.1.0"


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
    answers = json.loads((fixture / "answers.json").read_text())
    assert_answers(service, imported(service, export), answers[export.name.removesuffix(".export.json")])


@pytest.mark.parametrize("export", EXPORTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_an_export_predicts_and_forecasts_as_it_did(service, export):
    model = imported(service, export)
    expected = json.loads(export.with_name(export.name.replace(".export.", ".answers.")).read_text())
    assert_answers(service, model, expected)
    reply = service.http.post("/forecast", json={"model": model} | expected["outlook"])
    assert reply.status_code == 200, reply.text
    for name, rows in expected["scenarios"].items():
        assert_same_rows(reply.json()["scenarios"][name], rows)
