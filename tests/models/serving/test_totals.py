import json
from datetime import date, timedelta

import numpy as np
import pytest

from models.core.errors import InputError
from models.serving.actuals import actuals
from models.serving.importing import import_model
from models.serving.outlook import Outlook
from models.serving.prediction import Predictor
from models.stored.model import dump_model, load_model
from tests.support.core import codes, forecast_of, trained
from tests.support.panels import long_table, months, regions, walks

YEARS = list(range(2008, 2024))
BUS, METRO, TRAM = walks(3, len(YEARS)).round()


def values(rows, **where):
    return [row.value for row in rows if all(getattr(row, name) == cell for name, cell in where.items())]


def sides(row):
    return [row.value, row.lower, row.upper]


@pytest.fixture(scope="module", params=["auto", "pso-bp"])
def with_total(request):
    return trained(long_table(YEARS, Bus=BUS, Metro=METRO, Total=BUS + METRO), group="mode", method=request.param)


@pytest.fixture(scope="module")
def monthly():
    """January 2018 to August 2022."""
    bus, rail = walks(2, 56)
    columns = long_table(months(56), "month", Bus=bus, Rail=rail)
    return trained(columns, group="mode", method="drift"), bus, rail


def test_a_total_is_the_sum_and_its_interval_lies_between_independence_and_lockstep():
    model = trained(long_table(YEARS, Bus=BUS, Metro=METRO, Tram=TRAM), group="mode")
    answer = forecast_of(model, until=2028, totals=True)
    assert [total.time for total in answer.totals["baseline"]] == [2024, 2025, 2026, 2027, 2028]
    for total in answer.totals["baseline"]:
        rows = [row for row in answer.scenarios["baseline"] if row.time == total.time]
        above = np.array([row.upper - row.value for row in rows])
        assert total.value == pytest.approx(sum(values(rows)))
        assert np.linalg.norm(above) - 1e-9 <= total.upper - total.value < above.sum()
    assert not {"totals", "differences", "actual"} & set(forecast_of(model, rounds=1).model_dump_json().split('"'))


def test_a_tables_own_total_is_its_parts_sum_everywhere_and_is_counted_once(with_total):
    answer = forecast_of(with_total, until=2028, totals=True)
    rows, total = answer.scenarios["baseline"], answer.totals["baseline"][-1]
    assert values(rows, group="Total") == pytest.approx(np.add(values(rows, group="Bus"), values(rows, group="Metro")))
    assert sides(total) == pytest.approx(sides(rows[-1]))
    [alone] = forecast_of(with_total, until=2028, groups=["Total"]).scenarios["baseline"][-1:]
    assert sides(alone) == pytest.approx(sides(total))
    predicted = with_total.predict_rows([{"mode": "Total", "year": 2028}])
    assert [predicted.value[0], predicted.lower[0], predicted.upper[0]] == pytest.approx(sides(total))
    assert "sum_of_groups" in codes(with_total.card.warnings)


def test_the_backtest_scores_the_total_as_it_is_served(with_total):
    rows = [row for row in with_total.model.backtests["rolling"] if row.split == 0 and row.horizon == 2]
    bus, metro, total = (row.predicted for row in rows)
    assert total == pytest.approx(bus + metro)


def test_a_model_stored_without_its_sums_keeps_its_rows_and_counts_none_twice(with_total):
    stored = json.loads(dump_model(with_total.model))
    del stored["aggregates"], stored["error_correlation"]
    answer = forecast_of(Predictor(load_model(json.dumps(stored))), rounds=1, totals=True)
    bus, metro, own = values(answer.scenarios["baseline"])
    assert answer.totals["baseline"][0].value == pytest.approx(bus + metro) != own
    assert "overlapping_group" in codes(answer.warnings)


@pytest.mark.parametrize("parts", [[2], [0, 7], [0, 0], [-1]])
def test_an_imported_sum_must_be_of_other_series(with_total, parts):
    stored = json.loads(dump_model(with_total.model))
    stored["aggregates"][0]["parts"] = parts
    with pytest.raises(InputError, match="aggregates"):
        import_model(json.dumps(stored).encode())


