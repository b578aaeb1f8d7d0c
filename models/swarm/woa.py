"""Whale optimisation (Mirjalili and Lewis 2016)."""

import math
from collections.abc import Iterator

import numpy as np

from models.swarm.draws import to_index
from models.swarm.population import Optimiser, Population
from models.swarm.settings import SwarmSettings


def _moves(population: Population, settings: SwarmSettings) -> Iterator[None]:
    draws = population.draws
    _, size, dimensions = population.positions.shape
    for iteration in range(settings.iterations):
        whales, elapsed = population.positions, iteration / settings.iterations
        reach = 2 * (1 - elapsed)
        spirals = draws.uniform(size, 1) >= 0.5
        turn = draws.uniform(size, 1, low=-1 - elapsed)

        # All three moves are prey + stride |stretch prey - x|. Encircling has stride -A and stretch C; the spiral
        # has stride e^l cos(2 pi l) and stretch 1.
        coil = np.exp(turn) * np.cos(2 * math.pi * turn)
        stride = np.where(spirals, coil, draws.uniform(size, 1, low=-reach, high=reach))
        stretch = np.where(spirals, 1, draws.uniform(size, 1, high=2))
        prey = population.best_position.repeat(size, axis=1)
        if reach > 1:
            # With |A| >= 1 a whale explores: each coordinate of its prey comes from a whale drawn afresh.
            run, whale, _ = (~spirals & (np.abs(stride) >= 1)).nonzero()
            others = to_index(draws.bits(size, dimensions)[run, whale], size) + size * run[:, None]
            prey[run, whale] = whales.take(others * dimensions + np.arange(dimensions))

        whales -= stretch * prey
        np.abs(whales, out=whales)
        whales *= stride
        whales += prey
        population.fitness = population.score(whales)
        yield


WOA = Optimiser(_moves)
