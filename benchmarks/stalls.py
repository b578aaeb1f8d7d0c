"""How long a one-row prediction waits while the same service does something big."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import orjson

from app.tables.writing import write_csv
from benchmarks.load import Call
from benchmarks.measuring import Figures, duration, seconds_of
from benchmarks.service import new_backend, post, run_job
from benchmarks.tables import LARGE_TABLES, rows_ahead, spec_for
from examples import EXAMPLES

PAUSE_SECONDS = 0.002
JSON = {"Content-Type": "application/json"}


def waits_during(work: Callable[[], object], probe: Call) -> list[float]:
    waits = []
    with ThreadPoolExecutor(1) as pool, probe.connect() as connection:
        running = pool.submit(work)
        while not (running.done() and waits):
            waits.append(seconds_of(partial(probe.send, connection)))
            time.sleep(PAUSE_SECONDS)
        running.result()
    return waits


def time_stalls() -> Figures:
    table = LARGE_TABLES["1,000 groups"]()
    # Bodies are written beforehand and replies left unread, so that this process never holds up its own probe.
    content = write_csv(table)
    batches = {
        count: orjson.dumps({"model": "big", "rows": rows_ahead(table, count, 5)}) for count in (10_000, 100_000)
    }
    with new_backend() as backend:
        service = backend.serve(workers=1)
        post(service, "/examples/china-cars")
        run_job(service, {"dataset_id": "china-cars", "target": "cars", "name": "small"})
        body = orjson.dumps({"model": "small", "rows": EXAMPLES["china-cars"].predict_rows[:1]})
        probe = Call(service.http.base_url.port, "/predict", body)
        probe.answer()

        def call(method: str, path: str, **options: object) -> Callable[[], object]:
            return lambda: service.http.request(method, path, **options).raise_for_status()

        works = {
            "nothing": partial(time.sleep, 1),
            "an upload of 100,000 rows": call("POST", "/datasets?name=big", content=content),
            "its profile": call("GET", "/datasets/big/profile?time=time&group=group"),
            "a page of 10,000 rows": call("GET", "/datasets/big/rows?limit=10000"),
            "its training": partial(run_job, service, {"dataset_id": "big", "name": "big", **spec_for(table)}),
            "the first use of that model": call(
                "POST", "/predict", json={"model": "big", "rows": rows_ahead(table, 1)}
            ),
            **{
                f"a batch of {count:,} rows": call("POST", "/predict", content=batch, headers=JSON)
                for count, batch in batches.items()
            },
            "a forecast of 1,000 groups": call("POST", "/forecast", json={"model": "big", "rounds": 10}),
            "its report": call("GET", "/models/big/report"),
            "its export": call("GET", "/models/big/export"),
        }
        waits = {f"during {name}": waits_during(work, probe) for name, work in works.items()}
    return {
        title: {name: duration(np.percentile(seconds, percent)) for name, seconds in waits.items()}
        for title, percent in {"median": 50, "p99": 99, "longest": 100}.items()
    }
