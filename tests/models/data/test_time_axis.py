"""From a file's times to a forecast's, on every calendar and in every spelling."""

import calendar
from datetime import date, timedelta

import numpy as np
import pytest

from app.tables.reading import read_file
from models.core.errors import InputError
from models.data.dataset import build_dataset
from models.data.profile import profile_table
from models.data.time_axis import times_along
from models.jobs.plan import validate
from models.jobs.training import train
from models.serving.prediction import Predictor
from models.spec import Spec
from models.stored.model import dump_model, load_model
from tests.support.core import codes, forecast_of

MONTHS = [calendar.month_abbr[month] for month in range(1, 13)]


def table(times, names="when"):
    rows = "".join(f"{time},{100 + 3 * row + row % 2}.5\n" for row, time in enumerate(times))
    return read_file(f"{names},riders\n{rows}".encode()).table


def dataset(times, names="when", **spec):
    return build_dataset(table(times, names), Spec(target="riders", **spec))


def model(times, names="when", **spec):
    plan = validate(table(times, names), Spec(target="riders", method="drift", **spec))
    return Predictor(load_model(dump_model(train(plan))))


def ahead(predictor, **outlook):
    return [row.time for row in forecast_of(predictor, **outlook).scenarios["baseline"]]


def following(found, count):
    return [found.timeline.label(found.panel.time[-1] + step) for step in range(1, count + 1)]


def days(first, count, weekdays=range(7), stride=1):
    every = (date.fromisoformat(first) + timedelta(stride * day) for day in range(count))
    return [day for day in every if day.weekday() in weekdays]


def rail_year(second, ends=False):
    first = date(int(second[:4]), 4, 1)
    return [day - timedelta(ends) for day in (first, *days(second, 12, stride=28))]


RAIL = rail_year("2019-04-28") + rail_year("2020-05-03") + rail_year("2021-05-02")
WEEKS = [day.isocalendar() for day in days("2020-06-01", 83, stride=7)]
YEAR_MONTHS = [(year, month) for year in (2021, 2022, 2023) for month in range(1, 13)]
FISCAL_MONTHS = [f"{year}/{year % 100 + 1},{month}" for year in (2021, 2022) for month in MONTHS[3:] + MONTHS[:3]]
QUARTERS = [(year, quarter) for year in range(2020, 2024) for quarter in range(1, 5)]
WORKING_DAYS = days("2024-01-01", 54, range(5))

CALENDARS = {
    "working days": (WORKING_DAYS, "day", ["2024-02-26", "2024-02-27"]),
    "with a holiday": ([day for day in WORKING_DAYS if day.day != 15], "day", ["2024-02-26"]),
    "Sunday to Thursday": (days("2024-01-02", 52, (6, 0, 1, 2, 3)), "day", ["2024-02-25"]),
    "weekends": (days("2024-01-06", 58, (5, 6)), "day", ["2024-03-09", "2024-03-10", "2024-03-16"]),
    "one day missing": ([day for day in days("2024-01-01", 10) if day.day != 4], "day", ["2024-01-11"]),
    "rail periods": (RAIL, "four_weeks", ["2022-04-01", "2022-05-01", "2022-05-29"]),
    "from the middle of a year": (RAIL[5:-9], "four_weeks", ["2021-07-25", "2021-08-22"]),
    "a short first period": (
        rail_year("2020-04-26") + rail_year("2021-05-02"),
        "four_weeks",
        ["2022-04-01", "2022-05-01"],
    ),
    "their ends": (rail_year("2020-05-03", 1) + rail_year("2021-05-02", 1), "four_weeks", ["2022-03-31", "2022-04-30"]),
    "four weeks": (days("2024-01-06", 6, stride=28), "four_weeks", ["2024-06-22", "2024-07-20"]),
    "a 53rd week": (days("2020-01-04", 13, stride=28) + days("2021-01-09", 5, stride=28), "four_weeks", ["2021-05-29"]),
    "4-4-5": (
        [date(2022, 1, 1) + timedelta(91 * q + d) for q in range(12) for d in (0, 28, 56)],
        "month",
        ["2024-12-28", "2025-01-25", "2025-02-22", "2025-03-29"],
    ),
    "years of four weeks": (
        [day for year in (2021, 2022) for day in days(f"{year}-01-01", 13, stride=28)],
        "four_weeks",
        ["2023-01-01", "2023-01-29"],
    ),
    "half months": (
        [date(y, m, d) for y, m in YEAR_MONTHS for d in (1, 16)],
        None,
        ["2024-01-01", "2024-01-16", "2024-02-01"],
    ),
    "last working days": (
        np.busday_offset(np.arange("2022-02", "2024-03", dtype="M8[M]").astype("M8[D]") - 1, 0, "backward"),
        "month",
        ["2024-02-29", "2024-03-29"],
    ),
    "month ends": (
        [date(y, m, calendar.monthrange(y, m)[1]) for y, m in YEAR_MONTHS],
        "month",
        ["2024-01-31", "2024-02-29"],
    ),
}


