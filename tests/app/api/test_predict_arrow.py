"""/predict with Arrow and Parquet. `line` is exactly fare = 1 + 2 cpi + 3 wage."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from app.tables.arrow import write_arrow

READERS = {
    "arrow": lambda content: pa.ipc.open_stream(content).read_pandas(),
    "feather": lambda content: pa.ipc.open_file(content).read_pandas(),
    "parquet": lambda content: pd.read_parquet(io.BytesIO(content)),
}


@pytest.mark.parametrize(("format", "rows"), [("arrow", 1), ("arrow", 400), ("feather", 3), ("parquet", 25_000)])
def test_each_format_goes_both_ways_at_any_size(http, line, format, rows):
    cpi, wage = np.linspace(0, 4, rows), np.arange(rows) % 5
    body = write_arrow({" CPI": cpi, "wage": wage}, format)
    reply = http.post("/predict", params={"model": line, "format": format}, content=body)
    assert reply.headers["swarmcast-model-id"] == line
    assert READERS[format](reply.content)["value"].tolist() == pytest.approx((1 + 2 * cpi + 3 * wage).tolist())


def test_the_answer_is_json_s_to_the_last_bit_and_carries_its_warnings(http, series):
    columns = {"line": ["=Red", "蓝线"], "year": [2015, 2040]}
    expected = http.post("/predict", json={"model": series, "columns": columns, "level": 0.9}).json()
    reply = http.post(
        "/predict",
        params={"model": series, "level": 0.9},
        content=write_arrow(columns, "parquet"),
        headers={"Accept": "application/vnd.apache.arrow.stream"},
    )
    table = pa.ipc.open_stream(reply.content).read_all()
    assert table.to_pydict() == expected.pop("columns")
    assert json.loads(table.schema.metadata[b"swarmcast"]) == expected
    assert expected["warnings"]


@pytest.mark.parametrize("rows", [2, 400])
@pytest.mark.parametrize(
    ("cell", "code"), [(None, "missing_value"), (np.nan, "missing_value"), (np.inf, "not_a_number")]
)
def test_a_bad_cell_is_named_as_in_json(http, line, rows, cell, code):
    body = write_arrow({"cpi": [1.0] * (rows - 1) + [cell], "wage": [1] * rows}, "arrow")
    problem = http.post("/predict", params={"model": line}, content=body).json()
    assert (problem["code"], problem["rows"], problem["columns"]) == (code, [rows], ["cpi"])


def test_too_many_rows_and_options_without_effect_are_refused(http, line):
    body = write_arrow({"cpi": np.ones(250_001), "wage": np.ones(250_001)}, "parquet")
    assert http.post("/predict", params={"model": line}, content=body).json()["code"] == "too_many_rows"
    reply = http.post("/predict", params={"model": line, "sheet": 2}, content=body)
    assert reply.json()["code"] == "setting_without_effect"
