"""Sparrow search (Xue and Shen 2020). The population holds each bird's best point, from which its every move starts."""

from collections.abc import Iterator

import numpy as np

from models.core.schema import Floats
from models.swarm.draws import Draws
from models.swarm.population import Optimiser, Population
from models.swarm.settings import SwarmSettings


def _head_count(share: float, settings: SwarmSettings) -> int:
    return max(1, int(share * settings.population + 0.5))


def _ranks(after: int, birds: Floats) -> Floats:
    return np.arange(after + 1, after + birds.shape[1] + 1, dtype=np.float32)[:, None]


def _produce(birds: Floats, draws: Draws, settings: SwarmSettings) -> Floats:
    """While the population is calm, x exp(-rank / (alpha T)); after an alarm, x + q."""
    count = birds.shape[1]
    calm = draws.uniform(1, 1) < settings.safety
    shrink = np.exp(-_ranks(0, birds) / draws.uniform(count, 1, low=settings.iterations, high=0))
    moved: Floats = birds * np.where(calm, shrink, 1)
    moved += draws.normal(count, 1) * ~calm
    return moved


def _follow(birds: Floats, producer: Floats, draws: Draws) -> Floats:
    """The best producer's point, plus the mean of the distances to it under random signs."""
    signs = (draws.bits(*birds.shape[1:]) & 1).astype(np.float32) - 0.5
    moved: Floats = producer + np.vecdot(np.abs(birds - producer), signs)[..., None] * (2 / birds.shape[2])
    return moved


def _starve(birds: Floats, after: int, worst: Floats, draws: Draws) -> Floats:
    """q exp((worst - x) / rank^2)"""
    moved: Floats = worst - birds
    moved *= _ranks(after, birds) ** -2
    np.exp(moved, out=moved)
    moved *= draws.normal(birds.shape[1], 1)
    return moved


def _scout(birds: Floats, fitness: Floats, population: Population) -> Floats:
    """Jump to near the best bird; the best bird itself steps by its distance from the worst."""
    best, worst = population.positions[:, :1], population.positions[:, -1:]
    moved: Floats = best + population.draws.normal(*birds.shape[1:]) * np.abs(birds - best)
    stride = population.draws.uniform(birds.shape[1], low=-1) / (population.fitness[:, -1:] - fitness + 1e-30)
    run, bird = (fitness <= population.fitness[:, :1]).nonzero()
    moved[run, bird] = birds[run, bird] + stride[run, bird, None] * np.abs(birds[run, bird] - worst[run, 0])
    return moved


def _moves(population: Population, settings: SwarmSettings) -> Iterator[None]:
    draws, runs, size = population.draws, population.runs, settings.population
    producers, scouts = _head_count(settings.producers, settings), _head_count(settings.scouts, settings)
    fed = max(producers, size // 2)
    while True:
        order = population.fitness.argsort(axis=1, kind="stable")
        birds = population.positions = population.positions[runs, order]
        population.fitness = population.fitness[runs, order]

        produced = _produce(birds[:, :producers], draws, settings)
        produced_fitness = population.score(produced)
        watchers = draws.bits(size).argsort(axis=1, kind="stable")[:, :scouts]
        moves = (
            produced,
            _follow(birds[:, producers:fed], produced[runs, produced_fitness.argmin(axis=1, keepdims=True)], draws),
            _starve(birds[:, fed:], fed, birds[:, -1:], draws),
            _scout(birds[runs, watchers], population.fitness[runs, watchers], population),
        )
        candidates = np.concatenate(moves, axis=1)
        fitness = np.concatenate((produced_fitness, population.score(candidates[:, producers:])), axis=1)

        # A scout's move takes the place of the one that it made by its rank.
        candidates[runs, watchers] = candidates[:, size:]
        fitness[runs, watchers] = fitness[:, size:]
        population.keep_better(candidates[:, :size], fitness[:, :size])
        yield


SSA = Optimiser(
    _moves,
    ("producers", "scouts", "safety"),
    lambda settings: settings.population + _head_count(settings.scouts, settings),
)
