import math

import numpy as np
import pytest

from models.network.architecture import Network, design_of


@pytest.mark.parametrize(
    ("activation", "node"), [("tansig", math.tanh), ("logsig", lambda value: 1 / (1 + math.exp(-value)))]
)
def test_the_forward_pass_matches_arithmetic_by_hand(activation, node):
    network = Network(2, 2, activation, linear_path=True)
    weights = np.array([[0.1, 0.2, 0.3, -0.4, 0.5, -0.6, 2, 3, 0.7, 0.8, 9]])
    expected = 2 * node(0.1 + 0.4 + 0.3) + 3 * node(-0.4 + 1 - 0.6) + 0.7 + 1.6 + 9
    assert network.layers(weights).predict(np.array([[1.0, 2.0]])).item() == pytest.approx(expected, abs=1e-12)
    assert weights[0, network.output_weights].tolist() == [2, 3]
    assert weights[0, network.linear_weights].tolist() == [0.7, 0.8]


def test_the_papers_networks_have_their_published_sizes():
    assert (Network(9, 10).size, Network(8, 6).size) == (111, 61)


@pytest.mark.parametrize("activation", ["tansig", "logsig"])
@pytest.mark.parametrize("linear_path", [False, True])
@pytest.mark.parametrize(("inputs", "hidden"), [(3, 4), (1, 1), (0, 2), (3, 0), (0, 0)])
def test_the_jacobian_matches_central_differences(inputs, hidden, activation, linear_path):
    network, generator = Network(inputs, hidden, activation, linear_path), np.random.default_rng(0)
    weights, rows = generator.normal(size=(2, network.size)), generator.normal(size=(2, 7, inputs))
    scale, nudges = generator.random((2, 7)), 1e-6 * np.eye(network.size)
    above, below = (network.layers(weights[:, None] + sign * nudges).predict(rows) for sign in (1, -1))
    expected = (above - below) / 2e-6 * scale[:, None]
    assert network.jacobian(weights, design_of(rows), scale) == pytest.approx(expected, abs=1e-8)
