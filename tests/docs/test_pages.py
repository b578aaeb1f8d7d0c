"""Each page is followed on a fresh service. Its `text` blocks check the exact figures, and a function here the rest."""

import json
import re
import shutil
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

from swarmcast.cli import main
from tests.docs.runner import Reader

ROOT = Path(__file__).parents[2]


def check_readme(reader, service):
    [by_curl] = json.loads("{" + reader.output_of("/predict").rpartition("}{")[2])["predictions"]
    [by_client] = json.loads(reader.output_of("client.predict"))
    assert 2.25 < by_curl["value"] < 3
    assert by_client == pytest.approx(by_curl["value"], rel=0.01)
    assert "2035" in reader.output_of("swarmcast forecast")


def check_scenarios(reader, service):
    forecast = reader.variables["forecast"]
    ends = {name: rows[-1].value for name, rows in forecast.scenarios.items()}
    assert 3.02 < ends["low"] < ends["base"] < ends["high"] < 0.8 * 14.126  # 800 cars for 1,000 people
    assert forecast.scenarios["high"][-1].drivers["gni"] == pytest.approx(1133239.8 * 1.07**14)
    by_curl = map(json.loads, reader.output_of("@outlook.json | jq").splitlines())
    assert {row["scenario"]: row["value"] for row in by_curl} == pytest.approx(ends)
    table = pd.read_csv(reader.folder / "forecast.csv")
    assert dict(table[table.time == 2035][["scenario", "value"]].values) == pytest.approx(ends)
    assert "<svg" in (reader.folder / "forecast.svg").read_text()


def check_fares(reader, service):
    result, comparison = reader.variables["result"], reader.variables["comparison"]
    assert result.new_fare == Decimal("2.45")
    assert result.model.lower < result.model.value < result.model.upper
    assert result.model.gap == pytest.approx(result.model.value - 2.45)
    assert json.loads(reader.output_of("jq '{new_fare, model"))["model"]["value"] == pytest.approx(result.model.value)
    [contract] = [standing for standing in comparison.candidates if standing.method == "contract"]
    # From 1992's $1.25 by the CPI's change in each round, to the nearest nickel.
    assert contract.predicted == pytest.approx([1.35, 1.65, 1.90])
    assert "<svg" in (reader.folder / "contract.html").read_text()


def check_lockdown(reader, service):
    variables = reader.variables
    assert variables["year"].lower < variables["year"].value < variables["year"].upper
    assert variables["again"] / variables["calm"] == pytest.approx(1 - 0.62 / 4, abs=0.02)
    assert variables["strike"] / variables["calm"] == pytest.approx(1 - 0.3 / 12, abs=0.003)
    assert "Shocks and events" in (reader.folder / "riders.html").read_text()


def check_nightly(reader, service):
    versions = service.http.get("/models", params={"name": "riders"}).json()["items"]
    assert [model["version"] for model in versions] == [3, 2, 1]
    answers = pd.read_csv(reader.folder / "answers.csv")
    assert list(answers.time) == [2026, 2027]
    assert answers.value.between(50, 75).all()
    copy, original = (
        service.http.post("/predict", json={"model": name, "rows": [{"jobs": 540}]}).json()["predictions"]
        for name in ("riders-copy", "riders")
    )
    assert copy == original


def check_client(reader, service):
    variables = reader.variables
    assert variables["dataset"].n_rows == 13
    assert variables["answer"].time == [2013, 2015]
    assert all(2 < value < 4 for value in variables["answer"].value)
    assert [row.time for row in variables["forecast"].scenarios["baseline"]][-1] == 2020
    assert len(pd.read_csv(reader.folder / "answers.csv")) == 2
    assert "<svg" in (reader.folder / "cars.html").read_text()


def check_reports(reader, service):
    forecast = pd.read_excel(reader.folder / "outlook.xlsx", "Forecast", engine="openpyxl")
    assert forecast.year.tolist() == list(range(2022, 2036))
    assert forecast["cars (100 million)"].between(3, 10).all()
    assert "<h1>Cars to 2035</h1>" in (reader.folder / "outlook.html").read_text()
    assert (reader.folder / "outlook.png").read_bytes().startswith(b"\x89PNG")


