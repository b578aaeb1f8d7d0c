"""The search loop that all optimisers share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.core.progress import Progress, no_progress
from models.core.schema import Floats
from models.swarm.draws import Seed
from models.swarm.population import Objective, Optimiser, Population
from models.swarm.settings import SwarmSettings


@dataclass(frozen=True)
class Found:
    positions: Floats  # (runs, dimensions) the best point that each run scored
    curves: Floats  # (runs, iterations + 1) the best fitness at the start and after each iteration
    evaluations: int  # spent by each run


def search(
    objective: Objective,
    optimiser: Optimiser,
    dimensions: int,
    seeds: Sequence[Seed],
    settings: SwarmSettings,
    progress: Progress = no_progress,
) -> Found:
    """Minimise `objective` once for each seed, all in one array."""
    curves = np.empty((len(seeds), settings.iterations + 1))
    # A move that overflows is clipped to the box, and a score that does counts as the worst.
    with np.errstate(all="ignore"):
        population = Population(objective, dimensions, seeds, settings)
        moves = optimiser.moves(population, settings)
        curves[:, :1] = population.best_fitness
        for done in range(1, settings.iterations + 1):
            next(moves)
            curves[:, done] = population.best_fitness[:, 0]
            progress(done / settings.iterations)
    return Found(population.best_position[:, 0].astype(np.float64), curves, population.evaluations)
