import numpy as np
import pytest

from models.data.series import medians, running_rates
from models.methods.changes.distributed_lag import arrived_effects


@pytest.mark.parametrize("memory", [0.5, 0.9])
def test_running_rates_are_weighted_means_within_each_series(memory):
    random = np.random.default_rng(0)
    elapsed, changes = random.uniform(0.2, 2, 300), random.normal(size=(300, 2))
    elapsed[[0, 7, 8]] = changes[[0, 7, 8]] = 0
    time, rates = elapsed.cumsum(), running_rates(changes, elapsed, memory)
    for first, row in [(0, 1), (0, 6), (8, 9), (8, 299)]:
        rows = slice(first, row + 1)
        weights = memory ** (time[row] - time[rows])
        assert rates[row] == pytest.approx(weights @ changes[rows] / (weights @ elapsed[rows]), abs=1e-7)
    assert not rates[[0, 7, 8]].any()


def test_medians_by_series():
    assert medians(np.array([9.0, 1, 2, 8, 4]), np.array([0, 0, 0, 2, 2]), 4).tolist() == [2, 0, 6, 0]


def test_a_jump_is_lagged_at_once_a_step_late_or_gradually():
    effects = np.array([0.0, 1, 1, 1])[None, :, None, None] * np.eye(3)
    arrived = arrived_effects(effects, np.zeros((1, 1, 3, 3)), np.arange(1.0, 5)[None, :, None], 0.7)[0].T
    assert arrived == pytest.approx(np.array([[0, 1, 1, 1], [0, 0, 1, 1], 1 - 0.7 ** np.arange(4)]))
