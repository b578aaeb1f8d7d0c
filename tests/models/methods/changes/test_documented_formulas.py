"""The formulas of docs/export.md, written out plainly, give the model's own prediction."""

import numpy as np
import pytest

from models.core.progress import no_progress
from models.data.panel import Panel, Paths
from models.methods.base import Run
from models.methods.changes import auto_forecast
from models.spec import Recipe


def test_a_prediction_can_be_recomputed_from_the_stored_fields():
    levels = np.random.default_rng(0).normal(0.06, 0.04, (15, 3)).cumsum(axis=0)
    time, horizon, moved = np.delete(np.arange(16.0), 9), 3.5, np.array([0.3, -0.1])
    panel = Panel(np.exp(levels[:, 0]), np.exp(levels[:, 1:]), time, np.zeros(15, np.intp), ("a", "b"))
    (fitted,) = auto_forecast.fit("pso", [Run(panel, 0)], Recipe(), no_progress)
    network, structure, share = fitted.network, fitted.structure, fitted.network_share[0]
    assert 0.01 < share < 0.99  # both members are at work

    elapsed, changes = np.diff(time), np.diff(levels, axis=0)
    discount = np.minimum(1, np.sqrt(panel.target[1:] * panel.target[:-1]) / panel.target[-1]) ** 0.6
    rate = changes[:, 0] / elapsed
    distance = np.abs(rate - np.median(rate))
    reach = 2.5 * max(1.48 * np.median(distance), distance.mean() / 2)
    winsorised = np.clip(rate, np.median(rate) - reach, np.median(rate) + reach) * elapsed * discount

    def mean_growth(values, memory):
        weights = memory ** (time[-1] - time[1:])
        return weights @ values / (weights @ elapsed)

    def fade(damping):
        return (1 - damping**horizon) / ((1 - damping) * horizon)

    seen, gain, slow = changes[:, 1:], network.driver_gain[0], mean_growth(winsorised, 0.85)
    inputs = np.r_[
        (winsorised[-1] - slow) * fade(0),
        (mean_growth(winsorised, 0.5) - slow) * fade(0.7),
        slow * fade(0.92),
        (seen[-1] - mean_growth(seen, 0.9)) * fade(0) * gain,
        mean_growth(seen, 0.9) * fade(0.92) * gain,
        moved / horizon * gain,
    ]
    inputs = np.append(inputs / network.unit, 1)
    hidden, output, direct = np.split(network.weights[0], [30, 33])
    result = (output @ np.tanh(hidden.reshape(3, 10) @ inputs) + direct @ inputs) * network.unit[0] * horizon

    late = moved + changes[-1, 1:] - moved / horizon
    gradual = moved + (mean_growth(changes[:, 1:], 0.7) - moved / horizon) * (1 - 0.7**horizon) * 0.7 / 0.3
    lagged = np.column_stack([moved, late, gradual])
    trend = structure.amplitudes[0] @ (1 - np.array([0.5, 0.65, 0.78, 0.88, 0.95, 0.99, 0.4, 0.65, 0.9]) ** horizon)
    saturating = share * result + (1 - share) * (trend + (structure.fading[0] * lagged).sum())

    first = np.zeros(1, np.intp)
    path = Paths(first + 14, first, np.array([[15 + horizon]]), (panel.drivers[-1] * np.exp(moved))[None, None])
    expected = panel.target[-1] * (1 + 0.6 * saturating) ** (1 / 0.6)
    assert fitted.bind(panel)(path)[0, 0] == pytest.approx(expected, rel=1e-10)
