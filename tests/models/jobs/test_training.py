from typing import get_args

import numpy as np
import pytest

from models.serving.importing import import_model
from models.spec import MethodName
from models.stored.model import dump_model
from tests.support.core import codes, growing_series, trained, value_at

SERIES = growing_series(years=16)
NEXT = {"year": 2018, "income": 1.1 * SERIES["income"][-1], "noise": SERIES["noise"][-1]}


def held_out(model):
    return [row.predicted for row in model.model.backtests["holdout"]]


@pytest.mark.parametrize("method", get_args(MethodName))
def test_every_method_trains_exports_and_serves(method):
    rule = {"rule": {"weights": {"income": 0.7}}} if method == "contract" else {}
    model = trained(SERIES, method=method, **rule)
    answer = model.predict_rows([NEXT])
    assert answer.lower[0] < answer.value[0] < answer.upper[0]
    assert answer.value[0] == pytest.approx(SERIES["cars"][-1] * 1.1**0.7, rel=0.25)
    assert set(model.card.evaluations[0].baselines) == {"naive", "drift", "last-change", "linear"}
    assert dump_model(import_model(dump_model(model.model))) == dump_model(model.model)


@pytest.mark.parametrize(
    "spec",
    [
        {},
        {"method": "miv-ssa-bp", "network": {"hidden": "search"}, "swarm": {"iterations": 3}},
        {"preset": "subway-fare-paper", "swarm": {"iterations": 3}},
        {"method": "miv-svr"},
        {"time": None},
    ],
)
def test_a_held_out_target_reaches_no_fit_screening_or_sizing(spec):
    factor = 1.02 if "time" in spec else 100  # without time, a wild row is neither fitted nor scored
    spoilt = {**SERIES, "cars": SERIES["cars"] * [*[1] * 15, factor]}
    clean, changed = (trained(columns, holdout=4, **spec) for columns in (SERIES, spoilt))
    assert held_out(clean) == held_out(changed)
    assert clean.card.evaluations[0].fits == changed.card.evaluations[0].fits
    assert clean.card.metrics != changed.card.metrics


def test_the_score_with_projected_drivers_never_sees_the_true_ones():
    spoilt = {**SERIES, "income": SERIES["income"] * ([1] * 12 + [10] * 4)}
    clean, changed = (trained(columns, holdout=4).card.evaluations[0] for columns in (SERIES, spoilt))
    assert clean.projected_drivers == changed.projected_drivers
    assert clean.true_drivers != changed.true_drivers


def test_the_served_model_is_refitted_on_the_held_out_rows():
    assert value_at(trained(SERIES, method="naive", holdout=5)) == SERIES["cars"][-1]


@pytest.mark.parametrize("spec", [{}, {"time": None, "features": ["income", "noise"]}, {"method": "miv-pso-bp"}])
def test_a_cards_spec_repeats_the_model_whatever_the_row_order(spec):
    first = trained(SERIES, seed=7, **spec)
    order = np.random.default_rng(0).permutation(16)
    again = trained({name: np.array(values)[order] for name, values in SERIES.items()}, **first.card.spec)
    assert value_at(again, **NEXT) == value_at(first, **NEXT)
    assert again.card.metrics == first.card.metrics


def test_units_change_nothing():
    rescaled = {**SERIES, "income": SERIES["income"] * 1024, "cars": SERIES["cars"] / 4096}
    plain = trained(SERIES).predict_rows([NEXT])
    other = trained(rescaled).predict_rows([{**NEXT, "income": NEXT["income"] * 1024}])
    assert [4096 * other.value[0], 4096 * other.upper[0]] == pytest.approx([plain.value[0], plain.upper[0]], rel=1e-4)


@pytest.mark.parametrize("method", ["miv-ssa-bp", "miv-svr", "miv-linear"])
def test_screening_keeps_the_planted_drivers_with_their_signs(method):
    columns = dict(zip("abcde", np.random.default_rng(1).uniform(1, 2, (5, 80)), strict=True))
    card = trained({**columns, "y": 10 + 3 * columns["b"] - 2 * columns["d"]}, method=method).card
    assert card.features == ["b", "d"]
    assert [(each.driver, each.miv > 0, each.kept_share) for each in card.impacts[:2]] == [
        ("b", True, 1),
        ("d", False, 1),
    ]


def test_screening_a_model_of_changes_keeps_the_planted_driver():
    assert trained(growing_series(years=30), method="miv-ssa-bp").card.features == ["income"]


def test_a_winning_baseline_is_named():
    warnings = trained({"year": list(range(2000, 2010)), "y": list(range(10, 30, 2))}, method="naive").card.warnings
    assert any(warning.code == "baseline_wins" and "0.00%" in warning.message for warning in warnings)


def test_a_break_is_named():
    broken = {**SERIES, "cars": SERIES["cars"] * ([1] * 9 + [0.5] * 7)}
    assert any("cars in 2009" in warning.message for warning in trained(broken, method="drift").card.warnings)


@pytest.mark.parametrize("method", ["auto", "pso-bp"])
@pytest.mark.parametrize(
    ("years", "target", "expected"),
    [
        (range(2000, 2010), [5.0] * 10, 5),
        (range(2000, 2010), [0.0] * 10, 0),
        (range(2000, 2010), np.arange(4.0, -6, -1), -6),
        ([2000, 2001, 2002, 2006, 2009], [100.0, 102, 104, 112, 118], 120),
    ],
)
def test_awkward_targets(method, years, target, expected):
    model = trained({"year": list(years), "y": target}, method=method)
    assert value_at(model, year=2010) == pytest.approx(expected, abs=0.6)


def test_groups_of_two_rows_train_with_assumed_intervals():
    columns = {"line": list("aabbcc"), "year": [2000, 2001] * 3, "y": [10, 11, 20, 21, 30, 34]}
    model = trained(columns, group="line")
    answer = model.predict_rows([{"line": "b"}])
    assert model.card.metrics.mape is None
    assert answer.lower[0] < answer.value[0] < answer.upper[0]
    assert "short_table" in codes(model.card.warnings)
    assert "interval_assumed" in codes(answer.warnings)
