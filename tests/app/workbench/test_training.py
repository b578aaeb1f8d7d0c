"""From a file to a result."""

from playwright.sync_api import expect

from tests.support.browsing import assert_fits, error_beside, field, follow, press, saved

HOSTILE = "<img src=x onerror=alert(1)>"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def test_an_example_becomes_a_result_by_keyboard_alone(page, service):
    def reach_and_enter(target):
        target.wait_for()
        for _ in range(30):
            if target.evaluate("(element) => element === document.activeElement"):
                return page.keyboard.press("Enter")
            page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {target}")

    page.goto(service.url)
    reach_and_enter(page.get_by_role("button", name="Car ownership in China"))
    expect(field(page, "Forecast")).to_have_value("cars")
    assert_fits(page)
    reach_and_enter(page.get_by_role("button", name="Make the forecast"))
    expect(page.get_by_role("heading", level=1)).to_have_text("cars from china-cars")

    page.reload()
    report = f"/models/{page.url.rpartition('/')[2]}/report"
    verdict = service.http.get(report, params={"format": "json"}).json()["verdict"]
    expect(page.locator(".headline")).to_have_text(verdict["headline"])
    assert page.locator(".plot").first.bounding_box()["y"] < page.locator("dl").first.bounding_box()["y"]
    for fold in page.locator("summary").all():
        fold.click()
    assert_fits(page)
    assert saved(page, "Download the report") == (
        "cars-from-china-cars-v1-report.html",
        service.http.get(report).content,
    )

    follow(page, "Open the report")
    page.wait_for_url(f"**{report}")
    for width in (390, 700, 1200):
        page.set_viewport_size({"width": width, "height": 800})
        assert_fits(page)


def test_a_dropped_file_is_shown_as_read_can_be_corrected_and_its_text_stays_text(page, service, name):
    years = [*range(2000, 2008), *range(2011, 2020)]
    rows = [f"{year};{100 + year % 2000 * 2 + year % 3 + 400 * (year > 2015)},5" for year in years]
    page.goto(service.url)
    page.get_by_text("Drop a file here").wait_for()
    page.evaluate(DROP, [f"{name}.csv", "\n".join(["Riders by year", f"year;{HOSTILE}", *rows])])
    expect(page.locator(".about").first).to_contain_text(
        "17 rows of 2 columns. Read as utf-8 text, split at semicolons"
    )
    expect(page.locator("figcaption b")).to_have_text(HOSTILE)
    expect(page.locator(".keys span")).to_contain_text(["a gap", "a sudden jump"])

    page.get_by_text("Correct how it was read").click()
    field(page, "Encoding").fill("klingon")
    press(page, "Read it again")
    expect(error_beside(page, "Encoding")).to_contain_text("not a known text encoding")
    field(page, "Encoding").fill("")
    field(page, "Row of the names").fill("2")
    field(page, "Rows that the names take").fill("2")
    press(page, "Read it again")
    expect(page.locator(".about").first).to_contain_text("16 rows")

    page.go_back()
    expect(page.locator(".about").first).to_contain_text("17 rows")
    page.get_by_text("More choices").click()
    field(page, "Method").select_option("drift")
    field(page, "Never below").fill("1,5")
    press(page, "Make the forecast")
    expect(error_beside(page, "Never below")).to_contain_text("Type a plain number")
    field(page, "Never below").fill("1.5")
    press(page, "Make the forecast")
    expect(page.locator(".about").first).to_contain_text(f"{HOSTILE}, by drift")
    assert page.locator("img").count() == 0

    follow(page, "Change the choices")
    expect(field(page, "Never below")).to_have_value("1.5")
    expect(field(page, "Method")).to_have_value("drift")


def test_a_file_that_can_be_read_in_two_ways_asks_which(page, service, name):
    page.goto(service.url)
    table = b"day,riders\n01/02/2020,5\n03/07/2020,6\n04/11/2021,8\n"
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": table})
    expect(page.get_by_role("alert")).to_contain_text("“01/02/2020 is”")
    field(page, "01/02/2020 is").select_option("1 February")
    press(page, "Read it again")
    page.get_by_text("The rows, as read").click()
    expect(page.get_by_role("table", name="Rows")).to_contain_text("2020-07-03")


def test_methods_are_compared(page, service):
    page.goto(f"{service.url}/#/datasets/{service.http.post('/examples/nyc-fares').json()['id']}")
    page.get_by_text("Compare methods").click()
    for method in ("auto", "pso-bp", "miv-ssa-bp"):
        field(page, method).uncheck()
    press(page, "Compare these methods")
    expect(page.locator(".headline")).to_contain_text("ranks first")
    result = service.http.get(f"/jobs/{page.url.rpartition('/')[2]}/result").json()
    assert {each["label"] for each in result["candidates"]} == {"linear", "drift"}
    expect(page.locator("tr.own .name").first).to_have_text(result["candidates"][0]["label"])
    assert_fits(page)


def test_a_year_and_a_month_make_one_time(page, service):
    rows = [{"year": 2020 + step // 12, "month": step % 12 + 1, "riders": 100 + step} for step in range(18)]
    page.goto(f"{service.url}/#/datasets/{service.http.post('/datasets', json={'rows': rows}).json()['id']}")
    expect(page.locator(".plot")).to_contain_text("2020-")
    press(page, "Make the forecast")
    follow(page, "Try scenarios")
    expect(page.locator(".split .headline")).to_contain_text("riders")
    assert field(page, "Until").input_value() > "2021-06"


def test_a_filter_chooses_the_rows_and_survives_a_reload(page, service):
    page.goto(f"{service.url}/#/datasets/{service.http.post('/examples/us-transit').json()['id']}")
    expect(page.locator("figcaption b")).to_have_text(["Bus", "Rail", "Other"])
    field(page, "For each").select_option("One series")
    press(page, "Add a filter")
    field(page, "is").fill("Tram")
    page.keyboard.press("Tab")
    expect(error_beside(page, "is")).to_contain_text("No row has")
    field(page, "is").fill("Rail")
    page.keyboard.press("Tab")
    page.reload()
    expect(page.locator("figcaption b")).to_have_text(["riders"])
    page.get_by_text("More choices").click()
    field(page, "Method").select_option("naive")
    press(page, "Make the forecast")
    page.locator(".headline").wait_for()
    assert service.http.get("/models/riders, Rail from us-transit").json()["n_rows"] == 96


def test_holidays_events_and_a_known_elasticity_reach_the_job(page, service):
    page.goto(f"{service.url}/#/datasets/{service.http.post('/examples/us-transit').json()['id']}")
    page.get_by_text("More choices").click()
    press(page, "Add an event")
    press(page, "Add a known elasticity")
    typed = {"Event": "lockdown", "From": "2020-03", "To": "2021-06", "Only in": "Rail", "Elasticity": "0.1"}
    for label, text in (typed | {"Give or take": "0.05", "Holidays": "Atlantis"}).items():
        field(page, label).fill(text)
    press(page, "Make the forecast")
    expect(error_beside(page, "Holidays")).to_contain_text("code, such as US")
    assert_fits(page)
    field(page, "Holidays").fill("US")
    with page.expect_response("**/jobs") as reply:
        press(page, "Make the forecast")
    job = reply.value.json()
    service.http.post(f"/jobs/{job['id']}/cancel")
    assert {name: job["spec"][name] for name in ("holidays", "events", "effects")} == {
        "holidays": "US",
        "events": [{"name": "lockdown", "start": "2020-03", "end": "2021-06", "groups": ["Rail"]}],
        "effects": {"gas_price": {"elasticity": 0.1, "sd": 0.05}},
    }
