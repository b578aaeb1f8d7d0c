import click
import pytest

from swarmcast.commands.parsing import apply_settings, parse_candidates, parse_row, parse_scenario, split_list


def test_settings_nest_and_keep_their_neighbours():
    settings = ["swarm.population=30", "network.hidden=search", "time=null", r"effects.no\. 1=+", 'filter.line=["A"]']
    assert apply_settings({"swarm": {"iterations": 5}}, settings) == {
        "swarm": {"iterations": 5, "population": 30},
        "network": {"hidden": "search"},
        "time": None,
        "effects": {"no. 1": "+"},
        "filter": {"line": ["A"]},
    }


def test_lists():
    assert split_list(['gdp, "cars, private"', "cpi", ""]) == ["gdp", "cars, private", "cpi"]


def test_candidates():
    assert parse_candidates("bp, svr") == [{"method": "bp"}, {"method": "svr"}]
    assert parse_candidates("bp network.hidden=5 'label=five nodes'") == [
        {"method": "bp", "network": {"hidden": 5}, "label": "five nodes"}
    ]


def test_a_row_has_numbers_only_where_they_are_plain():
    row = parse_row("year=2030, rate=.5, gdp=1e5, line=007, name=true, gap=, day=2030-01-31, x=NaN")
    assert list(row.values()) == [2030, 0.5, 100_000, "007", "true", None, "2030-01-31", "NaN"]


def test_scenarios():
    assert parse_scenario("gdp=-1.5%, cpi=6%@2025, cpi=4% @ 2035, subsidy=600@2030-06-30, roads=hold") == {
        "gdp": {"growth_pct": -1.5},
        "cpi": {"growth_pct": {"2025": 6, "2035": 4}},
        "subsidy": {"values": {"2030-06-30": 600}},
        "roads": {"hold": True},
    }


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (parse_row, "gdp=1,234"),
        (parse_row, "gdp=1,gdp=2"),
        (parse_scenario, "gdp=3"),
        (parse_scenario, "gdp=3,5%"),
        (parse_scenario, "gdp=3%,gdp=5%"),
        (parse_scenario, "gdp=3%@2030,gdp=5@2035"),
        (parse_scenario, "gdp=1@2030,gdp=2@2030"),
        (parse_candidates, "bp 'label=open"),
        (parse_candidates, "bp swarm=3 swarm.population=2"),
    ],
)
def test_what_could_be_misread_is_refused(parse, text):
    with pytest.raises(click.UsageError):
        parse(text)
