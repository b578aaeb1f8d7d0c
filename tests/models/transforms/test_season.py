import json

import holidays
import numpy as np
import pytest
from dateutil.easter import easter

from models.core.errors import InputError
from models.serving.importing import import_model
from models.stored.model import dump_model
from tests.support.core import codes, forecast_of, planned, trained
from tests.support.seasons import (
    MONTHLY_SHAPE,
    WEEKLY_SHAPE,
    ahead,
    day_dates,
    month_dates,
    noisy,
    pool,
    seasonal,
    table,
)

CALENDARS = {
    "quarters": (month_dates(40, 3), MONTHLY_SHAPE[::3], 4),
    "months": (month_dates(72), MONTHLY_SHAPE, 12),
    "four weeks": (day_dates(65, 28), np.append(MONTHLY_SHAPE, 0), 13),
    "days": (day_dates(140), WEEKLY_SHAPE, 14),
    "working days": (np.busday_offset("2018-01-01", np.arange(100)), WEEKLY_SHAPE[2:], 10),
}


@pytest.mark.parametrize("method", ["auto", "pso-bp", "drift"])
@pytest.mark.parametrize(("dates", "shape", "horizon"), CALENDARS.values(), ids=CALENDARS)
def test_a_calendars_season_is_found_and_continued(dates, shape, horizon, method):
    truth = seasonal(len(dates), shape, growth=0.0005)
    model = trained(table(dates, noisy(truth[:-horizon], 0.005)), method=method)
    assert ahead(model, horizon) == pytest.approx(truth[-horizon:], rel=0.03)
    assert len(model.card.season.cycle) == len(shape)


