"""Runs mealpy's and pyswarms' searches in their own environment. Reads a case as JSON, and prints the result."""

import json
import sys
import time

import numpy as np
from mealpy import GA, PSO, SSA, WOA, FloatVar
from pyswarms.single import GlobalBestPSO


def objectives(case):
    """The untrained network's mean squared error: for one vector of weights, and for a whole population."""
    inputs, target, hidden = np.array(case["inputs"]), np.array(case["target"]), case["hidden"]
    design = np.vstack([inputs.T, np.ones(len(target))])
    split = hidden * len(design)
    activate = np.tanh if case["activation"] == "tansig" else lambda sums: 1 / (1 + np.exp(-sums))

    def one(weights):
        errors = weights[split:-1] @ activate(weights[:split].reshape(hidden, -1) @ design) + weights[-1] - target
        return errors @ errors / len(errors)

    def population(weights):
        nodes = activate(weights[:, :split].reshape(-1, len(design)) @ design).reshape(len(weights), hidden, -1)
        errors = (weights[:, None, split:-1] @ nodes)[:, 0] + weights[:, -1:] - target
        return (errors * errors).mean(axis=1)

    return one, population


def search_with_mealpy(case, seed, objective):
    swarm, walls = case["swarm"], np.full(case["size"], case["swarm"]["bound"])
    size = {"epoch": swarm["iterations"], "pop_size": swarm["population"]}
    optimiser = {
        "pso": lambda: PSO.OriginalPSO(**size, c1=swarm["cognitive"], c2=swarm["social"], w=swarm["inertia"]),
        "ssa": lambda: SSA.OriginalSSA(**size, ST=swarm["safety"], PD=swarm["producers"], SD=swarm["scouts"]),
        "ga": lambda: GA.BaseGA(**size, pc=swarm["crossover"], pm=swarm["mutation"]),
        "woa": lambda: WOA.OriginalWOA(**size),
    }[case["optimiser"]]()
    problem = {"obj_func": objective, "bounds": FloatVar(lb=-walls, ub=walls), "minmax": "min", "log_to": None}
    return optimiser.solve(problem, seed=seed).target.fitness, optimiser.nfe_counter


def search_with_pyswarms(case, seed, objective):
    swarm, walls = case["swarm"], np.full(case["size"], case["swarm"]["bound"])
    limit = swarm["max_velocity"] * 2 * swarm["bound"]
    np.random.seed(seed)
    optimiser = GlobalBestPSO(
        swarm["population"],
        case["size"],
        {"c1": swarm["cognitive"], "c2": swarm["social"], "w": swarm["inertia"]},
        bounds=(-walls, walls),
        bh_strategy="nearest",
        velocity_clamp=(-limit, limit),
    )
    fitness, _ = optimiser.optimize(objective, swarm["iterations"], verbose=False)
    return fitness, swarm["population"] * swarm["iterations"]


def main():
    case = json.load(sys.stdin)
    one, population = objectives(case)
    search, objective = (search_with_mealpy, one) if case["peer"] == "mealpy" else (search_with_pyswarms, population)
    search({**case, "swarm": {**case["swarm"], "iterations": 2}}, 0, objective)
    started = time.process_time()
    fitness, evaluations = zip(*(search(case, seed, objective) for seed in range(case["seeds"])), strict=True)
    seconds = (time.process_time() - started) / case["seeds"]
    json.dump({"seconds": seconds, "loss": np.median(fitness), "evaluations": np.median(evaluations)}, sys.stdout)


if __name__ == "__main__":
    main()
