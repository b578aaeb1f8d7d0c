import numpy as np
import pytest

from models.core.errors import InputError
from models.serving.importing import import_model
from models.stored.model import dump_model
from tests.support.core import codes, example_columns, forecast_of, growing_series, trained, value_at

SERIES = growing_series()
LAST = SERIES["income"][-1]
MONEY = ("gni", "gdp_per_capita", "trade", "retail_sales", "urban_income")


@pytest.fixture(scope="module")
def model():
    return trained(SERIES)


def path_of(model, plan):
    rows = forecast_of(model, until=2027, scenarios={"plan": {"Income": plan}}).scenarios["plan"]
    assert [row.time for row in rows] == [2024, 2025, 2026, 2027]
    assert {row.driver_sources["noise"] for row in rows} == {"projected"}
    return [row.drivers["income"] for row in rows], [row.driver_sources["income"] for row in rows]


@pytest.mark.parametrize(
    ("plan", "values", "sources"),
    [
        ({"growth_pct": 10}, LAST * 1.1 ** np.arange(1, 5), ["growth"] * 4),
        ({"growth_pct": {"2025": 100, "2026": -50}}, LAST * np.array([2, 4, 2, 1]), ["growth"] * 4),
        ({"values": {"2026": 500, "2024": 300}}, [300, 400, 500, 500], ["given", "interpolated", "given", "held"]),
        ({"values": [300, 310]}, [300, 310, 310, 310], ["given", "given", "held", "held"]),
        ({"hold": True}, [LAST] * 4, ["held"] * 4),
    ],
)
def test_each_row_shows_its_drivers_and_where_they_came_from(model, plan, values, sources):
    assert path_of(model, plan) == (pytest.approx(values), sources)


def test_steady_growth_agrees_with_predict(model):
    plan = {"income": {"growth_pct": 4}, "noise": {"hold": True}}
    row = forecast_of(model, until=2030, scenarios={"plan": plan}).scenarios["plan"][-1]
    answer = model.predict_rows([{"year": 2030, **row.drivers}])
    assert row.value == pytest.approx(answer.value[0])
    # The plan is near the projection, so the elasticities add little doubt.
    assert 1 < (row.upper - row.lower) / (answer.upper[0] - answer.lower[0]) < 1.1


def test_projecting_drivers_widens_the_interval(model):
    row = forecast_of(model, rounds=1).scenarios["baseline"][0]
    answer = model.predict_rows([row.drivers])
    assert row.value == pytest.approx(value_at(model, **row.drivers))
    assert row.upper - row.lower > 1.5 * (answer.upper[0] - answer.lower[0])


def test_scenarios_that_cross_are_flagged_and_left_in_order(model):
    scenarios = {"sprint": {"income": {"growth_pct": {"2025": 10, "2030": 0}}}, "steady": {"income": {"growth_pct": 5}}}
    answer = forecast_of(model, until=2032, scenarios=scenarios)
    assert "scenarios_cross" in codes(answer.warnings)
    assert list(answer.scenarios) == ["sprint", "steady"]
    assert "scenarios_cross" not in codes(forecast_of(model, until=2025, scenarios=scenarios).warnings)


@pytest.mark.parametrize(
    ("outlook", "code"),
    [
        ({"until": 2023}, "until_in_history"),
        ({"until": 5000}, "horizon_too_far"),
        ({"until": "soon"}, "bad_time"),
        ({"rounds": 1, "groups": ["a"]}, "unknown_group"),
        ({"rounds": 1, "scenarios": {"plan": {"gdp": {"hold": True}}}}, "unknown_driver"),
        ({"rounds": 999, "scenarios": {"plan": {"income": {"growth_pct": 9000}}}}, "not_a_number"),
    ],
)
def test_refusals(model, outlook, code):
    with pytest.raises(InputError) as refusal:
        forecast_of(model, **outlook)
    assert refusal.value.code == code


def test_growth_is_per_year_when_rounds_are_years_apart():
    columns = example_columns("nyc-fares")
    plan = {"cpi": {"growth_pct": 2}}
    rows = forecast_of(trained(columns), until=2016, scenarios={"plan": plan}).scenarios["plan"]
    assert [row.time for row in rows] == [2012, 2015, 2016]
    assert rows[-1].drivers["cpi"] == pytest.approx(columns["cpi"][-1] * 1.02**7)


def test_groups_end_together_from_their_own_last_rows():
    columns = {"line": list("aaabbb"), "year": [2000, 2001, 2002, 2002, 2003, 2004], "y": [1, 2, 3, 10, 20, 30]}
    rows = forecast_of(trained(columns, method="drift", group="line"), until=2005).scenarios["baseline"]
    assert [(row.group, row.time, row.value) for row in rows] == [
        ("a", 2003, 4),
        ("a", 2004, 5),
        ("a", 2005, 6),
        ("b", 2005, 40),
    ]


def test_a_bare_year_ends_a_dated_forecast_with_that_year():
    columns = {"quarter": ["2020-01-01", "2020-04-01", "2020-07-01", "2020-10-01", "2021-01-01"], "y": [1, 2, 3, 4, 5]}
    rows = forecast_of(trained(columns, method="drift"), until=2021).scenarios["baseline"]
    assert [row.time for row in rows] == ["2021-04-01", "2021-07-01", "2021-10-01"]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("method", ["auto", "pso-bp"])
def test_chinas_scenarios_for_2035_are_ordered_and_plausible(method, seed):
    scenarios = {f"{rate}%": {name: {"growth_pct": rate} for name in MONEY} for rate in (3, 5, 7)}
    answer = forecast_of(
        trained(example_columns("china-cars"), method=method, seed=seed), until=2035, scenarios=scenarios
    )
    low, base, high = (rows[-1] for rows in answer.scenarios.values())
    assert 3.02 < low.value < base.value < high.value
    assert high.value * 1e8 / (high.drivers["population"] * 1e4) < 0.8
    assert base.drivers["road_passengers"] > 0


def test_a_time_that_is_also_a_driver_keeps_pace_with_itself():
    columns = {"year": list(range(2000, 2010)), "y": [10.0 + 2 * step for step in range(10)]}
    model = trained(columns, time="year", features=["year"], method="linear")
    last = forecast_of(model, until=2035).scenarios["baseline"][-1]
    assert (last.drivers["year"], last.value) == pytest.approx((2035, 80))
    assert model.card.evaluations[0].projected_drivers.mae == pytest.approx(0, abs=1e-9)
    assert import_model(dump_model(model.model)).card.features == ["year"]


@pytest.mark.parametrize(
    ("dates", "until", "times"),
    [
        (["2023-01-31", "2023-02-28", "2023-03-31", "2023-04-30", "2023-05-31"], "2023-07", ["06-30", "07-31"]),
        ([f"{year}-06-01" for year in range(2009, 2022, 3)], 2023, ["12-31"]),
    ],
)
def test_a_bare_month_or_year_is_reached(dates, until, times):
    model = trained({"date": dates, "y": [1, 2, 3, 4, 5]}, method="drift")
    assert [row.time for row in forecast_of(model, until=until).scenarios["baseline"]] == [f"2023-{t}" for t in times]


def test_a_range_of_years_is_refused_with_the_way_to_write_it(model):
    with pytest.raises(InputError, match="last year"):
        forecast_of(model, until=2030, scenarios={"a": {"income": {"growth_pct": {"2024-2030": 3}}}})
