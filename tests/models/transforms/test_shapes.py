"""Noise, counts, launches and bounds."""

import numpy as np
import pytest

from app.tables.reading import read_file
from models.jobs.plan import validate
from models.spec import Spec
from tests.support.core import codes, forecast_of, planned, trained
from tests.support.shapes import METHODS, NEXT, YEARS, from_row, months, rows_of, steady, values_of


def with_riders(values):
    return {name: column[: len(values)] for name, column in steady().items()} | {"riders": values}


@pytest.mark.parametrize("spec", METHODS)
def test_noise_is_forecast_at_its_mean_with_an_interval_that_does_not_grow(spec):
    noise = np.append(np.random.default_rng(4).normal(500, 30, 20), 560)
    first, *_, last = rows_of(trained(with_riders(noise), **spec), rounds=10)
    assert (first.value, last.value) == pytest.approx((noise.mean(), noise.mean()), abs=10)
    assert (first.upper - first.lower, last.upper - last.lower) == pytest.approx([2.6 * noise.std()] * 2, rel=0.25)


@pytest.mark.parametrize("spec", METHODS[:2])
@pytest.mark.parametrize("idle", [0, 0.001])
def test_many_zeros_give_bounds_of_the_datas_size(idle, spec):
    random = np.random.default_rng(0)
    riders = np.where(random.random(48) < 0.3, random.uniform(200, 450, 48), idle)
    for row in rows_of(trained({"month": months(48), "riders": riders}, **spec), rounds=12):
        assert row.lower <= idle
        assert row.value == pytest.approx(riders.mean(), rel=0.3)
        assert 200 < row.upper < 600


@pytest.mark.parametrize("spec", METHODS)
def test_zeros_before_a_launch_are_no_trend(spec):
    model = trained(steady(1 - from_row(9, 0)), **spec)
    (row,) = rows_of(model, rounds=1)
    assert "zeros_before_launch" in codes(model.card.warnings)
    assert (row.lower, row.upper) == pytest.approx((NEXT, NEXT), rel=0.05)


@pytest.mark.parametrize("spec", [*METHODS, {"method": "gm11"}])
def test_a_new_line_with_one_row_follows_its_pool(spec):
    pool = steady(), steady(seed=2), {"year": [2020], "price": [1.0], "riders": [40.0]}
    columns = {name: np.concatenate([each[name] for each in pool]) for name in pool[0]}
    model = trained({"line": ["A"] * 21 + ["B"] * 21 + ["new"], **columns}, group="line", **spec)
    answer = forecast_of(model, rounds=2, groups=["new"])
    assert [row.value for row in answer.scenarios["baseline"]] == pytest.approx([41.2, 42.4], rel=0.01)
    assert "short_groups" in codes(answer.warnings)


@pytest.mark.parametrize("spec", METHODS[:2])
def test_it_borrows_the_pools_season_too(spec):
    season = 1 + 0.25 * np.sin(np.arange(60) * np.pi / 6)
    old = 1000 * season[:48] * np.random.default_rng(0).normal(1, 0.01, (2, 48))
    columns = {"line": ["A"] * 48 + ["B"] * 48 + ["new"], "month": months(48) * 2 + months(48)[-1:]}
    model = trained(columns | {"riders": np.append(old, 700 * season[47])}, group="line", **spec)
    assert values_of(model, rounds=12, groups=["new"]) == pytest.approx(700 * season[48:], rel=0.04)


@pytest.mark.parametrize("spec", METHODS)
def test_a_floor_lets_a_fall_through_zero(spec):
    model = trained(with_riders(np.arange(115.0, 0, -10)), floor=-1000, **spec)
    assert values_of(model, rounds=2) == pytest.approx([-5, -15], abs=2)


@pytest.mark.parametrize("spec", METHODS)
@pytest.mark.parametrize("bound", [{"ceiling": 200}, {"floor": 50}])
def test_a_bound_bends_the_path_and_its_interval(bound, spec):
    columns, sign, limit = steady(), 1 if "ceiling" in bound else -1, next(iter(bound.values()))
    rows = rows_of(trained(columns | {"riders": 100 * (columns["riders"] / 100) ** sign}, **bound, **spec), rounds=8)
    room = sign * (limit - np.array([(row.value, row.upper if sign > 0 else row.lower) for row in rows]))
    assert (room > 0).all()
    assert (np.diff(room, axis=0) < 0).all()
    assert -np.diff(room[:, 0])[-1] < -np.diff(room[:, 0])[0] * 0.7


@pytest.mark.parametrize(
    ("name", "top", "ceiling"),
    [
        ("ev_share", 0.98, 1),
        ("EV share (%)", 98, 100),
        ("share_pct", 0.98, 100),
        ("modeShare", 98, 100),
        ("fare", 0.9, None),
        ("growth_pct", 9, None),
        ("riders, % of 2019", 98, None),
        ("bike share trips", 98, None),
        ("share", 120, None),
    ],
)
def test_a_share_has_its_ceiling(name, top, ceiling):
    assert planned({"year": YEARS, name: np.linspace(0.4, 1, 21) * top}).recipe.ceiling == ceiling


def test_a_bound_that_the_last_row_breaks_is_questioned():
    assert "history_beyond_bounds" in codes(planned(steady(), ceiling=150).warnings)
    assert "history_beyond_bounds" not in codes(planned(steady(), ceiling=200, floor=120).warnings)


def test_so_has_a_column_whose_cells_carry_a_percent_sign():
    lines = [f"{2000 + row},{40 + 5.8 * row:.1f}%" for row in range(11)]
    table = read_file("\n".join(["year,electric", *lines]).encode()).table
    plan = validate(table, Spec(target="electric"))
    assert (plan.recipe.ceiling, "share_ceiling" in codes(plan.warnings)) == (100, True)


def test_a_share_stays_under_its_ceiling_unless_told_otherwise():
    columns = {"year": YEARS, "share": np.linspace(40, 98, 21)}
    model = trained(columns)
    assert model.card.shocks == []
    assert all(98 < row.value < row.upper < 100 for row in rows_of(model, rounds=10))
    assert values_of(trained(columns, ceiling=None), rounds=2)[-1] > 100


@pytest.mark.parametrize("times", [{"year": YEARS * 2}, {"month": months(21) * 2}])
def test_a_line_that_never_ran_is_exactly_zero(times):
    riders = np.append(steady()["riders"], np.zeros(21))
    model = trained({"line": ["A"] * 21 + ["Z"] * 21, **times, "riders": riders}, group="line")
    answer = forecast_of(model, rounds=1, totals=True)
    (running, idle), (total,) = answer.scenarios["baseline"], answer.totals["baseline"]
    assert (idle.lower, idle.value, idle.upper) == (0, 0, 0)
    assert total.upper == pytest.approx(running.upper, rel=0.01)