def check_outlook(reader, service):
    outlook = reader.variables["outlook"]
    rows, totals = outlook.to_frame().query("time == 2050"), outlook.to_frame("totals").query("time == 2050")
    assert totals.value.tolist() == pytest.approx(rows.groupby("scenario", sort=False).value.sum().tolist())
    # The rule that made the table, from its last year: 1 to population, 0.5 to income.
    coast = rows.query("scenario == 'high' and group == 'Coast'").iloc[0]
    assert coast.value == pytest.approx(3524 * 8300 / 6581 * (69 / 43.74) ** 0.5, rel=0.05)
    gap = outlook.differences["high"][-1]
    assert 0 < gap.lower < gap.value == pytest.approx(totals.value.diff().iloc[-1])
    assert {"Totals", "Differences"} <= pd.read_excel(reader.folder / "outlook.xlsx", None, engine="openpyxl").keys()


def check_budget(reader, service):
    table, budget = pd.read_csv(ROOT / "examples/us-transit.csv"), reader.variables["budget"]
    begun, coming = budget.totals["baseline"]
    assert begun.actual == table.riders[table.month >= "2022-07"].sum()
    assert 1.8 * begun.actual < begun.value < 2.2 * begun.actual
    assert begun.upper - begun.lower < coming.upper - coming.lower
    rows = reader.variables["tracking"].to_frame()
    assert rows.actual.sum() == begun.actual
    assert json.loads(reader.output_of("/tracking"))["mape"] == pytest.approx(
        (rows.value / rows.actual - 1).abs().mean()
    )


def check_fare_review(reader, service):
    plan = reader.variables["plan"]
    held, five, ten = plan.options
    assert plan.elasticity.lower < -0.34 < plan.elasticity.upper  # the modes' true ones, weighted by their riders
    assert held.riders.value > five.riders.value > ten.riders.value
    assert five.revenue.value < 315_000 < ten.revenue.value
    assert 5 < plan.solution.change_pct < 10


def check_seasons(reader, service):
    rail = reader.variables["rail"].set_index("time")
    assert rail["value"].idxmax() == "2023-10-01"
    assert rail["value"].idxmin() == "2023-02-01"
    assert ((rail["lower"] < rail["value"]) & (rail["value"] < rail["upper"])).all()
    assert (reader.folder / "riders.html").read_text().count("Season and holidays") == 1


PAGES = {
    "README.md": check_readme,
    "docs/scenarios.md": check_scenarios,
    "docs/outlook.md": check_outlook,
    "docs/budget.md": check_budget,
    "docs/fare-review.md": check_fare_review,
    "docs/fares.md": check_fares,
    "docs/lockdown.md": check_lockdown,
    "docs/nightly.md": check_nightly,
    "docs/client.md": check_client,
    "docs/seasons.md": check_seasons,
    "docs/export.md": None,
    "docs/forecasting.md": None,
    "docs/reports.md": check_reports,
}
"""A page whose own `text` blocks check all that matters has None."""


@pytest.mark.skipif(not all(map(shutil.which, ("bash", "curl", "jq"))), reason="the pages use bash, curl and jq")
@pytest.mark.parametrize("page", PAGES)
def test_the_page_works_as_written(page, embedded, tmp_path):
    service = embedded.serve()
    shutil.copytree(ROOT / "examples", tmp_path / "reader" / "examples")
    reader = Reader(tmp_path / "reader", service.url).follow(ROOT / page)
    if check := PAGES[page]:
        check(reader, service)


@pytest.mark.parametrize("name", sorted(main.commands))
def test_the_reference_names_each_command_and_option(name):
    reference = "".join((ROOT / "docs" / page).read_text() for page in ("client.md", "deployment.md"))
    command = main.commands[name]
    subcommands = getattr(command, "commands", {})
    flags = [max(option.opts, key=len) for one in (command, *subcommands.values()) for option in one.params]
    words = {name, *subcommands, *(flag for flag in flags if flag.startswith("--"))}
    assert words <= set(re.findall(r"[\w-]+", reference))
