"""A predict-only key gets forecasts, and no way to the rows that they were learnt from."""

import re

import pytest

from app.api.schemas.predictions import ForecastRequest
from tests.support.backends import Backend
from tests.support.jobs import finish
from tests.support.problems import refusal

SHUT = (403, "key_predict_only")
LIMITED = {"Authorization": "Bearer limited"}
# The second line ends two months before the first, and the last row of each looks like a mistake.
ROWS = [
    {
        "line": line,
        "month": f"{2020 + at // 12}-{at % 12 + 1:02}",
        "fare": 2 + at // 9 / 4,
        "riders": (size + 137 * at + at**3 % 911) * (3 if at == months - 1 else 1),
    }
    for line, size, months in (("red", 701_234, 29), ("blue", 305_678, 27))
    for at in range(months)
]


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    with Backend(tmp_path_factory.mktemp("limited")) as backend:
        service = backend.serve(api_keys="full,limited:predict")
        service.http.post("/datasets", json={"name": "riders", "rows": ROWS})
        for method in ("auto", "pso-bp"):
            spec = {"dataset_id": "riders", "target": "riders", "group": "line", "method": method, "name": method}
            finish(service, service.http.post("/jobs", json=spec | {"seed": 1}).json()["id"])
        yield service.http


def ways_to_ask(model, month):
    row = {"line": "red", "month": month, "fare": 2}
    yield "/predict", {"json": {"model": model, "rows": [row]}}
    yield "/predict", {"json": {"model": model, "rows": [row | {"month": "2022-07"}] * 40 + [row]}}
    yield "/predict", {"json": {"model": model, "columns": {name: [cell] * 20_001 for name, cell in row.items()}}}
    yield f"/predict?model={model}", {"files": {"file": f"line,month,fare\nred,{month},2\n".encode()}}
    fare_round = {"rule": {"weights": {}}, "fare": 1, "changes_pct": {}}
    yield "/fare-adjustments", {"json": fare_round | {"model": model, "row": row}}


@pytest.mark.parametrize("model", ["auto", "pso-bp"])
@pytest.mark.parametrize("month", ["2020-01-01", "2021-03-02", "2022-05-02"], ids=["first", "within", "last"])
def test_a_time_at_or_just_after_a_row_is_refused(http, model, month):
    for path, request in ways_to_ask(model, month):
        assert refusal(http.post(path, headers=LIMITED, **request)) == SHUT, path
    assert http.post("/predict", **next(ways_to_ask(model, month))[1]).is_success  # the full key still may


def test_the_future_is_the_same_as_for_a_full_key(http):
    forecast = {"model": "auto", "until": "2022-12", "totals": False}
    for path, request in [*ways_to_ask("auto", "2022-06-01"), ("/forecast", {"json": forecast})]:
        limited = http.post(path, headers=LIMITED, **request)
        assert (limited.status_code, limited.content) == (200, http.post(path, **request).content)


def test_every_format_that_draws_or_lists_the_history_is_refused(http):
    formats = ForecastRequest.model_json_schema()["properties"]["format"]["anyOf"][0]["enum"]
    body = {"model": "auto", "rounds": 3}
    for shape in set(formats) - {"json", "csv"}:
        assert refusal(http.post("/forecast", json=body | {"format": shape}, headers=LIMITED)) == SHUT
        assert refusal(http.post(f"/forecast?format={shape}", json=body, headers=LIMITED)) == SHUT
    assert refusal(http.post("/forecast", json=body, headers=LIMITED | {"Accept": "image/svg+xml"})) == SHUT


@pytest.mark.parametrize(
    "field",
    [{"sum_by": "quarter"}, {"totals": True}, {"explain": True}, {"scenario_table": "riders"}],
    ids=str,
)
def test_a_field_that_counts_or_reads_actual_rows_is_refused(http, field):
    assert refusal(http.post("/forecast", json={"model": "auto", "rounds": 3} | field, headers=LIMITED)) == SHUT


@pytest.mark.parametrize(
    "field",
    [
        {"groups": ["blue"], "sum_by": "quarter"},
        {"groups": ["red"], "sum_by": "year", "year_start": 6},
        {"groups": ["red"], "totals": True},
    ],
    ids=str,
)
def test_a_sum_of_forecasts_alone_is_given(http, field):
    body = {"model": "auto", "rounds": 3} | field
    limited = http.post("/forecast", json=body, headers=LIMITED)
    assert (limited.status_code, limited.content) == (200, http.post("/forecast", json=body).content)


def test_neither_a_total_nor_a_fraction_of_a_year_shows_a_row(http):
    rows = [
        {"year": 2000 + at, "town": town, "cars": cars}
        for at in range(12)
        for north, south in [(100 + 7 * at + at**2 % 5, 50 + 3 * at + at**3 % 7)]
        for town, cars in {"north": north, "south": south, "Total": north + south}.items()
        if at < 11 or town == "north"
    ]
    dataset = http.post("/datasets", json={"rows": rows}).json()["id"]
    spec = {"dataset_id": dataset, "target": "cars", "group": "town"}
    model = http.post("/jobs", json=spec, headers={"Prefer": "wait=60"}).json()["model_id"]
    # The total's next year has already happened in the north.
    for path, body in [
        ("/predict", {"rows": [{"town": "Total", "year": 2011}]}),
        ("/forecast", {"until": 2011}),
        ("/predict", {"rows": [{"town": "south", "year": 2003.000001}]}),
        ("/forecast", {"until": 2010.001, "groups": ["south"]}),
    ]:
        assert http.post(path, json=body | {"model": model}).is_success
        assert refusal(http.post(path, json=body | {"model": model}, headers=LIMITED)) == SHUT


@pytest.mark.parametrize("model", ["auto", "pso-bp"])
def test_no_answer_or_warning_quotes_an_actual_value(http, model):
    body = {"model": model, "rounds": 14, "scenarios": {"low": {}, "high": {"fare": {"growth_pct": 900}}}}
    reply = http.post("/forecast", json=body, headers=LIMITED)
    assert reply.json()["warnings"]
    warned = re.findall(r"\d+", str(reply.json()["warnings"]).replace(",", ""))
    assert not {str(row["riders"]) for row in ROWS} & set(warned)
