"""`/predict` beside MLServer and an empty FastAPI endpoint. Run `python -m benchmarks.serving`; it needs wrk.

MLServer serves the very weights that swarmcast trained, so the two answers are checked against each other.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from app.api.replies import MEDIA_TYPES
from app.tables.arrow import open_arrow, write_arrow
from benchmarks.load import Call, Throughput
from benchmarks.measuring import ONE_THREAD, Ratio, duration, in_turns, megabytes, peak_bytes, show
from benchmarks.peers import peer_python
from benchmarks.service import new_backend, post, run_job
from examples import EXAMPLES
from models.network.architecture import Network
from models.serving.prediction import Predictor
from models.stored.model import Model, load_model
from tests.support.backends import Backend
from tests.support.processes import Command, Service
from tests.support.servers import free_port
from tests.support.waiting import wait_until

REQUIREMENTS = [
    *("mlserver==1.7.1", "mlserver-sklearn==1.7.1", "uvloop==0.21.0", "httptools"),
    # MLServer's own ranges leave pip backtracking through these until it gives up.
    *("opentelemetry-instrumentation-fastapi==0.67b1", "opentelemetry-instrumentation-grpc==0.67b1"),
    *("opentelemetry-sdk==1.46.1", "opentelemetry-exporter-otlp-proto-grpc==1.46.1", "protobuf==6.33.6"),
]
ROUNDS = 5
SECONDS = 2
BATCH_ROWS = 10_000
BATCHES_IN_A_ROUND = 15

_HERE = Path(__file__).parent


def train(service: Service, name: str, **recipe: object) -> Model:
    run_job(service, {"dataset_id": "china-cars", "target": "cars", "time": "year", "name": name, "seed": 1, **recipe})
    return load_model(service.http.get(f"/models/{name}/export").content)


def plain_layers(model: Model) -> dict:
    """The network with its scaling folded into the weights, so that MLServer has no scaler to run."""
    weights, scaling = model.fitted.weights, model.fitted.scaling
    network = Network(inputs=9, hidden=10)
    assert weights.shape == (network.size,)
    by_node = weights[network.hidden_weights].reshape(network.hidden, -1)
    first, second = by_node[:, :-1] / scaling.driver_range, weights[network.output_weights] * scaling.target_range
    last_bias = scaling.target_low + scaling.target_range * weights[network.bias]
    return {
        "weights": [first.T.tolist(), second[:, None].tolist()],
        "biases": [(by_node[:, -1] - first @ scaling.driver_low).tolist(), [last_bias]],
    }


def start_mlserver(backend: Backend, model: Model, port: int, grpc_port: int) -> Command:
    python, folder = peer_python("mlserver", REQUIREMENTS), backend.folder / "mlserver"
    folder.mkdir()
    save = [python, "-P", _HERE / "serving_peer.py", folder / "model.joblib"]
    subprocess.run(save, input=json.dumps(plain_layers(model)), text=True, check=True)
    # Its quickest settings: no process pool, metrics, compression or access log. It has no tracing unless asked.
    tuned = {"parallel_workers": 0, "metrics_endpoint": None, "gzip_enabled": False, "debug": False}
    address = {"host": "127.0.0.1", "http_port": port, "grpc_port": grpc_port, "metrics_port": free_port()}
    served = {"name": "paper", "implementation": "mlserver_sklearn.SKLearnModel", "parameters": {"uri": "model.joblib"}}
    (folder / "settings.json").write_text(json.dumps(tuned | address))
    (folder / "model-settings.json").write_text(json.dumps(served))
    return start(backend, python.with_name("mlserver"), "start", folder)


class GrpcCaller:
    """`serving_grpc.py`, which sends MLServer one table as often as it is told to."""

    def __init__(self, backend: Backend, port: int, table: np.ndarray) -> None:
        np.save(saved := backend.folder / "table.npy", table)
        command = [peer_python("mlserver", REQUIREMENTS), "-P", _HERE / "serving_grpc.py", str(port), saved]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = backend.enter_context(
            subprocess.Popen(command, text=True, env=os.environ | ONE_THREAD, **pipes)
        )
        self.values = json.loads(self._process.stdout.readline())

    def latency(self, encoding: str, times: int) -> float:
        print(encoding, times, file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())


def start(backend: Backend, *arguments: object) -> Command:
    return backend.enter_context(Command(list(map(str, arguments)), env=os.environ | ONE_THREAD, cwd=backend.folder))


def wait_for(server: Command, call: Call) -> None:
    def answers() -> bool:
        assert server.process.poll() is None, server.log
        with suppress(ConnectionError, AssertionError):
            return call.answer() is not None
        return False

    wait_until(answers, "a peer to answer")
    listening = {each.laddr.ip for each in server.process.net_connections() if each.status == "LISTEN"}
    assert {address.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}, listening


def encode(body: dict) -> bytes:
    return json.dumps(body, separators=(",", ":")).encode()


def inference(port: int, table: np.ndarray) -> Call:
    tensor = {"name": "drivers", "shape": table.shape, "datatype": "FP64", "data": table.ravel().tolist()}
    return Call(port, "/v2/models/paper/infer", encode({"inputs": [tensor]}))


def varied_drivers(model: Model) -> np.ndarray:
    """The table's own years, with each value moved by a few percent and written to two decimals."""
    chance, history = np.random.default_rng(0), model.panel().drivers
    rows = history[chance.integers(len(history), size=BATCH_ROWS)]
    return (rows * chance.uniform(0.95, 1.05, rows.shape)).round(2)


