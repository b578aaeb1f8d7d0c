"""The real-coded genetic algorithm of GA-BP: roulette selection, arithmetic crossover and non-uniform mutation."""

from collections.abc import Iterator

import numpy as np

from models.schema import Ints
from models.swarm.draws import LEVELS, to_index
from models.swarm.flock import Flock, Optimiser
from models.swarm.settings import SwarmSettings


def _spin_roulette(flock: Flock) -> Ints:
    """Draw a whole population, each member with a chance in proportion to 1 / fitness."""
    population = flock.fitness.shape[1]
    edges = np.cumsum(1 / (flock.fitness.astype(np.float64) + 1e-12), axis=1)
    # The wheels lie end to end for one search. Whole numbers keep a run's offset from changing its rounding.
    offsets = flock.runs * LEVELS
    wheels = np.ceil(edges / edges[:, -1:] * LEVELS).astype(np.intp) + offsets
    chosen: Ints = wheels.ravel().searchsorted(flock.draws.bits(population) + offsets, "right") % population
    return chosen


def _cross(flock: Flock, settings: SwarmSettings) -> None:
    """Blend one gene of two individuals: (x, y) becomes (x + u (y - x), y - u (y - x))."""
    draws, genes = flock.draws, flock.positions
    _, population, dimensions = genes.shape
    run, _ = chosen = (draws.uniform(population) < settings.crossover).nonzero()
    first, second = draws.below(population, population)[chosen], draws.below(population, population)[chosen]
    gene = draws.below(dimensions, population)[chosen]
    ours, theirs = genes[run, first, gene], genes[run, second, gene]
    shift = draws.uniform(population)[chosen] * (theirs - ours)
    genes[run, first, gene] = ours + shift
    genes[run, second, gene] = theirs - shift


def _mutate(flock: Flock, settings: SwarmSettings, remaining: float) -> None:
    """Move some genes, each a share (u remaining)^2 of the way to either wall of the box."""
    draws, genes = flock.draws, flock.positions
    _, population, dimensions = genes.shape
    count = max(1, round(settings.mutated_genes * dimensions))
    run, individual = chosen = (draws.uniform(population) < settings.mutation).nonzero()
    moved = run[:, None], individual[:, None], to_index(draws.bits(population, count)[chosen], dimensions)
    step = draws.uniform(population, count, low=-remaining, high=remaining)[chosen]
    genes[moved] += step**2 * (np.copysign(settings.bound, step) - genes[moved])


def _moves(flock: Flock, settings: SwarmSettings) -> Iterator[None]:
    for generation in range(1, settings.iterations + 1):
        flock.positions = flock.positions[flock.runs, _spin_roulette(flock)]
        _cross(flock, settings)
        _mutate(flock, settings, 1 - generation / settings.iterations)
        flock.fitness = flock.score(flock.positions)
        worst = flock.runs, flock.fitness.argmax(axis=1, keepdims=True)
        flock.positions[worst], flock.fitness[worst] = flock.best_position, flock.best_fitness
        yield


GA = Optimiser(_moves, ("crossover", "mutation", "mutated_genes"))
