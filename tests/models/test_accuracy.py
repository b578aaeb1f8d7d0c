"""Seeded forecasts of synthetic tables, so that a change which costs accuracy or honesty fails a test."""

import numpy as np
import pytest

from tests.support.core import trained

YEARS, AHEAD, SERIES = 20, 5, 25


def simulated(seed):
    """A wandering slope, an income elasticity of 0.6 and lasting shocks: the past as columns, and the future."""
    random, shape = np.random.default_rng(seed), (SERIES, YEARS + AHEAD)
    income = random.normal(0.025, 0.03, shape).cumsum(axis=1)
    slope = random.normal(0.015, 0.015, (SERIES, 1)) + random.normal(0, 0.003, shape).cumsum(axis=1)
    cars = 0.6 * income + (slope + random.normal(0, 0.012, shape)).cumsum(axis=1)
    region, year = np.indices(shape)
    columns = {"region": region, "year": 2000 + year, "income": 50 * np.exp(income), "cars": 100 * np.exp(cars)}
    return (
        {name: values[:, part].ravel().tolist() for name, values in columns.items()}
        for part in (slice(YEARS), slice(YEARS, None))
    )


def forecasts(method):
    errors, covered = [], []
    for seed in range(4):
        past, future = simulated(seed)
        answer, actual = trained(past, group="region", method=method).predict(future), np.array(future["cars"])
        errors.append(np.abs(answer.value / actual - 1))
        covered.append((answer.lower <= actual) & (actual <= answer.upper))
    return np.mean(errors), np.mean(covered)


@pytest.mark.parametrize("method", ["auto", "pso-bp"])
def test_forecasts_beat_a_straight_line_and_their_intervals_hold(method):
    error, coverage = forecasts(method)
    assert error < 0.85 * forecasts("drift")[0]
    assert 0.7 < coverage < 0.9
