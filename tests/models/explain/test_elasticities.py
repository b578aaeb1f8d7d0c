import numpy as np
import pytest

from models.data.panel import Paths
from models.explain.doubt import response_sd
from models.explain.elasticities import DEVIATIONS
from models.transforms.long_run.transform import LongRun
from tests.support.core import codes, example_columns, forecast_of, planned, trained
from tests.support.elastic import FORECASTERS, elasticity_of, walk, yearly_riders


@pytest.mark.parametrize(("series", "lag", "level_noise"), [(1, 0, 0), (1, 0.6, 0), (1, 0, 0.02), (6, 0, 0)])
def test_intervals_hold_the_truth_four_times_in_five_where_drivers_trend(series, lag, level_noise):
    held = []
    for seed in range(100):
        random = np.random.default_rng(seed)
        truth, levels = random.normal(0, 0.45, 2), random.normal(0.03, 0.025, (series, 35, 2)).cumsum(axis=1)
        felt = levels.copy()
        for row in range(1, 35):
            felt[:, row] += lag * (felt[:, row - 1] - felt[:, row])
        target = felt @ truth + random.normal(random.normal(0, 0.015), 0.012, (series, 35)).cumsum(axis=1)
        target += random.normal(0, level_noise, target.shape) + random.normal(0, 0.5, (series, 1))
        a, b, y = (np.exp(column[:, 10:]).ravel() for column in (levels[..., 0], levels[..., 1], target))
        keys = {"line": np.repeat(list("abcdef")[:series], 25), "year": np.tile(np.arange(2000, 2025), series)}
        plan = planned({**keys, "a": a, "b": b, "y": y}, group="line")
        found = LongRun.fit(plan.dataset.training(), plan.recipe)
        errors = found.elasticities[:series].mean(axis=0) - truth
        held.append(np.abs(errors) < DEVIATIONS * np.sqrt(np.diag(found.covariance)))
    assert 0.7 <= np.mean(held) <= 0.9


@pytest.mark.parametrize("method", FORECASTERS)
def test_a_scenario_says_when_the_table_cannot_tell(method):
    faint = yearly_riders(noise=0.03, fare_spread=0.005)
    clear, vague = trained(yearly_riders(), method=method), trained(faint, method=method)
    stated = trained(faint, method=method, effects={"fare": {"elasticity": -0.3}})
    if "fare" in vague.card.features:
        assert (elasticity_of(vague, "fare").can_tell, elasticity_of(vague, "fare").decided_by) == (False, "prior")
    assert (elasticity_of(clear, "fare").can_tell, elasticity_of(clear, "fare").decided_by) == (True, "table")

    def warns(model, plan):
        return "elasticity_unknown" in codes(forecast_of(model, rounds=2, scenarios={"plan": plan}).warnings)

    rise = {"fare": {"growth_pct": 9}}
    assert [warns(vague, rise), warns(vague, {}), warns(clear, rise), warns(stated, rise)] == [
        True,
        False,
        False,
        False,
    ]


@pytest.mark.parametrize("method", ["auto", "linear", "svr"])
def test_a_table_without_time_has_elasticities(method):
    random = np.random.default_rng(0)
    size, noise = random.uniform(50, 100, (2, 150))
    model = trained({"size": size, "noise": noise, "trips": 3 * size**0.8 + random.normal(0, 2, 150)}, method=method)
    found = elasticity_of(model, "size")
    assert found.short_run == found.long_run
    assert found.long_run.value == pytest.approx(0.8, abs=0.08)
    assert 0 < found.long_run.upper - found.long_run.lower < 0.2
    assert elasticity_of(model, "noise").long_run.value == pytest.approx(0, abs=0.05)


def test_linear_shows_its_coefficients():
    a, b = np.random.default_rng(0).uniform(1, 9, (2, 30))
    assert trained({"a": a, "b": b, "y": 3 * a - b + 50}, method="linear").card.coefficients == pytest.approx(
        {"a": 3, "b": -1}
    )
    trend = trained({"year": list(range(2000, 2020, 2)), "y": np.arange(10.0) * 5 + 9}, method="linear")
    assert trend.card.coefficients == pytest.approx({"year": 2.5})


def test_the_doubt_of_drivers_that_rose_together_cancels_when_they_move_together():
    random = np.random.default_rng(0)
    a = walk(random, 30, 0.03, 0.05)
    b = a * walk(random, 30, 0, 0.003)
    model = trained({"year": list(range(1995, 2025)), "a": a, "b": b, "y": a**0.6 * walk(random, 30, 0, 0.01)})
    origin, time = np.array([29]), 29.0 + np.arange(1, 21)[None]
    held, together, apart = (
        Paths(origin, origin * 0, time, np.tile(model.history.drivers[-1] * factors, (1, 20, 1)))
        for factors in (1, 1.1, [1.1, 1])
    )
    doubts = [
        np.linalg.norm(response_sd(model.pipeline, model.card.elasticities, each, held)[0, -1])
        for each in (together, apart)
    ]
    found = elasticity_of(model, "a").long_run
    assert doubts[1] == pytest.approx(np.log(1.1) * (found.upper - found.lower) / 2 / DEVIATIONS, rel=0.01)
    assert doubts[0] < doubts[1] / 3


@pytest.mark.parametrize("method", FORECASTERS)
def test_a_broken_driver_does_not_lead(method):
    impacts = trained(example_columns("china-cars"), method=method).card.impacts
    assert next(each.share for each in impacts if each.driver == "road_passengers") < 0.1


def test_a_sign_that_flips_between_refits_is_marked():
    random = np.random.default_rng(0)
    steady, fickle = random.uniform(1, 2, (2, 24))
    target = 9 + steady + np.where(np.arange(24) < 17, 1, -4) * (fickle - 1.5)
    columns = {"year": list(range(2000, 2024)), "steady": steady, "fickle": fickle, "y": target + 9 * steady}
    impacts = trained(columns, method="linear").card.impacts
    assert {each.driver: each.sign_flips for each in impacts} == {"steady": False, "fickle": True}
