"""Scenarios answer their drivers as the tables were made to. All tables here are synthetic."""

import json

import numpy as np
import pytest

from models.core.errors import InputError
from models.data.panel import Panel
from models.data.roles import measure_of, role_of
from models.serving.importing import import_model
from models.serving.prediction import Predictor
from models.stored.model import dump_model, load_model
from models.transforms.long_run import drift, transform
from models.transforms.long_run.hyperparameters import Drift, Handover, LongRunHyperparameters
from models.transforms.long_run.lags import lagged
from tests.support.core import forecast_of, planned, trained, value_at
from tests.support.elastic import (
    FORECASTERS,
    after_a_rise,
    after_growth,
    elasticity_of,
    monthly_riders,
    regions,
    walk,
    yearly_riders,
)

every_forecaster = pytest.mark.parametrize("method", FORECASTERS)


@every_forecaster
@pytest.mark.parametrize("name", ["fare", "x"])
def test_a_planted_elasticity_acts_from_the_first_year_to_the_last(method, name):
    assert after_a_rise(trained(yearly_riders(name=name), method=method), name, 25) == pytest.approx(-0.5, rel=0.15)


@every_forecaster
def test_a_monthly_table_shows_its_fare_elasticity_through_the_season(method):
    assert after_a_rise(trained(monthly_riders(), method=method), "fare", 24) == pytest.approx(-0.4, rel=0.2)


def test_rises_that_always_fall_in_one_month_are_not_lost_in_the_season():
    found = [after_a_rise(trained(monthly_riders(seed, every=24)), "fare", 1)[0] for seed in range(4)]
    assert np.mean(found) == pytest.approx(-0.4, abs=0.05)


@every_forecaster
@pytest.mark.parametrize("effects", [{}, {"fare": {"elasticity": -0.5, "sd": 0}}])
def test_a_fare_that_only_keeps_up_with_prices_loses_no_riders(method, effects):
    columns, prices = yearly_riders(), walk(np.random.default_rng(5), 35, 0.04, 0.005)
    model = trained({"cpi": 100 * prices, **columns, "fare": columns["fare"] * prices}, method=method, effects=effects)
    plans = {str(pct): {name: {"growth_pct": pct} for name in ("fare", "cpi")} for pct in (0, 8)}
    calm, inflated = (rows[-1].value for rows in forecast_of(model, rounds=10, scenarios=plans).scenarios.values())
    assert inflated == pytest.approx(calm, rel=0.05)
    assert after_a_rise(model, "cpi", 10)[-1] == pytest.approx(0.5, abs=0.1)


def test_weather_has_no_effect_that_builds_up():
    columns, rain = monthly_riders(), np.random.default_rng(3).uniform(20, 120, 96)
    found = elasticity_of(trained({"rain": rain, **columns, "riders": columns["riders"] * rain**-0.05}), "rain")
    assert found.short_run.value == pytest.approx(found.long_run.value, abs=1e-3)
    assert found.long_run.value == pytest.approx(-0.05, abs=0.01)


def test_a_gradual_effect_builds_from_the_short_run_to_the_long():
    model = trained(yearly_riders(elasticity=-0.8, lag=0.6, noise=0.004))
    found, card = after_a_rise(model, "fare", 20), elasticity_of(model, "fare")
    assert found == pytest.approx(-0.8 * (1 - 0.6 ** np.arange(1, 21)), abs=0.06)
    assert (card.short_run.value, card.long_run.value) == pytest.approx(found[[0, -1]], abs=0.002)


def test_a_rise_in_the_last_row_is_still_to_be_felt():
    columns = yearly_riders(elasticity=-0.8, lag=0.6, noise=0.004)
    model = trained(columns)
    columns["fare"][-1] *= 1.3
    columns["riders"][-1] *= 1.3 ** (-0.8 * 0.4)
    risen = trained(columns)
    later = [value_at(each, year=2030, fare=each.history.drivers[-1, 0], vehicle_km=60) for each in (model, risen)]
    assert later[1] / later[0] == pytest.approx(1.3**-0.8, rel=0.04)


