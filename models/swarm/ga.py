"""The real-coded genetic algorithm of GA-BP: roulette selection, arithmetic crossover and non-uniform mutation."""

from collections.abc import Iterator

import numpy as np

from models.core.schema import Ints
from models.swarm.draws import LEVELS, to_index
from models.swarm.population import Optimiser, Population
from models.swarm.settings import SwarmSettings


def _spin_roulette(population: Population) -> Ints:
    """Draw a whole population, each member with a chance in proportion to 1 / fitness."""
    size = population.fitness.shape[1]
    edges = np.cumsum(1 / (population.fitness.astype(np.float64) + 1e-12), axis=1)
    # The wheels lie end to end for one search. Whole numbers keep a run's offset from changing its rounding.
    offsets = population.runs * LEVELS
    wheels = np.ceil(edges / edges[:, -1:] * LEVELS).astype(np.intp) + offsets
    chosen: Ints = wheels.ravel().searchsorted(population.draws.bits(size) + offsets, "right") % size
    return chosen


def _cross(population: Population, settings: SwarmSettings) -> None:
    """Blend one gene of two individuals: (x, y) becomes (x + u (y - x), y - u (y - x))."""
    draws, genes = population.draws, population.positions
    _, size, dimensions = genes.shape
    run, _ = chosen = (draws.uniform(size) < settings.crossover).nonzero()
    first, second = draws.below(size, size)[chosen], draws.below(size, size)[chosen]
    gene = draws.below(dimensions, size)[chosen]
    ours, theirs = genes[run, first, gene], genes[run, second, gene]
    shift = draws.uniform(size)[chosen] * (theirs - ours)
    genes[run, first, gene] = ours + shift
    genes[run, second, gene] = theirs - shift


def _mutate(population: Population, settings: SwarmSettings, remaining: float) -> None:
    """Move some genes, each a share (u remaining)^2 of the way to either wall of the box."""
    draws, genes = population.draws, population.positions
    _, size, dimensions = genes.shape
    count = max(1, round(settings.mutated_genes * dimensions))
    run, individual = chosen = (draws.uniform(size) < settings.mutation).nonzero()
    moved = run[:, None], individual[:, None], to_index(draws.bits(size, count)[chosen], dimensions)
    step = draws.uniform(size, count, low=-remaining, high=remaining)[chosen]
    genes[moved] += step**2 * (np.copysign(settings.bound, step) - genes[moved])


def _moves(population: Population, settings: SwarmSettings) -> Iterator[None]:
    for generation in range(1, settings.iterations + 1):
        population.positions = population.positions[population.runs, _spin_roulette(population)]
        _cross(population, settings)
        _mutate(population, settings, 1 - generation / settings.iterations)
        population.fitness = population.score(population.positions)
        worst = population.runs, population.fitness.argmax(axis=1, keepdims=True)
        population.positions[worst], population.fitness[worst] = population.best_position, population.best_fitness
        yield


GA = Optimiser(_moves, ("crossover", "mutation", "mutated_genes"))
