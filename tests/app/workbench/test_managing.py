"""Lists, versions, and the fare round, which needs no model."""

from playwright.sync_api import expect

from tests.support.browsing import assert_fits, error_beside, field, follow, press, train


def test_versions_are_pinned_rolled_back_and_deleted_only_when_confirmed(page, service, name):
    def confirm(scope, label):
        press(scope, label)
        press(page.get_by_role("dialog"), label)

    def version(number):
        return page.locator("tbody tr", has=page.locator(f"a[href$='{ids[number - 1]}']"))

    dataset = service.http.post("/examples/nyc-fares").json()["id"]
    ids = [train(service, dataset, target="fare", method=method, name=name) for method in ("drift", "naive")]
    page.goto(f"{service.url}/#/models")
    page.get_by_role("link", name=name).first.click()
    follow(page, "Versions")
    press(version(1), "Delete")
    page.keyboard.press("Enter")  # the focus starts on the harmless choice
    confirm(page, "Roll back")
    expect(version(1)).to_contain_text("pinned")
    assert service.http.get(f"/models/{name}").json()["id"] == ids[0]

    confirm(version(1), "Delete")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("is pinned to version 1")
    page.keyboard.press("Escape")
    confirm(version(2), "Pin")
    confirm(version(2), "Unpin")
    expect(version(2)).to_contain_text("in use")
    confirm(version(2), "Delete")
    expect(version(1)).to_contain_text("in use")
    assert_fits(page)

    for gone in (f"/#/models/{ids[1]}", f"/models/{ids[1]}/report"):
        page.goto(service.url + gone)
        expect(page.get_by_role("alert")).to_contain_text("There is no model")


def test_a_dataset_is_listed_and_deleted(page, service, name):
    service.http.post("/datasets", json={"name": name, "rows": [{"year": 2020, "riders": 1}]})
    page.goto(f"{service.url}/#/datasets")
    listed = page.locator("tr", has_text=name)
    press(listed, "Delete")
    assert_fits(page)
    press(page.get_by_role("dialog"), "Delete")
    expect(listed).to_have_count(0)
    assert service.http.get(f"/datasets/{name}").status_code == 404


def test_a_model_without_time_predicts_a_typed_row(page, service):
    rows = [{"cpi": cpi, "wage": wage, "fare": 1 + 2 * cpi + 3 * wage} for cpi in range(5) for wage in range(5)]
    model = train(
        service, service.http.post("/datasets", json={"rows": rows}).json()["id"], target="fare", method="linear"
    )
    page.goto(f"{service.url}/#/models/{model}/predict")
    field(page, "cpi").fill("1.5")
    field(page, "wage").fill("2")
    press(page, "Predict")
    expect(page.locator(".headline")).to_have_text("fare: 10")


def test_a_fare_round_is_worked_out_and_comes_back_from_its_address(page, service):
    page.goto(f"{service.url}/#/fare-round")
    field(page, "Fare today").fill("2.50")
    for change, figure in zip(field(page, "Change, %").all(), ("3", "5%"), strict=True):
        change.fill(figure)
    page.get_by_text("Caps, triggers and rounding").click()
    field(page, "Granted, %").fill("9")
    press(page, "Work out the fare")
    expect(error_beside(page, "Granted, %")).to_contain_text("this round allows 4")
    field(page, "Granted, %").fill("2")
    press(page, "Work out the fare")
    page.locator(".headline").wait_for()
    page.reload()
    expect(page.locator(".headline")).to_have_text("The fare goes from 2.50 to 2.55.")
    expect(page.locator("tr", has_text="Carried to the next round")).to_contain_text("+2%")
    assert_fits(page)
