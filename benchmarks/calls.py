"""The time of every endpoint, through the client, and of every command, on small tables and large ones."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import pyarrow

from app.services.models import store_model
from app.services.packing import pack_model
from app.tables.writing import write_csv
from benchmarks.measuring import Figures, duration, megabytes, peak_bytes, seconds_of
from benchmarks.service import new_backend, post, run_job
from benchmarks.tables import LARGE_TABLES, rows_ahead, spec_for
from examples import EXAMPLES
from models.stored.model import load_model
from swarmcast import Client
from tests.support.processes import run_command

BATCH_ROWS = 100_000
STORED_MODELS = 10_000
FARE_ROUND = {"rule": {"weights": {"cpi": 1}, "constant_pct": -1}, "fare": 2, "changes_pct": {"cpi": 3}}

Steps = Iterator[tuple[str, Callable[[], object]]]


@dataclass(frozen=True)
class Case:
    content: bytes
    spec: dict
    rows: list[dict]

    @property
    def keys(self) -> dict[str, str]:
        return {key: self.spec[key] for key in ("time", "group") if self.spec.get(key)}


def cases() -> Iterator[tuple[str, Case]]:
    for name, example in EXAMPLES.items():
        yield name, Case(example.read_bytes(), example.spec, example.predict_rows)
    for name, make in LARGE_TABLES.items():
        table = make()
        yield name, Case(write_csv(table), spec_for(table), rows_ahead(table, 1000))


def client_steps(client: Client, case: Case) -> Steps:
    datasets, jobs, models = client.datasets, client.jobs, client.models
    batch = case.rows * (BATCH_ROWS // len(case.rows) // (10 if len(case.rows[0]) > 50 else 1))
    yield "preview", partial(datasets.preview, case.content)
    yield "upload", partial(datasets.upload, case.content, name="table")
    yield "read every row", lambda: list(datasets.rows("table"))
    yield "download as Parquet", partial(datasets.download, "table")
    yield "profile", partial(datasets.profile, "table", **case.keys)
    yield "append", partial(datasets.append, "table", "table")
    if case.keys:
        other = {column.name: f"other {column.name}" for column in datasets.get("table").columns}
        renamed = {name: new for name, new in other.items() if name not in case.keys.values()}
        yield "join", partial(datasets.join, "table", "table", on=list(case.keys.values()), rename_right=renamed)
    yield "submit", partial(jobs.submit, "table", name="model", **case.spec)
    yield "wait for the training", partial(jobs.wait, "model")
    yield "read the model", partial(models.get, "model")
    yield "first prediction", partial(client.predict, "model", case.rows[:1])
    yield "next prediction", partial(client.predict, "model", case.rows[:1])
    yield "predict a batch", partial(client.predict, "model", batch)
    yield "the same as CSV", partial(client.predict_csv, "model", batch)
    yield "the same as Arrow", partial(client.predict_arrow, "model", pyarrow.Table.from_pylist(batch))
    if "time" in case.keys:
        yield from forecast_steps(client, case)
    yield "adjust a fare", partial(client.adjust_fare, model="model", row=case.rows[0], **FARE_ROUND)
    yield "model report", partial(models.report, "model")
    yield "export", partial(models.export, "model")
    yield "import", partial(models.import_, models.export("model"), name="model")
    rivals = {"candidates": [{"method": "linear"}, {"method": "pso-bp"}], "repeats": 2}
    spec = {name: value for name, value in case.spec.items() if name != "method"}
    yield "compare two methods", partial(client.compare, "table", name="comparison", **spec | rivals)
    yield "comparison report", partial(jobs.report, "comparison")
    yield "delete all", lambda: (jobs.delete("comparison"), models.delete("model@1"), datasets.delete("table"))


def forecast_steps(client: Client, case: Case) -> Steps:
    model, target = client.models.get("model"), case.spec["target"]
    forecast, file = partial(client.forecast, "model"), partial(client.forecast_file, "model")
    strike = {"strike": {"event": {"start": forecast(rounds=1).scenarios["baseline"][0].time, "effect_pct": -20}}}
    yield "forecast 10 steps", partial(forecast, rounds=10)
    yield "with totals and contributions", partial(forecast, rounds=10, totals=True, explain=True)
    yield "two scenarios' difference", partial(forecast, rounds=10, scenarios={"a": {}, "b": strike}, against="a")
    if model.season:
        yield "sums by quarter", partial(forecast, rounds=100, sum_by="quarter", totals=True)
    for shape in ("svg", "png", "html"):
        yield f"10 steps as {shape}", partial(file, shape, rounds=10)
    yield "100 steps as a workbook", partial(file, "xlsx", rounds=100, totals=True)
    plan = {"fare": "new fare", "current_fare": 2, "elasticity": -0.3, "changes_pct": [0, 5, 10], "rounds": 10}
    yield "plan fares", partial(client.plan_fares, "model", **plan)
    later = client.upload([row | {target: 100} for row in case.rows])
    yield "track", partial(client.models.track, "model", later)


def time_steps(steps: Steps) -> dict[str, str]:
    return {name: duration(seconds_of(step)) for name, step in steps}


def time_calls() -> Figures:
    """Each table gets a new service, so a step's time includes whatever it is the first to load."""
    figures = {}
    for name, case in cases():
        with new_backend() as backend:
            service = backend.serve(workers=1)
            (worker,) = service.children()
            with Client(service.url, timeout=300) as client:
                figures[name] = time_steps(client_steps(client, case))
            helpers = [child for child in service.children() if child != worker]
            for part, processes in {"API": [service.process], "helpers": helpers, "worker": [worker]}.items():
                figures[name][f"peak memory, {part}"] = megabytes(peak_bytes(processes))
    return figures


