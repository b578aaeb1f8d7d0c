import json

import numpy as np
import pytest

from models.core.errors import InputError
from models.serving.importing import import_model
from models.stored.model import dump_model
from tests.support.core import codes, growing_series, trained, value_at

SERIES = growing_series()
ROW = {"year": 2026, "income": 1.1 * float(SERIES["income"][-1]), "noise": float(SERIES["noise"][-1])}
LINES = {
    "line": ["North"] * 5 + ["South"] * 5,
    "year": [*range(2000, 2005), *range(2003, 2008)],
    "y": [*range(1, 6), *range(10, 60, 10)],
}


@pytest.fixture(scope="module")
def model():
    return trained({"rate": [4.9] * 24, **SERIES})


@pytest.mark.parametrize("method", ["auto", "pso-bp", "ssa-bp"])
@pytest.mark.parametrize("features", [None, ["x"]])
def test_a_forecast_does_not_go_flat_beyond_the_training_range(method, features):
    years = list(range(1, 13))
    model = trained({"year": years, "x": years, "y": [2 * year for year in years]}, method=method, features=features)
    answer = model.predict_rows([{"year": 20, "x": 20}])
    assert answer.value[0] == pytest.approx(40, rel=0.08)
    assert "horizon_extrapolation" in codes(answer.warnings)
    assert ("driver_extrapolation" in codes(answer.warnings)) == bool(features)


def test_a_rows_answer_depends_on_neither_spelling_nor_the_other_rows(model):
    respelt = {" NOISE": ROW["noise"], "Income": ROW["income"], "Year": 2026}
    others = [{**ROW, "year": 2060}, {"income": 1, "noise": -5}, {**ROW, "year": 2010}]
    assert model.predict_rows([*others, respelt]).value[-1] == pytest.approx(value_at(model, **ROW), rel=1e-12)


def test_a_large_batch_answers_as_single_rows_do(model):
    years = np.random.default_rng(0).integers(2024, 2060, 6000).tolist()
    values = model.predict({"year": years, "income": [ROW["income"]] * 6000, "noise": [ROW["noise"]] * 6000}).value
    assert values[:20] == pytest.approx([value_at(model, **{**ROW, "year": year}) for year in years[:20]], rel=1e-12)


@pytest.mark.parametrize(
    ("row", "code", "columns"),
    [
        ({"incom": 1, "noise": 1}, "missing_column", ["income", "incom"]),
        ({"income": 1, "noise": 1, "yaer": 2030}, "unknown_column", ["yaer"]),
        ({**ROW, "Income": 1}, "column_repeated", ["income"]),
        ({**ROW, "income": None}, "missing_value", ["income"]),
        *[({**ROW, "income": cell}, "not_a_number", ["income"]) for cell in ("1", True, [1], np.nan, np.inf, 10**400)],
        ({**ROW, "year": 1999}, "time_before_history", ["year"]),
        ({**ROW, "year": 9000}, "horizon_too_far", ["year"]),
    ],
)
def test_a_bad_row_is_refused_by_name(model, row, code, columns):
    with pytest.raises(InputError) as refusal:
        model.predict_rows([ROW, row])
    assert (refusal.value.code, refusal.value.columns) == (code, columns)


@pytest.mark.parametrize(
    "spec", [{}, {"method": "gompertz"}, {"method": "contract", "rule": {"weights": {"income": 1}}}]
)
def test_the_training_table_itself_can_be_predicted(spec):
    answer = trained(SERIES, **spec).predict({name: list(values) for name, values in SERIES.items()})
    assert answer.value[0] == SERIES["cars"][0]
    assert answer.value == pytest.approx(SERIES["cars"], rel=0.1)
    assert "time_in_history" in codes(answer.warnings)


def test_warnings(model):
    assert not model.predict_rows([{**ROW, "rate": 4.9, "cars": 1}]).warnings
    assert codes(model.predict_rows([{**ROW, "rate": 5}]).warnings) == {"constant_changed"}
    assert codes(model.predict_rows([{**ROW, "year": 2020}]).warnings) == {"time_in_history"}
    assert codes(model.predict_rows([ROW], 0.99).warnings) == {"interval_assumed"}


def test_intervals_widen_with_level_and_horizon(model):
    rows = [{**ROW, "year": year} for year in (2024, 2026, 2040)]
    widths = np.array([(answer := model.predict_rows(rows, level)).upper / answer.lower for level in (0.5, 0.8, 0.95)])
    assert (np.diff(widths, axis=0) > 0).all()
    assert (np.diff(widths, axis=1) > 0).all()


def test_eighty_percent_intervals_cover_about_that_share_of_random_walks():
    walks = 100 * np.exp(np.cumsum(np.random.default_rng(0).normal(0.02, 0.03, (300, 23)), axis=1))
    columns = {"line": np.repeat(range(300), 20), "year": list(range(2000, 2020)) * 300, "y": walks[:, :20].ravel()}
    future = {"line": np.repeat(range(300), 3).tolist(), "year": [2020, 2021, 2022] * 300}
    answer, actual = trained(columns, method="drift", group="line").predict(future), walks[:, 20:].ravel()
    assert 0.73 < np.mean((answer.lower < actual) & (actual < answer.upper)) < 0.87