@pytest.mark.parametrize("name", CALENDARS)
def test_a_forecast_continues_the_tables_calendar(name):
    times, frequency, expected = CALENDARS[name]
    found = dataset(times)
    assert (found.timeline.frequency, following(found, len(expected))) == (frequency, expected)
    assert not (found.panel.time % 1).any()
    assert found.timeline.dates(found.panel.time[None]).astype(str).tolist() == [list(map(str, times))]


def test_rail_years_restart_on_their_date_for_decades():
    timeline = dataset(RAIL).timeline
    assert timeline.dates(13.0 * np.arange(-5, 60)).tolist() == [date(year, 4, 1) for year in range(2014, 2079)]


def test_an_odd_saturday_does_not_make_a_seven_day_week():
    found = dataset(sorted([*WORKING_DAYS, date(2024, 1, 13)]))
    assert (following(found, 1), found.timeline.weekdays) == (["2024-02-26"], (0, 1, 2, 3, 4))
    assert "row 11" in next(each.message for each in found.warnings if each.code == "rare_weekdays")


SPELLINGS = {
    "week numbers": ("week", [f"{w.year}{w.week:02}" for w in WEEKS], [202201, 202202]),
    "into a 53rd week": ("week", [f"2020{week}" for week in range(40, 53)], [202053, 202101]),
    "always 52 weeks": ("week", [f"{y}{w:02}" for y in (2020, 2021) for w in range(1, 53)], [202201]),
    "ISO weeks": ("week", [f"{w.year}-W{w.week:02}" for w in WEEKS], ["2022-01-03"]),
    "numbered periods": ("period", [f"{y}{p:02}" for y in (2020, 2021) for p in range(1, 14)], [202201]),
    "numbered quarters": ("period", [f"{y}0{q}" for y, q in QUARTERS], [202401]),
    "packed quarters": ("quarter", [f"{y}{q}" for y, q in QUARTERS], ["2024-01-01"]),
    "packed months": ("yyyymm", [f"{y}{m:02}" for y, m in YEAR_MONTHS], ["2024-01-01"]),
    "months as decimals": ("month", [f"{y}.{m:02}" for y, m in YEAR_MONTHS], ["2024-01-01"]),
    "short quarters": ("quarter", [f"Q{q} '{y % 100}" for y, q in QUARTERS], ["2024-01-01"]),
    "year and month": ("year,month", [f"{y},{m}" for y, m in YEAR_MONTHS], ["2024-01-01", "2024-02-01"]),
    "a month's name first": ("a,b", [f"{MONTHS[m - 1]},{y}" for y, m in YEAR_MONTHS], ["2024-01-01"]),
    "padded months": ("Jahr,Monat", [f"{y},{m:02}" for y, m in YEAR_MONTHS[::-1]], ["2024-01-01"]),
    "with yearly totals": (
        "year,month",
        [f"{y},{m}" for y in (2022, 2023) for m in (*MONTHS, "Annual")],
        ["2024-01-01"],
    ),
    "year and quarter": ("year,qtr", [f"{y},Q{q}" for y, q in QUARTERS], ["2024-01-01", "2024-04-01"]),
    "year and week": ("year,week", [f"{w.year},{w.week}" for w in WEEKS], [202201]),
    "year and period": (
        "year,period",
        [f"{y}/{y % 100 + 1},P{p}" for y in (2020, 2021) for p in range(1, 14)],
        ["2022-P01"],
    ),
    "short months": ("month", [f"{MONTHS[m - 1]} {y % 100}" for y, m in YEAR_MONTHS], ["2024-01-01"]),
    "months adrift": ("date", [date(y, m, 3 if m % 5 == 1 else 1) for y, m in YEAR_MONTHS[:-1]], ["2023-12-01"]),
    "spans of months": (
        "when",
        [f"{MONTHS[3 * q - 3]} to {MONTHS[3 * q - 1]} {y}" for y, q in QUARTERS],
        ["2024-01-01"],
    ),
    "Roman quarters": ("Jahr,Quartal", [f"{y},{('I', 'II', 'III', 'IV')[q - 1]}" for y, q in QUARTERS], ["2024-01-01"]),
    "weeks like months": ("week", [f"2022-{week:02}" for week in range(1, 15)], [202215]),
    "short dates, day first": ("date", [f"01/{m:02}/{y}" for y in range(65, 72) for m in (1, 7)], ["1972-01-01"]),
    "years, then months": (
        "date",
        [f"{y}-01" for y in range(2000, 2021)] + [f"{y}-{m:02}" for y, m in YEAR_MONTHS[:9]],
        ["2021-10-01"],
    ),
    "period codes": ("when", [f"{y}/{y % 100 + 1} P{p}" for y in (2020, 2021) for p in range(1, 14)], ["2022-P01"]),
    "fiscal quarters": ("when", [f"Q{q} {y}-{y % 100 + 1}" for y, q in QUARTERS], ["2024/25-Q1"]),
    "fiscal year and quarter": ("year,quarter", [f"{y}/{y % 100 + 1},{q}" for y, q in QUARTERS], ["2024/25-Q1"]),
    "a spreadsheet's day numbers": ("date", range(45292, 45302), ["2024-01-11"]),
    "year, month and day": ("year,month,day", [f"{d.year},{d.month},{d.day}" for d in WORKING_DAYS], ["2024-02-26"]),
    "fiscal year and month": ("year,month", FISCAL_MONTHS, ["2023-04-01"]),
    "one month a year": ("year,month", [f"{y},{y % 7 + 1}" for y in range(2010, 2020)], [2020]),
    "short dates": ("date", [f"31/12/{y % 100:02}" for y in range(1960, 2021)], ["2021-12-31"]),
    "short dates of the 1960s": ("date", [f"31/12/{y}" for y in range(60, 69)], ["1969-12-31"]),
    "short years": ("year", [y % 100 for y in range(1995, 2016)], [2016]),
    "padded short years": ("year", [f"{y % 100:02}" for y in range(1995, 2016)], [2016]),
    "short years up to 99": ("year", range(85, 100), [2000]),
    "short fiscal years": ("year", [f"{y % 100:02}/{(y + 1) % 100:02}" for y in range(1995, 2016)], [2016]),
    "years of a project": ("year", range(1, 15), [15]),
    "day first": ("date", [f"01/{m:02}/{y}" for y, m in YEAR_MONTHS], ["2024-01-01", "2024-02-01"]),
    "month first": ("date", [f"{3 * q - 2}/1/{y}" for y, q in QUARTERS], ["2024-01-01", "2024-04-01"]),
    "an early census": ("year", [1950, *range(2000, 2010)], [2010]),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_the_time_is_found_in_any_spelling(name):
    names, times, expected = SPELLINGS[name]
    found = dataset(times, names)
    assert following(found, len(expected)) == expected
    assert found.panel.driver_names == (("month",) if name == "one month a year" else ())
    assert profile_table(table(times, names)).time == found.timeline.name
    assert dataset(times, names, time=found.timeline.name).timeline == found.timeline


@pytest.mark.parametrize(
    ("names", "times", "written", "label"),
    [
        ("quarter", [f"{y}Q{q}" for y, q in QUARTERS], "2024Q4", "2024-10-01"),
        ("date", [f"{y}-{3 * q:02}-01" for y, q in QUARTERS], "Q2 2024", "2024-06-01"),
        ("date", CALENDARS["month ends"][0], "Feb 2024", "2024-02-29"),
        ("date", CALENDARS["month ends"][0], "2024-02-01", "2024-02-29"),
        ("month", [f"{y}{m:02}" for y, m in YEAR_MONTHS], 202403, "2024-03-01"),
        ("date", SPELLINGS["day first"][1], "01/03/2024", "2024-03-01"),
        ("date", SPELLINGS["month first"][1], "4/1/2024", "2024-04-01"),
        ("year", [f"{y}/{y % 100 + 1}" for y in range(2010, 2024)], "2026/27", 2026),
        ("year", range(2010, 2024), "2026年", 2026),
        ("year", SPELLINGS["short years"][1], 18, 2018),
        ("week", SPELLINGS["week numbers"][1], 202205, 202205),
        ("week", SPELLINGS["ISO weeks"][1], "2022-W05", "2022-01-31"),
        ("period", SPELLINGS["numbered periods"][1], 202203, 202203),
        ("month", SPELLINGS["short months"][1], "Mar 24", "2024-03-01"),
        ("week", SPELLINGS["weeks like months"][1], "2023-02", 202302),
        ("when", SPELLINGS["period codes"][1], "2022/23 P3", "2022-P03"),
        ("when", SPELLINGS["fiscal quarters"][1], "Q2 2024-25", "2024/25-Q2"),
    ],
)
def test_a_request_may_spell_time_as_a_file_does(names, times, written, label):
    predictor = model(times, names)
    last = forecast_of(predictor, until=written).scenarios["baseline"][-1]
    assert last.time == label
    assert predictor.predict_rows([{names: written}]).value[0] == pytest.approx(last.value)


def test_a_period_in_a_request_covers_its_steps():
    monthly, working = model(SPELLINGS["day first"][1]), model(WORKING_DAYS)
    assert monthly.model.timeline.span(2022) == (12, 23)
    assert monthly.model.timeline.span("2021Q2") == (3, 5)
    assert ahead(monthly, until="2024-02-29") == ["2024-01-01", "2024-02-01"]
    assert ahead(working, until="2024-03-03")[-1] == "2024-03-01"
    assert working.model.timeline.span("2024-01-06") == (5, 4)
    assert ahead(model(FISCAL_MONTHS, "year,month"), until="2023/24")[-1] == "2024-03-01"
    for predictor, time, cause in ((monthly, 2024, "not one time"), (working, "2024-03-02", "Saturday")):
        with pytest.raises(InputError, match=cause):
            predictor.predict_rows([{"when": time}])


def test_a_list_names_the_parts_of_the_time_and_a_request_gives_them():
    predictor = model([f"{m},{y}" for y, m in YEAR_MONTHS], "m,y", time=["m", "y"])
    expected = predictor.predict_rows([{"date": "2024-03-01"}, {"date": "2024-01-01"}]).value
    assert predictor.predict_rows([{"y": 2024, "m": 3}, {}]).value == pytest.approx(expected)
    assert predictor.predict({"Y": [2024, 2024], "M": ["March", 1]}).value == pytest.approx(expected)
    for row, cause in (({"y": 2024}, "Missing: 'm'"), ({"y": 2024, "m": 13}, "make no time")):
        with pytest.raises(InputError, match=cause):
            predictor.predict_rows([row])


MIXED = [*range(2012, 2022), *(f"{m} 2021" for m in MONTHS), *(f"{y} Q1 (January to March)" for y in range(2012, 2022))]


@pytest.mark.parametrize(
    ("interval", "label"), [("annual", 2022), ("monthly", "2022-01-01"), ("quarterly", "2022-01-01")]
)
def test_a_filter_chooses_among_mixed_intervals(interval, label):
    assert table(MIXED).n_rows == 32
    assert following(dataset(MIXED, filter={"interval": interval}), 1) == [label]


def test_months_are_taken_from_among_their_yearly_totals():
    found = dataset([time for year in (2022, 2023) for time in (*(f"{m} {year}" for m in MONTHS), year)])
    assert (len(found.file_rows), following(found, 1)) == (24, ["2024-01-01"])
    assert "mixed_intervals" in codes(found.warnings)


@pytest.mark.parametrize(
    ("names", "times", "cause"),
    [
        ("year", [*range(2000, 2010), 2100, *range(2011, 2021)], "Row 11 has 2100"),
        ("year", [*range(2000, 2010), 201, *range(2011, 2021)], "Row 11 has 201"),
        ("year", [*range(2020, 2010, -1), 1910, *range(2009, 2000, -1)], "Row 11 has 1910"),
        ("year", [*range(2000, 2020), 2200], "Row 21 has 2200"),
        ("date", [f"{2032 if m == 5 and y == 2023 else y}-{m:02}" for y, m in YEAR_MONTHS], "Row 29 has 2032-05-01"),
        ("when", MIXED, "mixes annual, monthly, quarterly"),
        ("year,month", [row[:4] + row[7:] for row in FISCAL_MONTHS], "fiscal year"),
        ("date", [f"01/{m:02}/2020" for m in range(1, 13)], "day_first"),
    ],
)
def test_a_doubtful_time_is_refused_by_name(names, times, cause):
    with pytest.raises(InputError, match=cause):
        dataset(times, names)


def test_identical_rows_count_once_and_differing_ones_are_refused():
    text = "year,riders\n" + "".join(f"{year},{year % 100}\n" for year in (*range(2010, 2020), 2012, 2013))
    found = build_dataset(read_file(text.encode()).table, Spec(target="riders"))
    assert found.panel.target.tolist() == list(range(10, 20))
    assert "11, 12" in next(each.message for each in found.warnings if each.code == "repeated_rows")
    with pytest.raises(InputError, match="2012 more than once"):
        build_dataset(read_file(f"{text}2012,99\n".encode()).table, Spec(target="riders"))


def test_a_year_and_a_month_beside_their_date_are_no_drivers():
    assert dataset([f"{y}-{m:02},{y},{m}" for y, m in YEAR_MONTHS], "date,year,month").panel.driver_names == ()


def test_numbered_periods_add_up_to_their_years():
    predictor = model(SPELLINGS["period codes"][1], season=False)
    periods = forecast_of(predictor, until="2022/23").scenarios["baseline"]
    [year] = forecast_of(predictor, until="2022/23", sum_by="year").scenarios["baseline"]
    assert (len(periods), year.time, year.value) == (13, 2022, pytest.approx(sum(row.value for row in periods)))


def test_a_later_table_is_placed_on_the_models_calendar():
    later = table([*WORKING_DAYS[-2:], date(2024, 2, 24)])
    assert times_along(dataset(WORKING_DAYS).timeline, later, np.arange(3), []) == ["2024-02-22", "2024-02-23", None]


def test_a_weekday_is_no_driver_but_a_single_strike_is():
    rows = [f"{day},{day:%a},{int(day.day == 31)}" for day in WORKING_DAYS]
    assert dataset(rows, "date,weekday,strike").panel.driver_names == ("strike",)


@pytest.mark.parametrize("seed", range(30))
def test_any_choice_of_weekdays_goes_on_as_numpy_counts_them(seed):
    random = np.random.default_rng(seed)
    open_days = random.permutation(7) < random.integers(2, 7)
    start = np.datetime64("1960-01-01") + random.integers(30_000)
    every = np.busday_offset(start, np.arange(400), "forward", open_days)
    found = dataset(np.delete(every[:60], random.integers(1, 59, 3)))
    steps = found.timeline.steps(every.astype(str).tolist())
    assert (steps.tolist(), found.timeline.dates(steps).tolist()) == (list(range(400)), every.tolist())


@pytest.mark.parametrize(
    ("times", "label"),
    [
        ([f"{year}.{month}" for year, month in YEAR_MONTHS[:-3]], "2023-10-01"),
        ([f"FY{year:02}" for year in range(5, 24)], 2024),
        ([f"{year % 100}-{MONTHS[month - 1]}" for year, month in YEAR_MONTHS], "2024-01-01"),
    ],
)
def test_cells_alone_show_that_they_are_times(times, label):
    assert following(dataset(times), 1) == [label]
    assert not read_file(("when,riders\n" + "".join(f"{time},1\n" for time in times)).encode()).warnings


@pytest.mark.parametrize(("shift", "roll", "label"), [(1, "backward", "2023-12-29"), (0, "forward", "2024-01-01")])
def test_months_dated_by_a_working_day_can_be_forecast(shift, roll, label):
    starts = np.arange("2021-01", "2024-01", dtype="M8[M]").astype("M8[D]")
    assert ahead(model(np.busday_offset(starts - shift, 0, roll)), rounds=1) == [label]


def test_a_request_in_dotted_months_never_takes_october_for_january():
    timeline = dataset([f"{year}.{month}" for year, month in YEAR_MONTHS]).timeline
    assert timeline.steps(["2024.3", "2024.10", 2024.11]).round().tolist() == [38, 45, 46]
    with pytest.raises(InputError, match="January or October"):
        timeline.steps([2024.10])
