"""Sparrow search (Xue and Shen 2020). The flock holds each bird's best point, from which its every move starts."""

from collections.abc import Iterator

import numpy as np

from models.schema import Floats
from models.swarm.draws import Draws
from models.swarm.flock import Flock, Optimiser
from models.swarm.settings import SwarmSettings


def _head_count(share: float, settings: SwarmSettings) -> int:
    return max(1, int(share * settings.population + 0.5))


def _ranks(after: int, birds: Floats) -> Floats:
    return np.arange(after + 1, after + birds.shape[1] + 1, dtype=np.float32)[:, None]


def _produce(birds: Floats, draws: Draws, settings: SwarmSettings) -> Floats:
    """While the flock is calm, x exp(-rank / (alpha T)); after an alarm, x + q."""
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


def _scout(birds: Floats, fitness: Floats, flock: Flock) -> Floats:
    """Jump to near the best bird; the best bird itself steps by its distance from the worst."""
    best, worst = flock.positions[:, :1], flock.positions[:, -1:]
    moved: Floats = best + flock.draws.normal(*birds.shape[1:]) * np.abs(birds - best)
    stride = flock.draws.uniform(birds.shape[1], low=-1) / (flock.fitness[:, -1:] - fitness + 1e-30)
    run, bird = (fitness <= flock.fitness[:, :1]).nonzero()
    moved[run, bird] = birds[run, bird] + stride[run, bird, None] * np.abs(birds[run, bird] - worst[run, 0])
    return moved


def _moves(flock: Flock, settings: SwarmSettings) -> Iterator[None]:
    draws, runs, population = flock.draws, flock.runs, settings.population
    producers, scouts = _head_count(settings.producers, settings), _head_count(settings.scouts, settings)
    fed = max(producers, population // 2)
    while True:
        order = flock.fitness.argsort(axis=1, kind="stable")
        birds = flock.positions = flock.positions[runs, order]
        flock.fitness = flock.fitness[runs, order]

        produced = _produce(birds[:, :producers], draws, settings)
        produced_fitness = flock.score(produced)
        watchers = draws.bits(population).argsort(axis=1, kind="stable")[:, :scouts]
        moves = (
            produced,
            _follow(birds[:, producers:fed], produced[runs, produced_fitness.argmin(axis=1, keepdims=True)], draws),
            _starve(birds[:, fed:], fed, birds[:, -1:], draws),
            _scout(birds[runs, watchers], flock.fitness[runs, watchers], flock),
        )
        candidates = np.concatenate(moves, axis=1)
        fitness = np.concatenate((produced_fitness, flock.score(candidates[:, producers:])), axis=1)

        # A scout's move takes the place of the one that it made by its rank.
        candidates[runs, watchers] = candidates[:, population:]
        fitness[runs, watchers] = fitness[:, population:]
        flock.keep_better(candidates[:, :population], fitness[:, :population])
        yield


SSA = Optimiser(
    _moves,
    ("producers", "scouts", "safety"),
    lambda settings: settings.population + _head_count(settings.scouts, settings),
)
