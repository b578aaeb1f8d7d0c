import io
import random
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from app.tables.arrow import cells_of, is_arrow, open_arrow, write_arrow
from models.core.errors import InputError

FORMATS = ["parquet", "arrow", "feather", "lz4"]


def packed(table, format):
    sink = io.BytesIO()
    if format == "parquet":
        parquet.write_table(table, sink, row_group_size=max(2, len(table) // 2))
    else:
        options = pa.ipc.IpcWriteOptions(compression="lz4" if format == "lz4" else None)
        with (pa.ipc.new_stream if format == "arrow" else pa.ipc.new_file)(
            sink, table.schema, options=options
        ) as writer:
            writer.write_table(table, max(2, len(table) // 2))
    return sink.getvalue()


def read(content, **limit):
    assert is_arrow(content)
    table = open_arrow(content, **limit)
    return {name: cells_of(table[name]) for name in table.column_names}


@pytest.mark.parametrize("format", FORMATS)
def test_each_type_becomes_the_cells_that_json_would_give(format):
    midnight = datetime(2030, 1, 1, tzinfo=ZoneInfo("Asia/Shanghai"))
    columns = {
        "whole": (pa.array([1, 2, 3]), [1, 2, 3]),
        "gaps": (pa.array([1.5, None, np.nan]), [1.5, None, None]),
        "single": (pa.array([0.1, 0.2, 0.3], pa.float32()), [0.1, 0.2, 0.3]),
        "money": (pa.array([Decimal("2.75"), None, Decimal(3)]), [2.75, None, 3]),
        "switch": (pa.array([True, False, None]), [1, 0, None]),
        "text": (pa.array(["007", None, "蓝"]), ["007", None, "蓝"]),
        "view": (pa.array(["a" * 20, None, "b"], pa.string_view()), ["a" * 20, None, "b"]),
        "category": (pa.array(["a", None, "a"]).dictionary_encode(), ["a", None, "a"]),
        "day": (pa.array([date(2030, 6, 30)] * 3), ["2030-06-30"] * 3),
        "local": (pa.array([midnight] * 3), ["2030-01-01"] * 3),
        "empty": (pa.nulls(3), [None] * 3),
    }
    table = pa.table({name: array for name, (array, _) in columns.items()})
    assert read(packed(table, format)) == {name: cells for name, (_, cells) in columns.items()}


@pytest.mark.parametrize(
    ("index", "more"),
    [
        (pd.RangeIndex(2), {}),
        (pd.Index([7, 3]), {}),
        (pd.RangeIndex(2030, 2032), {"year": [2030, 2031]}),
        (pd.RangeIndex(5, 7, name="round"), {"round": [5, 6]}),
    ],
)
def test_a_pandas_index_is_kept_if_it_says_something(index, more):
    assert read(pd.DataFrame({"x": [1, 2]}, index=index).to_parquet()) == {"x": [1, 2], **more}


@pytest.mark.parametrize("format", FORMATS[:3])
def test_what_is_written_reads_back(format):
    content = write_arrow({"time": [2030, "2031"], "value": np.array([0.1, 0.2])}, format, {"level": "0.8"})
    assert read(content) == {"time": ["2030", "2031"], "value": [0.1, 0.2]}
    assert open_arrow(content).schema.metadata[b"level"] == b"0.8"


@pytest.mark.parametrize("format", ["parquet", "lz4"])
def test_a_small_file_that_unpacks_to_a_large_one_is_refused(format):
    content = packed(pa.table({"x": [letter * 100_000 for letter in "abcd"]}), format)
    assert len(content) < 50_000
    with pytest.raises(InputError, match="over the limit of 300,000 bytes"):
        read(content, most_bytes=300_000)
    assert len(read(content, most_bytes=500_000)["x"]) == 4


def test_a_column_of_lists_is_named():
    with pytest.raises(InputError, match="'stops' is list"):
        read(packed(pa.table({"stops": [[1], [2]]}), "parquet"))


@pytest.mark.parametrize("format", FORMATS)
def test_a_damaged_file_is_read_or_refused_but_never_a_crash(format):
    whole = packed(pa.table({"line": ["Red", "Blue", None], "day": [date(2030, 1, 1)] * 3, "x": [1.0, 2, 3]}), format)
    chance, refused = random.Random(0), 0
    for _ in range(300):
        content = bytearray(whole)
        content[chance.randrange(8, len(whole) - 4)] = chance.randrange(256)
        try:
            read(bytes(content))
        except InputError:
            refused += 1
    assert refused
    with pytest.raises(InputError):
        read(whole[: len(whole) // 3])
