import csv
import io
import json

import pytest

from tests.support.problems import refusal


def table_of(reply):
    assert reply.headers["content-type"] == "text/csv; charset=utf-8", reply.text
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


@pytest.mark.parametrize("n_rows", [1, 5000, 25_000], ids=["on the loop", "in a thread", "in a helper"])
def test_rows_columns_and_csv_give_the_known_answer(http, line, n_rows):
    columns = {"cpi": [row % 5 for row in range(n_rows)], " WAGE": [row % 3 + 0.5 for row in range(n_rows)]}
    pairs = list(zip(*columns.values(), strict=True))
    expected = pytest.approx([1 + 2 * cpi + 3 * wage for cpi, wage in pairs], abs=1e-4)

    rows = http.post(
        "/predict", json={"model": line, "rows": [{"wage": wage, "cpi": cpi} for cpi, wage in pairs]}
    ).json()
    assert (rows["model_id"], rows["level"]) == (line, 0.8)
    assert [row["value"] for row in rows["predictions"]] == expected
    assert http.post("/predict", json={"model": line, "columns": columns}).json()["columns"]["value"] == expected

    file = "cpi;wage\n" + "".join(f"{cpi};{wage}\n" for cpi, wage in pairs).replace(".", ",")
    reply = http.post("/predict", params={"model": line}, content=file, headers={"Accept": "text/csv"})
    assert [float(row["value"]) for row in table_of(reply)] == expected
    assert reply.headers["swarmcast-model-id"] == line


def test_a_body_too_large_to_parse_on_the_loop_is_answered_too(http, line):
    body = {"model": line, "columns": {"cpi": [1.000000000000001] * 90_000, "wage": [2.000000000000001] * 90_000}}
    assert http.post("/predict", json=body).json()["columns"]["value"][-1] == pytest.approx(9, abs=1e-4)
    body["columns"]["wage"][-1] = "high"
    reply = http.post("/predict", json=body)
    assert (refusal(reply), reply.json()["rows"]) == ((422, "not_a_number"), [90_000])


def test_time_and_group_are_echoed_in_the_requests_order(http, series):
    rows = [{"line": "蓝线", "year": 2025, "cpi": 140}, {"line": "=Red", "year": 2021, "cpi": 130}]
    narrow, wide = (
        http.post("/predict", json={"model": series, "rows": rows, "level": level}).json()["predictions"]
        for level in (0.5, 0.95)
    )
    assert [(row["group"], row["time"], row["value"]) for row in narrow] == [("蓝线", 2025, 29), ("=Red", 2021, 19)]
    assert wide[0]["lower"] < narrow[0]["lower"] < 29 < narrow[0]["upper"] < wide[0]["upper"]


def test_csv_holds_no_formula_and_its_warnings_travel_in_a_header(http, series):
    file = "line,year,cpi\n=Red,2015,110\n蓝线,2015,110\n".encode()
    as_json = http.post("/predict", params={"model": series}, files={"file": ("rows.csv", file)}).json()
    as_csv = http.post("/predict", params={"model": series, "format": "csv", "text_columns": "line"}, content=file)
    assert [row["group"] for row in table_of(as_csv)] == ["'=Red", "蓝线"]
    assert json.loads(as_csv.headers["swarmcast-warnings"]) == as_json["warnings"] != []


def test_a_misspelt_column_is_named(http, line):
    reply = http.post("/predict", json={"model": line, "rows": [{"cpi": 1, "wgae": 2}]})
    assert (refusal(reply)[0], set(reply.json()["columns"])) == (422, {"wage", "wgae"})


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"rows": []},
        {"rows": [1]},
        {"rows": [{"cpi": 1, "wage": 2}], "columns": {"cpi": [1], "wage": [2]}},
        {"rows": [{"cpi": 1, "wage": 2}], "level": 80},
        {"rows": [{"cpi": 1, "wage": 2}], "levle": 0.9},
        {"rows": [{"cpi": True, "wage": 2}]},
        {"rows": [{"cpi": [1], "wage": {}}]},
        {"columns": {}},
        {"columns": {"cpi": [], "wage": []}},
        {"columns": {"cpi": [1, 2], "wage": [2]}},
        {"columns": {"cpi": [1] * 250_001, "wage": [2] * 250_001}},
    ],
)
def test_a_malformed_request_is_refused(http, line, body):
    assert refusal(http.post("/predict", json={"model": line} | body))[0] == 422


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("*/*", "application/json"),
        ("application/json, text/csv;q=0.5", "application/json"),
        ("application/json;q=0.1, Text/CSV", "text/csv; charset=utf-8"),
        ("text/csv;q=high", "application/json"),
    ],
)
def test_accept_chooses_the_format(http, line, accept, expected):
    reply = http.post("/predict", json={"model": line, "rows": [{"cpi": 1, "wage": 2}]}, headers={"Accept": accept})
    assert reply.headers["content-type"] == expected


def test_a_forecasts_format_may_stand_in_its_body(http, series):
    assert http.post("/forecast", json={"model": series, "rounds": 1, "format": "csv"}).text.count("baseline,2020") == 2


def test_a_forecast_comes_as_json_csv_or_a_chart(http, series):
    body = {"model": series, "until": 2021, "scenarios": {"@flat": {"cpi": {"values": {"2020": 130, "2021": 131}}}}}
    forecast = http.post("/forecast", json=body).json()
    assert forecast["model_id"] == series
    known = [(2020, 19), (2021, 19), (2020, 29), (2021, 29)]
    assert [(row["time"], row["value"]) for row in forecast["scenarios"]["@flat"]] == known

    rows = table_of(http.post("/forecast?format=csv", json=body))
    assert [(int(row["time"]), float(row["value"])) for row in rows] == known
    assert {row["scenario"] for row in rows} == {"'@flat"}

    chart = http.post("/forecast", json=body, headers={"Accept": "image/svg+xml"})
    assert (chart.headers["content-type"], chart.headers["swarmcast-model-id"]) == ("image/svg+xml", series)
    assert "<svg" in chart.text


def test_a_forecasts_csv_shows_each_driver_and_where_it_came_from(http):
    dataset = http.post("/examples/nyc-fares").json()["id"]
    spec = {"dataset_id": dataset, "target": "fare", "features": ["cpi", "population"], "method": "linear"}
    model = http.post("/jobs", json=spec, headers={"Prefer": "wait=60"}).json()["model_id"]
    body = {"model": model, "rounds": 2, "scenarios": {"planned": {"cpi": {"values": [230, 240]}}}}
    rows = table_of(http.post("/forecast", json=body, headers={"Accept": "text/csv"}))
    assert [float(row["driver:cpi"]) for row in rows] == [230, 240]
    assert [(row["source:cpi"], row["source:population"]) for row in rows] == [("given", "projected")] * 2
    assert "group" not in rows[0]
