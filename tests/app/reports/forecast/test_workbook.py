import re
from datetime import datetime
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import openpyxl
import pytest

from app.reports import spreadsheet
from app.reports.caption import Caption
from models.core.errors import InputError
from tests.support.reports import HOSTILE, file_of, growing, model_of

TRICKY = ("=1+1", "+A1", "@SUM(A1)", "{=1}", "007", "1e5", "2024-01-01", "http://example.org", "<r>a</r>", "Sheet1!A1")
SCENARIOS = {name: {"income": {"values": {"2025": income}}} for name, income in (("low", 90), ("high", 150))}


@pytest.fixture(scope="module")
def doubling():
    columns = growing(drivers=["income"])
    return model_of(columns | {"trips": 2 * columns["income"]}, method="linear", features=["income"], time="year")


def opened(content):
    return openpyxl.load_workbook(BytesIO(content))


def rows_of(sheet):
    return [list(row) for row in sheet.iter_rows(values_only=True)]


def test_the_sheets_hold_the_forecast_its_drivers_and_its_history(doubling):
    caption = Caption("Outlook", {"Trips": "millions", "income": "euros"}, [("Model", "trips, version 3")])
    book = opened(file_of(doubling, "xlsx", caption, until=2025, scenarios=SCENARIOS, level=0.9))
    assert book.sheetnames == ["Summary", "Forecast", "Drivers", "History", "Assumptions", "Warnings", "Chart data"]
    header, *rows = rows_of(book["Forecast"])
    assert header == ["Scenario", "year", "trips (millions)", "Lower, 90% interval", "Upper, 90% interval"]
    assert [row[:3] for row in rows[1::2]] == [["low", 2025, pytest.approx(180)], ["high", 2025, pytest.approx(300)]]
    assert rows_of(book["Drivers"])[::4] == [
        ["Scenario", "year", "income (euros)", "income: source"],
        ["high", 2025, 150, "given"],
    ]
    history = rows_of(book["History"])[1:]
    assert [row[0] for row in history] == list(range(2010, 2024))
    assert [row[1] for row in history] == pytest.approx(doubling.history.target.tolist())
    assert [cell.value for cell in book["Summary"]["A"][:3]] == [
        "Outlook",
        "Model: trips, version 3",
        "For 2025, the forecast of trips (millions) is 180 under “low” and 300 under “high”.",
    ]
    assert rows_of(book["Assumptions"])[1][2].startswith("Given as 90 in 2025")
    assert "driver_extrapolation" in [row[2] for row in rows_of(book["Warnings"])]


def test_the_chart_is_native_and_reads_the_forecast_from_cells(doubling):
    book = opened(file_of(doubling, "xlsx", until=2025, scenarios=SCENARIOS))
    [chart] = book["Summary"]._charts

    def cells(reference):
        sheet, _, place = reference.f.replace("$", "").partition("!")
        return book[sheet.strip("'")][place]

    ends = {cells(line.tx.strRef).value: cells(line.yVal.numRef)[-1][0].value for line in chart.series}
    assert (ends["actual"], ends["low"], ends["high"]) == (None, pytest.approx(180), pytest.approx(300))


def test_text_stays_text():
    names = (*TRICKY, *HOSTILE)
    model = model_of(growing(groups=names, drivers=["=cmd"], target="a!B1", group="-x"), group="-x", method="drift")
    content = file_of(model, "xlsx", Caption("=HYPERLINK(1)"), rounds=1, scenarios={"=2*3": {}, "a\x01b": {}})
    book = opened(content)
    assert {row[1] for row in rows_of(book["Forecast"])[1:]} == set(names)
    assert {cell.data_type for sheet in book for row in sheet.iter_rows() for cell in row} == {"s", "n"}
    with ZipFile(BytesIO(content)) as archive:
        for name in archive.namelist():
            root = ElementTree.fromstring(archive.read(name))
            assert not root.findall(".//{*}hyperlink")
            for formula in root.findall(".//{*}f"):
                assert re.fullmatch(r"'Chart data'![$A-Z\d:]+", formula.text)


def test_dates_are_dates_and_only_the_groups_asked_for_appear():
    model = model_of("us-transit", time="month", group="mode", method="naive")
    book = opened(file_of(model, "xlsx", rounds=2, groups=["Rail"]))
    assert rows_of(book["Forecast"])[1][:3] == ["baseline", "Rail", datetime(2023, 1, 1)]
    assert book["Forecast"]["C2"].number_format == "yyyy-mm"
    assert {row[0] for row in rows_of(book["History"])[1:]} == {"Rail"}