def test_each_group_continues_from_its_own_last_row():
    model = trained(LINES, method="drift", group="line")
    answer = model.predict_rows([{"line": "south "}, {"line": "North"}, {"line": "South", "year": 2005}])
    assert (list(answer.times), answer.value.tolist()) == ([2008, 2005, 2005], [60, 6, 30])
    with pytest.raises(InputError, match="no line 'East'"):
        model.predict_rows([{"line": "East"}])


def test_bounds_hold_in_values_and_intervals():
    falling = {"year": list(range(2000, 2006)), "y": [60, 52, 40, 31, 20, 10]}
    assert trained(falling, method="drift").predict_rows([{"year": 2030}]).lower[0] > 0
    assert value_at(trained(falling, method="drift", floor=-100), year=2008) == -20
    answer = trained(SERIES, ceiling=SERIES["cars"].max()).predict_rows([{**ROW, "income": 5 * ROW["income"]}])
    assert answer.value[0] == answer.upper[0] == SERIES["cars"].max()


@pytest.mark.parametrize(
    "damage",
    [
        lambda export: export.update(format_version=2),
        lambda export: export["fitted"].update(kind="os.system"),
        lambda export: export["history"]["target"].pop(),
        lambda export: export["history"]["time"].reverse(),
        lambda export: export["history"].update(group=[10**30] * 24),
        lambda export: export["card"]["features"].pop(),
        lambda export: export["calibration"].update(scale=[[1, 2], [3]]),
        lambda export: export["calibration"].update(multipliers=[]),
        lambda export: export.update(timeline=None),
    ],
)
def test_a_damaged_export_is_refused(model, damage):
    export = json.loads(dump_model(model.model))
    damage(export)
    with pytest.raises(InputError, match="not a usable swarmcast model"):
        import_model(json.dumps(export).encode())


@pytest.mark.parametrize("count", [1, 5, 1000])
@pytest.mark.parametrize("cell", [True, False, "1", [1], float("nan"), float("inf"), -1e101, 10**400])
def test_one_bad_cell_is_found_among_any_number(model, count, cell):
    columns = {name: [value] * count for name, value in ROW.items()}
    columns["noise"] = [1.0] * (count - 1) + [cell]
    with pytest.raises(InputError) as refusal:
        model.predict(columns)
    assert (refusal.value.code, list(refusal.value.rows)) == ("not_a_number", [count])


def test_an_earlier_request_leaves_no_trace_in_the_next():
    model = trained({"round": [*range(-5, 1)], "y": [1, 2, 4, 5, 7, 8]}, method="drift", time="round")
    first = model.predict_rows([{"round": 1}])
    first.warnings.append("the caller's own")
    assert "the caller's own" not in model.predict_rows([{"round": 1}]).warnings
    assert model.predict_rows([{"round": 1}], level=0.95).upper > first.upper
    assert repr(model.predict_rows([{"round": 1.0}]).times) == "[1.0]"
    for time in (True, [1], {}):
        with pytest.raises(InputError, match="finite number"):
            model.predict_rows([{"round": time}])


def test_a_frozen_target_still_gets_an_interval():
    model = trained({"year": [*range(2000, 2012)], "y": [3.0] * 12})
    answer = model.predict_rows([{"year": 2012}, {"year": 2016}])
    assert answer.value == pytest.approx(3)
    assert 3.03 < answer.upper[0] < answer.upper[1] < 3.3


def test_a_floor_of_zero_leaves_a_positive_series_intervals_as_they_were():
    plain, floored = (trained(growing_series(), method="drift", **spec) for spec in ({}, {"floor": 0}))
    assert floored.predict_rows([{"year": 2040}]).upper == plain.predict_rows([{"year": 2040}]).upper


def test_a_value_held_at_the_floor_is_not_called_certain():
    falling = np.linspace(100, 8, 20) + np.random.default_rng(0).normal(0, 2, 20)
    answer = trained({"year": list(range(2000, 2020)), "y": falling}, method="drift").predict_rows([{"year": 2025}])
    assert answer.value[0] == pytest.approx(falling.min() / 1000)
    assert answer.upper[0] > falling.min() / 20


@pytest.mark.parametrize(("fare", "warns"), [(2.4, False), (3, True)])
def test_an_ordinary_fare_round_is_no_extrapolation(fare, warns):
    fares = np.repeat([2, 2.1], 8)
    model = trained({"year": list(range(2005, 2021)), "fare": fares, "riders": np.linspace(100, 130, 16) / fares**0.3})
    assert ("driver_extrapolation" in codes(model.predict_rows([{"fare": fare}]).warnings)) == warns
