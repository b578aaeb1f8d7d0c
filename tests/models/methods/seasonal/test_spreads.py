import numpy as np
import pytest

from models.methods.seasonal.spreads import at_least_own_moves

KNOTS = np.array([1.0, 4, 12, 30])
RANDOM_WALK = 1.28 * 0.06 * np.sqrt(KNOTS)


def widened(logs, share):
    spreads = np.tile(share * RANDOM_WALK, (len(logs), 1))
    return np.median(at_least_own_moves(spreads, logs, np.ones(logs.shape, dtype=bool), KNOTS, 12), axis=0)


def test_a_wandering_series_gets_most_of_a_random_walks_spread():
    walks = np.random.default_rng(0).normal(0.04, 0.06, (200, 120)).cumsum(axis=1)
    shares = widened(walks, 0.5) / RANDOM_WALK
    assert 0.65 < shares.min() < shares.max() < 1
    assert widened(walks, 1.5) == pytest.approx(1.5 * RANDOM_WALK)


def test_a_history_that_has_calmed_down_widens_nothing():
    walks = np.random.default_rng(0).normal(0, [0.3] * 80 + [0.01] * 40, (20, 120)).cumsum(axis=1)
    assert widened(walks, 0.55) == pytest.approx(0.55 * RANDOM_WALK)
