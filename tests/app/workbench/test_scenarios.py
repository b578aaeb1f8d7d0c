"""Editing scenarios, and handing them over."""

from io import BytesIO

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.browsing import assert_fits, error_beside, field, press, saved, train


@pytest.fixture(scope="module")
def trips(service):
    """Exactly trips = 10 + 2 income, in two regions whose last incomes are 70 and 170."""
    incomes = {"North": [50, 53, 55, 59, 60, 64, 67, 70], "South": [140, 146, 149, 155, 158, 161, 168, 170]}
    rows = [
        {"region": region, "year": 2016 + step, "income": income, "trips": 10 + 2 * income}
        for region, path in incomes.items()
        for step, income in enumerate(path)
    ]
    dataset = service.http.post("/datasets", json={"rows": rows}).json()["id"]
    spec = {"target": "trips", "time": "year", "group": "region", "features": ["income"], "method": "linear"}
    return train(service, dataset, name="trips 出行", **spec)


def ending(page, scenario):
    return page.locator("tr", has_text=scenario).first.locator("b")


def test_an_edit_moves_the_paths_their_total_and_their_difference(page, service, trips):
    page.goto(f"{service.url}/#/models/{trips}/scenarios")
    field(page, "Until").fill("2025")
    field(page, "Show").select_option("Their total")
    press(page, "Add a driver")
    field(page, "Plan").select_option("stays")
    press(page, "Add a scenario")
    page.keyboard.press("Control+a")
    page.keyboard.type("<b>boom</b>")
    field(page, "% a year").last.fill("10")
    expect(ending(page, "<b>boom</b>")).to_have_text("600.8")  # 20 + 2 * 240 * 1.21
    expect(ending(page, "Recent trends")).to_have_text("500.0")
    expect(page.locator("figcaption b")).to_contain_text(["Total: trips", "Total: difference from “Recent trends”"])
    page.get_by_text("What moves each scenario").click()
    expect(page.locator("details[open] .plot").last).to_contain_text("income")
    assert_fits(page)

    field(page, "Until").fill("2001")
    expect(error_beside(page, "Until")).to_contain_text("must come after 2023")
    field(page, "Until").fill("2025")
    field(page, "Up to").last.fill("2024")
    boom = page.get_by_role("group", name="Scenario").last
    press(boom, "Add a driver")
    field(boom, "% a year").last.fill("0")
    expect(ending(page, "<b>boom</b>")).to_have_text("548.0")

    colleague = page.context.new_page()
    colleague.goto(page.url)
    expect(ending(colleague, "<b>boom</b>")).to_have_text("548.0")
    expect(field(colleague, "Up to").nth(1)).to_have_value("2024")


def test_downloads_have_their_names_and_hold_what_is_shown(page, service, trips):
    paths = [{"scenario": "Ministry", "region": "North", "year": 2025, "income": 95}]
    table = service.http.post("/datasets", json={"rows": paths, "name": "ministry's paths"}).json()["id"]
    page.goto(f"{service.url}/#/models/{trips}/scenarios")
    field(page, "Until").fill("2025")
    field(page, "Show").select_option("North")
    page.get_by_text("More choices").click()
    field(page, "Paths from a table").select_option(index=1)
    expect(ending(page, "Ministry")).to_have_text("200.0")

    request = {"model": trips, "until": 2025, "groups": ["North"], "scenario_table": table}
    request["scenarios"] = {"Recent trends": {}}
    request["explain"] = True
    for label, shape in (("Picture", "png"), ("Report", "html"), ("CSV", "csv")):
        wanted = service.http.post("/forecast", json=request | {"format": shape}).content
        assert saved(page, label) == (f"trips-出行-v1-forecast.{shape}", wanted)
    name, content = saved(page, "Workbook")
    cells = [cell for sheet in openpyxl.load_workbook(BytesIO(content)) for row in sheet.values for cell in row]
    assert name == "trips-出行-v1-forecast.xlsx"
    assert pytest.approx(200) in [cell for cell in cells if isinstance(cell, int | float)]


def test_an_event_lowers_a_budget_that_is_summed_by_quarter(page, service):
    rows = [{"month": f"{2020 + step // 12}-{step % 12 + 1:02}", "riders": 100} for step in range(24)]
    rows[3]["riders"] = 101
    model = train(
        service, service.http.post("/datasets", json={"rows": rows}).json()["id"], target="riders", method="naive"
    )
    page.goto(f"{service.url}/#/models/{model}/scenarios")
    field(page, "Until").fill("2022-06")
    field(page, "Sum to").select_option("Quarters")
    field(page, "The year starts in").select_option("April")
    expect(ending(page, "Recent trends")).to_have_text("300.0")
    press(page, "Add an event")
    for label, typed in (("Event", "strike"), ("From", "2022-05"), ("To", "2022-05"), ("Effect, %", "-40")):
        field(page, label).fill(typed)
    expect(ending(page, "Recent trends")).to_have_text("260.0")
    assert_fits(page)
