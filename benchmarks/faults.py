"""Put jobs through random faults, with real processes, and count those lost and those finished twice.

    python -m benchmarks.faults [--backend sqlite|postgres] [--jobs 500] [--seed 1]

The seed fixes the jobs and the order of the faults. Where a fault lands within a job is up to the machine.
"""

import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path

import click
import httpx
import psutil
from sqlalchemy import select

from app.broker import Broker
from app.db.tables import UNFINISHED, Job, Status, StoredModel
from app.services.queue.lifecycle import SHORT_JOB_SECONDS
from tests.support.backends import Backend
from tests.support.jobs import job_body, predict, search, upload
from tests.support.servers import Postgres, Redis, free_port
from tests.support.waiting import wait_until

LEASE_SECONDS = 2
MAX_BACKLOG = 10
SHORT = search(iterations=30)
LONG = search(iterations=2500)  # runs in parts, and short jobs pass it
COMPARISON = SHORT | {"kind": "compare", "candidates": [{"method": "pso-bp"}, {"method": "woa-bp"}], "repeats": 2}
MIX = {"short": (SHORT, 93), "long": (LONG, 2), "comparison": (COMPARISON, 5)}  # with each one's share in percent


class Deployment:
    """An API and two workers, and the harm that can come to them."""

    def __init__(self, backend: Backend, chance: random.Random) -> None:
        self.backend = backend
        self.chance = chance
        self.port = free_port()
        self.broker = Broker(backend.settings().broker)
        backend.callback(self.broker.close)
        self._start_workers()
        self._start_api()

    def faults(self) -> list[Callable[[], None]]:
        anywhere = [self.kill_worker, self.freeze_worker, self.stop_workers, self.kill_api, self.kill_everything]
        servers = [self.restart_redis, self.freeze_redis, self.crash_postgresql] if self.backend.postgres else []
        return [*anywhere, self.duplicate_messages, *servers]

    def kill_worker(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._some_worker().kill()

    def freeze_worker(self) -> None:
        with suppress(psutil.NoSuchProcess):
            worker = self._some_worker()
            worker.suspend()
            time.sleep(2 * LEASE_SECONDS)
            worker.resume()

    def stop_workers(self) -> None:
        self.workers.process.send_signal(self.chance.choice([signal.SIGTERM, signal.SIGINT, signal.SIGKILL]))
        self.workers.process.wait()
        self._start_workers()

    def kill_api(self) -> None:
        self.api.kill()
        self._start_api()

    def kill_everything(self) -> None:
        self.workers.kill()
        self.api.kill()
        self._start_workers()
        self._start_api()

    def duplicate_messages(self) -> None:
        self.broker.wake_workers(20)

    def restart_redis(self) -> None:
        self._for_a_while(self.backend.redis.stop, self.backend.redis.start)

    def freeze_redis(self) -> None:
        self._for_a_while(self.backend.redis.freeze, self.backend.redis.thaw)

    def crash_postgresql(self) -> None:
        self._for_a_while(self.backend.postgres.stop, self.backend.postgres.start)

    def _for_a_while(self, begin: Callable[[], None], end: Callable[[], None]) -> None:
        begin()
        time.sleep(self.chance.uniform(0, 2 * LEASE_SECONDS))
        end()

    def _some_worker(self) -> psutil.Process:
        workers = wait_until(self.workers.children, "a worker")
        return workers[int(self.chance.random() * len(workers))]

    def _start_workers(self) -> None:
        self.workers = self.backend.work(workers=2, lease_seconds=LEASE_SECONDS)
        wait_until(self.workers.children, "the workers to start")

    def _start_api(self) -> None:
        self.api = self.backend.serve(workers=0, port=self.port)


def cause_faults(deployment: Deployment, done: threading.Event) -> Counter[str]:
    caused: Counter[str] = Counter()
    while not done.wait(deployment.chance.uniform(0.2, 2.5)):
        fault = deployment.chance.choice(deployment.faults())
        fault()
        caused[fault.__name__.replace("_", " ")] += 1
    return caused


def submit_jobs(http: httpx.Client, count: int, chance: random.Random) -> dict[str, str]:
    """As a careful script would: every call is repeated until it is answered, a submission under one key.

    Returns the accepted jobs, each with the last status that the script was told.
    """

    def call(method: str, path: str, **options: object) -> dict:
        def answered() -> dict | None:
            with suppress(httpx.TransportError):
                reply = http.request(method, path, **options)
                return None if reply.status_code == 503 else reply.raise_for_status().json()
            return None

        return wait_until(answered, f"an answer to {method} {path}")

    accepted: dict[str, str] = {}
    for index in range(count):
        while len(call("GET", "/jobs", params={"status": "queued"})["items"]) >= MAX_BACKLOG:
            time.sleep(0.2)
        (spec,) = chance.choices(*zip(*MIX.values(), strict=True))
        body = job_body(spec, name="cars")
        job = call("POST", "/jobs", json=body, headers={"Idempotency-Key": f"job-{index}"})
        accepted[job["id"]] = job["status"]
        if chance.random() < 0.05:
            job = call("POST", f"/jobs/{chance.choice(list(accepted)[-MAX_BACKLOG - 3 :])}/cancel")
            accepted[job["id"]] = job["status"]
    return accepted


def audit(deployment: Deployment, accepted: dict[str, str]) -> tuple[Counter[str], dict[str, int]]:
    """How the jobs ended, and the counts that must be zero. The jobs' rows are checked against models and logs."""
    backend = deployment.backend

    def is_drained() -> bool:
        with backend.database.read() as session:
            return session.scalar(select(Job.id).where(Job.status.in_(UNFINISHED))) is None

    with suppress(TimeoutError):
        wait_until(is_drained, "the queue to empty")
    with backend.database.read() as session:
        jobs = session.scalars(select(Job)).all()
        versions = session.scalars(select(StoredModel.version).join(Job).order_by(Job.created_at)).all()
        results = Counter(session.scalars(select(StoredModel.job_id)))
        results.update(session.scalars(select(Job.id).where(Job.result.is_not(None))))
    logged = Counter(event["job_id"] for command in backend.commands for event in command.events("job succeeded"))

    due = {job.id: int(job.status == Status.SUCCEEDED) for job in jobs if job.status not in UNFINISHED}
    twice = {job_id for job_id, once in due.items() if max(results[job_id], logged[job_id]) > once}
    twice |= {job.id for job in jobs if accepted.get(job.id) not in (None, job.status, *UNFINISHED)}
    answers = {(_kind_of(job), str(predict(deployment.api, job.model_id))) for job in jobs if job.model_id}
    endings = Counter(job.error["code"] if job.error else job.status.value for job in jobs)
    endings["needed more than one attempt"] = sum(job.attempt > 1 for job in jobs)
    endings.update(f"of kind {_kind_of(job)}" for job in jobs)
    return endings, {
        "lost": sum(job_id not in due or results[job_id] < due[job_id] for job_id in accepted),
        "finished twice": len(twice),
        "accepted twice": len({job.id for job in jobs} - set(accepted)),
        "answered differently": len(answers) - len(dict(answers)),  # jobs of one kind have the same seed
        "numbered out of order": sum(later < earlier for earlier, later in pairwise(versions)),
        "failed with a live worker": sum(job.error["code"] != "worker_lost" for job in jobs if job.error),
    }


def _kind_of(job: Job) -> str:
    return "comparison" if job.kind == "compare" else "long" if job.estimated_seconds > SHORT_JOB_SECONDS else "short"


def run(backend_name: str, count: int, seed: int) -> bool:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers = {"postgres": Postgres, "redis": Redis} if backend_name == "postgres" else {}
        backend = Backend(folder, **{name: stack.enter_context(server()) for name, server in servers.items()})
        deployment = Deployment(stack.enter_context(backend), random.Random(f"faults {seed}"))
        upload(deployment.api)
        http = stack.enter_context(httpx.Client(base_url=deployment.api.url, timeout=60, trust_env=False))

        done = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            faults = pool.submit(cause_faults, deployment, done)
            try:
                accepted = submit_jobs(http, count, random.Random(f"jobs {seed}"))
            finally:
                done.set()
                caused = faults.result()
        endings, wrongs = audit(deployment, accepted)

    click.echo(f"{backend_name}: {count} jobs, {caused.total()} faults, seed {seed}")
    for counts in (caused, endings, wrongs):
        click.echo("  " + ", ".join(f"{name} {number}" for name, number in counts.items()))
    return not any(wrongs.values())


@click.command(help=__doc__)
@click.option("--backend", "backends", type=click.Choice(["sqlite", "postgres"]), multiple=True)
@click.option("--jobs", default=500, type=click.IntRange(min=10))
@click.option("--seed", default=1)
def main(backends: tuple[str, ...], jobs: int, seed: int) -> None:
    held = [run(backend, jobs, seed) for backend in backends or ("sqlite", "postgres")]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
