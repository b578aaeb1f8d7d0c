"""The state that every optimiser works on, and what an optimiser is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from models.core.schema import Floats
from models.swarm.draws import Draws, Seed
from models.swarm.settings import SwarmSettings

Objective = Callable[[Floats], Floats]
"""Scores (runs, candidates, dimensions) as (runs, candidates). Lower is better, and no score is negative."""

WORST_FITNESS = np.finfo(np.float32).max  # stands for infinity and NaN, which neither a move nor JSON can take


class Population:
    """One population for each run, in float32, with the best point that the run has ever scored."""

    def __init__(self, objective: Objective, dimensions: int, seeds: Sequence[Seed], settings: SwarmSettings) -> None:
        self._objective = objective
        self._bound = np.float32(settings.bound)
        self.draws = Draws(seeds)
        self.runs = np.arange(len(seeds))[:, None]
        """Pairs with a (runs, members) array of indices to pick members from each run."""
        self.evaluations = 0
        self.positions = self.draws.uniform(settings.population, dimensions, low=-settings.bound, high=settings.bound)
        self.best_position: Floats = self.positions[:, :1].copy()
        self.best_fitness: Floats = np.full((len(seeds), 1), WORST_FITNESS)
        self.fitness = self.score(self.positions)

    def score(self, candidates: Floats) -> Floats:
        """Clip the candidates to the box, in place, then evaluate them and note any new best."""
        candidates.clip(-self._bound, self._bound, out=candidates)
        fitness: Floats = np.fmin(self._objective(candidates), WORST_FITNESS, dtype=np.float32)
        self.evaluations += candidates.shape[1]
        winners = fitness.argmin(axis=1, keepdims=True)
        lowest = fitness[self.runs, winners]
        improved = (lowest < self.best_fitness).nonzero()
        self.best_fitness[improved] = lowest[improved]
        self.best_position[improved] = candidates[improved[0], winners[improved]]
        return fitness

    def keep_better(self, candidates: Floats, fitness: Floats) -> None:
        """Move each member to its candidate only if that is strictly better."""
        better = (fitness < self.fitness).nonzero()
        self.positions[better] = candidates[better]
        np.minimum(self.fitness, fitness, out=self.fitness)


@dataclass(frozen=True)
class Optimiser:
    moves: Callable[[Population, SwarmSettings], Iterator[None]]
    """Moves the population, and yields after each iteration."""
    own_settings: tuple[str, ...] = ()
    evaluations_per_iteration: Callable[[SwarmSettings], int] = lambda settings: settings.population

    @property
    def settings(self) -> frozenset[str]:
        """The fields of `SwarmSettings` that have an effect on it."""
        return frozenset(("population", "iterations", "bound", *self.own_settings))
