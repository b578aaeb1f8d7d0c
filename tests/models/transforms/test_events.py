import numpy as np
import pytest

from models.core.errors import InputError
from models.serving.importing import import_model
from models.stored.model import dump_model
from tests.support.core import planned, trained, value_at
from tests.support.shapes import METHODS, NEXT, YEARS, days, from_row, months, rows_of, steady, values_of


def refusal(action):
    with pytest.raises(InputError) as caught:
        action()
    return caught.value.code


@pytest.mark.parametrize("spec", METHODS)
def test_a_flag_has_no_momentum_and_is_never_screened_out(spec):
    model = trained(
        steady(from_row(20, 0.4), covid=from_row(20, 0) == 0) | {"covid": [0] * 20 + [1]}, target="riders", **spec
    )
    assert "covid" in model.card.features
    assert model.card.shocks == []
    for scenario in ({"covid": {"hold": True}}, {}):
        assert values_of(model, scenario, rounds=3) == pytest.approx(0.4 * NEXT * 1.03 ** np.arange(3), rel=0.04)
    lifted = rows_of(model, {"covid": {"values": {"2023": 0}}}, rounds=3)
    assert [row.drivers["covid"] for row in lifted] == [1, 1, 0]
    assert lifted[-1].value == pytest.approx(NEXT * 1.03**2, rel=0.04)


@pytest.mark.parametrize("spec", METHODS)
def test_a_size_is_learnt_repeated_or_stated(spec):
    events = [
        {"name": "strike", "start": 2010, "end": 2010},
        {"name": "new line", "start": 2016},
        {"name": "works", "start": 2022, "end": 2022, "effect_pct": -10},
    ]
    model = trained(steady(from_row(10, 0.7, 1) * from_row(16, 1.25)), events=events, **spec)
    import_model(dump_model(model.model))
    sizes = {event.name: event.effect_pct for event in model.card.events}
    assert sizes == pytest.approx({"strike": -30, "new line": 25, "works": -10}, abs=3)
    base = values_of(model, rounds=3)
    assert base == pytest.approx(1.25 * NEXT * np.array([1, 0.9 * 1.03, 1.03**2]), rel=0.03)

    def ratios(name, **event):
        return values_of(model, {name: {"event": event}}, rounds=3) / base

    assert ratios("Strike", start=2021, end=2021) == pytest.approx([1 + sizes["strike"] / 100, 1, 1], abs=1e-3)
    assert ratios("new line", start=2023) == pytest.approx([1, 1, 1 + sizes["new line"] / 100], abs=1e-3)
    assert ratios("quota", start=2022, effect_pct=-20) == pytest.approx([1, 0.8, 0.8])
    assert ratios("works", start=2023, end=2023) == pytest.approx([1, 1 / 0.9, 0.9])


def test_an_event_touches_only_its_groups():
    pair = steady(from_row(15, 1.5)), steady(seed=2)
    columns = {"line": ["A"] * 21 + ["B"] * 21} | {
        name: np.concatenate([each[name] for each in pair]) for name in pair[0]
    }
    model = trained(columns, group="line", events=[{"name": "extension", "start": 2015, "groups": ["a"]}])
    assert (model.card.events[0].groups, model.card.shocks) == (["A"], [])
    assert values_of(model, rounds=1) == pytest.approx([1.5 * NEXT, NEXT], rel=0.03)
    again = values_of(model, {"extension": {"event": {"start": 2021}}}, rounds=1)
    assert again == pytest.approx([1.5**2 * NEXT, NEXT], rel=0.04)


@pytest.mark.parametrize("spec", METHODS[:2])
@pytest.mark.parametrize("as_driver", [False, True])
def test_a_repeat_of_an_uneven_lockdown_costs_what_it_did(as_driver, spec):
    """It ends with riders still far down, which must not make it look milder."""
    steps, factors = np.arange(108), np.ones(108)
    factors[62:74] = [0.55, 0.12, 0.14, 0.2, 0.24, 0.25, 0.26, 0.26, 0.23, 0.21, 0.22, 0.24]
    factors[74:] = 1 - 0.6 * 0.95 ** np.arange(34)
    riders = (
        1000 * np.exp(0.1 * np.sin(2 * np.pi * steps / 12)) * np.random.default_rng(0).normal(factors, 0.01 * factors)
    )
    given = {"events": [{"name": "pandemic", "start": "2020-03", "end": "2021-02"}]}
    flag = {"pandemic": ((steps >= 62) & (steps < 74)).astype(int)} if as_driver else {}
    model = trained({"month": months(108), **flag, "riders": riders}, **spec, **({} if as_driver else given))
    again = values_of(model, {"pandemic": {"event": {"start": 2024, "end": 2024}}}, rounds=12)
    assert again.sum() / values_of(model, rounds=12).sum() == pytest.approx(factors[62:74].mean(), abs=0.02)


def test_an_uneven_event_that_has_only_just_ended_may_linger():
    model = trained(steady(from_row(18, 0.3, 0.5, 0.6)), events=[{"name": "lockdown", "start": 2018, "end": 2020}])
    (row,) = rows_of(model, rounds=1)
    assert row.value == pytest.approx(NEXT, rel=0.04)
    assert row.lower < 0.75 * NEXT


