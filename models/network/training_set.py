"""What one network is to learn."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from models.core.schema import Floats, Ints
from models.swarm.draws import Seed


class Purpose(IntEnum):
    """Each use of a seed has its own stream, so that changing one setting leaves the other draws as they were."""

    START = 1
    VALIDATION = 2
    SUBSAMPLE = 3


@dataclass(frozen=True)
class TrainingSet:
    """Rows to fit, and the loss to fit them by:

        (sum of row_weight rho(error) + sum of precision (weight - prior_mean)^2) / sum of row_weight

    rho is the square or, with `huber`, 2 huber^2 (sqrt(1 + (error / huber)^2) - 1).
    """

    inputs: Floats  # (rows, inputs)
    target: Floats  # (rows,)
    seed: Seed
    row_weights: Floats | None = None  # (rows,)
    prior_mean: Floats | None = None  # (size,) also the middle of the swarm's box
    precision: Floats | None = None  # (size,) Bayesian regularisation starts from it
    huber: float | None = None
    families: Ints | None = None  # (size,) Bayesian regularisation rescales each family's precisions by one factor
    prior_weight: float = 0.0  # how many weights' worth of evidence it takes to move a family far from its `precision`
    signs: Floats | None = None  # (size,) 1 keeps a weight from going below zero, -1 from going above; 0 is free

    def generator(self, purpose: Purpose) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(purpose,)))
