"""Whole jobs over HTTP: `auto` beside peers that make the same fits, and two workers beside one.

Run `python -m benchmarks.turnaround`.
"""

import json
import os
import random
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from app.tables.reading import read_file
from app.tables.writing import write_csv
from benchmarks.accuracy import REQUIREMENTS
from benchmarks.measuring import ONE_THREAD, Ratio, duration, in_turns, peak_bytes, seconds_of, show
from benchmarks.peers import peer_python
from benchmarks.service import new_backend, post, run_job, whole_peak
from benchmarks.tables import rows_ahead, seasonal_table, series_table, spec_for
from examples import EXAMPLES
from models.jobs.plan import TrainingPlan, validate
from models.spec import Spec

COMPARISON = {
    **{"kind": "compare", "target": "cars", "time": "year", "seed": 1},
    **{"candidates": [{"method": f"{swarm}-bp"} for swarm in ("pso", "ssa", "ga", "woa")], "repeats": 100},
}


@dataclass(frozen=True)
class Peer:
    model: str
    target: float | None
    sample: int
    """At most so many of the job's fits are timed, and the time is scaled up."""
    drivers: bool = False

    def __str__(self) -> str:
        return self.model + " with drivers" * self.drivers


def sampled_fits(plan: TrainingPlan, peer: Peer) -> tuple[list[dict], int]:
    """A sample, and the number, of the job's fits: for each series, one at each origin and one on every row."""
    panel, cases = plan.dataset.panel, []
    splits = [(split.train, split.test) for split in plan.schemes[-1].splits]
    splits.append((np.arange(len(panel)), panel.last_rows))
    fits = [(group, split) for group in range(len(panel.last_rows)) for split in splits]
    for group, split in random.Random(0).sample(fits, min(peer.sample, len(fits))):
        past, future = (panel.take(rows[panel.group[rows] == group]) for rows in split)
        case = {"y": past.target.tolist(), "h": len(future)}
        if panel.timeline.is_dated:
            case["dates"] = panel.timeline.dates(past.time).astype(str).tolist()
        # With too many drivers for its rows, a regression has nothing left to estimate errors from.
        if peer.drivers and past.drivers.shape[1] + 4 <= len(past):
            case |= {"X": past.drivers.tolist(), "X_future": future.drivers.tolist()}
        cases.append(case)
    return cases, len(fits)


@contextmanager
def warm_peer(peer: Peer, plan: TrainingPlan) -> Iterator[Callable[[], float]]:
    """Gives what times the peer on the plan's fits."""
    environment = ("prophet", ["prophet==1.6.0"]) if peer.model == "Prophet" else ("statsforecast", REQUIREMENTS)
    command = [peer_python(*environment), "-P", Path(__file__).with_name("turnaround_peer.py"), peer.model]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    cases, count = sampled_fits(plan, peer)
    with subprocess.Popen(command, env=os.environ | ONE_THREAD, **pipes) as process:

        def seconds(timed: list[dict]) -> float:
            print(json.dumps(timed), file=process.stdin, flush=True)
            return float(process.stdout.readline()) * count / len(timed)

        seconds(cases[:1])
        yield partial(seconds, cases)


def race(work: str, content: bytes, spec: dict, row: dict, peers: list[Peer], rounds: int) -> list[Ratio]:
    plan = validate(read_file(content).table, Spec(**spec))
    with new_backend() as backend, ExitStack() as stack:
        service = backend.serve(workers=1)
        dataset = post(service, "/datasets", content=content)

        def job() -> None:
            model = run_job(service, {"dataset_id": dataset["id"], **spec})["model_id"]
            post(service, "/predict", json={"model": model, "rows": [row]})

        job()
        rivals = {"job": partial(seconds_of, job)} | {
            peer: stack.enter_context(warm_peer(peer, plan)) for peer in peers
        }
        ours, *theirs = map(median, in_turns(rivals, rounds).values())
        peak = peak_bytes(service.children())
    return [
        Ratio(work, duration(ours), f"{peer} {duration(seconds)}", seconds / ours, peer.target, peak)
        for peer, seconds in zip(peers, theirs, strict=True)
    ]


def measure_auto() -> list[Ratio]:
    def synthetic(table: dict, **spec: str) -> tuple[bytes, dict, dict]:
        return write_csv(table), spec_for(table) | spec, rows_ahead(table, 1)[0]

    def arima(target: float) -> list[Peer]:
        return [Peer("AutoARIMA", target, 90), Peer("AutoARIMA", target, 20, drivers=True)]

    china = EXAMPLES["china-cars"]
    one = china.read_bytes(), {"target": "cars", "time": "year", "seed": 1}, china.predict_rows[0]
    ets, days = [Peer("AutoETS", 20, 30)], seasonal_table(groups=20, years=6, unit="D")
    return [
        *race("auto job, 1 yearly series", *one, arima(1), 5),
        *race("auto job, 30 yearly series", *synthetic(series_table(groups=30, length=20, drivers=4)), arima(2), 3),
        *race("auto job, 12 monthly series", *synthetic(seasonal_table(groups=12, years=12, unit="M")), ets, 3),
        *race("auto job, 1,000 monthly series", *synthetic(seasonal_table(groups=1000, years=12, unit="M")), ets, 2),
        *race(
            "auto job, 20 daily series",
            *synthetic(days, holidays="US"),
            [Peer("Prophet", 20, 12), Peer("MSTL", 5, 12)],
            2,
        ),
    ]


def measure_workers(work: str, content: bytes, spec: dict, target: float) -> Ratio:
    with new_backend() as first, new_backend() as second:
        services, rivals = {"one": first.serve(workers=1), "two": second.serve(workers=2)}, {}
        for name, service in services.items():
            job = partial(run_job, service, {"dataset_id": post(service, "/datasets", content=content)["id"], **spec})
            job()
            rivals[name] = partial(seconds_of, job)
        one, two = map(median, in_turns(rivals, 2).values())
        peak = whole_peak(services["two"])
    return Ratio(f"{work}, two workers", duration(two), f"one worker {duration(one)}", one / two, target, peak)


def measure() -> list[Ratio]:
    large = series_table(groups=1000, length=30, drivers=8)
    return [
        *measure_auto(),
        measure_workers("A large comparison", EXAMPLES["china-cars"].read_bytes(), COMPARISON, 1.8),
        measure_workers("A large training job", write_csv(large), spec_for(large) | {"method": "miv-ssa-bp"}, 1.7),
    ]


if __name__ == "__main__":
    show(measure())
