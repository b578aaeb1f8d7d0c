import numpy as np
import pytest

from tests.support.core import forecast_of, trained
from tests.support.elastic import FORECASTERS, monthly_riders, regions, yearly_riders

PLAN = {"fare": {"growth_pct": 10}, "vehicle_km": {"hold": True}}


@pytest.mark.parametrize("method", [*FORECASTERS, "linear", "drift"])
def test_contributions_sum_to_the_change_and_a_held_driver_adds_nothing(method):
    columns = yearly_riders()
    for row in forecast_of(trained(columns, method=method), rounds=20, scenarios={"a": PLAN}, explain=True).scenarios[
        "a"
    ]:
        assert sum(row.contributions.values()) == pytest.approx(row.value - columns["riders"][-1])
        assert row.contributions.get("vehicle_km", 0) == 0


@pytest.mark.parametrize("method", FORECASTERS)
def test_the_driver_that_made_the_change_gets_the_credit(method):
    columns = yearly_riders(noise=0.002)
    row = forecast_of(trained(columns, method=method), rounds=3, scenarios={"a": PLAN}, explain=True).scenarios["a"][-1]
    assert row.contributions["fare"] == pytest.approx(columns["riders"][-1] * (1.1**-1.5 - 1), rel=0.05)
    assert row.contributions["trend"] == pytest.approx(columns["riders"][-1] * 0.014, rel=0.4)


@pytest.mark.parametrize("method", ["auto", "pso-bp"])
def test_the_season_and_an_event_have_their_own_parts(method):
    columns = monthly_riders()
    model = trained(columns, method=method)
    month = forecast_of(model, rounds=7).scenarios["baseline"][-1].time
    plan = {"fare": {"hold": True}, "strike": {"event": {"start": month, "effect_pct": -50}}}
    *_, before, row = forecast_of(model, rounds=7, scenarios={"a": plan}, explain=True).scenarios["a"]
    assert before.contributions["strike"] == 0
    seasonal = row.contributions["season"] + row.contributions.get("calendar", 0)
    assert seasonal / row.contributions["strike"] == pytest.approx(np.log(0.88 / 1.104) / np.log(0.5), rel=0.1)
    assert sum(row.contributions.values()) == pytest.approx(row.value - columns["riders"][-1])


def test_a_totals_contributions_are_its_parts_and_heads_have_theirs():
    model = trained(regions(count=3), group="region", per="population")
    answer = forecast_of(
        model, rounds=1, scenarios={"a": {"population": {"growth_pct": 10}}}, explain=True, totals=True
    )
    [total], last = answer.totals["a"], model.history.target[model.history.last_rows].sum()
    assert total.contributions["population"] == pytest.approx(0.1 * last, rel=0.03)
    assert sum(total.contributions.values()) == pytest.approx(total.value - last)


def test_a_target_below_zero_is_explained_by_differences():
    load = np.random.default_rng(0).uniform(1, 9, 20)
    model = trained(
        {"year": list(range(2000, 2020)), "load": load, "balance": 3 * load - 20}, method="linear", features=["load"]
    )
    [row] = forecast_of(model, rounds=1, scenarios={"a": {"load": {"values": [load[-1] + 2]}}}, explain=True).scenarios[
        "a"
    ]
    assert row.contributions == pytest.approx({"trend": 0, "load": 6}, abs=1e-9)


def test_they_are_left_out_unless_asked_for():
    assert (
        "contributions" not in forecast_of(trained(yearly_riders()), rounds=1).model_dump()["scenarios"]["baseline"][0]
    )


def test_an_event_that_was_already_on_adds_nothing():
    model = trained(yearly_riders(), events=[{"name": "new line", "start": 2015, "effect_pct": 20}])
    row = forecast_of(model, rounds=3, scenarios={"a": PLAN}, explain=True).scenarios["a"][-1]
    assert row.contributions.get("new line", 0) == pytest.approx(0, abs=1e-9)
