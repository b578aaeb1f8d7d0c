"""A fare plan, and a model against what then happened."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import assert_fits, error_beside, field, follow, press, train

ROWS = [{"year": 2010 + step, "boardings": 910 + 10 * step} for step in range(10)]


@pytest.fixture(scope="module")
def versions(service):
    """The first repeats 1,000 from 2020 on, and the second goes on adding 10 a year."""
    dataset = service.http.post("/datasets", json={"rows": ROWS}).json()["id"]
    return [train(service, dataset, target="boardings", method=each, name="boardings") for each in ("naive", "drift")]


def test_a_fare_plan_meets_a_revenue_target(page, service, versions):
    page.goto(f"{service.url}/#/models/{versions[0]}")
    follow(page, "Fare plan")
    field(page, "Until").fill("2020")
    field(page, "Changes to weigh, %").fill("0, 44")
    field(page, "Revenue target").fill("2200")
    field(page, "Your own elasticity").fill("-0.5")
    press(page, "Work out the plan")
    expect(error_beside(page, "Fare today")).to_contain_text("needed")
    field(page, "Fare today").fill("2")
    press(page, "Work out the plan")
    page.locator(".headline").wait_for()
    page.reload()
    expect(page.locator(".headline")).to_contain_text("+21%, to a fare of 2.42")  # 2,000 * 1.21 ** 0.5
    expect(page.locator("tr", has_text="+44%").locator("td").nth(2)).to_contain_text("2,400")
    assert_fits(page)


def test_two_versions_are_scored_on_the_same_later_rows(page, service, versions):
    later = [*ROWS, {"year": 2020, "boardings": 1250}, {"year": 2021, "boardings": 1250}]
    service.http.post("/datasets", json={"rows": later, "name": "boardings to 2021"})
    page.goto(f"{service.url}/#/models/{versions[0]}/tracking")
    field(page, "Beside").select_option("Version 2")
    press(page, "Score the model")
    expect(page.locator(".headline")).to_contain_text("On 2 later rows, the model missed by 20% on average")
    expect(page.locator("tr", has_text="Version 2")).to_contain_text("18.8%")
    expect(page.locator(".keys")).to_contain_text("what happened")
    assert_fits(page)
