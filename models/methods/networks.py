"""What the methods that train a network declare alike: their settings and their cost."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

from models.methods.base import HIDDEN_SIZES_TRIED, Fit, Method, Size
from models.network.trainers import TRAINERS
from models.spec import Recipe
from models.swarm.optimisers import evaluations

SWARM_ROWS = 4000  # a swarm scores a sample of a larger table
USUAL_EPOCHS = 200  # second-order trainers nearly always converge by then


def network_method(fit: Fit, optimiser: str | None, **abilities: Any) -> Method:
    return Method(fit, partial(network_seconds, optimiser), optimiser=optimiser, is_network=True, **abilities)


def network_settings(recipe: Recipe) -> Iterator[str]:
    yield from ("network.hidden", "network.linear_path", "training.algorithm")
    yield from ("network.activation",) if recipe.network.hidden else ()
    unread = {"max_failures"} if recipe.training.validation == "none" else set()
    yield from (f"training.{name}" for name in TRAINERS[recipe.training.algorithm].settings - unread)


def count_weights(recipe: Recipe, drivers: int) -> int:
    hidden = recipe.network.hidden
    nodes = math.isqrt(drivers + 1) + HIDDEN_SIZES_TRIED if hidden == "search" else hidden
    return (nodes + 1) * (drivers + 5)


def search_seconds(optimiser: str | None, recipe: Recipe, rows: int, weights: int) -> float:
    if not optimiser:
        return 0
    each = 3e-10 * weights * (min(rows, SWARM_ROWS) + 20)
    return each * evaluations(optimiser, recipe.swarm) + 1e-5 * recipe.swarm.iterations


def network_seconds(optimiser: str | None, recipe: Recipe, size: Size) -> float:
    rows, weights, training = size.rows, count_weights(recipe, size.drivers), recipe.training
    searching = search_seconds(optimiser, recipe, rows, weights)
    if training.algorithm == "momentum":
        return searching + training.epochs * (2e-5 + 2e-9 * rows * weights)
    epoch = 2e-5 + 5e-11 * rows * weights * min(rows, weights) + 2e-10 * min(rows, weights) ** 3
    return searching + min(training.epochs, USUAL_EPOCHS) * epoch / 2
