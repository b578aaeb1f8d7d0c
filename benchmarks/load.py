"""One request to a server on loopback, sent once, or for a few seconds by wrk."""

import json
import shutil
import subprocess
import tempfile
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from benchmarks.measuring import seconds_of

CONNECTIONS = 16

_SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.body = [==[%s]==]
function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(summary.requests, summary.duration, latency:percentile(99), failed)
end
"""


@dataclass(frozen=True)
class Throughput:
    per_second: float
    p99_seconds: float


@dataclass(frozen=True)
class Call:
    port: int
    path: str
    body: bytes
    media_type: str = "application/json"

    def connect(self) -> closing[HTTPConnection]:
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=60))

    def send(self, connection: HTTPConnection) -> bytes:
        connection.request("POST", self.path, self.body, {"Content-Type": self.media_type})
        reply = connection.getresponse()
        content = reply.read()
        assert reply.status == 200, content[:500]
        return content

    def content(self) -> bytes:
        with self.connect() as connection:
            return self.send(connection)

    def answer(self) -> dict:
        return json.loads(self.content())

    def latency(self, times: int) -> float:
        """The median wait for a whole reply. Writing the request and reading the reply are not counted."""
        with self.connect() as connection:
            return median(seconds_of(lambda: self.send(connection)) for _ in range(times))

    def throughput(self, seconds: int) -> Throughput:
        if not shutil.which("wrk"):
            raise SystemExit("The serving benchmark needs wrk on the PATH.")
        with tempfile.TemporaryDirectory() as folder:
            script = Path(folder, "post.lua")
            script.write_text(_SCRIPT % self.body.decode())
            url = f"http://127.0.0.1:{self.port}{self.path}"
            command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", script, url]
            printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        requests, microseconds, p99, failed = map(float, printed.splitlines()[-1].split())
        assert not failed, printed
        return Throughput(1e6 * requests / microseconds, p99 / 1e6)
