"""Plans by group, whether they come in the request or as a table."""

import pytest

from models.core.errors import InputError
from models.serving.outlook import Outlook
from models.serving.scenarios import forecast
from tests.support.core import codes, table_of, trained
from tests.support.panels import regions

TABLE = regions()
NORTH, SOUTH, WEST = TABLE["population"][19::20]


@pytest.fixture(scope="module")
def model():
    return trained(TABLE, group="region")


def answer(model, table=None, **outlook):
    return forecast(model, Outlook.model_validate({"until": 2027, **outlook}), table and table_of(**table))


def path(found, scenario, region, driver="population"):
    rows = [row for row in found.scenarios[scenario] if row.group == region]
    return [row.drivers[driver] for row in rows], [row.driver_sources[driver] for row in rows]


def test_values_by_group_leave_the_other_groups_projected(model):
    found = answer(model, scenarios={"a": {"population": {"values": {"north": {"2027": NORTH + 40}, "South": 900}}}})
    assert path(found, "a", "North")[0] == pytest.approx([NORTH + step for step in (10, 20, 30, 40)])
    assert path(found, "a", "South") == ([900] * 4, ["given", "held", "held", "held"])
    assert path(found, "a", "West") == path(answer(model), "baseline", "West")


def test_one_path_serves_a_shared_driver_or_one_group_but_not_groups_that_differ(model):
    assert path(answer(model, scenarios={"a": {"fuel": {"values": [2]}}}), "a", "West", "fuel")[0] == [2] * 4
    scenarios = {"a": {"population": {"values": [1000]}}}
    assert path(answer(model, scenarios=scenarios, groups=["West"]), "a", "West")[0] == [1000] * 4
    with pytest.raises(InputError) as refusal:
        answer(model, scenarios=scenarios)
    assert refusal.value.code == "values_need_groups"


def test_a_table_gives_scenarios_with_gaps_filled_and_empty_labels_meaning_all(model):
    table = {
        "Scenario": ["low", "High", "high", None],
        "Region": ["North", "North", "North", None],
        "year": [2027, 2025, 2027, 2024],
        "population": [NORTH - 4, NORTH + 20, NORTH + 60, None],
        "fuel": [None, None, None, 3],
        "source": ["a", "b", "c", "d"],
    }
    found = answer(model, table, scenarios={"low": {"fuel": {"values": [4]}}}, against="LOW")
    assert list(found.scenarios) == ["low", "High"]
    values, sources = path(found, "High", "North")
    assert values == pytest.approx([NORTH + step for step in (10, 20, 40, 60)])
    assert sources == ["interpolated", "given", "interpolated", "given"]
    assert [path(found, name, "South", "fuel")[0][-1] for name in ("low", "High")] == [4, 3]
    assert list(found.differences) == ["High"]


def test_a_table_with_no_scenarios_lies_under_each_of_the_requests(model):
    table = {"region": ["North", "South", "West", "Isles"], "year": [2027] * 4, "population": [1, 2, 3, 4]}
    found = answer(model, table, scenarios={"a": {}, "b": {"fuel": {"growth_pct": 9}}})
    assert [path(found, name, "South")[0][-1] for name in "ab"] == [2, 2]
    assert "unknown_group" in codes(found.warnings)


def test_a_table_in_other_units_or_that_stops_short_is_flagged(model):
    table = {"region": ["North"] * 2, "year": [2023, 2027], "population": [NORTH, NORTH + 9]}
    assert not {"scenario_base_differs", "scenario_table_ends"} & codes(answer(model, table).warnings)
    assert "scenario_base_differs" in codes(answer(model, table | {"population": [1, 2]}).warnings)
    assert "scenario_table_ends" in codes(answer(model, table, until=2030).warnings)


@pytest.mark.parametrize(
    ("table", "code"),
    [
        ({"when": [2027], "fuel": [2]}, "missing_column"),
        ({"year": [2027], "fuel": [2], "populaton": [5]}, "unknown_driver"),
        ({"year": [2027], "fuel": ["high"]}, "not_a_number"),
        ({"year": [2027, 2027], "fuel": [2, 3]}, "repeated_time"),
        ({"year": [2027, None], "fuel": [2, 3]}, "missing_value"),
        ({"year": [2027], "population": [2]}, "values_need_groups"),
        ({"year": [2027], "region": ["Nroth"], "population": [2]}, "unknown_group"),
        ({"year": [2020], "fuel": [2]}, "until_in_history"),
    ],
)
def test_refusals(model, table, code):
    with pytest.raises(InputError) as refusal:
        answer(model, table)
    assert refusal.value.code == code
