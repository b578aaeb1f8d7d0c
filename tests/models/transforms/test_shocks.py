import numpy as np
import pytest

from benchmarks.shapes import SHAPES, coverage
from tests.support.core import codes, forecast_of, trained
from tests.support.shapes import METHODS, NEXT, days, found, from_row, months, rows_of, steady, values_of


@pytest.mark.parametrize("spec", METHODS)
@pytest.mark.parametrize("factor", [10, 0.35, 0])
def test_a_wild_last_row_is_named_and_the_interval_holds_both_outcomes(factor, spec):
    model = trained(steady(from_row(20, factor)), **spec)
    answer = model.predict_rows([{"price": 1.0}] if model.card.features else [{}])
    assert answer.value[0] == pytest.approx(NEXT, rel=0.03)
    assert answer.lower[0] <= min(NEXT, NEXT * factor)
    assert answer.upper[0] > max(NEXT, NEXT * factor * 0.99)
    for warnings in (answer.warnings, forecast_of(model, rounds=3).warnings, model.card.warnings):
        (named,) = [each.message for each in warnings if each.code == "suspect_last_row"]
        assert "2020" in named


def test_a_modest_last_jump_is_taken_as_a_step():
    (row,) = rows_of(trained(steady(from_row(20, 1.2))), rounds=1)
    assert row.value == pytest.approx(1.2 * NEXT, rel=0.03)
    assert row.lower < NEXT


def test_naive_stays_the_last_value_and_still_warns():
    columns = steady(from_row(20, 10))
    answer = forecast_of(trained(columns, method="naive"), rounds=1)
    assert answer.scenarios["baseline"][0].value == pytest.approx(columns["riders"][-1])
    assert answer.scenarios["baseline"][0].lower < NEXT
    assert "suspect_last_row" in codes(answer.warnings)


@pytest.mark.parametrize("spec", METHODS)
@pytest.mark.parametrize(
    ("factors", "shock"),
    [
        (from_row(17, 10, 1), ("outlier", 2017, 2017, True)),
        (from_row(17, 0.7), ("step", 2017, 2017, True)),
        (from_row(14, 0.3, 0.5, 0.8, 1), ("collapse", 2014, 2016, True)),
        (from_row(14, 0.3, 0.5, 0.8), ("collapse", 2014, 2015, True)),
    ],
)
def test_a_settled_shock_stays_out_of_the_trend_and_the_interval(factors, shock, spec):
    model = trained(steady(factors), **spec)
    last = rows_of(model, rounds=5)[-1]
    assert found(model) == [shock]
    assert last.value == pytest.approx(NEXT * 1.03**4 * factors[-1], rel=0.07)
    assert last.upper / last.lower < 1.25


@pytest.mark.parametrize("spec", METHODS)
def test_a_rebound_levels_off_at_the_old_path(spec):
    model = trained(steady(from_row(17, 0.3, 0.42, 0.66, 0.8)), **spec)
    values = values_of(model, rounds=8)
    assert found(model) == [("collapse", 2017, 2020, False)]
    assert 0.83 < values[0] / NEXT < 0.95
    assert 0.85 < values[-1] / (NEXT * 1.03**7) < 1.02
    assert "recovery_uncertain" in codes(forecast_of(model, rounds=1).warnings)


def test_a_fare_that_moves_in_steps_keeps_its_latest():
    fares = np.repeat([1, 1.25, 1.5, 2, 2.25, 2.9], [4, 4, 4, 4, 4, 1])
    model = trained({"year": steady()["year"], "fare": fares})
    assert model.card.shocks == []
    assert values_of(model, rounds=1)[0] == pytest.approx(2.9, rel=0.05)


def test_a_fall_that_a_driver_explains_is_evidence_and_no_shock():
    fare = from_row(18, 1.5)
    model = trained(steady(fare**-0.5, fare=fare), features=["fare"])
    assert model.card.shocks == []


