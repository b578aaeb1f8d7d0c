from datetime import date, datetime
from decimal import Decimal

import numpy as np
import orjson
import pandas as pd
import pytest

from swarmcast import SwarmcastError
from swarmcast.client.encoding import dump, plain
from swarmcast.client.tables import shape, to_rows


def sent(table):
    return orjson.loads(dump({"rows": to_rows(table)}))["rows"]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([1.5, float("nan")], [1.5, None]),
        (np.array([1, 2], dtype=np.uint8), [1, 2]),
        ([np.float32(0.1), np.int64(7)], [0.1, 7]),
        (pd.array([1, None], dtype="Int64"), [1, None]),
        (pd.array([0.5, None], dtype="Float64"), [0.5, None]),
        (pd.array(["a", None], dtype="string"), ["a", None]),
        (pd.Categorical(["a", None]), ["a", None]),
        ([Decimal("2.25"), Decimal("NaN")], [2.25, None]),
        ([date(2024, 1, 31), datetime(2024, 2, 29)], ["2024-01-31", "2024-02-29"]),
        (pd.to_datetime(["2024-01-31", None]), ["2024-01-31", None]),
        (pd.to_datetime(["2024-01-01", "2024-07-01"]).tz_localize("Asia/Shanghai"), ["2024-01-01", "2024-07-01"]),
        (np.array(["2024-01-31", "NaT"], dtype="datetime64[ns]"), ["2024-01-31", None]),
        (pd.period_range("2024", periods=2, freq="Y"), [2024, 2025]),
        (pd.period_range("2024Q4", periods=2, freq="Q"), ["2024-10-01", "2025-01-01"]),
    ],
)
def test_cells_are_the_same_in_any_shape_of_table(column, expected):
    frame = pd.DataFrame({"a": pd.Series(column, dtype=object if isinstance(column, list) else None)})
    for table in ({"a": column}, frame, [{"a": cell} for cell in column]):
        assert sent(table) == [{"a": cell} for cell in expected]


@pytest.mark.parametrize(
    ("index", "first_row"),
    [
        (None, {}),
        ([7, 3], {}),
        ([2020, 2021], {"year": 2020}),
        (range(2020, 2022), {"year": 2020}),
        (pd.Index([1, 2], name="round"), {"round": 1}),
        (pd.date_range("2024-01-01", periods=2, freq="MS"), {"date": "2024-01-01"}),
        (pd.period_range("2024", periods=2, freq="Y"), {"year": 2024}),
        (pd.MultiIndex.from_tuples([("A", 2020), ("A", 2021)], names=["line", None]), {"line": "A", "year": 2020}),
        (["north", "south"], {"index": "north"}),
    ],
)
def test_an_index_is_kept_if_it_means_something(index, first_row):
    assert sent(pd.DataFrame({"y": [5, 6]}, index=index))[0] == first_row | {"y": 5}


def test_an_index_that_is_also_a_column_is_sent_once():
    assert shape(pd.DataFrame({"year": [2020], "y": [5]}).set_index("year", drop=False)) == {"year": [2020], "y": [5]}


def test_row_labels_are_left_out_of_a_prediction():
    assert shape(pd.DataFrame({"x": [1, 2]}, index=["low", "high"])) == {"x": [1, 2]}


def test_headers_become_text():
    frame = pd.DataFrame([[1, 2]], columns=pd.MultiIndex.from_tuples([("gdp", "sum"), (2020, "")]))
    assert sent(frame) == [{"gdp sum": 1, "2020": 2}]


def test_a_series_is_a_table_if_its_index_is_time_and_else_a_row():
    assert shape(pd.Series([5, 6], index=[2020, 2021], name="y")) == {"year": [2020, 2021], "y": [5, 6]}
    assert shape(pd.DataFrame({"x": [1], "z": [2]}).iloc[0]) == {"x": [1], "z": [2]}


def test_rows_may_differ_in_order_and_in_their_columns():
    assert shape([{"a": 1, "b": 2}, {"b": 4, "a": 3}]) == {"a": [1, 3], "b": [2, 4]}
    assert shape([{"a": 1}, {"a": np.int64(3), "year": 2030}]) == [{"a": 1}, {"a": 3, "year": 2030}]


@pytest.mark.parametrize(
    ("table", "code", "rows", "columns"),
    [
        (pd.DataFrame({"a": [1, np.inf]}), "bad_cell", [2], ["a"]),
        ([{"a": 1}, {"b": -np.inf}], "bad_cell", [2], ["b"]),
        ({"a": pd.to_timedelta([1], unit="D")}, "bad_cell", [1], ["a"]),
        ({"a": np.array([1], dtype="timedelta64[ns]")}, "bad_cell", [1], ["a"]),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "column_repeated", [], ["a"]),
        ({"a": [1, 2], "b": [1]}, "ragged_columns", [], []),
    ],
)
def test_what_json_would_lose_is_refused(table, code, rows, columns):
    with pytest.raises(SwarmcastError) as caught:
        sent(table)
    assert (caught.value.code, caught.value.rows, caught.value.columns) == (code, rows, columns)


def test_settings_keep_their_digits_and_take_any_key():
    settings = {
        "fare": Decimal("0.12345678901234567890"),
        "values": pd.Series({2030: 1.5}),
        "at": {date(2030, 1, 1): 2},
    }
    assert dump(plain(settings)) == b'{"fare":0.12345678901234567890,"values":{"2030":1.5},"at":{"2030-01-01":2}}'


@pytest.mark.parametrize("value", [float("nan"), np.inf, Decimal("NaN"), pd.NA])
def test_a_setting_that_is_no_number_is_not_sent_as_unset(value):
    with pytest.raises(SwarmcastError, match=r"^rule\.trigger_pct is "):
        plain({"rule": {"trigger_pct": value}})


def test_columns_with_labels_of_their_own_are_not_read_by_position():
    frame = pd.DataFrame({"cpi": [233, 238], "wage": [5, 6]})
    with pytest.raises(TypeError, match="dict of dicts"):
        to_rows(frame.to_dict())
    with pytest.raises(TypeError, match="different indexes"):
        to_rows({"cpi": frame.cpi, "wage": frame.wage[::-1]})
    assert to_rows({"cpi": frame.cpi, "wage": frame.wage}) == frame.to_dict("records")
