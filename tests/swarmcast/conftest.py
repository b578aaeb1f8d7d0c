import secrets
import socket

import pytest
from click.testing import CliRunner

from swarmcast import Client
from swarmcast.cli import main


@pytest.fixture
def client(service):
    with Client(service.url) as made:
        yield made


@pytest.fixture
def name():
    """One that no other test uses in the shared service."""
    return f"name-{secrets.token_hex(6)}"


@pytest.fixture
def line_rows():
    """`y` is exactly 3 times `x` plus 10, and neither is a straight line in time."""
    return [{"year": 2010 + at, "x": x, "y": 3 * x + 10} for at, x in enumerate([2, 5, 4, 9, 7, 12, 11, 16, 13, 20])]


@pytest.fixture
def line_model(client, line_rows, name):
    return client.train(client.upload(line_rows), target="y", time="year", method="linear", name=name)


@pytest.fixture
def dead_url():
    """A port that we hold, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def run(service, tmp_path, monkeypatch):
    """Run a command in this process and in an empty folder, and check its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0, stdin=None, **variables):
        env = {"SWARMCAST_URL": service.url, "FORCE_COLOR": None, "TTY_COMPATIBLE": None} | variables
        result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, env=env, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run
