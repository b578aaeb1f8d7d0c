from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import least_squares, nnls

from models.core.progress import no_progress
from models.network.architecture import Network
from models.network.fitting import fit_networks
from models.network.settings import TrainingSettings
from models.network.starts import nguyen_widrow, swarm_starts
from models.network.trainers import TRAINERS, split_rows
from models.network.training_set import TrainingSet
from models.swarm.optimisers import OPTIMISERS
from models.swarm.settings import SwarmSettings

SWARM = SwarmSettings(population=8, iterations=10)


def fit(network, training_set, optimiser=None, tolerance=0.0, **training):
    return fit_networks(network, [training_set], optimiser, SWARM, TrainingSettings(**training), tolerance=tolerance)[0]


def noisy_plane(rows, inputs, seed=0, **loss):
    generator = np.random.default_rng(seed)
    drivers = generator.normal(size=(rows, inputs))
    target = drivers @ np.linspace(-1, 1, inputs) + 0.5 + 0.3 * generator.normal(size=rows)
    return TrainingSet(drivers, target, seed, **loss)


def linear(training_set):
    """A network with no hidden nodes, whose best weights have a closed form, and its design matrix."""
    rows, inputs = training_set.inputs.shape
    return Network(inputs, 0, linear_path=True), np.column_stack([training_set.inputs, np.ones(rows)])


@pytest.mark.parametrize(
    ("algorithm", "rows", "inputs"),
    [("levenberg-marquardt", 1300, 3), ("levenberg-marquardt", 10, 30), ("momentum", 40, 3)],
)
def test_reaches_the_weighted_ridge_solution(algorithm, rows, inputs):
    generator = np.random.default_rng(1)
    weights, prior_mean = generator.random(rows), generator.normal(size=inputs + 1)
    precision = np.append(generator.uniform(1, 5, inputs), 0)
    training_set = noisy_plane(rows, inputs, row_weights=weights, prior_mean=prior_mean, precision=precision)
    network, design = linear(training_set)
    curvature = design.T * weights @ design + np.diag(precision)
    expected = np.linalg.solve(curvature, design.T @ (weights * training_set.target) + precision * prior_mean)
    trained = fit(network, training_set, "pso", algorithm=algorithm, epochs=2000, learning_rate=0.2)
    assert trained.weights == pytest.approx(expected, abs=1e-5)
    assert trained.trace.stop_reason == "min_gradient"


def test_the_robust_loss_agrees_with_scipy():
    training_set = noisy_plane(30, 2, huber=0.4)
    training_set.target[:3] += 20
    network, design = linear(training_set)
    expected = least_squares(
        lambda w: design @ w - training_set.target, np.zeros(3), loss="soft_l1", f_scale=0.4, ftol=1e-14
    )
    trained = fit(network, training_set)
    assert trained.weights == pytest.approx(expected.x, abs=1e-5)
    assert trained.trace.training_curve[-1] == pytest.approx(2 * expected.cost / 30)


def test_signs_give_non_negative_least_squares():
    training_set = noisy_plane(50, 4, signs=np.ones(5))
    network, design = linear(training_set)
    assert fit(network, training_set, "pso").weights == pytest.approx(nnls(design, training_set.target)[0], abs=1e-6)


@pytest.mark.parametrize(("rows", "inputs"), [(40, 5), (16, 17)])
def test_bayesian_regularisation_reaches_the_evidence_fixed_point(rows, inputs):
    training_set = noisy_plane(rows, inputs)
    training_set.inputs[-4:] = training_set.inputs[:4]  # so that no weights fit every row
    network, design = linear(training_set)
    weights = fit(network, training_set, algorithm="bayesian", epochs=1000).weights
    errors = design @ weights - training_set.target
    precision = -(design.T @ errors) @ weights / (weights @ weights)
    eigenvalues = np.linalg.eigvalsh(design.T @ design)
    determined = (eigenvalues / (eigenvalues + precision)).sum()
    assert precision > 0.1
    assert precision == pytest.approx(
        determined / (weights @ weights) * (errors @ errors) / (rows - determined), rel=1e-3
    )


