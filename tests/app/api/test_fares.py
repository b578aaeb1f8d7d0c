import json
from decimal import Decimal

import pytest

from tests.support.problems import refusal

ROUND = {"rule": {"weights": {"cpi": 0.5, "wage": 0.5}}, "fare": 8, "changes_pct": {"cpi": 20, "wage": 30}}


def test_hong_kong_2025_is_frozen_and_carried(http):
    body = {
        "rule": {"weights": {"cpi": 0.5, "wage": 0.5}, "constant_pct": -0.8, "trigger_pct": 1.5},
        "fare": 10,
        "changes_pct": {"cpi": 1.4, "wage": 3.1},
        "carried_pct": 1.91,
    }
    reply = http.post("/fare-adjustments", json=body).json()
    assert (reply["formula_pct"], reply["applied_pct"], reply["carried_pct"]) == (1.45, 0, 3.36)
    assert (reply["new_fare"], reply["limited_by"], reply["model"]) == (10, "trigger", None)


def test_every_digit_survives_both_ways(http):
    body = '{"rule": {"weights": {"cpi": 1}}, "fare": 100, "changes_pct": {"cpi": 0.10000000000000000001}}'
    reply = http.post("/fare-adjustments", content=body, headers={"Content-Type": "application/json"})
    assert json.loads(reply.text, parse_float=Decimal)["new_fare"] == Decimal("100.10000000000000000001")


def test_a_model_is_set_beside_the_formula(http, line):
    reply = http.post("/fare-adjustments", json=ROUND | {"model": line, "row": {"cpi": 1.0, "wage": 2.0}, "level": 0.9})
    check = reply.json()["model"]
    assert (reply.json()["new_fare"], check["model_id"], check["formula_inside_interval"]) == (10, line, False)
    assert (check["value"], check["gap"], check["gap_pct"]) == pytest.approx((9, -1, -10), abs=1e-3)


@pytest.mark.parametrize("change", [{"row": {"cpi": 1}}, {"level": 0.9}, {"changes_pct": {"cpi": 1}}, {"fare": "NaN"}])
def test_a_round_that_makes_no_sense_is_refused(http, change):
    assert refusal(http.post("/fare-adjustments", json=ROUND | change))[0] == 422
