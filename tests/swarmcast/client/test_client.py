import pickle
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from swarmcast import (
    Client,
    JobFailedError,
    NotFoundError,
    ServiceError,
    SwarmcastError,
    UnreachableError,
    WaitTimeoutError,
)
from swarmcast.client import predicting

LINEAR = {"target": "y", "time": "year", "method": "linear"}


def test_a_table_is_the_same_however_it_is_sent(client, line_rows, tmp_path):
    frame = pd.DataFrame(line_rows).set_index("year")
    frame.to_csv(csv := tmp_path / ".my@table.csv")
    frame.to_excel(workbook := tmp_path / "表.xlsx")
    datasets = [client.upload(table) for table in (line_rows, frame, csv, str(workbook), csv.read_bytes())]
    assert [list(client.datasets.rows(dataset)) for dataset in datasets] == [line_rows] * 5
    assert [dataset.name for dataset in datasets] == [None, None, "my_table.csv", "表.xlsx", None]


def test_reading_options_reach_the_reader_and_a_preview_stores_nothing(client, tmp_path, name):
    (path := tmp_path / name).write_text("code\tfare\n7\t1,234\n8\t2,500\n")
    reading = client.datasets.preview(path, decimal=",", text_columns=["code"])
    assert reading.preview[0] == {"code": "7", "fare": 1.234}
    with pytest.raises(TypeError, match="preview"):
        client.upload(path, dry_run=True)
    assert list(client.datasets.list(name=name)) == []


@pytest.mark.parametrize("table", [[], pd.DataFrame(), pd.DataFrame({"x": []}, pd.PeriodIndex([], freq="Q"))])
def test_an_empty_table_is_refused(client, line_model, table):
    for call in (lambda: client.upload(table), lambda: client.predict(line_model, table)):
        with pytest.raises(ServiceError) as caught:
            call()
        assert caught.value.status == 422


def test_join_and_append(client):
    cars, gdp = client.upload({"year": [2020, 2021], "cars": [1, 2]}), client.upload({"year": [2021], "value": [9]})
    joined = client.datasets.join(cars, gdp, on="year", rename_right={"value": "gdp"})
    longer = client.datasets.append(joined, rows={"year": 2022, "cars": 3, "gdp": np.float64(10)})
    assert [list(row.values()) for row in client.datasets.rows(longer)] == [
        [2020, 1, None],
        [2021, 2, 9],
        [2022, 3, 10],
    ]


def test_lists_follow_their_pages(client, name):
    ids = [client.upload({"a": [number]}, name=name).id for number in range(103)]
    assert [dataset.id for dataset in client.datasets.list(name=name)] == ids[::-1]
    assert len(list(client.datasets.list(name=name, limit=101))) == 101
    long = client.upload({"a": range(10_005)})
    assert [row["a"] for row in client.datasets.rows(long)] == list(range(10_005))


def test_training_reports_progress_to_the_end(client, line_rows):
    seen = []
    model = client.train(client.upload(line_rows), progress=seen.append, holdout=3, **LINEAR)
    assert (seen[-1].status, seen[-1].progress, seen[-1].model_id) == ("succeeded", 1, model.id)
    assert (model.features, model.metrics.n, model.metrics.mae) == (["x"], 3, pytest.approx(0, abs=1e-6))


def test_time_none_means_no_time(client, line_rows):
    model = client.train(client.upload(line_rows), target="y", time=None, features=["x"], method="linear")
    assert client.predict(model, {"x": 30}).columns.keys() == {"value", "lower", "upper"}


def test_every_kind_of_rows_gets_the_same_prediction(client, line_model):
    rows = [{"year": 2021, "x": 30}, {"year": 2020, "x": 10}]
    mixed = [rows[0], {"X": 10}]
    for table in (rows, mixed, pd.DataFrame({"x": [30, 10]}, index=[2021, 2020]), b"x,year\n30,2021\n10,2020\n"):
        result = client.predict(line_model, table)
        assert (result.time, result.value) == ([2021, 2020], pytest.approx([100, 40]))
    assert result.predictions[1].value == result.to_frame().value[1] == result.value[1]
    assert client.predict_csv(line_model, rows).decode("utf-8-sig").startswith("time,value,lower,upper")


def test_a_table_too_long_for_one_request_is_predicted(client, line_model):
    x = np.linspace(2, 20, 260_000)
    np.testing.assert_allclose(client.predict(line_model, pd.DataFrame({"x": x})).value, 3 * x + 10, rtol=1e-6)


@pytest.mark.parametrize("batch_rows", [2, 100])
def test_an_error_names_the_row_and_column_and_survives_pickling(client, line_model, monkeypatch, batch_rows):
    monkeypatch.setattr(predicting, "BATCH_ROWS", batch_rows)
    with pytest.raises(ServiceError, match="has no value for 'x'") as caught:
        client.predict(line_model, pd.DataFrame({"x": [1, 2, 3, np.nan]}))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.code, error.rows, error.columns) == (422, "missing_value", [4], ["x"])
    assert (type(error), str(error), bool(error.request_id)) == (ServiceError, str(caught.value), True)


