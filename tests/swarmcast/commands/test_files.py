from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

import pytest

from swarmcast import SwarmcastError

STARTS = {"xlsx": b"PK", "PNG": b"\x89PNG", "svg": b"<svg", "html": b"<!DOCTYPE", "csv": b"scenario,", "json": b'{"'}


def test_each_file_has_the_format_that_its_extension_names(run, line_model):
    outputs = [word for extension in STARTS for word in ("-o", f"a.{extension}")]
    run("forecast", line_model.id, "--rounds", 2, *outputs, "--chart", "b.png", "--csv", "c.tmp", "--units", "trips")
    assert {end: Path(f"a.{end}").read_bytes()[: len(start)] for end, start in STARTS.items()} == STARTS
    assert Path("b.png").read_bytes().startswith(STARTS["PNG"])
    assert Path("c.tmp").read_bytes() == Path("a.csv").read_bytes()
    assert "y (trips)" in Path("a.svg").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        ("forecast", "m", "--rounds", 1, "--chart", "a.pdf"),
        ("forecast", "m", "--rounds", 1, "--csv", "a.xlsx"),
        ("forecast", "m", "--rounds", 1, "-o", "a.xls"),
        ("predict", "m", "--row", "x=1", "--csv", "a.png"),
        ("report", "m", "-o", "a.pdf"),
        ("train", "china-cars", "--report", "a.docx"),
        ("models", "export", "m", "-o", "a.csv"),
    ],
)
def test_another_format_is_refused_before_any_work(run, dead_url, arguments):
    assert "Name the file ." in run(*arguments, code=2, SWARMCAST_URL=dead_url).stderr
    assert not list(Path().iterdir())


def test_the_client_saves_by_extension_too(client, line_model, tmp_path):
    assert client.save_forecast(line_model, tmp_path / "a.xlsx", rounds=1).read_bytes().startswith(b"PK")
    with pytest.raises(SwarmcastError, match="as PDF"):
        client.save_forecast(line_model, tmp_path / "a.pdf", rounds=1)


def test_reports_name_their_source_and_downloads_their_file(client, service, line_rows, name):
    dataset = client.upload(line_rows, name=f"{name}.csv")
    model = client.train(dataset, target="y", method="linear", name=f'地铁 "{name}"')
    job = client.compare(dataset, target="y", candidates=["drift"], name=name).job_id
    first_day = model.created_at.astimezone(UTC).date()
    pages = (
        client.models.report(model, title="Plan A"),
        client.forecast_file(model, "html", rounds=1, title="Plan A").decode(),
    )
    for page in pages:
        assert "<h1>Plan A</h1>" in page
        assert f", version 1 ({model.id}) · Dataset: {name}.csv · Trained: {first_day} · Date: " in page
        assert any(f"Date: {day}" in page for day in (first_day, datetime.now(UTC).date()))
    assert f"Job: {name} ({job}) · Dataset: {name}.csv" in client.jobs.report(job)

    reply = service.http.post("/forecast", json={"model": model.id, "rounds": 1, "format": "xlsx"})
    assert unquote(reply.headers["content-disposition"]) == (
        f"attachment; filename=\"_-{name}-v1-forecast.xlsx\"; filename*=UTF-8''地铁-{name}-v1-forecast.xlsx"
    )