def five_years_on(model: Model) -> dict:
    history = model.panel()
    drivers = (history.drivers[-1] * (history.drivers[-1] / history.drivers[-6])).round(2)
    return {"year": model.timeline.label(history.time[-1] + 5), **dict(zip(model.card.features, drivers, strict=True))}


def check_same(ours: list[float], theirs: Call) -> None:
    np.testing.assert_allclose(ours, theirs.answer()["outputs"][0]["data"], rtol=1e-9, atol=1e-9)


def measure() -> list[Ratio]:
    with new_backend() as backend:
        service = backend.serve(workers=1)
        post(service, "/examples/china-cars")
        paper, auto = train(service, "paper", preset="car-ownership-paper"), train(service, "auto")
        post(service, "/examples/us-transit")
        monthly = train(service, "monthly", dataset_id="us-transit", **EXAMPLES["us-transit"].spec)
        port, peer_port, grpc_port, empty_port = service.http.base_url.port, free_port(), free_port(), free_port()
        mlserver = start_mlserver(backend, paper, peer_port, grpc_port)
        empty = start(backend, sys.executable, "-P", _HERE / "serving_empty.py", empty_port)

        def predict(**body: object) -> Call:
            return Call(port, "/predict", encode(body))

        def predict_as(format: str, columns: dict) -> Call:
            return Call(
                port, f"/predict?model=paper&format={format}", write_arrow(columns, format), MEDIA_TYPES[format]
            )

        names, table = paper.card.features, varied_drivers(paper)
        next_year, later = EXAMPLES["china-cars"].predict_rows[0], five_years_on(auto)
        next_october = EXAMPLES["us-transit"].predict_rows[-1]
        single = {
            "paper": predict(model="paper", rows=[next_year]),
            "mlserver": inference(peer_port, np.array([[next_year[name] for name in names]], dtype=float)),
            "auto": predict(model="auto", rows=[later]),
            "monthly": predict(model="monthly", rows=[next_october]),
            "empty": Call(empty_port, "/predict", encode({"model": "paper", "rows": [next_year]})),
        }
        columns = dict(zip(names, table.T.tolist(), strict=True))
        batch = {
            "JSON": predict(model="paper", columns=columns),
            "Arrow": predict_as("arrow", columns),
            "Parquet": predict_as("parquet", columns),
            "REST": inference(peer_port, table),
        }
        wait_for(mlserver, single["mlserver"])
        wait_for(empty, single["empty"])
        check_same([single["paper"].answer()["predictions"][0]["value"]], single["mlserver"])
        for name, model, row in (("auto", auto, later), ("monthly", monthly, next_october)):
            assert single[name].answer()["predictions"][0]["value"] == Predictor(model).predict_rows([row]).value[0]

        loads = in_turns({name: partial(call.throughput, SECONDS) for name, call in single.items()}, ROUNDS)
        single_peak = peak_bytes([service.process])
        waits = time_batches(batch, GrpcCaller(backend, grpc_port, table))
        peaks = peak_bytes([service.process]), peak_bytes([mlserver.process])
        return [*single_row_ratios(loads, single_peak), *batch_ratios(waits, *peaks)]