def test_the_evidence_silences_a_family_of_useless_weights_and_spares_the_rest():
    training_set = noisy_plane(60, 2)
    noise = np.random.default_rng(9).normal(size=(60, 20))
    training_set = replace(
        training_set, inputs=np.hstack([training_set.inputs, noise]), families=np.repeat([0, 1, 0], [2, 20, 1])
    )
    weights = fit(linear(training_set)[0], training_set, algorithm="bayesian").weights
    assert weights[:2] == pytest.approx([-1, 1], abs=0.1)
    assert np.abs(weights[2:-1]).max() < 0.03


def test_momentum_takes_the_documented_first_two_steps():
    network, training_set = Network(0, 0), TrainingSet(np.empty((5, 0)), np.full(5, 2.0), seed=0)
    start = nguyen_widrow(network, training_set).weights.item()
    first = -0.1 * 2 * (start - 2)
    second = 0.7 * first - 0.3 * 0.1 * 2 * (start + first - 2)
    trained = fit(network, training_set, algorithm="momentum", epochs=2, learning_rate=0.1, momentum=0.7)
    assert trained.weights.item() == pytest.approx(start + first + second)
    assert (trained.trace.stop_reason, len(trained.trace.training_curve)) == ("epochs", 3)


def test_a_diverging_descent_returns_its_best_weights():
    training_set = noisy_plane(20, 3)
    network, design = linear(training_set)
    trained = fit(network, training_set, algorithm="momentum", learning_rate=10.0, momentum=0.0)
    assert trained.trace.stop_reason == "diverged"
    assert np.mean((design @ trained.weights - training_set.target) ** 2) == pytest.approx(
        trained.trace.training_curve.min()
    )


@pytest.mark.parametrize("activation", ["tansig", "logsig"])
def test_learns_a_curve_and_stops_at_the_goal(activation):
    inputs = np.linspace(0, 1, 40)[:, None]
    network, training_set = Network(1, 6, activation), TrainingSet(inputs, np.sin(6 * inputs[:, 0]), seed=0)
    trained = fit(network, training_set, goal=1e-4)
    curve = trained.trace.training_curve
    assert trained.trace.stop_reason == "goal"
    assert curve[-1] <= 1e-4 < curve[-2]
    assert (np.diff(curve) < 0).all()
    assert np.mean((network.layers(trained.weights[None]).predict(inputs) - training_set.target) ** 2) == pytest.approx(
        curve[-1]
    )


def test_tolerance_stops_at_the_first_small_gain():
    trace = fit(Network(2, 3), noisy_plane(60, 2), tolerance=1e-2).trace
    gains = 1 - trace.training_curve[1:] / trace.training_curve[:-1]
    assert trace.stop_reason == "converged"
    assert gains[-1] < 1e-2 <= gains[:-1].min()


def test_validation_returns_the_weights_from_before_the_failures():
    network, training_set = Network(2, 8), noisy_plane(40, 2)
    stopped = fit(network, training_set, validation="latest", max_failures=4)
    assert stopped.trace.stop_reason == "validation"
    best_epoch = len(stopped.trace.training_curve) - 1 - 4
    unchecked = fit(network, replace(training_set, row_weights=np.repeat([1.0, 0.0], [34, 6])), epochs=best_epoch)
    assert np.array_equal(stopped.weights, unchecked.weights)


@pytest.mark.parametrize(("rows", "counts"), [(12, (8, 2)), (20, (14, 3)), (10, (6, 2)), (3, (3, 0))])
def test_the_random_split_has_matlabs_sizes(rows, counts):
    training, checking = split_rows([noisy_plane(rows, 1)], np.ones((1, rows)), "random")
    assert (training.sum(), checking.sum()) == counts
    assert not (training * checking).any()


