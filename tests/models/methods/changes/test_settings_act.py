"""Each part of the forecasters changes the answer in the direction that it promises. All tables are synthetic."""

import numpy as np
import pytest

from models.core.progress import no_progress
from models.data.panel import Panel
from models.methods.changes.model_averaging import average_structures
from models.methods.changes.steps import measure_steps
from tests.support.core import trained


def test_a_lower_decay_follows_the_latest_response():
    """The elasticity was -0.8 for twenty years, and has been 0.8 for ten."""
    random = np.random.default_rng(0)
    moves = random.normal(0, 0.05, 30)
    riders = np.exp(np.cumsum(np.where(np.arange(30) < 20, -0.8, 0.8) * moves + random.normal(0, 0.005, 30)))
    table = {"year": list(range(1990, 2020)), "fuel": np.exp(moves.cumsum()), "riders": riders}

    def response(decay):
        rows = [{"year": 2020, "fuel": table["fuel"][-1] * factor} for factor in (1.1, 1)]
        return np.divide(*trained(table, method="pso-bp", changes={"decay": decay}).predict_rows(rows).value)

    assert response(0.8) > response(1) + 0.01


def test_a_short_series_borrows_its_pools_belief_in_a_driver():
    random, lengths = np.random.default_rng(0), [25] * 8 + [3]
    income = np.concatenate([random.normal(0.02, 0.05, rows).cumsum() for rows in lengths])
    cars = 0.5 * income + random.normal(0, 0.01, len(income))
    time, group = np.concatenate([np.arange(-rows, 0.0) for rows in lengths]), np.repeat(np.arange(9), lengths)
    steps = measure_steps(Panel(np.exp(cars), np.exp(income)[:, None], time, group, ("income",)))
    alone, pooled = (
        average_structures([steps], [np.zeros(1)], pooling, no_progress)[0].driven[-1] for pooling in (False, True)
    )
    assert pooled > 0.95
    assert 1 - pooled < (1 - alone) / 3


@pytest.mark.parametrize(("integrations", "low", "high"), [(1, 1.8, 2.9), (2, 4.5, 8)])
def test_an_interval_grows_as_the_errors_did(integrations, low, high):
    """From one step to five, a random walk's error grows 2.2 times, and a wandering slope's 7.4 times."""
    level = np.random.default_rng(0).normal(0, 0.02 / 5 ** (integrations - 1), (60, 25))
    for _ in range(integrations):
        level = level.cumsum(axis=1)
    line, year = np.indices(level.shape)
    table = {"line": line.ravel(), "year": 2000 + year.ravel(), "riders": np.exp(level).ravel()}
    answer = trained(table, group="line").predict({"line": [0, 0], "year": [2025, 2029]})
    near, far = np.log(answer.upper / answer.lower)
    assert low < far / near < high