@pytest.mark.parametrize("step", [1, 7])
def test_days_and_weeks_have_a_yearly_cycle(step):
    dates, horizon = day_dates(1820 // step, step), 364 // step
    truth = seasonal(len(dates), WEEKLY_SHAPE if step == 1 else [0], growth=0)
    truth *= np.exp(0.25 * np.sin(2 * np.pi * dates.astype(int) / 365.25))
    model = trained(table(dates, noisy(truth[:-horizon], 0.02)))
    assert np.abs(ahead(model, horizon) / truth[-horizon:] - 1).mean() < 0.025


@pytest.mark.parametrize(("dates", "shape"), [(month_dates(18), MONTHLY_SHAPE), (day_dates(14), WEEKLY_SHAPE)])
def test_a_clear_season_is_found_in_two_cycles_or_less(dates, shape):
    truth = seasonal(len(dates) + 7, shape)
    assert ahead(trained(table(dates, noisy(truth[:-7]))), 7) == pytest.approx(truth[-7:], rel=0.05)


def test_a_stated_season_serves_time_without_a_calendar():
    truth = seasonal(50, np.array([0.3, -0.1, 0, -0.4, 0.2]))
    columns = {"round": list(range(1, 46)), "riders": noisy(truth[:45])}
    assert ahead(trained(columns, time="round", season=5), 5) == pytest.approx(truth[45:], rel=0.03)
    assert trained(columns, time="round").card.season is None


def test_season_false_turns_it_off():
    model = trained(table(month_dates(60), noisy(seasonal(60))), season=False)
    assert (model.card.season, model.model.fitted.kind) == (None, "auto-forecast")


@pytest.mark.parametrize("dates", [month_dates(72), month_dates(40, 3), day_dates(800), day_dates(160, 7)])
def test_a_series_with_no_season_gets_none(dates):
    random = np.random.default_rng(1)
    walks = {f"w{n}": noisy(100 * np.exp(random.normal(0, 0.01, len(dates)).cumsum()), 0.02, n) for n in range(8)}
    season = trained(pool(dates, line=100.0 + np.arange(len(dates)), **walks), group="line", method="naive").card.season
    assert season is None or season.series <= 1


def test_a_short_series_borrows_its_pools_season_and_a_flat_one_does_not():
    truth = seasonal(84)
    series = {"a": noisy(truth[:72]), "b": noisy(3 * truth[:72], seed=1), "new": truth[66:72] / 2}
    model = trained(pool(month_dates(72), flat=noisy(np.full(72, 500.0)), **series), group="line")
    assert ahead(model, 12, groups=["new"]) == pytest.approx(truth[72:] / 2, rel=0.06)
    assert ahead(model, 12, groups=["flat"]) == pytest.approx(500, rel=0.02)


def test_a_lockdown_stays_out_of_the_season():
    riders = noisy(seasonal(96))
    riders[62:80] *= np.linspace(0.1, 1, 18) * np.resize([1, 1, 0.7, 0.6, 1.1], 18)
    found = [each.effect_pct[0] for each in trained(table(month_dates(96), riders)).card.season.cycle]
    assert np.log1p(np.array(found) / 100) == pytest.approx(MONTHLY_SHAPE, abs=0.025)


@pytest.mark.parametrize(
    ("days", "start", "factor"), [(510, 170, 0.25), (420, 100, 1.5), (500, 200, 0.8), (800, 500, 1.4)]
)
def test_a_lasting_step_is_not_replayed_on_its_anniversary(days, start, factor):
    truth = seasonal(days + 364, WEEKLY_SHAPE, 0) * np.where(np.arange(days + 364) < start, 1, factor)
    weeks = ahead(trained(table(day_dates(days), noisy(truth[:days], 0.04))), 364).reshape(-1, 7).sum(axis=1)
    assert weeks == pytest.approx(truth[-7:].sum(), rel=0.08)


def test_a_step_in_a_short_table_is_neither_a_season_nor_a_trend():
    riders = noisy(np.repeat([1000.0, 700], [6, 11]))
    assert ahead(trained(table(month_dates(17), riders)), 12) == pytest.approx(700, rel=0.08)


def test_too_few_rows_for_a_season_are_named_in_every_answer():
    columns = table(month_dates(13), noisy(seasonal(13)))
    assert "season_unknown" in codes(forecast_of(trained(columns), rounds=1).warnings)
    assert "season_unknown" not in codes(trained(columns, season=False).card.warnings)


def monthly_sums(daily):
    days = np.arange("2013-01-01", "2022-01-01", dtype="datetime64[D]")
    return np.add.reduceat(daily(days), (month_dates(108) - days[0]).astype(int))


def test_months_follow_their_working_days():
    days_off = list(holidays.country_holidays("US", years=range(2013, 2022)))
    truth = monthly_sums(lambda days: np.where(np.is_busday(days, holidays=days_off), 100.0, 30.0))
    model = trained(table(month_dates(96), noisy(truth[:96], 0.003)), holidays="US")
    assert ahead(model, 12) == pytest.approx(truth[96:], rel=0.012)
    assert model.card.season.calendar[0].effect_pct[0] == pytest.approx(-100 * 70 / truth.mean(), rel=0.15)


NEW_YEARS = "2013-02-10 2014-01-31 2015-02-19 2016-02-08 2017-01-28 2018-02-16 2019-02-05 2020-01-25 2021-02-12"


@pytest.mark.parametrize(
    ("feasts", "days"), [([easter(year) for year in range(2013, 2022)], range(-2, 2)), (NEW_YEARS.split(), range(7))]
)
def test_months_follow_movable_feasts(feasts, days):
    busy = np.array(feasts, dtype="datetime64[D]")[:, None] + np.array(days)
    truth = monthly_sums(lambda days: np.where(np.isin(days, busy), 180.0, 100.0))
    model = trained(table(month_dates(84), noisy(truth[:84], 0.003)))
    assert ahead(model, 24)[np.r_[:4, 12:16]] == pytest.approx(truth[84:][np.r_[:4, 12:16]], rel=0.03)


@pytest.fixture(scope="module")
def daily():
    """It ends a fortnight before Thanksgiving, which costs 60%, and the day after it 30%."""
    dates = day_dates(1438)
    calendar = holidays.country_holidays("US", years=range(2018, 2022))
    thanksgivings = np.array(calendar.get_named("Thanksgiving"), dtype="datetime64[D]")
    truth = seasonal(len(dates), WEEKLY_SHAPE, growth=0.0001)
    truth *= np.where(np.isin(dates, thanksgivings), 0.4, np.where(np.isin(dates, thanksgivings + 1), 0.7, 1))
    return trained(table(dates, noisy(truth[:-28], 0.02)), holidays="us"), truth[-28:]


def test_each_holiday_and_its_neighbours_have_their_own_effect(daily):
    model, truth = daily
    assert ahead(model, 28) == pytest.approx(truth, rel=0.12)
    effects = {each.label: each.effect_pct[0] for each in model.card.season.calendar}
    assert effects["Thanksgiving Day, 2021-11-25"] == pytest.approx(-60, abs=5)
    assert effects["Columbus Day, 2022-10-10"] == pytest.approx(0, abs=5)
    assert "no_holidays" not in codes(model.card.warnings)


def test_a_stored_model_needs_no_list_of_holidays(daily, monkeypatch):
    model, _ = daily
    expected = ahead(model, 60)
    monkeypatch.delattr(holidays, "country_holidays")
    assert ahead(type(model)(import_model(dump_model(model.model))), 60).tolist() == expected.tolist()


@pytest.mark.parametrize(
    "damage",
    [
        lambda season, _: season["keys"][0].__setitem__(-1, 10_000),
        lambda season, _: season["target"]["tables"].pop(),
        lambda season, _: season.update(length=5),
        lambda _, model: model["fitted"]["knots"].reverse(),
        lambda _, model: model["fitted"]["logs"][0].pop(),
        lambda _, model: model["calibration"]["seasonal"]["curves"].pop(),
    ],
)
def test_a_damaged_export_is_refused(daily, damage):
    model = json.loads(dump_model(daily[0].model))
    damage(next(each for each in model["transforms"] if each["kind"] == "season"), model)
    with pytest.raises(InputError, match="not a usable swarmcast model"):
        import_model(json.dumps(model).encode())


def test_days_without_holidays_get_a_suggestion():
    assert "no_holidays" in codes(planned(table(day_dates(60), seasonal(60, WEEKLY_SHAPE))).warnings)
    assert "no_holidays" not in codes(planned(table(month_dates(60), seasonal(60))).warnings)


@pytest.mark.parametrize(
    ("dates", "spec", "code"),
    [
        (day_dates(30), {"holidays": "XX"}, "unknown_holidays"),
        (day_dates(30), {"holidays": "US-ZZ"}, "unknown_holidays"),
        (day_dates(30), {"holidays": "US", "season": False}, "setting_without_effect"),
        (month_dates(30, 12), {"holidays": "US"}, "setting_without_effect"),
    ],
)
def test_holidays_that_cannot_be_used_are_refused(dates, spec, code):
    with pytest.raises(InputError) as refusal:
        planned(table(dates, seasonal(30)), **spec)
    assert refusal.value.code == code


def test_days_without_service_stay_empty():
    truth = np.resize([900.0, 1000, 1000, 1000, 950, 0, 0], 154)
    model = trained(table(day_dates(140), noisy(truth[:140], 0.03).round()))
    assert ahead(model, 14) == pytest.approx(truth[140:], rel=0.04)
    assert ahead(model, 14, "upper")[truth[140:] == 0].max() < 10


def test_a_target_below_zero_keeps_its_season():
    truth = 10 * np.resize(MONTHLY_SHAPE, 72)
    model = trained(table(month_dates(60), truth[:60] + np.random.default_rng(0).normal(0, 0.05, 60)))
    assert ahead(model, 12) == pytest.approx(truth[60:], abs=0.25)


def test_a_seasonal_driver_is_projected_and_grown_with_its_season():
    visitors = seasonal(84, -MONTHLY_SHAPE)
    model = trained(table(month_dates(72), noisy(seasonal(72)), visitors=noisy(visitors, seed=1)))
    assert model.card.season.drivers == ["visitors"]
    projected = [each["visitors"] for each in ahead(model, 12, "drivers")]
    assert projected == pytest.approx(visitors[72:], rel=0.04)
    grown = ahead(model, 12, "drivers", scenarios={"more": {"visitors": {"growth_pct": 100 * np.expm1(0.024)}}})
    assert [each["visitors"] for each in grown] == pytest.approx(visitors[72:], rel=0.04)


def test_a_price_keeps_its_yearly_trend_and_the_weather_returns_to_its_mean():
    random = np.random.default_rng(0)
    prices, rain = 100 * 1.04 ** (np.arange(120) / 12), random.gamma(4, 10, 72)
    rain[-1] = 120
    model = trained(table(month_dates(72), noisy(seasonal(72)), prices=noisy(prices, 0.001), rain=rain))
    drivers = ahead(model, 48, "drivers")
    assert drivers[-1]["prices"] == pytest.approx(prices[-1], rel=0.04)
    assert drivers[6]["rain"] == pytest.approx(rain[-12:].mean(), rel=0.05)
