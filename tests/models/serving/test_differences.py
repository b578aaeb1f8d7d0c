import json

import pytest

from models.serving.prediction import Predictor
from models.stored.model import dump_model, load_model
from tests.support.core import codes, forecast_of, trained
from tests.support.panels import regions

FUEL = {"held": {"fuel": {"hold": True}}, "same": {"fuel": {"hold": True}}, "dear": {"fuel": {"growth_pct": 5}}}


def gaps(model, scenarios=FUEL):
    return forecast_of(model, rounds=4, scenarios=scenarios, against="held", totals=True)


def width(row):
    return row.upper - row.lower


@pytest.mark.parametrize("method", ["auto", "miv-ssa-bp"])
def test_a_gap_leaves_out_the_noise_and_its_doubt_does_not_average_out_over_groups(method):
    answer = gaps(trained(regions(), group="region", method=method))
    assert {(row.value, row.lower, row.upper) for row in answer.differences["same"]} == {(0, 0, 0)}
    *rows, total = [row for row in answer.differences["dear"] if row.time == 2027]
    dear, held = (answer.totals[name][-1] for name in ("dear", "held"))
    assert [row.group for row in (*rows, total)] == ["North", "South", "West", None]
    assert total.value == pytest.approx(dear.value - held.value)
    assert 0 < width(total) == pytest.approx(sum(map(width, rows)), rel=0.01)
    assert total.upper < 0
    assert width(total) < width(held)


def test_the_interval_follows_the_elasticitys_doubt():
    fixed, vague = (
        gaps(trained(regions(years=6), group="region", effects={"fuel": {"elasticity": -0.3, "sd": sd}}))
        for sd in (0, 0.3)
    )
    assert width(fixed.differences["dear"][-1]) < width(vague.differences["dear"][-1]) / 2


def test_an_event_of_a_stated_size_has_no_doubt():
    answer = gaps(
        trained(regions(), group="region"), {"held": {}, "ban": {"ban": {"event": {"start": 2025, "effect_pct": -10}}}}
    )
    total = answer.differences["ban"][-1]
    assert (total.value, width(total)) == pytest.approx((-0.1 * answer.totals["held"][-1].value, 0))


def test_a_model_stored_without_elasticities_assumes_a_doubt_and_says_so():
    stored = json.loads(dump_model(trained(regions(), group="region").model))
    del stored["card"]["elasticities"]
    answer = gaps(Predictor(load_model(json.dumps(stored))))
    total = answer.differences["dear"][-1]
    assert width(total) == pytest.approx(-total.value, rel=0.1)
    assert "difference_doubt_assumed" in codes(answer.warnings)


def test_a_repeated_event_is_in_doubt_in_its_own_rows_and_crosses_no_scenario():
    columns = regions()
    columns["cars"] = columns["cars"] * [0.7 if year == 2012 else 1 for year in columns["year"]]
    model = trained(columns, group="region", events=[{"name": "strike", "start": 2012, "end": 2012}])
    answer = gaps(model, FUEL | {"again": {"strike": {"event": {"start": 2024, "end": 2024}}}})
    struck, after = answer.scenarios["again"][:2]
    assert width(struck) / struck.value > 0.3 > width(after) / after.value
    assert "scenarios_cross" not in codes(answer.warnings)


def test_an_event_in_one_group_leaves_no_gap_in_the_others():
    ban = {"start": 2025, "effect_pct": -10, "groups": ["North"]}
    answer = gaps(trained(regions(), group="region"), {"held": {}, "ban": {"ban": {"event": ban}}})
    north, south, west, total = [row.value for row in answer.differences["ban"] if row.time == 2027]
    assert (south, west) == (0, 0)
    assert total == pytest.approx(north)
    assert north < 0
