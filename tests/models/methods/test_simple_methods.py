import numpy as np
import pytest

from models.core.errors import InputError
from tests.support.core import codes, forecast_of, trained, value_at

UNEVEN = {"year": [2000, 2001, 2002, 2003, 2005], "y": [10, 11, 13, 14, 20]}


@pytest.mark.parametrize(("method", "expected"), [("naive", 20), ("drift", 26), ("last-change", 29)])
def test_straight_lines_divide_changes_by_the_time_elapsed(method, expected):
    assert value_at(trained(UNEVEN, method=method), year=2008) == pytest.approx(expected)


def test_linear_finds_a_plane_with_an_offset_for_each_group():
    x, z = np.random.default_rng(0).random((2, 20))
    columns = {"line": ["a", "b"] * 10, "x": x, "z": z, "y": 2 * x - 3 * z + [10, 20] * 10}
    model = trained(columns, method="linear", group="line")
    values = [value_at(model, line=line, x=1, z=1) for line in "abc"]
    assert values == pytest.approx([9, 19, 14])


def test_linear_with_no_drivers_is_a_trend():
    assert value_at(
        trained({"year": [2000, 2001, 2002, 2003, 2005], "y": [1, 3, 5, 7, 11]}, method="linear"), year=2010
    ) == pytest.approx(21)


def test_gm11_gives_the_textbook_answer():
    model = trained({"round": list(range(1, 8)), "y": [71.1, 72.4, 72.4, 72.1, 71.4, 72.0, 71.6]}, method="gm11")
    fitted = model.model.fitted
    assert (fitted.development[0], fitted.action[0]) == pytest.approx((0.00234379, 72.65727), rel=1e-5)
    assert value_at(model) == pytest.approx(71.39465, abs=1e-5)


def test_gm11_refuses_uneven_steps_and_warns_of_fast_growth():
    with pytest.raises(InputError, match="evenly spaced"):
        trained(UNEVEN, method="gm11")
    doubling = {"round": [1, 2, 3, 4, 5], "y": [1, 2, 4, 8, 16]}
    assert "gm11_ratio_test" in codes(trained(doubling, method="gm11").card.warnings)


@pytest.mark.parametrize("known", [{"saturation": 0.6}, {}])
def test_gompertz_recovers_its_own_curve(known):
    income, people, per_head = np.linspace(2, 40, 25), np.linspace(100, 130, 25), [0.02]
    for level in income[1:]:
        per_head.append(0.3 * 0.6 * np.exp(-5 * np.exp(-0.12 * level)) + 0.7 * per_head[-1])
    columns = {"year": list(range(1990, 2015)), "income": income, "people": people, "cars": people * per_head}
    model = trained(columns, method="gompertz", gompertz={"population": "people", **known})
    assert model.model.fitted.adjustment[0] == pytest.approx(0.3, rel=1e-3)
    assert value_at(model, year=2080, income=500, people=200) == pytest.approx(120, rel=1e-3)


RULE = {"weights": {"CPI": 1}, "constant_pct": -0.5, "trigger_pct": 1.5}
# The second round is under the trigger, so its 0.5% is carried into the third.
RISES, APPLIED = [4, 1, 3, 2, 5], [3.5, 0, 3, 1.5, 4.5]
ROUNDS = {
    "year": list(range(2010, 2016)),
    "cpi": 100 * np.cumprod([1, *(1 + np.array(RISES) / 100)]),
    "fare": 2 * np.cumprod([1, *(1 + np.array(APPLIED) / 100)]),
}


def test_a_contract_backtest_follows_the_real_rounds():
    lead_in = {"year": [2008, 2009], "cpi": [90, 95], "fare": [1.8, 1.9]}
    columns = {name: [*lead_in[name], *np.asarray(values).tolist()] for name, values in ROUNDS.items()}
    assert trained(columns, method="contract", rule=RULE, holdout=5).card.metrics.mape == pytest.approx(0, abs=1e-10)


def test_a_contract_carries_its_balance_along_a_scenario():
    model = trained(ROUNDS, method="contract", rule=RULE)
    plan = {"cpi": {"growth_pct": {"2016": 1, "2017": 3}}}
    rows = forecast_of(model, rounds=2, scenarios={"plan": plan}).scenarios["plan"]
    assert [row.value / ROUNDS["fare"][-1] for row in rows] == pytest.approx([1, 1.03])


def test_rates_of_change_are_not_mistaken_for_an_index():
    columns = {**ROUNDS, "cpi": [2, *RISES]}
    with pytest.raises(InputError, match="changes_pct"):
        trained(columns, method="contract", rule=RULE)
    model = trained(columns, method="contract", rule=RULE, indices="changes_pct")
    assert value_at(model, cpi=2.5) == pytest.approx(1.02 * ROUNDS["fare"][-1])


@pytest.mark.parametrize(
    ("times", "asked", "rounds"),
    [
        ([2000, 2003, 2005, 2010, 2014], 2021, 1),
        ([2010, 2011, 2012, 2013, 2014], 2017, 3),
        (["2020-06-28", "2021-06-27", "2022-06-26", "2023-06-25", "2024-06-29"], "2025-07-06", 1),
    ],
)
def test_a_contract_is_applied_once_for_each_round(times, asked, rounds):
    columns = {"when": times, "cpi": [4] * 5, "fare": 2 * 1.05 ** np.arange(5)}
    rule = {"weights": {"cpi": 1}, "constant_pct": 1}
    model = trained(columns, time="when", method="contract", rule=rule, indices="changes_pct")
    assert value_at(model, when=asked, cpi=4) == pytest.approx(2 * 1.05 ** (4 + rounds))
    assert model.card.evaluations[0].projected_drivers.mape == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("cpi", [[100, 101, 102, 103, 104, 105], [100, 1, 100, 1, 100, 1]])
def test_a_contract_takes_an_index_however_steady_or_wild(cpi):
    columns = {**ROUNDS, "cpi": cpi, "fare": cpi}
    model = trained(columns, method="contract", rule={"weights": {"cpi": 1}}, indices="levels")
    assert value_at(model, cpi=110) == pytest.approx(110)


def test_a_ceiling_is_the_level_that_gompertz_approaches():
    years = np.arange(12)
    columns = {"year": 2000 + years, "cars": 800 * np.exp(-4 * np.exp(-0.08 * years))}
    model = trained(columns, method="gompertz", ceiling=500)
    assert value_at(model, year=2400) == pytest.approx(500, rel=1e-3)
    assert value_at(model, year=2050) < 499
    assert "saturation_fitted" not in codes(model.card.warnings)
