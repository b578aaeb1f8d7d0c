"""Jobs of many sizes, each in a new process, beside what `models.jobs.workload` estimates for them."""

import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from multiprocessing import get_context

import psutil

from benchmarks.measuring import ONE_THREAD, Figures, duration, megabytes, peak_bytes
from benchmarks.tables import seasonal_table, series_table, spec_for, table_without_time
from models.core.errors import InputError
from models.core.table import Column, Table
from models.jobs.plan import TrainingPlan, validate
from models.jobs.training import train
from models.jobs.workload import MAX_MEMORY_BYTES, training_bytes, training_seconds
from models.spec import Spec
from models.stored.model import dump_model

CAP_BYTES = MAX_MEMORY_BYTES + 2**30  # the estimate leaves out the interpreter, its libraries and the table itself


@dataclass(frozen=True)
class Job:
    groups: int | None
    """None for a table without time."""
    rows: int
    drivers: int
    settings: dict = field(default_factory=dict)
    unit: str | None = None
    """`M` or `D` for seasonal series, which have no drivers."""

    def __str__(self) -> str:
        shape = "no time" if self.groups is None else f"{self.groups:,} series"
        shape += {"M": " of months", "D": " of days", None: ""}[self.unit]
        settings = " ".join(
            str(value) if name == "method" else f"{name}={value}" for name, value in self.settings.items()
        )
        return f"{settings or 'auto'}: {self.rows:,} x {self.drivers}, {shape}"

    def validate(self) -> TrainingPlan:
        if self.groups is None:
            cells = table_without_time(rows=self.rows, drivers=self.drivers)
        elif self.unit:
            years = self.rows // self.groups // {"M": 12, "D": 365}[self.unit]
            cells = seasonal_table(groups=self.groups, years=years, unit=self.unit)
        else:
            cells = series_table(groups=self.groups, length=self.rows // self.groups, drivers=self.drivers)
        types = {"group": "text", "time": "date" if self.unit else "integer"}
        table = Table(tuple(Column(name, types.get(name, "number"), values) for name, values in cells.items()))
        return validate(table, Spec(**spec_for(cells), **self.settings))


@dataclass(frozen=True)
class Outcome:
    estimated_seconds: float
    seconds: float
    estimated_bytes: float
    added_bytes: int
    """The peak, less the memory in use once the table was read."""


def _run(job: Job) -> Outcome:
    import scipy.special  # noqa: F401
    import sklearn.svm  # noqa: F401

    plan, process = job.validate(), psutil.Process()
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    before, started = process.memory_info().rss, time.process_time()
    dump_model(train(plan))
    seconds, sized = time.process_time() - started, (plan.recipe, plan.dataset, plan.schemes)
    return Outcome(training_seconds(*sized), seconds, training_bytes(*sized), peak_bytes([process]) - before)


def run_apart(job: Job) -> Outcome:
    os.environ.update(ONE_THREAD)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_run, job).result()


def tabulate(jobs: list[Job]) -> Figures:
    outcomes = {str(job): run_apart(job) for job in jobs}
    columns = {
        "estimated time": lambda outcome: duration(outcome.estimated_seconds),
        "true time": lambda outcome: duration(outcome.seconds),
        "estimated memory": lambda outcome: megabytes(outcome.estimated_bytes),
        "true memory": lambda outcome: megabytes(outcome.added_bytes),
    }
    return {title: {job: shown(outcome) for job, outcome in outcomes.items()} for title, shown in columns.items()}


def measure_growth() -> Figures:
    figures: Figures = {}
    for rows in (25_000, 50_000, 100_000, 200_000):
        shapes = {"one series": 1, "series of 100 rows": rows // 100, "no time": None}
        figures[f"{rows:,} rows"] = {
            name: megabytes(run_apart(Job(groups, rows, 5)).added_bytes) for name, groups in shapes.items()
        }
    return figures


def check_estimates() -> Figures:
    def method(name: str, **settings: object) -> dict:
        return {"method": name, **settings}

    return tabulate(
        [
            *(Job(*shape) for shape in [(1, 100_000, 5), (1000, 100_000, 5), (30, 900, 100), (5000, 50_000, 10)]),
            *(Job(None, *shape) for shape in [(200, 5), (2000, 12), (100_000, 5), (2000, 100)]),
            Job(1000, 120_000, 0, unit="M"),
            Job(20, 43_800, 0, {"holidays": "US"}, unit="D"),
            Job(500, 365_000, 0, {"holidays": "US"}, unit="D"),
            Job(100, 73_000, 0, method("pso-bp"), unit="D"),
            Job(1000, 100_000, 5, method("pso-bp")),
            Job(30, 900, 100, method("pso-bp")),
            Job(30, 900, 10, method("miv-ssa-bp")),
            Job(100, 10_000, 5, method("miv-bp", network={"hidden": "search"}, training={"epochs": 2})),
            Job(None, 20_000, 5, method("pso-bp")),
            Job(None, 2000, 50, method("pso-bp")),
            Job(None, 2000, 10, method("bp", training={"algorithm": "momentum"})),
            Job(1, 30, 8, {"preset": "subway-fare-paper"}),
            Job(None, 1000, 5, method("svr")),
            *(Job(1000, 100_000, 5, method(name)) for name in ("linear", "miv-linear", "drift", "gm11")),
            Job(None, 20_000, 200, method("linear")),
            Job(10, 300, 1, method("gompertz")),
            Job(50, 1500, 1, method("contract", rule={"weights": {"driver_1": 1}, "constant_pct": 0})),
        ]
    )


def largest_accepted(job: Job) -> Job:
    """With as many folds as the limits allow."""
    for folds in range(100, 1, -7):
        tried = replace(job, settings=job.settings | {"folds": folds})
        try:
            tried.validate()
        except InputError as refusal:
            if refusal.code != "job_too_large":
                raise
        else:
            return tried
    raise AssertionError(f"{job} is refused at any number of folds")


def try_limits() -> Figures:
    return tabulate([largest_accepted(Job(None, 100_000, 50, {"method": "linear"})), Job(1000, 480_000, 10)])