def test_a_forecast_follows_each_scenario(client, line_model):
    scenarios = {"up": {"x": {"growth_pct": 10}}, "set": {"x": {"values": {2021: 30}}}}
    forecast = client.forecast(line_model, until=2021, scenarios=scenarios, level=0.5)
    frame = forecast.to_frame()
    assert (forecast.level, list(frame.scenario)) == (0.5, ["up", "up", "set", "set"])
    assert list(frame["drivers.x"]) == pytest.approx([22, 24.2, 25, 30])
    assert list(frame.value) == pytest.approx([76, 82.6, 85, 100])


def test_dates_go_in_as_dates(client):
    frame = pd.DataFrame({"y": np.arange(12) * 2.0 + 5}, index=pd.date_range("2024-01-01", periods=12, freq="MS"))
    model = client.train(client.upload(frame), target="y", method="drift")
    last = client.forecast(model, until=date(2025, 3, 1)).scenarios["baseline"][-1]
    assert (last.time, last.value) == ("2025-03-01", pytest.approx(33))


def test_a_fare_keeps_every_digit(client, line_model):
    result = client.adjust_fare(
        rule={"weights": {"cpi": 1}, "constant_pct": 0.1},
        fare=Decimal("100.00000000000000000001"),
        changes_pct={"cpi": np.float64(0.2)},
        model=line_model,
        row={"x": 30},
    )
    assert (result.formula_pct, result.new_fare) == (Decimal("0.3"), Decimal("100.30000000000000000001003"))
    assert result.model.gap == pytest.approx(-0.3, abs=1e-4)


def test_a_comparison_ranks_its_candidates(client, line_rows):
    candidates = ["naive", {"method": "linear", "label": "line"}]
    result = client.compare(client.upload(line_rows), target="y", holdout=3, candidates=candidates)
    assert [standing.label for standing in result.candidates] == ["line", "naive"]
    assert client.jobs.comparison(result.job_id) == result


def test_versions(client, line_model, name):
    models = client.models
    assert [models.import_(models.export(line_model), name=name).version for _ in range(2)] == [2, 3]
    changed = [models.roll_back(name), models.pin(name, 1), models.unpin(name), models.rename(name, f"{name}!")]
    assert [(model.version, model.pinned) for model in changed] == [(2, True), (1, True), (3, False), (3, False)]
    models.delete(f"{name}!@2")
    assert [model.version for model in models.list(name=f"{name}!")] == [3, 1]
    models.delete(f"{name}!", all_versions=True)
    assert list(models.list(name=f"{name}!")) == []


@pytest.mark.parametrize("odd", ["a b?c=d#e", "100%2F", "票价 & +", "[red];.."])
def test_any_name_stays_text(client, line_model, name, odd):
    renamed = client.models.rename(line_model, name + odd)
    assert client.models.pin(name + odd, 1).id == client.predict(name + odd, {"x": 1}).model_id == renamed.id
    assert [model.id for model in client.models.list(name=name + odd)] == [renamed.id]


@pytest.mark.parametrize(
    "reference", ["", ".", "..", "{}/pin", "../models/{}", "{}?all_versions=true", "{}#", "\udc80"]
)
def test_a_reference_reaches_no_other_route(client, line_model, name, reference):
    client.models.pin(name, 1)
    with pytest.raises(NotFoundError):
        client.models.delete(reference.format(name))
    assert client.models.get(name).pinned


def test_a_key_gives_the_same_job_for_the_same_table(client, line_rows, name):
    def submit(rows):
        return client.jobs.submit(client.upload(rows, name=name), idempotency_key=name, **LINEAR)

    assert submit(line_rows).id == submit(line_rows).id
    with pytest.raises(ServiceError) as caught:
        submit(line_rows[1:])
    assert caught.value.code == "idempotency_key_reused"


def test_keys_waits_and_cancelling(embedded, line_rows, monkeypatch, dead_url):
    service = embedded.serve(workers=0, api_keys="letmein", root_path="/forecasts")
    monkeypatch.setenv("SWARMCAST_URL", f"{service.url}/forecasts/")
    monkeypatch.setenv("http_proxy", dead_url)
    with Client() as keyless, pytest.raises(ServiceError, match="SWARMCAST_API_KEY"):
        keyless.upload(line_rows)
    monkeypatch.setenv("SWARMCAST_API_KEY", "letmein\n")
    with Client() as client:
        with pytest.raises(WaitTimeoutError) as timed_out:
            client.train(client.upload(line_rows), timeout=0.1, **LINEAR)
        job = timed_out.value.job
        assert [client.jobs.get(job).status, client.jobs.cancel(job).status] == ["queued", "cancelled"]
        with pytest.raises(JobFailedError, match="was cancelled"):
            client.jobs.wait(job.id)
        client.jobs.delete(job)
        client.datasets.delete(job.dataset_id)
        assert [*client.jobs.list(), *client.datasets.list()] == []


@pytest.mark.parametrize("url", ["ftp://127.0.0.1", "http://", "http://127.0.0.1:port", "127.0.0.1:99999"])
def test_a_faulty_url_is_refused(url):
    with pytest.raises(SwarmcastError, match="must look like"):
        Client(url)


def test_a_wrong_path_does_not_pass_for_a_missing_model(service):
    with Client(f"{service.url}/docs") as client, pytest.raises(UnreachableError, match="Check its path"):
        client.models.get("cars")


def test_a_faulty_key_is_not_quoted(dead_url):
    with pytest.raises(SwarmcastError) as caught:
        Client(dead_url, "secret\nmore")
    assert "secret" not in str(caught.value)
