"""Left-out outputs come from shortcuts. Here they are checked against really leaving a row out."""

import numpy as np
import pytest

from models.core.progress import no_progress
from models.network import gaussian_process
from models.network.architecture import Network
from models.network.fitting import fit_networks
from models.network.relevance import left_out_outputs
from models.network.settings import TrainingSettings
from models.network.training_set import TrainingSet
from models.swarm.settings import SwarmSettings

INPUTS = np.random.default_rng(0).normal(size=(25, 3))
TARGET = np.sin(2 * INPUTS[:, 0]) + 0.3 * INPUTS[:, 1]

every_kernel = pytest.mark.parametrize("kernel", ["matern-1/2", "matern-3/2"])


def test_a_linear_networks_left_out_output_is_exact():
    network, precision = Network(3, 0, linear_path=True), np.full(4, 2.0)
    training_sets = [TrainingSet(INPUTS[first:], TARGET[first:], 0, precision=precision) for first in (0, 1)]
    whole, rest = fit_networks(network, training_sets, None, SwarmSettings(), TrainingSettings())
    expected = network.layers(rest.weights[None]).predict(INPUTS[:1]).item()
    assert left_out_outputs(network, training_sets[0], whole)[0] == pytest.approx(expected, abs=1e-6)


@every_kernel
def test_a_gaussian_process_left_out_output_is_exact(kernel, monkeypatch):
    monkeypatch.setattr(gaussian_process, "TUNING_STEPS", 0)
    _, left_out = gaussian_process.fit_gaussian_process(kernel, INPUTS, TARGET, no_progress)
    rest, _ = gaussian_process.fit_gaussian_process(kernel, INPUTS[1:], TARGET[1:], no_progress)
    assert left_out[0] == pytest.approx(rest.bind()(INPUTS[:1]).item())


@every_kernel
def test_the_evidence_gradient_matches_central_differences(kernel):
    def evidence(settings):
        covariance = gaussian_process._covariance(kernel, INPUTS, settings)[0]
        return -(TARGET @ np.linalg.solve(covariance, TARGET) + np.linalg.slogdet(covariance)[1]) / 2

    settings = np.array([0.2, -0.5, -1, 0.3, -2, -3])
    expected = [(evidence(settings + nudge) - evidence(settings - nudge)) / 2e-4 for nudge in 1e-4 * np.eye(6)]
    assert gaussian_process.evidence_gradient(kernel, INPUTS, TARGET, settings) == pytest.approx(expected, abs=1e-5)


@every_kernel
def test_the_evidence_ranks_the_inputs(kernel):
    fitted, _ = gaussian_process.fit_gaussian_process(kernel, INPUTS, TARGET, no_progress)
    assert fitted.scales[0] > 2 * fitted.scales[2]