def command_steps(run: Callable[..., None], target: str, columns: list[str]) -> Steps:
    table = ["table.csv", "--target", target, *columns]
    for arguments in [
        ["--help"],
        ["examples"],
        ["train", *table, "--name", "model"],
        ["predict", "model", "rows.csv"],
        ["forecast", "model", "--rounds", "10"],
        ["report", "model"],
        ["compare", *table, "--candidates", "linear,pso-bp", "--repeats", "2"],
        *([listed] for listed in ("datasets", "jobs", "models")),
    ]:
        yield f"swarmcast {arguments[0]}", partial(run, *arguments)


def succeed(*arguments: str, **options: object) -> None:
    finished = run_command(*arguments, **options)
    assert finished.returncode == 0, finished.stderr


def time_commands() -> Figures:
    figures = {}
    for name, case in cases():
        if name not in ("china-cars", "1,000 groups"):
            continue
        with new_backend() as backend:
            service = backend.serve(workers=1, wait=False)
            figures[name] = {"swarmcast serve, until ready": duration(seconds_of(partial(service.wait_for_workers, 1)))}
            (backend.folder / "table.csv").write_bytes(case.content)
            (backend.folder / "rows.csv").write_bytes(
                write_csv({key: [row[key] for row in case.rows] for key in case.rows[0]})
            )
            run = partial(succeed, cwd=backend.folder, url=service.url)
            columns = [f"--{key}={column}" for key, column in case.keys.items()]
            figures[name] |= time_steps(command_steps(run, case.spec["target"], columns))
    with new_backend() as backend:
        alone = {
            "swarmcast migrate": partial(succeed, "migrate", cwd=backend.folder),
            "swarmcast demo": partial(succeed, "demo", cwd=backend.folder),
            "import the client": partial(
                subprocess.run, [sys.executable, "-c", "from swarmcast import Client"], check=True
            ),
        }
        figures["china-cars"] |= time_steps(iter(alone.items()))
    return figures


def store_steps(client: Client, get: Callable[[str], object], row: dict) -> Steps:
    models = client.models
    yield "list 100", lambda: list(models.list(limit=100))
    yield "list all", lambda: list(models.list())
    yield "read one", partial(models.get, "nightly@1")
    yield "first prediction", partial(client.predict, "nightly", [row])
    yield "next prediction", partial(client.predict, "nightly", [row])
    yield "pin", partial(models.pin, "nightly", 2)
    yield "roll back", partial(models.roll_back, "nightly")
    yield "unpin", partial(models.unpin, "nightly")
    yield "train a version", partial(client.train, "china-cars", name="nightly", target="cars")
    for path in ("/jobs", "/datasets", "/examples", "/health/ready", "/metrics", "/openapi.json", "/docs"):
        yield f"GET {path}", partial(get, path)
    yield "rename half of them", partial(models.rename, "nightly", "weekly")
    yield "delete those", partial(models.delete, "weekly", all_versions=True)


def time_store() -> Figures:
    """Half of the models are versions of one name, and half have a name each."""
    figures = {}
    for count in (STORED_MODELS // 1000, STORED_MODELS):
        with new_backend() as backend:
            service = backend.serve(workers=1)
            post(service, "/examples/china-cars")
            first = run_job(service, {"dataset_id": "china-cars", "target": "cars"})["model_id"]
            packed = pack_model(load_model(service.http.get(f"/models/{first}/export").content))
            for start in range(0, count, 200):
                with backend.database.write() as session:
                    for number in range(start, min(start + 200, count)):
                        store_model(session, model=packed, name=f"model-{number}" if number % 2 else "nightly")

            def get(path: str, http=service.http) -> None:
                http.get(path).raise_for_status()

            with Client(service.url) as client:
                column = time_steps(store_steps(client, get, EXAMPLES["china-cars"].predict_rows[0]))
            figures[f"{count:,} models"] = column | {"peak memory, API": megabytes(peak_bytes([service.process]))}
    return figures
