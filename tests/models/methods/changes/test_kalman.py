import numpy as np
import pytest
from scipy.stats import multivariate_normal

from models.data.panel import Panel
from models.methods.changes import kalman
from models.methods.changes.hyperparameters import TUNED, Hyperparameters, Kalman
from models.methods.changes.model_grid import model_grid
from models.methods.changes.steps import measure_steps
from models.methods.changes.windows import cut_windows


def test_with_normal_noise_the_filter_matches_the_joint_distribution(monkeypatch):
    monkeypatch.setattr(kalman, "TUNED", Hyperparameters(kalman=Kalman(tail_degrees=1e12)))
    count = 9
    levels = np.exp(np.random.default_rng(0).normal(0.03, 0.04, (count + 1, 3)).cumsum(axis=0))
    panel = Panel(levels[:, 0], levels[:, 1:], np.arange(count + 1.0), np.zeros(count + 1, np.intp), ("a", "b"))
    windows, models = cut_windows(measure_steps(panel), np.zeros(2), count), model_grid(32, 2)
    filtered = kalman.run_filter(windows, models)

    def autoregression(damping, noise, extra=0.0):
        """The covariance of the start and the values after it."""
        lags = np.subtract.outer(np.arange(count + 1), np.arange(count + 1))
        carry = np.tril(damping ** np.abs(lags))
        first = noise / (1 - min(damping, TUNED.kalman.max_slope_memory) ** 2) + extra
        return carry * np.append(first, np.full(count, noise)) @ carry.T

    noise, difference = windows.noise[0], np.diff(np.eye(count + 1), axis=0)
    for model in range(len(models)):
        drivers = windows.driver_change[:, [0, 1], models.lag[:, model], 0]
        first_slope = (TUNED.kalman.first_slope_spread * windows.typical[0]) ** 2
        slope = autoregression(
            TUNED.dynamics.slope_dampings[models.slope_kind[model]], models.slope_noise[model] * noise, first_slope
        )
        level = autoregression(
            TUNED.dynamics.deviation_dampings[models.deviation_kind[model]], models.deviation_noise[model] * noise
        )
        spread = drivers * models.spread[:, model] ** 2
        covariance = slope[1:, 1:] + difference @ level @ difference.T + spread @ drivers.T
        covariance += np.eye(count) * models.shock_noise[model] * noise
        error = windows.change[:, 0] - drivers @ models.elasticity[:, model]

        evidence = multivariate_normal(cov=covariance).logpdf(error) + count * np.log(2 * np.pi) / 2
        assert filtered.log_likelihood[0, model] == pytest.approx(evidence, rel=1e-6)
        elasticities = models.elasticity[:, model] + spread.T @ np.linalg.solve(covariance, error)
        assert filtered.state[kalman.ELASTICITIES, 0, model] == pytest.approx(elasticities, abs=1e-7)
