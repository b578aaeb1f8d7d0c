"""Whale optimisation (Mirjalili and Lewis 2016)."""

import math
from collections.abc import Iterator

import numpy as np

from models.swarm.draws import to_index
from models.swarm.flock import Flock, Optimiser
from models.swarm.settings import SwarmSettings


def _moves(flock: Flock, settings: SwarmSettings) -> Iterator[None]:
    draws = flock.draws
    _, population, dimensions = flock.positions.shape
    for iteration in range(settings.iterations):
        whales, elapsed = flock.positions, iteration / settings.iterations
        reach = 2 * (1 - elapsed)
        spirals = draws.uniform(population, 1) >= 0.5
        turn = draws.uniform(population, 1, low=-1 - elapsed)

        # All three moves are prey + stride |stretch prey - x|. Encircling has stride -A and stretch C; the spiral
        # has stride e^l cos(2 pi l) and stretch 1.
        coil = np.exp(turn) * np.cos(2 * math.pi * turn)
        stride = np.where(spirals, coil, draws.uniform(population, 1, low=-reach, high=reach))
        stretch = np.where(spirals, 1, draws.uniform(population, 1, high=2))
        prey = flock.best_position.repeat(population, axis=1)
        if reach > 1:
            # With |A| >= 1 a whale explores: each coordinate of its prey comes from a whale drawn afresh.
            run, whale, _ = (~spirals & (np.abs(stride) >= 1)).nonzero()
            others = to_index(draws.bits(population, dimensions)[run, whale], population) + population * run[:, None]
            prey[run, whale] = whales.take(others * dimensions + np.arange(dimensions))

        whales -= stretch * prey
        np.abs(whales, out=whales)
        whales *= stride
        whales += prey
        flock.fitness = flock.score(whales)
        yield


WOA = Optimiser(_moves)
