"""Datasets as Parquet and Arrow, declared charsets, long ids, and the limit on what a join may make."""

import io
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.support.problems import refusal

CSV = "day,line,code,share,n\n13/01/2020,南,007,40.5%,1\n01/02/2020,B,8,,2\n"


def as_parquet(table):
    buffer = io.BytesIO()
    parquet.write_table(table, buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("format", ["parquet", "feather", "arrow"])
def test_a_download_comes_back_as_the_same_table(http, format):
    first = http.post("/datasets", content=CSV.replace("007", "7"), params={"text_columns": "code"}).json()
    file = http.get(f"/datasets/{first['id']}/rows", params={"format": format})
    again = http.post("/datasets", content=file.content).json()
    assert (again["sha256"], again["columns"]) == (first["sha256"], first["columns"])
    assert again["columns"][3] == {"name": "share", "type": "number", "percent": "points"}


def test_accept_chooses_a_file_with_real_types(http):
    rows = f"/datasets/{http.post('/datasets', content=CSV).json()['id']}/rows"
    file = http.get(rows, headers={"Accept": "application/vnd.apache.parquet"})
    assert parquet.read_table(pa.BufferReader(file.content)).to_pylist() == [
        {"day": date(2020, 1, 13), "line": "南", "code": "007", "share": 40.5, "n": 1},
        {"day": date(2020, 2, 1), "line": "B", "code": "8", "share": None, "n": 2},
    ]
    assert http.get(rows, params={"format": "csv"}).text.splitlines()[2] == "2020-02-01,B,8,,2"
    assert refusal(http.get(rows, params={"format": "csv", "limit": 1})) == (422, "setting_without_effect")


def test_parquet_is_typed_as_any_table_is(http):
    table = pa.table(
        {
            "at": [datetime(2020, 1, 1), datetime(2020, 2, 1)],
            "quarter": pa.array(["2020Q1", "2020Q2"]).dictionary_encode(),
            "fare": [Decimal("2.10"), None],
            "share": pa.array([0.1, float("nan")], pa.float32()),
            "strike": [True, False],
        }
    )
    reply = http.post("/datasets", content=as_parquet(table)).json()
    assert reply["how"]["format"] == "parquet"
    assert reply["preview"] == [
        {"at": "2020-01-01", "quarter": "2020-01-01", "fare": 2.1, "share": 0.1, "strike": 1},
        {"at": "2020-02-01", "quarter": "2020-04-01", "fare": None, "share": None, "strike": 0},
    ]


@pytest.mark.parametrize(
    ("table", "code"),
    [
        (lambda: pa.table({"n": [1.0, float("inf")]}), "bad_cell"),
        (lambda: pa.table({"n": pa.array([], pa.int64())}), "empty_table"),
        (lambda: pa.table(pd.DataFrame({"month": pd.period_range("2020-01", periods=3, freq="M")})), "bad_cell"),
    ],
)
def test_parquet_that_would_be_misread_is_refused(http, table, code):
    assert refusal(http.post("/datasets", content=as_parquet(table()))) == (422, code)


def test_a_declared_charset_is_honoured(http):
    def names(**request):
        return [column["name"] for column in http.post("/datasets", **request).json()["columns"]]

    text, latin = "year,fare (£)\n2019,1\n2020,2\n", "text/csv; charset=windows-1252"
    expected = ["year", "fare (£)"]
    assert names(content=text.encode("cp1252"), headers={"Content-Type": latin}) == expected
    assert names(files={"file": ("a.csv", text.encode("cp1252"), latin)}) == expected
    assert names(content=text.encode("utf-8-sig"), headers={"Content-Type": latin}) == expected
    assert (
        names(content=text.encode("cp850"), headers={"Content-Type": latin}, params={"encoding": "cp850"}) == expected
    )


def test_ids_beyond_64_bits_stay_distinct(http):
    rows = [{"id": 10**20 + 1, "n": 1}, {"id": 10**20 + 2, "n": 2}]
    first = http.post("/datasets", json={"rows": rows}).json()
    more = [{"id": 10**20 + 3, "n": 3}]
    both = http.post("/datasets/append", json={"datasets": [first["id"]], "rows": more}).json()
    assert [row["id"] for row in both["preview"]] == [str(10**20 + last) for last in (1, 2, 3)]


def test_lines_of_text_are_no_dataset(http):
    assert refusal(http.post("/datasets", content="Hello\nThanks\nGoodbye\n")) == (422, "no_figures")


def test_a_join_that_repeats_long_notes_is_refused_by_its_size(http):
    many = http.post("/datasets", content="key,n\n" + "1,2\n" * 5000).json()["id"]
    notes = http.post("/datasets", json={"rows": [{"key": 1, "note": "x" * 30_000}]}).json()["id"]
    reply = http.post("/datasets/join", json={"left": many, "right": notes, "on": ["key"]})
    assert refusal(reply) == (422, "table_too_large")
    assert "'note'" in reply.json()["detail"]


@pytest.mark.parametrize(
    ("times", "asked"),
    [
        ([f"01/{month:02}/{year}" for year in (2020, 2021) for month in range(1, 13)], "01/02/2022"),
        ([f"{year}{period:02}" for year in (2020, 2021) for period in range(1, 14)], "202202"),
    ],
)
def test_a_file_to_predict_may_write_its_times_as_the_table_did(http, times, asked):
    content = "period,n\n" + "".join(f"{time},{10 + row}\n" for row, time in enumerate(times))
    body = {"dataset_id": http.post("/datasets", content=content).json()["id"], "target": "n", "method": "drift"}
    job = http.post("/jobs", json=body | {"season": False}, headers={"Prefer": "wait=60"}).json()
    reply = http.post("/predict", content=f"period\n{asked}\n", params={"model": job["model_id"]}).json()
    assert reply["predictions"][0]["value"] == pytest.approx(10 + len(times) + 1)
