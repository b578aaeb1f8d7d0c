"""Throwaway PostgreSQL and Redis servers on loopback."""

import os
import random
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.waiting import wait_until


def free_port():
    """Below the range that outgoing connections take, so that it is still free when its server restarts."""
    while True:
        port = random.SystemRandom().randrange(15_000, 32_000)
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return port


def postgres_programs():
    """The folder that holds `initdb`, or None. Debian keeps it off the path."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(program).resolve().parent for program in found if program), None)


def pgbouncer_program():
    return shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")


def _without_root(folder):
    """PostgreSQL and PgBouncer refuse to run as root."""
    if os.geteuid() != 0:
        return {}
    shutil.chown(folder, "nobody")
    return {"user": "nobody"}


class Server:
    """Subclasses give `_spawn` and `_answers`."""

    stop_signal = signal.SIGKILL

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="swarmcast-test-"))
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as output:
            self.process = self._spawn(stdout=output, stderr=output, cwd=self.folder)
        wait_until(lambda: self.process.poll() is not None or self._answers(), type(self).__name__)
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        self.thaw()
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)


class Redis(Server):
    """It keeps nothing on disk, so it always restarts empty."""

    def __init__(self, command=("redis-server", "--save", ""), password=None):
        super().__init__()
        self.command = command
        self.password = password
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def _spawn(self, **options):
        return subprocess.Popen([*self.command, "--bind", "127.0.0.1", "--port", str(self.port)], **options)

    def _answers(self):
        try:
            with redis.Redis("127.0.0.1", self.port, password=self.password, retry=Retry(NoBackoff(), 0)) as client:
                return client.ping()
        except redis.ConnectionError:
            return False


class TlsRedis(Redis):
    """It also listens on `tls_port`, with a self-signed `certificate` for localhost."""

    def __init__(self):
        super().__init__()
        self.tls_port, self.certificate = free_port(), self.folder / "certificate"
        request = "req -x509 -newkey ed25519 -noenc -keyout key -out certificate -subj /CN=localhost"
        subprocess.run(["openssl", *request.split()], cwd=self.folder, check=True, capture_output=True)
        options = f"--tls-port {self.tls_port} --tls-cert-file certificate --tls-key-file key --tls-auth-clients no"
        self.command = (*self.command, *options.split())


class Postgres(Server):
    stop_signal = signal.SIGQUIT  # no checkpoint: the next start recovers, as after a crash

    def __init__(self, user="swarmcast", password=None):
        super().__init__()
        self.user = user
        self.password = password or secrets.token_hex(8)
        self._account = _without_root(self.folder)
        password_file = self.folder / "password"
        password_file.write_text(self.password)
        password_file.chmod(0o644)
        options = ["--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync", f"--pwfile={password_file}"]
        command = [postgres_programs() / "initdb", "--pgdata=data", f"--username={user}", *options]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self._account)

    def url(self, database):
        return f"postgresql://{self.user}:{self.password}@127.0.0.1:{self.port}/{database}"

    def create_database(self, name=None):
        name = name or f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f'CREATE DATABASE "{name}"')
        return self.url(name)

    def _spawn(self, **options):
        # A time zone other than UTC shows up any time that is stored or read without one.
        settings = [
            "--listen_addresses=127.0.0.1",
            "--unix_socket_directories=",
            "--fsync=off",
            "--timezone=Asia/Tokyo",
        ]
        command = [postgres_programs() / "postgres", "-D", "data", "-p", str(self.port), *settings]
        return subprocess.Popen(command, **options, **self._account)

    def _answers(self):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True


class PgBouncer(Server):
    """In transaction mode, in front of `postgres`. Successive transactions go to different connections."""

    url, _answers = Postgres.url, Postgres._answers

    def __init__(self, postgres):
        super().__init__()
        self.user, self.password = postgres.user, postgres.password
        (self.folder / "users").write_text(f'"{self.user}" "{self.password}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\nserver_round_robin = 1\n"
        )

    def _spawn(self, **options):
        return subprocess.Popen([pgbouncer_program(), "pgbouncer.ini"], **options, **_without_root(self.folder))
