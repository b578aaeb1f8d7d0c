from app.reports.caption import Caption
from app.reports.model_report import render_model_report
from tests.support.reports import HOSTILE, Page, file_of, growing, hostile_table, model_of


def flat_lines(count):
    """Line n stays at 100 n."""
    columns = growing(6, groups=[f"line {number}" for number in range(1, count + 1)], drivers=["income"])
    return model_of(
        columns | {"trips": [100.0 * (row // 6 + 1) for row in range(6 * count)]}, group="region", method="naive"
    )


def test_it_says_where_each_scenario_ends_and_what_it_assumes():
    columns = growing(drivers=["income"])
    model = model_of(columns | {"trips": 2 * columns["income"]}, method="linear", features=["income"])
    scenarios = {
        "flat": {"income": {"values": {"2024": 90}}},
        "fast": {"income": {"growth_pct": {"2025": 6, "2030": 4}}},
    }
    text = Page(file_of(model, "html", Caption("Plan", "millions"), until=2030, scenarios=scenarios)).text
    assert "the forecast of trips (millions) is 180 under “flat” and" in text
    assert "+6% a year up to 2025, then +4% a year." in text
    assert "2027 180.0 (" in text


def test_grouped_pages_have_every_series_numbers():
    few, many = flat_lines(2), flat_lines(40)
    assert "2024 100.0 (" in Page(render_model_report(few)).text
    assert "line 40 4,000 (" in Page(render_model_report(many)).text
    text = Page(file_of(many, "html", rounds=12)).text
    assert "line 1 100.0 (" in text
    assert "2025 2027 2029 2031 2033 2035" in text
    assert "6 of 12 times are shown." in text


def test_users_text_stays_text():
    model = model_of(hostile_table(), group="省份", method="linear")
    caption = Caption(HOSTILE[0], HOSTILE[4], [("Model", HOSTILE[0])])
    page = Page(file_of(model, "html", caption, rounds=2, scenarios={name: {} for name in HOSTILE[:2]}))
    assert not {"script", "img"} & set(page.tags)
    assert not page.values("onload")
    assert all(name in page.text for name in HOSTILE)
