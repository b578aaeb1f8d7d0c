import numpy as np
import pytest

from models.swarm.draws import Draws
from models.swarm.optimisers import OPTIMISERS, evaluations, iterations_for
from models.swarm.search import search
from models.swarm.settings import SwarmSettings

MINIMUM = np.array([1.7, -2.1, 0.6], np.float32)  # off the origin and the diagonal, which SSA and WOA favour

every_optimiser = pytest.mark.parametrize("name", OPTIMISERS)


def bowl(positions):
    return np.square(positions - MINIMUM).sum(axis=-1)


def run(name, seeds=(0, 1, 2), objective=bowl, **settings):
    return search(objective, OPTIMISERS[name], len(MINIMUM), seeds, SwarmSettings(**settings))


@pytest.mark.parametrize(("name", "distance"), [("pso", 1e-4), ("ssa", 0.02), ("woa", 0.1), ("ga", 0.05)])
def test_finds_a_minimum_away_from_the_origin_and_the_diagonal(name, distance):
    # The nearest of as many blind draws would be about 0.18 away.
    found = run(name, range(11), population=30, iterations=200)
    assert np.median(np.linalg.norm(found.positions - MINIMUM, axis=1)) < distance


@every_optimiser
def test_the_best_position_gives_the_reported_fitness_and_the_curve_never_rises(name):
    found = run(name, iterations=20)
    assert found.curves.shape == (3, 21)
    assert (np.diff(found.curves) <= 0).all()
    assert np.array_equal(bowl(found.positions.astype(np.float32)), found.curves[:, -1])


@every_optimiser
def test_counts_every_evaluation_and_scores_only_inside_the_box(name):
    scored = []
    found = run(name, [5], lambda positions: bowl(scored.append(positions[0].copy()) or positions), bound=1.0)
    points = np.concatenate(scored)
    assert len(points) == found.evaluations == evaluations(name, SwarmSettings())
    assert np.abs(points).max() <= 1
    assert points.dtype == np.float32
    assert found.curves[0, -1] == bowl(points).min()


@every_optimiser
def test_a_seed_gives_the_same_search_in_any_company(name):
    together, alone = run(name, [3, 7, (7, 1), 2**53 - 1]), run(name, [7])
    assert np.array_equal(together.curves[1], alone.curves[0])
    assert np.array_equal(together.positions[1], alone.positions[0])
    assert len(set(together.curves[:, 0])) == 4


@every_optimiser
@pytest.mark.parametrize("population", [2, 3])
@pytest.mark.parametrize("share", [0.0, 0.2, 1.0])
def test_tiny_swarms_and_extreme_shares_work(name, population, share):
    shares = dict.fromkeys(["producers", "scouts", "safety", "crossover", "mutation"], share)
    found = run(name, population=population, bound=100.0, **shares)
    assert np.array_equal(bowl(found.positions.astype(np.float32)), found.curves[:, -1])


@every_optimiser
def test_a_fitness_that_is_not_finite_never_wins(name):
    found = run(name, objective=lambda positions: np.where(positions[..., 0] > 0, np.nan, bowl(positions)))
    assert (found.positions[:, 0] <= 0).all()
    hopeless = run(name, objective=lambda positions: np.full(positions.shape[:2], np.inf))
    assert np.isfinite(hopeless.positions).all()
    assert np.isfinite(hopeless.curves).all()


@every_optimiser
def test_the_table_names_exactly_the_settings_that_matter(name):
    usual = run(name).curves
    changed = {field: value + 5 if isinstance(value, int) else value / 2 for field, value in SwarmSettings()}
    changed["mutated_genes"] = 1.0
    matter = {
        field for field, value in changed.items() if not np.array_equal(run(name, **{field: value}).curves, usual)
    }
    assert matter == OPTIMISERS[name].settings


def test_equal_budgets():
    sparrows = SwarmSettings(population=50, iterations=200)
    assert evaluations("ssa", sparrows) == 50 + 200 * 55
    assert iterations_for("ssa", sparrows, 11_050) == 200
    assert iterations_for("pso", SwarmSettings(population=10), 11_050) == 1104
    assert iterations_for("ga", sparrows, 1) == 1


def test_draws_have_the_stated_distributions():
    draws = Draws([1])
    uniform, normal = draws.uniform(100_000, low=-1, high=3), draws.normal(100_000)
    assert np.quantile(uniform, [0, 0.25, 1]) == pytest.approx([-1, 0, 3], abs=0.02)
    assert np.quantile(normal, [0.025, 0.5, 0.8413]) == pytest.approx([-1.96, 0, 1], abs=0.03)
    assert np.bincount(draws.below(3, 90_000)[0]) == pytest.approx([30_000] * 3, rel=0.02)
