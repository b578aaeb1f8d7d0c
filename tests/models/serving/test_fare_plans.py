import numpy as np
import pytest

from models.core.errors import InputError
from models.serving.fare_plans import FareReview, plan_fares
from tests.support.core import codes, forecast_of, trained
from tests.support.panels import long_table, months, riders_and_fares, walks

TABLE = riders_and_fares()
FARE = TABLE["fare"][-1]


def plan_of(model, **review):
    return plan_fares(model, FareReview.model_validate({"fare": "Fare", "changes_pct": [0, 10], **review}))


@pytest.fixture(scope="module", params=["auto", "pso-bp", "miv-ssa-bp"])
def model(request):
    return trained(TABLE, method=request.param)


def test_an_option_is_the_forecast_at_that_fare_summed_over_the_period(model):
    plan = plan_of(model, until=2026)
    held, raised = plan.options
    rows = forecast_of(model, until=2026, scenarios={"a": {"fare": {"values": [1.1 * FARE]}}}).scenarios["a"]
    assert (plan.start, plan.until, plan.current_fare, raised.fare) == pytest.approx((2024, 2026, FARE, 1.1 * FARE))
    assert raised.riders.value == pytest.approx(sum(row.value for row in rows))
    assert raised.revenue.value == pytest.approx(1.1 * FARE * raised.riders.value)
    assert raised.revenue_change.value == pytest.approx(raised.revenue.value - held.revenue.value)
    assert dict(held.riders_change) == {"value": 0, "lower": 0, "upper": 0}
    assert raised.riders_change.lower < raised.riders_change.value < raised.riders_change.upper < 0
    assert raised.revenue.lower < raised.revenue.value < raised.revenue.upper
    assert plan.elasticity.value == pytest.approx(-0.4, abs=0.15)
    assert plan.elasticity.source == "table"


def test_the_users_elasticity_replaces_the_models_and_the_target_has_a_known_solution(model):
    held = plan_of(model, rounds=2).options[0]
    plan = plan_of(model, rounds=2, elasticity=-0.5, revenue_target=1.1 * held.revenue.value)
    assert plan.options[1].riders.value == pytest.approx(held.riders.value * 1.1**-0.5)
    assert plan.solution.change_pct == pytest.approx(21)
    assert (plan.elasticity.value, plan.elasticity.source) == (-0.5, "request")
    assert plan.elasticity.upper == pytest.approx(-0.5 + 0.128, abs=0.001)


def test_where_riders_flee_a_rise_the_target_takes_a_cut(model):
    revenue = plan_of(model, rounds=1).options[0].revenue.value
    assert plan_of(model, rounds=1, elasticity=-2, revenue_target=1.25 * revenue).solution.change_pct == pytest.approx(
        -20
    )


def test_a_target_out_of_reach_is_said_to_be(model):
    revenue = plan_of(model, rounds=1).options[0].revenue.value
    assert plan_of(model, rounds=1, revenue_target=1.04 * revenue).solution.revenue.value == pytest.approx(
        1.04 * revenue
    )
    plan = plan_of(model, rounds=1, revenue_target=5 * revenue)
    assert plan.solution is None
    assert "target_out_of_reach" in codes(plan.warnings)


def test_each_mode_keeps_its_own_fare_and_their_total_is_not_counted_again():
    bus, rail = walks(2, 40)
    columns = long_table(months(40), "month", Bus=bus, Rail=rail, Total=bus + rail)
    columns["fare"] = np.outer([2, 3, 2.5], 1.05 ** (np.arange(40) // 12 - 3)).ravel()
    model = trained(columns, target="riders", group="mode")
    rows = forecast_of(model, until=2022, scenarios={"a": {"fare": {"hold": True}}}).scenarios["a"]
    riders = {
        mode: sum(row.value for row in rows if row.group == mode and row.time > "2022") for mode in ("Bus", "Rail")
    }
    plan = plan_of(model, start=2022, until=2022)
    assert (plan.start, plan.until) == ("2022-01-01", "2022-12-01")
    assert plan.options[0].riders.value == pytest.approx(riders["Bus"] + riders["Rail"])
    assert plan.options[0].revenue.value == pytest.approx(2 * riders["Bus"] + 3 * riders["Rail"])


def test_a_fare_that_never_changed_needs_the_users_elasticity():
    model = trained({**TABLE, "fare": [2.5] * 30}, target="riders")
    with pytest.raises(InputError, match="elasticity"):
        plan_of(model, rounds=1)
    assert plan_of(model, rounds=1, elasticity=-0.3).options[1].fare == 2.75


@pytest.mark.parametrize(
    ("review", "code"),
    [
        ({"start": 2023}, "until_in_history"),
        ({"start": 2030}, "until_in_history"),
        ({"fare": "price"}, "unknown_driver"),
        ({"drivers": {"fare": {"hold": True}}}, "bad_plan"),
    ],
)
def test_refusals(model, review, code):
    with pytest.raises(InputError) as refusal:
        plan_of(model, until=2025, **review)
    assert refusal.value.code == code


def test_a_fare_that_has_always_stepped_steps_on_the_date_given():
    fare = np.where(np.arange(42) < 20, 2, 2.5)
    model = trained({"month": months(42), "fare": fare, "riders": walks(1, 42)[0] / fare**0.3})
    rows = forecast_of(model, rounds=8, scenarios={"a": {"fare": {"values": {"2022-01": 3}}}}).scenarios["a"]
    assert [row.drivers["fare"] for row in rows] == [3 if row.time >= "2022" else 2.5 for row in rows]
    assert {row.drivers["fare"] for row in rows} == {2.5, 3}
