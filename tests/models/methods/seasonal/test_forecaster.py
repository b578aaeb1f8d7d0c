import numpy as np
import pytest

from models.methods.seasonal import pretrained
from models.serving.prediction import Predictor
from models.stored.model import dump_model, load_model
from scripts.pretrain.simulator import PRIORS, simulate
from tests.support.core import forecast_of, trained
from tests.support.seasons import WEEKLY_SHAPE, ahead, day_dates, month_dates, noisy, pool, seasonal, table


@pytest.mark.parametrize("resolution", PRIORS, ids=lambda resolution: resolution.name)
def test_the_shipped_network_beats_the_last_value_on_new_draws_and_knows_its_error(resolution):
    past, seen, future = simulate(np.random.default_rng(99), 1500, resolution)
    change, spread = pretrained.forecast_pretrained(pretrained.describe(past, seen, resolution), resolution)
    actual = future[:, np.array(resolution.knots) - 1]
    errors = np.abs(change - actual)
    assert np.median(errors[:, :5].mean(axis=1) / (np.abs(actual[:, :5]).mean(axis=1) + 1e-9)) < 0.92
    assert (errors < spread).mean() == pytest.approx(0.8, abs=0.03)


def test_the_simulator_repeats_itself_from_a_seed():
    first, second = (simulate(np.random.default_rng(0), 20, pretrained.MONTHS)[0] for _ in range(2))
    assert first.tolist() == second.tolist()


def test_a_stored_models_answers_do_not_depend_on_the_shipped_weights(monkeypatch):
    columns = table(month_dates(60), noisy(seasonal(60), 0.03))
    model = trained(columns)
    expected, shipped = forecast_of(model, rounds=100), pretrained.shipped_weights
    monkeypatch.setattr(pretrained, "shipped_weights", lambda name: [0.5 * each for each in shipped(name)])
    assert forecast_of(Predictor(load_model(dump_model(model.model))), rounds=100) == expected
    assert forecast_of(trained(columns), rounds=100) != expected


def test_steady_growth_goes_on_for_years_and_fades():
    truth = seasonal(96 + 360, growth=0.004)
    yearly = ahead(trained(table(month_dates(96), noisy(truth[:96]))), 360).reshape(-1, 12).sum(axis=1)
    assert yearly[4] == pytest.approx(truth[144:156].sum(), rel=0.07)
    assert 0 < yearly[-1] / yearly[-2] - 1 < 0.01


def test_days_carry_their_yearly_growth_into_next_year():
    truth = seasonal(1820, WEEKLY_SHAPE, growth=0.08 / 365)
    model = trained(table(day_dates(1456), noisy(truth[:1456], 0.03)))
    assert ahead(model, 364)[-28:].sum() == pytest.approx(truth[-28:].sum(), rel=0.035)


def test_a_fare_scenario_moves_a_seasonal_forecast_by_its_elasticity():
    fare = 2 * np.repeat([1, 1.15, 1.2, 1.4, 1.3, 1.55], 17)[:96]
    model = trained(table(month_dates(96), noisy(seasonal(96) * fare**-0.4, 0.005), fare=fare))
    held, raised = (ahead(model, 12, scenarios={"plan": {"fare": {"values": [fare[-1] * by]}}}) for by in (1, 1.2))
    assert raised / held == pytest.approx(1.2**-0.4, rel=0.02)


def test_a_fare_keeps_its_latest_step_and_an_empty_line_stays_empty():
    fare = 2 + 0.25 * (np.arange(1, 73) // 18)
    assert ahead(trained(table(month_dates(72), fare)), 6) == pytest.approx(3, rel=0.005)
    model = trained(pool(month_dates(48), open=noisy(seasonal(48)), shut=np.zeros(48)), group="line")
    assert ahead(model, 12, groups=["shut"]) == pytest.approx(0)


def test_the_tables_own_network_is_fitted_only_where_there_are_rows_enough():
    series = {f"s{number}": noisy(seasonal(900, WEEKLY_SHAPE, 0), 0.03, number) for number in range(4)}
    large = trained(pool(day_dates(900), **series), group="line")
    (trace,) = large.model.fitted.traces()
    assert trace.evaluations > 0
    assert trace.training_curve[-1] < trace.training_curve[0]
    assert trained(table(month_dates(60), noisy(seasonal(60)))).model.fitted.traces() == []


@pytest.mark.parametrize("dates", [month_dates(40), month_dates(40, 3), day_dates(40), day_dates(40, 7)])
@pytest.mark.parametrize(
    "riders", [[5.0, 6, 7, 8, 9], [3.0] * 19 + [4], [0.0] * 29 + [1], [1e-9, 1e12] * 8, [-1.0, -2] * 20]
)
def test_short_and_odd_series_get_finite_answers(dates, riders):
    model = trained(table(dates, np.array(riders)))
    lower, value, upper = (ahead(model, 30, part) for part in ("lower", "value", "upper"))
    assert np.isfinite(upper).all()
    assert ((lower <= value) & (value <= upper)).all()
