"""Global-best particle swarm optimisation (Kennedy and Eberhart 1995), with inertia and a velocity clamp."""

from collections.abc import Iterator

import numpy as np

from models.swarm.population import Optimiser, Population
from models.swarm.settings import SwarmSettings


def _moves(population: Population, settings: SwarmSettings) -> Iterator[None]:
    # The population holds each particle's best point; the particles themselves fly on from wherever they are.
    particles = population.positions.copy()
    shape = particles.shape[1:]
    limit = np.float32(settings.max_velocity * 2 * settings.bound)
    velocity = population.draws.uniform(*shape, low=-float(limit), high=float(limit))
    pull = np.empty_like(particles)
    while True:
        # v = w v + c1 r1 (own best - x) + c2 r2 (swarm's best - x), with r1 and r2 fresh for every coordinate
        velocity *= settings.inertia
        for attractor, strength in (
            (population.positions, settings.cognitive),
            (population.best_position, settings.social),
        ):
            np.subtract(attractor, particles, out=pull)
            pull *= population.draws.uniform(*shape, high=strength)
            velocity += pull
        particles += velocity.clip(-limit, limit, out=velocity)
        population.keep_better(particles, population.score(particles))
        yield


PSO = Optimiser(_moves, ("inertia", "cognitive", "social", "max_velocity"))