def test_a_total_with_its_own_drivers_agrees_with_the_rows_sent_beside_it():
    model = trained(regions(total=True), group="region")
    plan = {"population": {"growth_pct": {"North": 3, "South": 0, "West": -1}}, "fuel": {"hold": True}}
    rows = forecast_of(model, rounds=1, scenarios={"a": plan}).scenarios["a"]
    by_name = {row.group: row for row in rows}
    assert 2 * by_name["Total"].drivers["population"] == pytest.approx(sum(row.drivers["population"] for row in rows))
    asked = [{"region": row.group, **row.drivers} for row in rows]
    assert model.predict_rows(asked).value == pytest.approx(values(rows))
    alone = model.predict_rows([row for row in asked if row["region"] == "Total"])
    assert alone.value[0] == pytest.approx(by_name["Total"].value, rel=0.01)
    assert "parts_drivers_assumed" in codes(alone.warnings)


def test_a_plan_for_the_total_alone_moves_its_parts_in_proportion():
    model = trained(regions(total=True), group="region")
    scenarios = {"each": {"population": {"growth_pct": 4}}, "whole": {"population": {"growth_pct": {"Total": 4}}}}
    answer = forecast_of(model, rounds=3, scenarios=scenarios)
    assert values(answer.scenarios["whole"]) == pytest.approx(values(answer.scenarios["each"]))


def test_a_part_year_counts_its_actual_months_and_the_last_year_is_whole(monthly):
    model, bus, rail = monthly
    steps = forecast_of(model, until=2023).scenarios["baseline"]
    answer = forecast_of(model, rounds=6, sum_by="year", totals=True)
    part, whole = answer.scenarios["baseline"][:2]
    assert (part.time, part.actual, whole.time, whole.actual) == (2022, pytest.approx(bus[48:].sum()), 2023, None)
    assert part.value == pytest.approx(bus[48:].sum() + sum(values(steps[:4])))
    assert whole.value == pytest.approx(sum(values(steps[4:16])))
    assert part.upper - part.lower < sum(row.upper - row.lower for row in steps[:4])
    assert answer.totals["baseline"][0].actual == pytest.approx(bus[48:].sum() + rail[48:].sum())
    assert sum(values(answer.totals["baseline"])) == pytest.approx(sum(values(answer.scenarios["baseline"])))


@pytest.mark.parametrize(
    ("outlook", "times", "known_months"),
    [
        ({"sum_by": "quarter"}, ["2022-Q3", "2022-Q4"], 2),
        ({"sum_by": "month"}, ["2022-09", "2022-10", "2022-11"], 0),
        ({"sum_by": "year", "year_start": 4}, ["2022/23"], 5),
        ({"sum_by": "quarter", "year_start": 7}, ["2022/23-Q1", "2022/23-Q2"], 2),
    ],
)
def test_periods(monthly, outlook, times, known_months):
    model, bus, _ = monthly
    rows = forecast_of(model, rounds=3, groups=["Bus"], **outlook).scenarios["baseline"]
    assert [row.time for row in rows] == times
    assert (rows[0].actual or 0) == pytest.approx(bus[56 - known_months :].sum())


def test_the_history_is_summed_as_the_rows_are(monthly):
    model, bus, rail = monthly
    rows, totals = actuals(model, Outlook(rounds=1, sum_by="year", year_start=7, totals=True))
    assert [total.time for total in totals] == ["2018/19", "2019/20", "2020/21", "2021/22"]
    assert values(totals) == pytest.approx((bus + rail)[6:54].reshape(4, 12).sum(axis=1))
    assert values(rows, group="Rail") == pytest.approx(rail[6:54].reshape(4, 12).sum(axis=1))