@every_forecaster
def test_a_pool_finds_the_long_run_that_smooth_drivers_hide_from_its_changes(method):
    model = trained(regions(), group="region", method=method)
    assert after_growth(model, "income", 25) == pytest.approx(0.7, abs=0.2)
    assert after_growth(model, "population", 25) == pytest.approx(1, abs=0.15)


def test_ever_higher_incomes_add_ever_less_unless_their_elasticity_is_stated():
    def elasticities(**spec):
        model = trained(regions(), group="region", **spec)
        values = [value_at(model, region="r0", year=2050, income=100 * 2**each, population=900) for each in range(4)]
        return np.diff(np.log2(values))

    assert (np.diff(elasticities()) < -0.01).all()
    assert np.ptp(elasticities(effects={"income": {"elasticity": 0.7, "sd": 0}})) < 1e-6


def test_a_pool_finds_it_whatever_the_columns_are_called():
    model = trained(regions(names=("a", "b")), group="region")
    assert [after_growth(model, name, 25) for name in "ab"] == pytest.approx([0.7, 1], abs=0.35)


@every_forecaster
def test_a_fare_that_moves_in_steps_catches_up_with_prices(method):
    prices = 50 * walk(np.random.default_rng(0), 40, 0.03, 0.01)
    fare = prices[np.arange(40) // 4 * 4] / 40
    model = trained({"year": list(range(1985, 2025)), "cpi": prices, "fare": fare}, method=method)
    assert after_a_rise(model, "cpi", 15, rise=1.3)[-1] == pytest.approx(0.9, abs=0.2)


def test_fast_growth_per_head_slows_and_most_in_the_series_that_lead():
    years, columns = np.arange(16), {"region": [], "year": [], "population": [], "cars": []}
    for number, depth in enumerate(np.linspace(1.5, 4, 6)):
        people = 500 * walk(np.random.default_rng(number), 16, 0, 0.001)
        cars = people * 0.6 * np.exp(-depth * np.exp(-0.08 * years))
        for name, values in zip(
            columns, ([str(number)] * 16, (2005 + years).tolist(), people.tolist(), cars.tolist()), strict=True
        ):
            columns[name] += values
    rows = forecast_of(trained(columns, group="region"), rounds=30).scenarios["baseline"]
    per_head = np.reshape([row.value / row.drivers["population"] for row in rows], (6, 30))
    assert per_head.max() < 1.1 * 0.6  # the saturation that they were made with
    assert (np.diff(per_head[:, -1] / per_head[:, 0]) > 0).all()


@every_forecaster
@pytest.mark.parametrize(("table", "rounds"), [(yearly_riders, 30), (monthly_riders, 360)])
def test_a_fixed_elasticity_holds_against_the_table(method, table, rounds):
    model = trained(table(), method=method, effects={"fare": {"elasticity": -0.2, "sd": 0}})
    card = elasticity_of(model, "fare")
    assert after_a_rise(model, "fare", rounds)[-1] == pytest.approx(-0.2, abs=0.002)
    assert (card.long_run.lower, card.long_run.upper, card.decided_by) == (-0.2, -0.2, "stated")


def test_the_table_revises_a_stated_elasticity_as_far_as_its_evidence_goes():
    effects = {"fare": {"elasticity": -0.2, "sd": 0.1}}
    clear, faint = (
        elasticity_of(trained(yearly_riders(**design), effects=effects), "fare")
        for design in ({"noise": 0.003}, {"noise": 0.03, "fare_spread": 0.005})
    )
    assert (clear.long_run.value, clear.decided_by) == (pytest.approx(-0.5, abs=0.04), "table")
    assert (faint.long_run.value, faint.decided_by) == (pytest.approx(-0.2, abs=0.04), "stated")


def test_a_fare_that_never_changed_takes_a_stated_elasticity():
    columns = yearly_riders() | {"fare": np.full(35, 2.5)}
    model = trained(columns, effects={"fare": {"elasticity": -0.3}})
    assert after_a_rise(model, "fare", 30)[-1] == pytest.approx(-0.3, abs=0.002)


@pytest.mark.parametrize(
    ("change", "spec", "code"),
    [
        ({}, {"time": None, "features": ["fare"]}, "needs_time"),
        ({}, {"method": "linear"}, "setting_without_effect"),
        ({"riders": np.arange(35.0) ** 2 - 9}, {}, "method_unsuited"),
        ({"fare": np.arange(35) % 2}, {}, "method_unsuited"),
        ({}, {"per": "fare"}, "column_used_twice"),
    ],
)
def test_an_elasticity_that_could_not_act_is_refused(change, spec, code):
    with pytest.raises(InputError) as refusal:
        planned(yearly_riders() | change, effects={"fare": {"elasticity": -0.3}}, **spec)
    assert refusal.value.code == code


def test_a_stored_model_keeps_its_answers_when_the_long_run_is_retuned(monkeypatch):
    model = trained(regions(), group="region")
    before = forecast_of(model, rounds=20)
    retuned = LongRunHyperparameters(drift=Drift(damping=0.5), handover=Handover(start=1, halfway=2))
    for module in (drift, transform):
        monkeypatch.setattr(module, "TUNED", retuned)
    assert forecast_of(Predictor(load_model(dump_model(model.model))), rounds=20) == before
    assert forecast_of(trained(regions(), group="region"), rounds=20) != before


@pytest.mark.parametrize(
    ("field", "value"), [("elasticities", [[1.0]]), ("covariance", [1.0]), ("damping", [[1.0, 1.0]] * 2), ("drift", [])]
)
def test_an_import_whose_long_run_does_not_fit_is_refused(field, value):
    export = json.loads(dump_model(trained(yearly_riders()).model))
    export["transforms"][-1][field] = value
    with pytest.raises(InputError, match="not a usable"):
        import_model(json.dumps(export).encode())


def test_one_row_many_rows_and_a_steady_scenario_agree():
    model = trained(yearly_riders(lag=0.6, noise=0.03))
    plans = {"fare": {"growth_pct": 4}, "vehicle_km": {"growth_pct": -1}}
    path = forecast_of(model, rounds=15, scenarios={"steady": plans}).scenarios["steady"]
    rows, expected = [{"year": row.time, **row.drivers} for row in path], [row.value for row in path]
    assert model.predict_rows(rows).value == pytest.approx(expected)
    assert [value_at(model, **row) for row in rows] == pytest.approx(expected)


def test_a_lag_is_partial_adjustment():
    moved = np.random.default_rng(0).normal(size=8).cumsum()
    felt = [0.0]
    for level in moved:
        felt.append(0.6 * felt[-1] + 0.4 * level)
    found = lagged(moved[None, :, None], np.arange(1.0, 9)[None, :, None], np.array(0.6), np.array(0.6), 1.0)
    assert found.ravel() == pytest.approx(felt[1:])


@pytest.mark.parametrize(
    ("role", "names"),
    [
        ("population", ["Population (000s)", "pop_10k", "residents", "常住人口"]),
        ("income", ["gdpPerCapita", "real_income_per_capita", "urban_income", "人均生产总值"]),
        ("economy", ["real_gdp", "GNI", "BIP", "pib"]),
        ("population", ["Einwohnerzahl", "Bevölkerung", "habitants"]),
        ("income", ["BIP je Einwohner", "PIB par habitant", "Haushaltseinkommen"]),
        ("price level", ["Verbraucherpreisindex", "IPC"]),
        ("fare", ["Fahrpreis", "tarif"]),
        ("other", ["Bevölkerungsdichte", "croissance du PIB", "Fahrgeldeinnahmen"]),
        ("price level", ["us_cpi", "RPI", "Consumer price index"]),
        ("fare", ["base_fare", "fare_per_trip", "票价"]),
        ("service", ["vehicle_km", "revenue_hours"]),
        (
            "other",
            ["population_density", "gdp_growth", "fare_revenue", "cost_per_vehicle_mile", "welfare", "popularity"],
        ),
    ],
)
def test_a_name_suggests_a_role(role, names):
    assert {role_of(name) for name in names} == {role}


@pytest.mark.parametrize(
    ("target", "measure"),
    [("riders", "quantity"), ("cars_per_1000", "quantity per head"), ("fare_revenue", "money"), ("base fare", "price")],
)
def test_a_targets_name_says_what_it_measures(target, measure):
    assert measure_of(Panel(*[np.zeros(0)] * 4, (), target_name=target)) == measure


def test_an_interval_far_ahead_widens_as_a_random_walk_does():
    rows = forecast_of(trained(yearly_riders(noise=0.05)), rounds=40).scenarios["baseline"]
    widths = np.log([row.upper / row.lower for row in rows])
    assert (np.diff(widths) > 0).all()
    assert np.diff(widths[15:] ** 2) == pytest.approx(np.diff(widths**2)[-1])


def stepped_fare(cut=False):
    """It is raised every fifth year, to where prices were the year before."""
    prices = 100 * walk(np.random.default_rng(2), 40, 0.025, 0.008)
    fare = (prices[np.maximum(np.arange(40) // 5 * 5 - 1, 0)] / 50).round(2)
    fare[22:25] *= 0.95 if cut else 1
    return {"year": list(range(1985, 2025)), "cpi": prices, "fare": fare}


def under_inflation(model, *rates):
    scenarios = {str(pct): {"cpi": {"growth_pct": pct}} for pct in rates}
    return forecast_of(model, rounds=10, scenarios=scenarios).scenarios.values()


@every_forecaster
def test_a_stepped_fare_catches_up_with_unusual_inflation(method):
    model = trained(stepped_fare(), method=method)
    calm, fast = under_inflation(model, 2, 8)
    found = np.log([high.value / low.value for low, high in zip(calm, fast, strict=True)])
    found /= np.log(1.08 / 1.02) * np.arange(1, 11)
    assert 0.45 < found[4] < found[9] < 1
    assert value_at(model, year=2029, cpi=fast[4].drivers["cpi"]) == pytest.approx(fast[4].value)


@pytest.mark.parametrize("cut", [False, True])
def test_an_interval_reaches_below_the_present_fare_only_if_the_fare_has_ever_fallen(cut):
    columns = stepped_fare(cut)
    (rows,) = under_inflation(trained(columns), 2)
    assert (min(row.lower for row in rows) < columns["fare"][-1]) == cut


def test_a_pool_finds_that_cars_scale_with_people_whatever_the_columns_are_called():
    model = trained(regions(names=("x1", "x2")), group="region")
    assert [each.role for each in model.card.elasticities] == ["other", "population"]
    assert after_growth(model, "x2", 20) == pytest.approx(1, abs=0.15)


def test_a_slow_driver_that_the_series_do_not_scale_with_is_no_population():
    columns = regions(names=("x1", "x2"))
    columns["x2"] = columns["x2"][18:] + columns["x2"][:18]
    assert {each.role for each in trained(columns, group="region").card.elasticities} == {"other"}


@pytest.mark.parametrize(("fare_spread", "least", "most"), [(0.002, 2, 20), (0.2, 1, 1.3)])
def test_an_interval_widens_as_far_as_a_moved_drivers_elasticity_is_in_doubt(fare_spread, least, most):
    columns = yearly_riders(fare_spread=fare_spread)
    model = trained(columns)
    plans = {str(factor): {"fare": {"values": [factor * columns["fare"][-1]]}} for factor in (1, 2)}
    held, doubled = (rows[-1] for rows in forecast_of(model, rounds=3, scenarios=plans).scenarios.values())
    assert least < np.log(doubled.upper / doubled.lower) / np.log(held.upper / held.lower) < most


def test_a_real_fare_is_not_expected_to_follow_prices():
    columns = stepped_fare()
    columns["real_fare"] = 2 * walk(np.random.default_rng(1), len(columns.pop("fare")), 0, 0.03)
    calm, fast = under_inflation(trained(columns), 2, 8)
    assert fast[-1].value == pytest.approx(calm[-1].value, rel=0.1)