def time_batches(calls: dict[str, Call], grpc: GrpcCaller) -> dict[str, float]:
    check_same(calls["JSON"].answer()["columns"]["value"], calls["REST"])
    check_same(grpc.values, calls["REST"])
    for format in ("Arrow", "Parquet"):
        check_same(open_arrow(calls[format].content())["value"].to_pylist(), calls["REST"])
    rivals = {name: call.latency for name, call in calls.items()}
    rivals |= {f"gRPC, {encoding}": partial(grpc.latency, encoding) for encoding in ("typed", "raw")}
    waits = in_turns({name: partial(latency, BATCHES_IN_A_ROUND) for name, latency in rivals.items()}, 2 * ROUNDS)
    return {name: median(runs) for name, runs in waits.items()}


def batch_ratios(waits: dict[str, float], our_peak: int, their_peak: int) -> list[Ratio]:
    """Arrow and Parquet meet MLServer's quickest way in, and JSON meets its JSON."""
    quickest = min(("REST", "gRPC, typed", "gRPC, raw"), key=waits.__getitem__)

    def ratio(work: str, ours: str, theirs: str, target: float | None) -> Ratio:
        peer = f"MLServer ({theirs}) {duration(waits[theirs])}, {megabytes(their_peak)}"
        return Ratio(work, duration(waits[ours]), peer, waits[theirs] / waits[ours], target, our_peak)

    return [
        ratio("/predict, 10,000 rows, Arrow", "Arrow", quickest, 2),
        ratio("  as Parquet", "Parquet", quickest, None),
        ratio("  as JSON", "JSON", "REST", None),
    ]


def single_row_ratios(loads: dict[str, list[Throughput]], peak: int) -> list[Ratio]:
    rate = {name: median(run.per_second for run in runs) for name, runs in loads.items()}
    p99 = {name: median(run.p99_seconds for run in runs) for name, runs in loads.items()}

    def rates(work: str, ours: str, peer: str, theirs: str, target: float) -> Ratio:
        shown = f"{rate[ours]:,.0f}/s", f"{peer} {rate[theirs]:,.0f}/s"
        return Ratio(work, *shown, rate[ours] / rate[theirs], target, peak)

    def tails(ours: str) -> Ratio:
        shown = duration(p99[ours]), f"MLServer {duration(p99['mlserver'])}"
        return Ratio("  its p99", *shown, p99["mlserver"] / p99[ours], 1)

    return [
        rates("/predict, one row, 9-10-1 network", "paper", "MLServer", "mlserver", 2),
        tails("paper"),
        rates("  beside an empty endpoint", "paper", "FastAPI", "empty", 0.65),
        rates("/predict, one row, auto, 5 years ahead", "auto", "MLServer", "mlserver", 2),
        tails("auto"),
        rates("/predict, one row, auto, 10 months ahead", "monthly", "MLServer", "mlserver", 2),
        tails("monthly"),
    ]


if __name__ == "__main__":
    show(measure())
