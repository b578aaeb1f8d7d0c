import numpy as np
import pytest

from tests.support.core import planned, trained
from tests.support.seasons import WEEKLY_SHAPE, ahead, day_dates, month_dates, noisy, pool, seasonal, table


def reach_and_origins(columns, **spec):
    plan = planned(columns, **spec)
    time, splits = plan.dataset.panel.time, plan.schemes[-1].splits
    origins = np.rint([time[split.train[-1]] for split in splits]).astype(int)
    return {len(split.test) for split in splits}, origins


def test_a_backtest_reaches_a_year_or_four_weeks_from_all_over_the_season():
    reaches, origins = reach_and_origins(table(month_dates(72), seasonal(72)))
    assert (reaches, len(set(origins % 12))) == ({12}, 8)
    reaches, origins = reach_and_origins(table(day_dates(1000), seasonal(1000, WEEKLY_SHAPE)))
    assert reaches == {28}
    assert np.ptp(origins) > 300
    assert len(set(origins % 7)) >= 4


def test_horizon_sets_the_reach():
    assert reach_and_origins(table(month_dates(96), seasonal(96)), horizon=18)[0] == {18}
    assert max(reach_and_origins({"year": list(range(1990, 2030)), "riders": seasonal(40, [0])}, horizon=15)[0]) == 15


def test_seasonal_naive_repeats_the_last_season_and_is_the_baseline():
    riders = 100.0 + np.arange(60) + np.resize([0, 30, 10, 50] * 3, 60)
    model = trained(table(month_dates(60), riders), method="seasonal-naive")
    assert ahead(model, 24) == pytest.approx(np.tile(riders[-12:], 2))
    (evaluation,) = model.card.evaluations
    assert evaluation.baselines["seasonal-naive"].true_drivers == evaluation.true_drivers
    assert (evaluation.true_drivers.mae, evaluation.true_drivers.mase) == pytest.approx((12, 1))


def widths(model, rounds):
    return np.log(ahead(model, rounds, "upper") / ahead(model, rounds, "lower"))


def test_intervals_cover_about_four_fifths_and_widen_with_the_horizon():
    random = np.random.default_rng(0)
    walks = np.exp(random.normal(0, 0.012, (60, 108)).cumsum(axis=1))
    actual = np.array([noisy(seasonal(108) * walk, 0.02, seed) for seed, walk in enumerate(walks)])
    model = trained(pool(month_dates(96), **{f"s{n:02}": each[:96] for n, each in enumerate(actual)}), group="line")
    lower, upper = (ahead(model, 12, part).reshape(60, 12) for part in ("lower", "upper"))
    assert 0.74 < ((lower <= actual[:, 96:]) & (actual[:, 96:] <= upper)).mean() < 0.87
    assert np.median(np.log(upper / lower)[:, -1] / np.log(upper / lower)[:, 0]) > 1.4


@pytest.mark.parametrize("method", ["auto", "pso-bp"])
def test_a_lockdown_that_is_over_does_not_inflate_the_intervals(method):
    calm = noisy(seasonal(120), 0.02)
    shocked = calm.copy()
    shocked[72:84] *= np.linspace(0.2, 0.95, 12)
    usual, after = (widths(trained(table(month_dates(120), each), method=method), 12) for each in (calm, shocked))
    assert after.mean() < 1.6 * usual.mean()


def test_irregular_days_get_wider_intervals():
    noise = np.random.default_rng(0).normal(0, 1, 700) * np.resize([0.01] * 5 + [0.08] * 2, 700)
    week = widths(trained(table(day_dates(700), seasonal(700, WEEKLY_SHAPE, 0) * np.exp(noise))), 7)
    assert week[5:].min() > 1.5 * week[:5].max()


@pytest.mark.parametrize("rows", [20, 60, 72])
def test_a_fares_interval_is_about_one_rise_wide_either_way(rows):
    model = trained(table(month_dates(rows), 2 + 0.25 * (np.arange(1, rows + 1) // 18)))
    assert 0.2 < (ahead(model, 12, "upper") - ahead(model, 12))[-1] < 0.4


def test_a_season_seen_once_does_not_hide_the_noise():
    held = []
    for seed in range(12):
        actual = noisy(1000 + 300 * np.sin(np.arange(28) * np.pi / 6 + 2 * seed), 0.02, seed)
        model = trained(table(month_dates(16), actual[:16]))
        if np.ptp(ahead(model, 12)) > 300:
            held.append((ahead(model, 12, "lower") < actual[16:]) & (actual[16:] < ahead(model, 12, "upper")))
    assert len(held) > 6
    assert np.mean(held) > 0.7
