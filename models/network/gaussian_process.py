"""The mean of a Gaussian process with a Matern kernel: in effect a radial-basis network with a node on each row.

    output = coefficients . kernel(|scales (x - centres)|) + slopes . x + bias

It follows local detail that a few sigmoid nodes smooth over. The evidence chooses the inputs' scales and the noise.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from models.core.progress import Progress
from models.core.schema import Array, Floats, Frozen

Kernel = Literal["matern-1/2", "matern-3/2"]

TUNING_ROWS = 300
TUNING_STEPS = 12
SCALE_DOUBT = 0.5  # how far one input's log scale is expected to lie from the others'
GENERAL_DOUBT = 3.0  # and how far any log setting from its first guess
MIN_NOISE = 1e-6


class GaussianProcess(Frozen):
    kernel: Kernel
    scales: Array  # (inputs,)
    centres: Array  # (nodes, inputs)
    coefficients: Array  # (nodes,)
    slopes: Array  # (inputs,)
    bias: float

    def bind(self) -> Callable[[Floats], Floats]:
        centres = self.centres * self.scales
        norms = np.vecdot(centres, centres)

        def predict(inputs: Floats) -> Floats:
            nodes = _kernel(self.kernel, _distances(inputs * self.scales, centres, norms))
            outputs: Floats = nodes @ self.coefficients + inputs @ self.slopes + self.bias
            return outputs

        return predict


def fit_gaussian_process(
    kernel: Kernel, inputs: Floats, target: Floats, progress: Progress
) -> tuple[GaussianProcess, Floats]:
    """The network, and each row's output had it been left out. Rows come in random order, with about unit spread."""
    settings = _tune(kernel, inputs[:TUNING_ROWS], target[:TUNING_ROWS], progress)
    scales, (height, tilt, _) = np.exp(settings[:-3]), np.exp(settings[-3:])
    precision = np.linalg.inv(_covariance(kernel, inputs, settings)[0])
    pulls = precision @ target
    process = GaussianProcess(
        kernel=kernel,
        scales=scales,
        centres=inputs,
        coefficients=height * pulls,
        slopes=tilt * pulls @ inputs,
        bias=pulls.sum(),
    )
    return process, target - pulls / precision.diagonal()


def _distances(points: Floats, centres: Floats, centre_norms: Floats) -> Floats:
    squares: Floats = -2 * points @ centres.T
    squares += centre_norms
    # The small constant rounds off the kernel's peak, where a square root would magnify rounding errors.
    squares += np.vecdot(points, points)[:, None] + 1e-6
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def _kernel(kernel: Kernel, distances: Floats) -> Floats:
    decay = np.exp(-distances)
    return decay if kernel == "matern-1/2" else decay * (1 + distances)


def _covariance(kernel: Kernel, inputs: Floats, settings: Floats) -> tuple[Floats, Floats, Floats]:
    """The rows' covariance, the kernel's part of it, and their distances.

    `settings` holds logarithms: the inputs' scales, then the variances of the kernel, of a slope and of the noise.
    """
    points, (height, tilt, noise) = inputs * np.exp(settings[:-3]), np.exp(settings[-3:])
    distances = _distances(points, points, np.vecdot(points, points))
    local = height * _kernel(kernel, distances)
    covariance = tilt * inputs @ inputs.T
    covariance += local + 1
    covariance.flat[:: len(inputs) + 1] += noise + MIN_NOISE
    return covariance, local, distances


def evidence_gradient(kernel: Kernel, inputs: Floats, target: Floats, settings: Floats) -> Floats:
    """The log marginal likelihood's derivative by each setting."""
    covariance, local, distances = _covariance(kernel, inputs, settings)
    precision = np.linalg.inv(covariance)
    pulls = precision @ target
    surprise = np.outer(pulls, pulls) - precision
    points, (_, tilt, noise) = inputs * np.exp(settings[:-3]), np.exp(settings[-3:])
    # The kernel falls with distance r at a rate of r local / r for Matern 1/2, and r local / (1 + r) for 3/2.
    pairs = surprise * local / (distances if kernel == "matern-1/2" else 1 + distances)
    by_scale = (pairs @ points * points).sum(axis=0) - pairs.sum(axis=1) @ points**2
    by_variance = np.vdot(surprise, local), tilt * np.vdot(surprise @ inputs, inputs), noise * surprise.trace()
    return np.append(by_scale, np.array(by_variance) / 2)


def _tune(kernel: Kernel, inputs: Floats, target: Floats, progress: Progress) -> Floats:
    """Climb the evidence by resilient propagation, whose steps follow only the gradient's sign."""
    count = inputs.shape[1]
    log_count = np.log(max(1, count))
    guess = np.append(np.full(count, -0.5 - log_count / 2), [0, -2 - log_count, -2])
    settings, steps, heading = guess.copy(), np.full(len(guess), 0.4), np.zeros(len(guess))
    for done in range(TUNING_STEPS):
        progress(done / TUNING_STEPS)
        gradient = evidence_gradient(kernel, inputs, target, settings) - (settings - guess) / GENERAL_DOUBT**2
        gradient[:count] -= (settings[:count] - settings[:count].sum() / max(1, count)) / SCALE_DOUBT**2
        agreement, heading = heading * np.sign(gradient), np.sign(gradient)
        steps *= np.select([agreement > 0, agreement < 0], [1.2, 0.5], 1)
        settings += steps * heading
    return settings
