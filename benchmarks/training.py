"""Searching and training, beside mealpy, pyswarms and scipy: `python -m benchmarks.training`.

Both sides get the same synthetic rows, network, box, population and iterations, on one thread. Times are CPU time for
one search or fit, after a warm-up. The loss is the median over seeds of the final mean squared error. swarmcast runs
its seeds as one batch; a peer runs them one by one, and mealpy runs fewer of them. pyswarms gets a vectorised
objective and swarmcast's velocity clamp. mealpy's optimisers differ from swarmcast's in their details, so each side's
number of evaluations is shown.

Levenberg-Marquardt and scipy's `least_squares` start from the same weights, use the same exact Jacobian, and stop at
the same loss. scipy's time is that of the faster of its methods `trf` and `lm`; `lm` needs more rows than weights.

Peak memory is that of a fresh process that does swarmcast's side.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from benchmarks.measuring import ONE_THREAD, Ratio, duration, peak_bytes, show
from benchmarks.peers import peer_python
from models.core.progress import no_progress
from models.core.schema import Floats
from models.network.architecture import Network, design_of
from models.network.fitting import fit_networks
from models.network.settings import TrainingSettings
from models.network.starts import nguyen_widrow, swarm_starts
from models.network.training_set import TrainingSet
from models.swarm.optimisers import OPTIMISERS
from models.swarm.settings import SwarmSettings

REQUIREMENTS = ("mealpy==3.0.3", "pyswarms==1.3.0")
SEEDS, MEALPY_SEEDS, LONG_TABLE_SEEDS = 100, 15, 7
NOISE = 0.02
MAX_EPOCHS = 1000


@dataclass(frozen=True)
class Case:
    name: str
    network: Network
    rows: int
    swarm: SwarmSettings

    def training_sets(self, seeds: int) -> list[TrainingSet]:
        """A smooth synthetic rule with a little noise, scaled to about 0 to 1."""
        generator = np.random.default_rng(0)
        inputs = generator.random((self.rows, self.network.inputs))
        rule = np.sin(3 * inputs[:, 0]) + 2 * inputs[:, 1] * inputs[:, 2] + inputs[:, 3:].mean(axis=1)
        target = (rule - rule.min()) / np.ptp(rule) + generator.normal(0, NOISE, self.rows)
        return [TrainingSet(inputs, target, seed) for seed in range(seeds)]


_PAPER_PULLS = {"cognitive": 2.0, "social": 2.0}
CAR = Case("car paper", Network(9, 10), 12, SwarmSettings(population=10, iterations=100, inertia=0.9, **_PAPER_PULLS))
FARE = Case("fare paper", Network(8, 6, "logsig"), 20, SwarmSettings(iterations=200, inertia=0.6, **_PAPER_PULLS))
FARE_SPARROWS = replace(FARE, swarm=SwarmSettings(population=50, iterations=200))
LONG = Case("2,000 rows x 12 drivers", Network(12, 10), 2000, SwarmSettings(population=20, iterations=100))


@dataclass(frozen=True)
class Outcome:
    seconds: float
    loss: float
    evaluations: float | None = None
    peak_bytes: int | None = None

    def __str__(self) -> str:
        spent = f", {self.evaluations:,.0f} evaluations" if self.evaluations else ""
        return f"{duration(self.seconds)}, loss {self.loss:.2g}{spent}"


def _timed(
    work: Callable[[list[TrainingSet]], list[float]], training_sets: list[TrainingSet], *, batched: bool
) -> Outcome:
    with threadpool_limits(1):
        work(training_sets[:1])
        started = time.process_time()
        losses = work(training_sets) if batched else [work([training_set])[0] for training_set in training_sets]
        seconds = (time.process_time() - started) / len(training_sets)
    return Outcome(seconds, float(np.median(losses)), peak_bytes=peak_bytes([psutil.Process()]))


def _search(case: Case, optimiser: str, seeds: int, batched: bool) -> Outcome:
    spent = []

    def work(training_sets: list[TrainingSet]) -> list[float]:
        starts = swarm_starts(case.network, training_sets, OPTIMISERS[optimiser], case.swarm, no_progress)
        spent.append(starts[0].evaluations)
        return [start.search_curve[-1] for start in starts if start.search_curve is not None]

    return replace(_timed(work, case.training_sets(seeds), batched=batched), evaluations=spent[-1])


def _train(case: Case, goal: float, seeds: int, batched: bool) -> Outcome:
    def work(training_sets: list[TrainingSet]) -> list[float]:
        fits = fit_networks(
            case.network, training_sets, None, case.swarm, TrainingSettings(goal=goal, epochs=MAX_EPOCHS)
        )
        return [trained.trace.training_curve[-1] for trained in fits]

    return _timed(work, case.training_sets(seeds), batched=batched)


def _train_with_scipy(case: Case, goal: float, seeds: int, method: str) -> Outcome:
    from scipy.optimize import least_squares

    network = case.network

    def fit(training_set: TrainingSet) -> float:
        design, unweighted, losses = design_of(training_set.inputs), np.ones((1, case.rows)), []

        def errors(weights: Floats) -> Floats:
            residuals: Floats = network.layers(weights[None]).forward(design)[0] - training_set.target
            losses.append(residuals @ residuals / case.rows)
            if losses[-1] <= goal:
                raise StopIteration
            return residuals

        def jacobian(weights: Floats) -> Floats:
            return network.jacobian(weights[None], design[None], unweighted)[0].T

        with suppress(StopIteration):
            least_squares(
                errors, nguyen_widrow(network, training_set).weights, jacobian, method=method, max_nfev=MAX_EPOCHS
            )
        return float(min(losses))

    return _timed(
        lambda training_sets: [fit(training_set) for training_set in training_sets],
        case.training_sets(seeds),
        batched=False,
    )


def _in_fresh_process(work: Callable[..., Outcome], *arguments: Any) -> Outcome:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _search_with_peer(peer: str, case: Case, optimiser: str, seeds: int) -> Outcome:
    (training_set,) = case.training_sets(1)
    order = {"peer": peer, "optimiser": optimiser, "seeds": seeds, "swarm": case.swarm.model_dump()}
    order |= {"inputs": training_set.inputs.tolist(), "target": training_set.target.tolist()}
    order |= {"size": case.network.size, "hidden": case.network.hidden, "activation": case.network.activation}
    command = [peer_python("swarms", REQUIREMENTS), "-P", Path(__file__).with_name("training_peers.py")]
    with tempfile.TemporaryDirectory() as folder:  # pyswarms writes a log wherever it runs
        answer = subprocess.check_output(
            command, input=json.dumps(order).encode(), cwd=folder, env=os.environ | ONE_THREAD
        )
    return Outcome(**json.loads(answer))


def _ratio(work: str, ours: Outcome, peer: str, theirs: Outcome, target: float | None) -> Ratio:
    return Ratio(work, str(ours), f"{peer}: {theirs}", theirs.seconds / ours.seconds, target, ours.peak_bytes)


def _searches() -> Iterator[Ratio]:
    for paper in (CAR, FARE):
        for optimiser in OPTIMISERS:
            case = FARE_SPARROWS if (paper, optimiser) == (FARE, "ssa") else paper
            work = f"{optimiser.upper()}, {case.name}, each of {SEEDS} searches"
            ours = _in_fresh_process(_search, case, optimiser, SEEDS, True)
            theirs = _search_with_peer("mealpy", case, optimiser, MEALPY_SEEDS)
            yield _ratio(work, ours, f"mealpy, {MEALPY_SEEDS} seeds", theirs, 50)
            if optimiser == "pso":
                yield _ratio(work, ours, "pyswarms", _search_with_peer("pyswarms", case, optimiser, SEEDS), 8)

    peers = {peer: _search_with_peer(peer, LONG, "pso", LONG_TABLE_SEEDS) for peer in ("mealpy", "pyswarms")}
    faster = min(peers, key=lambda peer: peers[peer].seconds)
    ours = _in_fresh_process(_search, LONG, "pso", LONG_TABLE_SEEDS, False)
    yield _ratio(f"PSO, {LONG.name}, one search", ours, faster, peers[faster], 4)


def _fits() -> Iterator[Ratio]:
    for case, goal, seeds, batched in (
        (FARE, 1e-5, SEEDS, True),
        (FARE, 1e-5, SEEDS, False),
        (LONG, 1.1 * NOISE**2, LONG_TABLE_SEEDS, False),
    ):
        methods = ("trf", "lm") if case.rows >= case.network.size else ("trf",)
        peers = {method: _in_fresh_process(_train_with_scipy, case, goal, seeds, method) for method in methods}
        faster = min(peers, key=lambda method: peers[method].seconds)
        work = f"Levenberg-Marquardt, {case.rows:,} rows, {f'each of {seeds} fits' if batched else 'one fit'}"
        yield _ratio(work, _in_fresh_process(_train, case, goal, seeds, batched), f"scipy {faster}", peers[faster], 3)


def measure() -> list[Ratio]:
    return [*_searches(), *_fits()]


if __name__ == "__main__":
    show(measure())
