"""Whole jobs over HTTP: `auto` beside statsforecast's AutoARIMA, and a comparison on two workers beside one.

Run `python -m benchmarks.turnaround`.
"""

import json
import os
import random
import subprocess
from functools import partial
from pathlib import Path
from statistics import median

from app.tables.reading import read_file
from app.tables.writing import write_csv
from benchmarks.accuracy import REQUIREMENTS
from benchmarks.measuring import ONE_THREAD, Ratio, duration, in_turns, peak_bytes, seconds_of, show
from benchmarks.peers import peer_python
from benchmarks.service import new_backend, post, run_job, whole_peak
from benchmarks.tables import rows_ahead, series_table, spec_for
from examples import EXAMPLES
from models.jobs.plan import TrainingPlan, validate
from models.spec import Spec
from tests.support.processes import Service

COMPARISON = {
    **{"kind": "compare", "dataset_id": "china-cars", "target": "cars", "time": "year", "seed": 1},
    **{"candidates": [{"method": f"{swarm}-bp"} for swarm in ("pso", "ssa", "ga", "woa")], "repeats": 100},
}
COMPARISON_ROUNDS = 2
FITS_WITH_DRIVERS = 20
"""These are the slower ones, so a sample is timed and scaled up."""


def arima_cases(plan: TrainingPlan, *, drivers: bool) -> list[dict]:
    """The fits that the job makes: for each series, one at each origin of the backtest and one on every row."""
    panel, cases = plan.dataset.panel, []

    def add(past, future) -> None:
        case = {"y": past.target.tolist(), "h": len(future)}
        # With too many drivers for its rows, a regression has nothing left to estimate errors from.
        if drivers and past.drivers.shape[1] + 4 <= len(past):
            case |= {"X": past.drivers.tolist(), "X_future": future.drivers.tolist()}
        cases.append(case)

    for group, last in enumerate(panel.last_rows):
        for split in plan.schemes[-1].splits:
            add(*(panel.take(rows[panel.group[rows] == group]) for rows in (split.train, split.test)))
        add(panel.take(panel.group == group), panel.take([last]))
    return cases


def race(
    service: Service,
    peer: subprocess.Popen,
    work: str,
    content: bytes,
    spec: dict,
    row: dict,
    *,
    rounds: int,
    target: float,
) -> Ratio:
    dataset = post(service, "/datasets", content=content)
    plan = validate(read_file(content).table, Spec(**spec))

    def job() -> None:
        model = run_job(service, {"dataset_id": dataset["id"], **spec})["model_id"]
        post(service, "/predict", json={"model": model, "rows": [row]})

    def arima(cases: list[dict], most: int) -> float:
        timed = random.Random(0).sample(cases, min(most, len(cases)))
        print(json.dumps(timed), file=peer.stdin, flush=True)
        return float(peer.stdout.readline()) * len(cases) / len(timed)

    plain, driven = (arima_cases(plan, drivers=drivers) for drivers in (False, True))
    job()
    arima(plain[-1:] + driven[-1:], 2)
    rivals = {
        "job": partial(seconds_of, job),
        "without drivers": partial(arima, plain, len(plain)),
        "with": partial(arima, driven, FITS_WITH_DRIVERS),
    }
    seconds = {name: median(runs) for name, runs in in_turns(rivals, rounds).items()}
    ours = seconds.pop("job")
    theirs = "AutoARIMA " + ", ".join(f"{duration(value)} {name}" for name, value in seconds.items())
    return Ratio(work, duration(ours), theirs, min(seconds.values()) / ours, target, peak_bytes(service.children()))


def measure_auto() -> list[Ratio]:
    command = [peer_python("statsforecast", REQUIREMENTS), "-P", Path(__file__).with_name("turnaround_peer.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with new_backend() as backend, subprocess.Popen(command, env=os.environ | ONE_THREAD, **pipes) as peer:
        beside = partial(race, backend.serve(workers=1), peer)
        china, panel = EXAMPLES["china-cars"], series_table(groups=30, length=20, drivers=4)
        one = china.read_bytes(), {"target": "cars", "time": "year", "seed": 1}, china.predict_rows[0]
        thirty = write_csv(panel), spec_for(panel), rows_ahead(panel, 1)[0]
        return [
            beside("auto job, 1 series", *one, rounds=5, target=1),
            beside("auto job, 30 series", *thirty, rounds=2, target=2),
        ]


def measure_workers() -> Ratio:
    with new_backend() as first, new_backend() as second:
        services = {"one": first.serve(workers=1), "two": second.serve(workers=2)}
        for service in services.values():
            post(service, "/examples/china-cars")
            run_job(service, COMPARISON | {"repeats": 2})
        rivals = {name: partial(seconds_of, partial(run_job, each, COMPARISON)) for name, each in services.items()}
        one, two = map(median, in_turns(rivals, COMPARISON_ROUNDS).values())
        peak = whole_peak(services["two"])
    return Ratio("A large comparison, two workers", duration(two), f"one worker {duration(one)}", one / two, 1.8, peak)


def measure() -> list[Ratio]:
    return [*measure_auto(), measure_workers()]


if __name__ == "__main__":
    show(measure())