def test_nguyen_widrow_spreads_nodes_over_the_inputs_range():
    inputs = np.array([[0, 10, 4.9], [1, 30, 4.9]])
    network = Network(3, 4)
    nodes = nguyen_widrow(network, TrainingSet(inputs, np.zeros(2), 0)).weights[network.hidden_weights].reshape(4, 4)
    length = 2 * 0.7 * 4**0.5
    assert np.linalg.norm(nodes[:, :2] * [0.5, 10], axis=1) == pytest.approx([length] * 4)
    assert np.abs(nodes @ [0.5, 20, 4.9, 1]) == pytest.approx(length * np.array([1, 1 / 3, 1 / 3, 1]))
    assert not nodes[:, 2].any()


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_the_trainer_starts_at_the_swarms_best_loss(optimiser):
    network = Network(3, 2, "logsig", linear_path=True)
    loss = {"prior_mean": np.full(network.size, 0.3), "precision": np.full(network.size, 0.5), "huber": 1.0}
    trace = fit(network, noisy_plane(21, 3, row_weights=np.linspace(0.1, 1, 21), **loss), optimiser).trace
    assert trace.training_curve[0] == pytest.approx(trace.search_curve[-1], rel=1e-5)


def test_the_swarm_estimates_the_loss_of_a_long_table_from_a_sample():
    training_set = noisy_plane(9000, 2, precision=np.full(3, 9000.0))
    network, design = linear(training_set)
    (start,) = swarm_starts(network, [training_set], OPTIMISERS["pso"], SWARM, no_progress)
    loss = np.mean((design @ start.weights - training_set.target) ** 2) + start.weights @ start.weights
    assert start.search_curve[-1] == pytest.approx(loss, rel=0.1)


@pytest.mark.parametrize("algorithm", TRAINERS)
@pytest.mark.parametrize("optimiser", [None, *OPTIMISERS])
def test_a_training_set_gives_the_same_bits_in_any_company(optimiser, algorithm):
    network = Network(4, 3, linear_path=True)
    penalty = {"precision": np.full(network.size, 0.1), "huber": 1.0}
    training_sets = [noisy_plane(rows, 4, seed) for seed, rows in enumerate([5, 13, 16, 35, 41, 47, 530, 540])]
    training_sets += [noisy_plane(9, 4, **penalty), noisy_plane(11, 4, prior_mean=np.ones(network.size), **penalty)]
    training = TrainingSettings(algorithm=algorithm, epochs=12, validation="random")
    for training_set, together in zip(
        training_sets, fit_networks(network, training_sets, optimiser, SWARM, training), strict=True
    ):
        (alone,) = fit_networks(network, [training_set], optimiser, SWARM, training)
        assert np.array_equal(alone.weights, together.weights)
        assert alone.trace.model_dump() == together.trace.model_dump()


@pytest.mark.parametrize("algorithm", TRAINERS)
@pytest.mark.parametrize("optimiser", [None, "ssa"])
@pytest.mark.parametrize(("inputs", "hidden"), [(0, 0), (0, 3), (2, 0), (2, 9)])
def test_identical_rows_are_fitted_whatever_the_shape(inputs, hidden, optimiser, algorithm):
    network, training_set = Network(inputs, hidden), TrainingSet(np.ones((6, inputs)), np.full(6, 0.5), 0)
    trained = fit(
        network, training_set, optimiser, algorithm=algorithm, min_gradient=0.0, epochs=300, learning_rate=0.05
    )
    assert network.layers(trained.weights[None]).predict(training_set.inputs) == pytest.approx(0.5, abs=1e-3)


def test_progress_only_rises():
    shares = []
    fit_networks(Network(2, 2), [noisy_plane(9, 2), noisy_plane(90, 2)], "ga", SWARM, TrainingSettings(), shares.append)
    assert shares == sorted(shares)
    assert shares[0] < 0.1 < 0.75 <= shares[-1] <= 1
