import numpy as np
import pytest

from models.core.errors import InputError
from tests.support.core import forecast_of, planned, trained, value_at
from tests.support.elastic import FORECASTERS, after_a_rise, elasticity_of, monthly_riders, regions, walk

PEOPLE = {"group": "region", "per": "population"}


@pytest.mark.parametrize("method", [*FORECASTERS, "drift", "linear", "gompertz"])
def test_the_target_is_a_multiple_of_the_heads(method):
    model = trained(regions(count=4), **PEOPLE, method=method)
    half, whole = (value_at(model, region="r1", year=2026, income=40, population=each) for each in (400, 800))
    assert whole == pytest.approx(2 * half)
    assert (elasticity_of(model, "population").long_run.value, elasticity_of(model, "population").stated) == (1, True)


def test_a_monthly_table_is_counted_per_head_too():
    columns = {"people": 300 * walk(np.random.default_rng(1), 96, 0.001, 0.001), **monthly_riders()}
    assert after_a_rise(trained(columns, per="people"), "people", 12) == pytest.approx(1)


@pytest.mark.parametrize("method", ["auto", "pso-bp"])
def test_a_ceiling_is_per_head_and_results_come_per_thousand(method):
    columns = regions(count=4)
    ceiling = 1.2 * max(np.divide(columns["cars"], columns["population"]))
    model = trained(columns, **PEOPLE, ceiling=ceiling, method=method)
    boom = {"income": {"growth_pct": 12}, "population": {"growth_pct": 3}}
    rows = forecast_of(model, rounds=40, scenarios={"boom": boom}).scenarios["boom"]
    assert [row.per_1000 for row in rows] == pytest.approx(
        [1000 * row.value / row.drivers["population"] for row in rows]
    )
    assert max(row.upper / row.drivers["population"] for row in rows) <= ceiling
    assert max(row.per_1000 for row in rows) > 900 * ceiling


def test_heads_must_be_positive_in_the_table_and_in_a_request():
    columns = regions(count=2)
    with pytest.raises(InputError, match="must be positive"):
        value_at(trained(columns, **PEOPLE), region="r1", income=40, population=0)
    columns["population"][3] = 0.0
    with pytest.raises(InputError, match="must be positive"):
        planned(columns, **PEOPLE)


@pytest.mark.parametrize("spec", [{"per": "population"}, {"gompertz": {"population": "population"}}, {}])
def test_gompertz_shares_a_saturation_per_head_and_follows_time_without_an_income(spec):
    years, columns = np.arange(16), {"region": [], "year": [], "population": [], "cars": []}
    for number, depth in enumerate((1.5, 3, 6)):
        random = np.random.default_rng(number)
        people = 500 * walk(random, 16, 0, 0.001)
        cars = people * 0.6 * np.exp(-depth * np.exp(-0.15 * years) + random.normal(0, 0.005, 16))
        for name, values in zip(
            columns, ([str(number)] * 16, (2005 + years).tolist(), people.tolist(), cars.tolist()), strict=True
        ):
            columns[name] += values
    fitted = trained(columns, group="region", method="gompertz", **spec).model.fitted
    assert fitted.income is None
    assert fitted.saturation == pytest.approx(0.6 if spec else 300, rel=0.08)
    assert (np.ptp(fitted.saturation) == 0) == bool(spec)
