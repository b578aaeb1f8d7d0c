"""The installed `swarmcast` command, run as a real process."""

import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import httpx
import psutil

from tests.support.waiting import PATIENCE_SECONDS, wait_until

SWARMCAST = str(Path(sys.executable).with_name("swarmcast"))


def environment(**settings):
    """Ours, less the developer's own settings, plus these: `lease_seconds=2` sets SWARMCAST_LEASE_SECONDS."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SWARMCAST_")}
    return inherited | {f"SWARMCAST_{name.upper()}": str(value) for name, value in settings.items()}


def run_command(*arguments, cwd=None, **settings):
    command = [SWARMCAST, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**settings), cwd=cwd, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Command:
    """A command that keeps running, such as `swarmcast worker`, with its log in a file."""

    def __init__(self, arguments, *, env, cwd):
        self._log = tempfile.NamedTemporaryFile(prefix="swarmcast-log-")  # noqa: SIM115
        self.process = psutil.Popen(
            arguments, env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=self._log, stderr=self._log
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._log.close()

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def events(self, event):
        """The lines of a JSON log that tell of this event."""
        lines = (json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{"))
        return [line for line in lines if line["event"] == event]

    def children(self):
        try:
            return [child for child in self.process.children(recursive=True) if is_running(child)]
        except psutil.NoSuchProcess:
            return []

    def kill(self):
        """kill -9 of the command and all that it started, as a power cut would."""
        with suppress(psutil.NoSuchProcess):
            self.process.suspend()  # or it would replace the children
        for process in [*self.children(), self.process]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()


class Service(Command):
    """`swarmcast serve`: `.url`, and `.http`, an httpx client that sends `key` if there is one."""

    def __init__(self, arguments, *, env, cwd, key=None):
        super().__init__(arguments, env=env, cwd=cwd)
        self.key = key

    def __exit__(self, *_):
        if "http" in vars(self):
            self.http.close()
        super().__exit__()

    @cached_property
    def url(self):
        def announced():
            assert self.process.poll() is None, self.log
            return re.search(r"listening.*?(http://[^\s\"]+)|(http://[^\s\"]+).*listening", self.log)

        match = wait_until(announced, "the service to listen")
        return match[1] or match[2]

    @cached_property
    def http(self):
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        # No connection is kept, so none can be closed by the server just as a request starts.
        limits = httpx.Limits(max_keepalive_connections=0)
        return httpx.Client(
            base_url=self.url, headers=headers, limits=limits, timeout=PATIENCE_SECONDS, trust_env=False
        )

    def health(self):
        return self.http.get("/health/ready").json()

    def wait_for_workers(self, count):
        wait_until(lambda: (self.health()["workers"] or 0) >= count, f"{count} workers")
