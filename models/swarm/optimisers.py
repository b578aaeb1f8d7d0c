"""The table of optimisers, and their budgets."""

from models.swarm.ga import GA
from models.swarm.population import Optimiser
from models.swarm.pso import PSO
from models.swarm.settings import SwarmSettings
from models.swarm.ssa import SSA
from models.swarm.woa import WOA

OPTIMISERS: dict[str, Optimiser] = {"pso": PSO, "ssa": SSA, "ga": GA, "woa": WOA}


def evaluations(name: str, settings: SwarmSettings) -> int:
    """How many candidates one search scores, its first population included."""
    return settings.population + settings.iterations * OPTIMISERS[name].evaluations_per_iteration(settings)


def iterations_for(name: str, settings: SwarmSettings, budget: int) -> int:
    """The number of iterations, at least one, that comes nearest to spending `budget` evaluations."""
    return max(1, round((budget - settings.population) / OPTIMISERS[name].evaluations_per_iteration(settings)))