def test_days_add_up_to_months_and_a_missing_day_is_named():
    days = [str(date(2024, 1, 1) + timedelta(day)) for day in range(41)]
    riders = [None if day == "2024-02-05" else 100 + number for number, day in enumerate(days)]
    answer = forecast_of(
        trained(long_table(days, "day", Bus=riders), method="drift", season=False), rounds=1, sum_by="month"
    )
    [february] = answer.scenarios["baseline"]
    assert (february.time, february.value) == ("2024-02", pytest.approx(sum(range(131, 160))))
    assert "2024-02-05" in next(each.message for each in answer.warnings if each.code == "gaps_filled")


def test_a_series_that_reports_late_is_forecast_beside_the_others_actuals():
    model = trained(long_table(YEARS, Bus=BUS, Metro=[*METRO[:-1], None]), group="mode", method="naive")
    answer = forecast_of(model, rounds=1, totals=True)
    assert [(total.time, total.value, total.actual) for total in answer.totals["baseline"]] == [
        (2023, BUS[-1] + METRO[-2], BUS[-1]),
        (2024, BUS[-1] + METRO[-2], None),
    ]
    assert "groups_end_early" in codes(answer.warnings)


def test_refusals(with_total):
    uneven = {"line": list("aaabbb"), "year": [2000, 2002, 2004, 2001, 2003, 2005], "y": [1, 2, 3, 10, 20, 30]}
    for model, outlook, code in [
        (with_total, {"sum_by": "month"}, "cannot_sum_by"),
        (with_total, {"against": "high"}, "unknown_scenario"),
        (trained(uneven, method="drift", group="line"), {"totals": True}, "times_not_shared"),
    ]:
        with pytest.raises(InputError) as refusal:
            forecast_of(model, rounds=2, **outlook)
        assert refusal.value.code == code


def test_a_total_is_also_given_per_head():
    answer = forecast_of(trained(regions(total=True), group="region", per="population"), rounds=1, totals=True)
    [total], rows = answer.totals["baseline"], [row for row in answer.scenarios["baseline"] if row.group != "Total"]
    assert total.per_1000 == pytest.approx(1000 * total.value / sum(row.drivers["population"] for row in rows))


def test_thirteen_periods_make_a_year_but_no_quarters():
    periods = [100 * year + period for year in (2021, 2022, 2023) for period in range(1, 14)][:-3]
    numbered = trained({"period": periods, "y": [10.0] * 36}, time="period", method="naive")
    [year] = forecast_of(numbered, rounds=1, sum_by="year").scenarios["baseline"]
    assert (year.time, year.value, year.actual) == (2023, 130, 100)
    days = [str(date(2021, 1, 3) + timedelta(28 * period)) for period in range(30)]
    with pytest.raises(InputError, match="whole quarters"):
        forecast_of(trained(long_table(days, "day", Bus=range(1, 31)), method="naive"), rounds=1, sum_by="quarter")


def test_a_year_that_began_before_the_table_is_said_not_to_be_whole():
    def warned(first):
        model = trained(long_table(months(9)[first:], "month", Bus=range(first + 1, 10)), method="naive")
        return "period_incomplete" in codes(forecast_of(model, rounds=1, sum_by="year").warnings)

    assert (warned(1), warned(0)) == (True, False)


@pytest.mark.parametrize(("sum_by", "last_whole"), [("year", slice(36, 48)), ("quarter", slice(51, 54))])
def test_a_sums_contributions_start_from_the_last_whole_period(sum_by, last_whole):
    bus, rail = walks(2, 56, size=0.005) * (1 + 0.2 * np.sin(np.arange(56) * np.pi / 6))
    model = trained(long_table(months(56), "month", Bus=bus, Rail=rail), group="mode")
    answer = forecast_of(model, rounds=6, sum_by=sum_by, totals=True, explain=True)
    for row, actual in ((answer.scenarios["baseline"][0], bus), (answer.totals["baseline"][-1], bus + rail)):
        assert sum(row.contributions.values()) == pytest.approx(row.value - actual[last_whole].sum())
        assert (row.contributions["season"] == 0) == (sum_by == "year")
