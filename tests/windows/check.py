"""swarmcast as pip installs it on Windows, used under Wine. `make check-windows` sets that up and runs this file."""

import io
import os
import pty
import re
import socket
import subprocess
import termios
import threading
from contextlib import suppress
from pathlib import Path

import httpx
import openpyxl
import psutil
import pytest

from app.db.sessions import Database
from app.db.tables import Job, Status
from tests.support.jobs import ENDLESS, QUICK, finish, predict, search, start, submit, train, upload
from tests.support.processes import is_running
from tests.support.servers import free_port
from tests.support.waiting import PATIENCE_SECONDS, wait_until

SWARMCAST = ["wine", str(Path(os.environ["WINDOWS_SCRIPTS"], "swarmcast.exe"))]
AS_MODULE = ["wine", str(Path(os.environ["WINDOWS_SCRIPTS"], "python.exe")), "-m", "swarmcast"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


class Console:
    """A command in a terminal, which Wine gives it as a Windows console."""

    def __init__(self, folder, *arguments, program=SWARMCAST):
        self.folder, self.shown = folder, b""
        self._keyboard, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (50, 300))
        command = ["setsid", "--ctty", *program, *map(str, arguments)]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        self.process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT | {"STARTED_IN": str(folder)}, **streams)
        os.close(terminal)
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.programs():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        print(self.text)

    @property
    def text(self):
        return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", " ", self.shown.decode(errors="replace"))

    def programs(self):
        """All that it started. Wine does not keep them as its children."""
        return [
            process
            for process in psutil.process_iter(["environ", "name"])
            if (process.info["environ"] or {}).get("STARTED_IN") == str(self.folder)
            and process.info["name"] in ("python.exe", "swarmcast.exe")
            and is_running(process)
        ]

    def press_ctrl_c(self):
        os.write(self._keyboard, b"\x03")

    def assert_ends_cleanly(self):
        assert self.process.wait(3 * PATIENCE_SECONDS) == 0
        wait_until(lambda: not self.programs(), "every process to exit")
        assert "Traceback" not in self.text

    def _read(self):
        with suppress(OSError):
            while chunk := os.read(self._keyboard, 4096):
                self.shown += chunk


class Service(Console):
    def __init__(self, folder, workers):
        port = free_port()
        super().__init__(folder, "serve", "--port", port, "--workers", workers)
        self.url = f"http://127.0.0.1:{port}"
        limits = httpx.Limits(max_keepalive_connections=0)
        self.http = httpx.Client(base_url=self.url, limits=limits, timeout=PATIENCE_SECONDS, trust_env=False)
        wait_until(lambda: "listening" in self.text or self.process.poll() is not None, "the service to listen")


def run(folder, *arguments):
    """With its output piped, as in a script."""
    command = [*SWARMCAST, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=ENVIRONMENT, input=b"", capture_output=True)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("Ana María 100%"), workers=2) as service:
        upload(service)
        yield service


def test_jobs_run_with_each_numerical_library_and_in_parts(served):
    for spec in ({"method": "auto"}, {"method": "svr"}, search(iterations=3000)):
        assert len(predict(served, train(served, spec))) == 1
    compared = submit(served, {"kind": "compare", "candidates": [QUICK, {"method": "bp"}], "repeats": 2})
    assert "<svg" in served.http.get(f"/jobs/{finish(served, compared)['id']}/report").text


def test_a_workbook_goes_in_and_reports_come_out(served):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [("年份", "汽车"), *((2000 + at, 100 + 5 * at) for at in range(12))]:
        book.active.append(row)
    book.save(file)
    (served.folder / "汽车.xlsx").write_bytes(file.getvalue())
    for command in (
        "train 汽车.xlsx --target 汽车 --name 汽车",
        "forecast 汽车 --until 2015",
        "report 汽车 -o report.html",
    ):
        done = run(served.folder, *command.split(), "--url", served.url)
        assert done.returncode == 0, done.stderr
    assert "汽车" in (served.folder / "report.html").read_text()
    for shape, start_of_file in {"csv": b"", "xlsx": b"PK", "png": b"\x89PNG", "html": b"<!"}.items():
        reply = served.http.post("/forecast", json={"model": "汽车", "until": 2015, "format": shape})
        assert (reply.status_code, reply.content.startswith(start_of_file)) == (200, True), reply.text


def test_a_monthly_table_is_forecast_and_the_workbench_is_served(served):
    served.http.post("/examples/us-transit")
    model = train(served, {"dataset_id": "us-transit", "target": "riders", "group": "mode"})
    assert len(served.http.post("/forecast", json={"model": model, "rounds": 12}).json()["scenarios"]["baseline"]) == 36
    script = re.search(r'<script[^>]* src="([^"]+)"', served.http.get("/").text)[1]
    assert "javascript" in served.http.get(script).headers["content-type"]


def test_a_backup_restores(served, tmp_path):
    model = train(served)
    (tmp_path / "swarmcast-data").mkdir()
    assert run(served.folder, "backup", f"Z:{tmp_path}/swarmcast-data/swarmcast.db").returncode == 0
    with Service(tmp_path, workers=0) as restored:
        assert predict(restored, model) == predict(served, model)


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert b"already in use" in run(tmp_path, "serve", "--port", taken.getsockname()[1]).stderr


def test_ctrl_c_stops_serve_and_worker_and_hands_the_job_back(tmp_path):
    def assert_stops(console):
        console.press_ctrl_c()
        console.assert_ends_cleanly()
        database = Database(f"sqlite:///{tmp_path}/swarmcast-data/swarmcast.db")
        with database.read() as session:
            assert session.get(Job, job_id).status == Status.QUEUED
        database.close()

    with Service(tmp_path, workers=1) as service:
        upload(service)
        job_id = start(service, ENDLESS)
        assert_stops(service)
    with Console(tmp_path, "worker", "--workers", 1) as workers:
        wait_until(lambda: run(tmp_path, "worker", "--check").returncode == 0, "a worker")
        assert_stops(workers)


def test_the_demo_runs_and_leaves_nothing(tmp_path):
    with Console(tmp_path, "demo", program=AS_MODULE) as demo:
        demo.assert_ends_cleanly()
    assert not list(Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/**/swarmcast-demo-*"))
    assert not list(tmp_path.iterdir())