def test_a_lockdown_does_not_set_an_elasticity():
    def response(factors):
        income = np.exp(np.random.default_rng(3).normal(0.02, 0.03, 21).cumsum()) * from_row(15, 0.93, 0.97, 1)
        model = trained(steady(income**0.6 * factors, income=income), features=["income"])
        low, high = (values_of(model, {"income": {"growth_pct": rate}}, rounds=1)[0] for rate in (0, 10))
        return np.log(high / low) / np.log(1.1)

    assert response(from_row(15, 0.3, 0.6, 1)) == pytest.approx(response(1.0), abs=0.15)


def test_only_the_series_that_are_asked_for_bring_their_doubts():
    pair = steady(), steady(from_row(20, 0.1), seed=2)
    columns = {name: np.concatenate([each[name] for each in pair]) for name in pair[0]}
    model = trained({"line": ["A"] * 21 + ["B"] * 21, **columns}, group="line", features=[])
    assert forecast_of(model, rounds=3, groups=["A"]).warnings == []
    (warning,) = forecast_of(model, rounds=3).warnings
    assert "2020 lies 90% below its earlier path in B" in warning.message


@pytest.mark.parametrize("spec", METHODS[:2])
@pytest.mark.parametrize(("times", "cycle"), [(months(72), 12), (days(200), 7)])
def test_a_part_period_at_the_end_of_a_seasonal_table_passes(times, cycle, spec):
    steps = np.arange(len(times) + 1)
    truth = 1000 * np.exp(0.2 * np.sin(2 * np.pi * steps / cycle))
    riders = (truth * np.random.default_rng(0).normal(1, 0.01, len(steps)))[:-1]
    riders[-1] *= 0.3
    model = trained({"date": times, "riders": riders}, **spec)
    (row,) = rows_of(model, rounds=1)
    assert found(model) == [("outlier", times[-1], times[-1], False)]
    assert row.value == pytest.approx(truth[-1], rel=0.04)
    assert row.lower < 0.31 * truth[-1]


@pytest.mark.parametrize("spec", METHODS[:2])
def test_a_long_recovery_leaves_intervals_of_the_datas_size(spec):
    steps = np.arange(900)
    gaps = np.where(steps >= 170, -1.8 * 0.5 ** ((steps - 170) / 600), 0)
    riders = 1000 * np.exp(gaps + 0.2 * np.sin(2 * np.pi * steps / 7) + np.random.default_rng(0).normal(0, 0.06, 900))
    last = rows_of(trained({"date": days(900), "riders": riders}, **spec), rounds=365)[-1]
    assert 100 < last.lower < last.upper < 1.25 * riders.max()


def test_a_step_that_has_held_for_months_of_days_is_settled():
    riders = np.random.default_rng(0).normal(1000, 20, 500) * np.where(np.arange(500) >= 300, 0.68, 1)
    assert found(trained({"date": days(500), "riders": riders}, method="naive")) == [
        ("step", *[days(301)[-1]] * 2, True)
    ]


def test_a_week_of_days_is_enough_to_follow_a_jump():
    model = trained({"date": days(8), "riders": [100, 101, 99, 100, 102, 100, 101, 10]}, method="naive")
    assert found(model) == [("outlier", days(8)[-1], days(8)[-1], False)]


def test_ordinary_series_seldom_have_shocks_or_warnings():
    models = [trained(steady(seed=seed), features=[]) for seed in range(12)]
    assert not any(model.card.shocks for model in models)
    assert sum(bool(forecast_of(model, rounds=5).warnings) for model in models) <= 1


def test_a_preset_takes_the_rows_as_they_stand():
    model = trained(steady(from_row(20, 10)), preset="car-ownership-paper", swarm={"iterations": 2})
    assert (model.model.transforms, model.card.shocks) == ([], [])


@pytest.mark.parametrize("shape", ["step", "recovering", "noise"])
def test_intervals_hold_about_as_often_as_they_say(shape):
    held, _ = coverage(SHAPES[shape], series=30)
    assert 0.62 < held.mean() < 0.95