def test_a_stray_zero_does_not_blow_an_effect_up():
    flag = np.resize([0, 1, 1], 21)
    model = trained(steady(from_row(10, 0, 1) * (1 + 0.2 * flag), works=flag), features=["works"])
    assert values_of(model, {"works": {"values": [0]}}, rounds=1)[0] == pytest.approx(NEXT, rel=0.1)


@pytest.mark.parametrize(
    ("start", "end", "factor"),
    [("2018-07-10", "2018-07-12", 0.911), ("2018-07", "2018-07", 0.1), ("2018-07-01", "2018-07-01", 0.1)],
)
def test_a_scenarios_strike_takes_its_own_days_and_groups(start, end, factor):
    columns = {"line": ["A"] * 42 + ["B"] * 42, "month": months(42) * 2, "riders": [1000.0] * 84}
    strike = {"start": start, "end": end, "effect_pct": -90, "groups": ["B"]}
    values = values_of(trained(columns, group="line", method="naive"), {"strike": {"event": strike}}, rounds=1)
    assert values == pytest.approx([1000, 1000 * factor], rel=1e-3)


def test_a_strike_that_stops_everything():
    model = trained(steady(from_row(18, 0, 1)), events=[{"name": "strike", "start": 2018, "end": 2018}])
    assert model.card.events[0].effect_pct == -100
    assert values_of(model, rounds=1)[0] == pytest.approx(NEXT, rel=0.03)
    (again,) = rows_of(model, {"strike": {"event": {"start": 2021, "end": 2021}}}, rounds=1)
    assert (again.lower, again.value, again.upper) == (0, 0, 0)


@pytest.mark.parametrize("spec", [*METHODS, {"ceiling": 400}])
def test_a_stated_closure_leaves_exactly_nothing(spec):
    closure = {"start": 2022, "end": 2022, "effect_pct": -100}
    declared = trained(steady(), events=[{"name": "works", **closure}], **spec)
    planned_rows = rows_of(trained(steady(), **spec), {"works": {"event": closure}}, rounds=3, explain=True)
    for before, closed, after in (rows_of(declared, rounds=3), planned_rows):
        assert (closed.lower, closed.value, closed.upper) == (0, 0, 0)
        assert min(before.lower, after.lower) > 0.9 * NEXT
    assert value_at(declared, year=2022, price=1) == 0


def test_an_event_of_a_sum_reaches_its_parts():
    bus, rail = steady()["riders"], steady(seed=2)["riders"][::-1]
    columns = {
        "mode": np.repeat(["Bus", "Rail", "Total"], 21),
        "year": YEARS * 3,
        "riders": np.r_[bus, rail, bus + rail],
    }
    strike = {"start": 2021, "end": 2021, "effect_pct": -50, "groups": ["Total"]}
    model = trained(columns, group="mode")
    halved = pytest.approx(values_of(model, rounds=1) / 2)
    assert values_of(model, {"strike": {"event": strike}}, rounds=1) == halved
    assert values_of(trained(columns, group="mode", events=[{"name": "strike", **strike}]), rounds=1) == halved


@pytest.mark.parametrize("spec", METHODS)
def test_a_day_type_is_used_and_repeats_with_the_week(spec):
    kinds = np.resize(["weekday"] * 5 + ["Saturday", "Sunday"], 140)
    kinds[[23, 66, 101]] = "Sunday"  # holidays run the Sunday service
    factors = np.select([kinds == "Saturday", kinds == "Sunday"], [0.6, 0.4], 1)
    riders = 1000 * factors * np.random.default_rng(0).normal(1, 0.02, 140)
    model = trained({"date": days(140), "service": kinds, "riders": riders}, **spec)
    week = rows_of(model, rounds=7)
    assert [row.drivers["service"] for row in week] == kinds[:7].tolist()
    assert [row.value for row in week] == pytest.approx(1000 * factors[:7], rel=0.04)
    assert value_at(model, date=week[2].time, service="sunday") == pytest.approx(400, rel=0.06)
    assert values_of(model, {"service": {"values": ["Sunday", "weekday"]}}, rounds=2) == pytest.approx(
        [400, 1000], rel=0.06
    )
    assert refusal(lambda: value_at(model, service="Christmas")) == "unknown_category"


@pytest.mark.parametrize(
    ("event", "code"),
    [
        ({"name": "line", "start": 2030}, "event_needs_size"),
        ({"name": "line", "start": 1990}, "event_needs_size"),
        ({"name": "line", "start": 2010, "end": 2005}, "bad_event"),
        ({"name": "line", "start": 2010, "effect_pct": -100}, "bad_event"),
        ({"name": "price", "start": 2010}, "bad_event"),
        ({"name": "line", "start": 2010, "groups": ["A"]}, "unknown_group"),
    ],
)
def test_an_event_that_cannot_be_used_is_refused_at_once(event, code):
    assert refusal(lambda: planned(steady(), events=[event])) == code


@pytest.mark.parametrize(
    ("name", "event", "code"),
    [
        ("strike", {"start": 2022}, "event_needs_size"),
        ("strike", {"start": 2015, "effect_pct": -5}, "event_in_history"),
        ("price", {"start": 2022, "effect_pct": -5}, "bad_event"),
    ],
)
def test_so_is_a_scenarios(name, event, code):
    model = trained(steady(), method="linear")
    assert refusal(lambda: rows_of(model, {name: {"event": event}}, rounds=3)) == code
