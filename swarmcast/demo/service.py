"""A service on a free port and in a temporary folder, which leaves nothing behind."""

import json
import os
import secrets
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.lifeline import child_process
from swarmcast.client import Client, UnreachableError

START_SECONDS = 120
STOP_SECONDS = 15


@contextmanager
def temporary_service() -> Iterator[Client]:
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], signal.default_int_handler)  # so that they too unwind this block
    key = secrets.token_hex(16)
    with tempfile.TemporaryDirectory(prefix="swarmcast-demo-") as folder:
        log = Path(folder, "service.log")
        with _running(Path(folder), key, log) as process, Client(_await_url(process, log), key) as client:
            client.health(wait=START_SECONDS)
            yield client


@contextmanager
def _running(folder: Path, key: str, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    # The user's own settings could point it at a real database.
    environment = {name: value for name, value in os.environ.items() if not name.upper().startswith("SWARMCAST_")}
    environment |= {"SWARMCAST_API_KEYS": key, "SWARMCAST_LOG_FORMAT": "json"}
    command = ["swarmcast.demo", "--port", "0", "--workers", "1", "--data-dir", str(folder / "data")]
    with (
        log.open("wb") as output,
        child_process(*command, grace_seconds=STOP_SECONDS, env=environment, stdout=output, stderr=output) as process,
    ):
        yield process


def _await_url(process: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        for line in log.read_bytes().split(b"\n")[:-1]:
            if line.startswith(b"{") and (entry := json.loads(line))["event"] == "listening":
                return str(entry["url"])
        time.sleep(0.05)
    last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
    raise UnreachableError("unreachable", f"The demo's service did not start. {last_words}")
