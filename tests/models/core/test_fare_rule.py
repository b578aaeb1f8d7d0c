from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.core.errors import InputError
from models.core.fare_rule import FareRound, adjust_fare

MTR = {"weights": {"cpi": 0.5, "wage": 0.5}, "constant_pct": -0.8, "trigger_pct": 1.5}


def adjust(rule, changes_pct, fare=10, **more):
    return adjust_fare(FareRound.model_validate({"rule": rule, "fare": fare, "changes_pct": changes_pct, **more}))


def test_mtr_2025_is_frozen_under_the_trigger_and_carried():
    outcome = adjust(MTR, {"CPI": 1.4, "wage": 3.1}, carried_pct=1.91)
    assert [term.contribution_pct for term in outcome.terms] == [Decimal("0.7"), Decimal("1.55")]
    assert (outcome.formula_pct, outcome.applied_pct, outcome.carried_pct) == (Decimal("1.45"), 0, Decimal("3.36"))
    assert (outcome.new_fare, outcome.limited_by) == (10, "trigger")


def test_a_balance_that_counts_toward_the_trigger_trips_it():
    outcome = adjust({**MTR, "carried_counts_toward_trigger": True}, {"cpi": 1.4, "wage": 3.1}, carried_pct=1.91)
    assert (outcome.applied_pct, outcome.carried_pct, outcome.new_fare) == (Decimal("3.36"), 0, Decimal("10.336"))


def test_mtr_2024_carries_what_the_cap_holds_back():
    outcome = adjust(MTR, {"cpi": 2.4, "wage": 5.6}, cap_pct=3.09)
    assert (outcome.formula_pct, outcome.applied_pct, outcome.carried_pct) == tuple(
        map(Decimal, ("3.2", "3.09", "0.11"))
    )


def test_singapore_2023_adds_the_balance_and_carries_what_is_not_granted():
    outcome = adjust({"weights": {"index": 1}}, {"index": 12.0}, carried_pct=10.6, granted_pct=7.0)
    assert (outcome.allowed_pct, outcome.applied_pct, outcome.carried_pct) == (Decimal("22.6"), 7, Decimal("15.6"))


def test_uk_rail_fares_can_fall_and_a_floor_carries_the_fall():
    rule = {"weights": {"rpi": 1}, "constant_pct": 1}
    assert adjust(rule, {"rpi": -1.4}).new_fare == Decimal("9.96")
    assert adjust(rule, {"rpi": -1.4}, floor_pct=0).carried_pct == Decimal("-0.4")


@pytest.mark.parametrize(("change", "fare"), [(2.5, "2.1"), (2.4, "2.0")])
def test_rounding_takes_halves_upward(change, fare):
    assert adjust({"weights": {"cpi": 1}, "round_to": 0.1}, {"cpi": change}, fare=2).new_fare == Decimal(fare)


@pytest.mark.parametrize(
    ("changes", "more", "code"),
    [
        ({"cpi": 3}, {}, "index_mismatch"),
        ({"cpi": 3, "wage": 3, "fuel": 1}, {}, "index_mismatch"),
        ({"cpi": 3, "wage": 3}, {"granted_pct": 9}, "granted_above_allowed"),
        ({"cpi": -150, "wage": -150}, {}, "fare_not_positive"),
    ],
)
def test_refusals(changes, more, code):
    with pytest.raises(InputError) as refusal:
        adjust(MTR, changes, **more)
    assert refusal.value.code == code


@settings(derandomize=True, max_examples=100, deadline=None)
@given(*[st.decimals(-20, 20, places=2)] * 4)
def test_nothing_of_the_entitlement_is_lost(cpi, wage, carried, cap):
    outcome = adjust(MTR, {"cpi": cpi, "wage": wage}, carried_pct=carried, cap_pct=cap)
    assert outcome.applied_pct + outcome.carried_pct == (cpi + wage) / 2 - Decimal("0.8") + carried
    assert outcome.applied_pct <= cap


def test_a_change_left_over_from_binary_arithmetic_is_taken():
    fare_round = FareRound(rule={"weights": {"cpi": 1}}, fare=2, changes_pct={"cpi": 0.1 + 0.2 - 0.3})
    assert float(adjust_fare(fare_round).new_fare) == 2


QUARTERS = {"weights": {"cpi": 1}, "round_to": 0.25}


@pytest.mark.parametrize(
    ("fare", "cpi", "limits", "new_fare", "applied", "limited_by"),
    [
        (2.75, 8, {"cap_pct": 5}, "2.75", 0, "cap"),
        (2.75, 4.8, {"cap_pct": 5}, "2.75", 0, "cap"),
        (2.5, 18, {"granted_pct": 16}, "2.75", 10, "granted"),
        (2.5, 1, {"floor_pct": 2}, "2.75", 10, "floor"),
        (2.5, -8, {"floor_pct": -6}, "2.5", 0, "floor"),
        (2.5, 6, {}, "2.75", 10, None),
        (2.1, 1, {}, "2.1", 0, None),
    ],
)
def test_limits_hold_after_rounding_and_the_balance_takes_the_rest(fare, cpi, limits, new_fare, applied, limited_by):
    outcome = adjust(QUARTERS, {"cpi": cpi}, fare=fare, **limits)
    assert (outcome.new_fare, outcome.applied_pct, outcome.limited_by) == (Decimal(new_fare), applied, limited_by)
    assert outcome.carried_pct == Decimal(str(cpi)) - applied


def test_limits_with_no_multiple_between_them_are_refused():
    with pytest.raises(InputError, match=r"2\.75 and 3\.00"):
        adjust(QUARTERS, {"cpi": 4}, fare=2.75, floor_pct=2, cap_pct=5)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.decimals(1, 9, places=2), st.decimals(-30, 30, places=1), *[st.decimals(0, 20, places=1)] * 2)
def test_the_reported_change_is_the_real_one_and_within_the_limits(fare, cpi, cap, fall):
    outcome = adjust(QUARTERS, {"cpi": cpi}, fare=fare, cap_pct=cap, floor_pct=-fall)
    assert outcome.applied_pct == pytest.approx(100 * (outcome.new_fare / fare - 1), abs=Decimal("1e-11"))
    assert -fall <= outcome.applied_pct <= cap
    assert outcome.applied_pct + outcome.carried_pct == cpi
    assert outcome.new_fare == fare or outcome.new_fare % Decimal("0.25") == 0