def test_a_sheet_is_refused_rather_than_cut_short(doubling, monkeypatch):
    monkeypatch.setattr(spreadsheet, "MAX_ROWS", 10)
    with pytest.raises(InputError, match="'History' is over the limit of 10 rows"):
        file_of(doubling, "xlsx", rounds=2)


def test_a_unit_for_no_column_is_refused(doubling):
    with pytest.raises(InputError, match="'trps'"):
        file_of(doubling, "xlsx", Caption(units={"trps": "millions"}), rounds=2)


def test_events_and_text_drivers_are_given_in_words():
    columns = growing(drivers=["income"])
    columns = {"year": columns["year"], "zone": ["old"] * 7 + ["new"] * 7, "trips": columns["trips"]}
    events = [{"name": "works", "start": 2013, "end": 2014, "effect_pct": -10}]
    model = model_of(columns, time="year", features=["zone"], events=events)
    plans = {"zone": {"values": {"2025": "old"}}, "strike": {"event": {"start": 2024, "end": 2024, "effect_pct": -20}}}
    book = opened(file_of(model, "xlsx", until=2025, scenarios={"back": plans}))
    assert [row[2] for row in rows_of(book["Drivers"])[1:]] == ["new", "old"]
    assert [row[2] for row in rows_of(book["History"])[1:]] == columns["zone"]
    said = {topic: text for _, topic, text in rows_of(book["Assumptions"])}
    assert said["zone"] == "Given as old in 2025; the last holds."
    assert said["strike"] == "An event in 2024, of -20%."
    assert said["Events"] == "works, from 2013 to 2014: -10.0% (stated)."


def test_a_budget_has_its_total_and_differences_after_actuals_summed_alike():
    model = model_of("us-transit", time="month", group="mode", method="naive")
    plans = {"gas_price": {"growth_pct": {"Bus": 2, "Rail": {"2023": 5, "2024": 1}, "Other": 0}}}
    request = {"totals": True, "sum_by": "year", "year_start": 7, "against": "base"}
    book = opened(file_of(model, "xlsx", until="2024-06", scenarios={"base": {}, "dear": plans}, **request))
    history, forecast, totals = (rows_of(book[name])[1:] for name in ("History", "Forecast", "Totals"))

    def riders(start, end):
        return sum(row[2] for row in history if datetime(*start, 1) <= row[1] <= datetime(*end, 1))

    assert totals[0][:3] == [
        "base",
        "2022/23",
        pytest.approx(sum(row[3] for row in forecast if row[:3:2] == totals[0][:2])),
    ]
    assert totals[0][5] == riders((2022, 7), (2022, 12))
    charted = {row[0]: row[1] for row in rows_of(book["Chart data"])}
    assert (charted["2021/22"], charted["2022/23"]) == (riders((2021, 7), (2022, 6)), None)
    assert {row[1] for row in rows_of(book["Differences"])[1:]} == {"Bus", "Rail", "Other", "Total"}
    said = {row[2] for row in rows_of(book["Assumptions"])}
    by_group = "Bus: +2% a year. Rail: +5% a year up to 2023, then +1% a year. Other: +0% a year."
    assert f"Not read by the model. {by_group}" in said


def test_contributions_add_up_for_each_series_and_for_the_total():
    columns = growing(groups=["a", "b"], drivers=["income", "people"])
    model = model_of(columns, group="region", per="people")
    book = opened(file_of(model, "xlsx", rounds=1, explain=True, totals=True))
    header, *forecast = rows_of(book["Forecast"])
    assert header[-1] == "trips per 1,000 people"
    assert forecast[0][-1] == pytest.approx(1000 * forecast[0][3] / rows_of(book["Drivers"])[1][4])
    changes = {row[1]: row[3] - columns["trips"][last] for row, last in zip(forecast, (13, 27), strict=True)}
    changes["Total"] = sum(changes.values())
    explained = rows_of(book["Contributions"])[1:]
    assert {row[1]: sum(row[3:-1]) for row in explained} == pytest.approx(changes)
    assert {row[1]: row[-1] for row in explained} == pytest.approx(changes)
