"""The Compose file, without a container engine: Compose resolves it, and its commands run as plain processes."""

import os
import shutil
import stat
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from tests.support.jobs import predict, train, upload
from tests.support.processes import Command, Service
from tests.support.servers import Postgres, Redis, free_port, postgres_programs

ROOT = Path(__file__).parents[2]


@pytest.fixture
def project(tmp_path):
    for program in ("docker-compose", "make"):
        if shutil.which(program) is None:
            pytest.skip(f"{program} is not installed")
    for name in ("Dockerfile", "Makefile", "docker-compose.yml"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def make_up(project):
    """All that `make up` does, up to the call of Compose."""
    subprocess.run(["make", "--silent", "up", "COMPOSE=true", f"PYTHON={sys.executable}"], cwd=project, check=True)
    return dict(line.split("=") for line in (project / ".env").read_text().splitlines())


def resolve(project):
    return subprocess.run(["docker-compose", "config"], cwd=project, capture_output=True, text=True)


def services_of(project):
    resolved = resolve(project)
    assert resolved.returncode == 0, resolved.stderr
    return yaml.safe_load(resolved.stdout)["services"]


def test_there_is_no_default_secret(project):
    (project / ".env").touch()
    resolved = resolve(project)
    assert resolved.returncode != 0
    assert "run make up" in resolved.stderr


def test_secrets_are_fresh_private_and_kept(project):
    secrets = make_up(project)
    assert stat.S_IMODE((project / ".env").stat().st_mode) == 0o600
    assert make_up(project) == secrets
    (project / ".env").unlink()
    assert len({*secrets.values(), *make_up(project).values()}) == 6


def test_only_the_api_is_published_and_only_on_loopback(project):
    make_up(project)
    published = {name: service["ports"] for name, service in services_of(project).items() if "ports" in service}
    assert list(published) == ["api"]
    (port,) = published["api"]
    assert "127.0.0.1" in str(port)


def test_a_port_in_the_shell_moves_the_server_with_its_mapping_and_its_check(project, monkeypatch):
    make_up(project)
    monkeypatch.setenv("SWARMCAST_PORT", "8123")
    api = services_of(project)["api"]
    assert api["environment"]["SWARMCAST_PORT"] == "8123"
    assert str(api["ports"]).count("8123") == 2
    assert ":8123/" in api["healthcheck"]["test"][-1]


def test_the_files_own_commands_and_variables_run_the_service(project):
    if postgres_programs() is None or shutil.which("redis-server") is None:
        pytest.skip("PostgreSQL and Redis are not both installed")
    key = make_up(project)["SWARMCAST_API_KEYS"]
    with (project / ".env").open("a") as settings:
        settings.write(f"SWARMCAST_PORT={free_port()}\n")
    services = services_of(project)

    with ExitStack() as stack:
        account = services["postgres"]["environment"]
        postgres = stack.enter_context(Postgres(account["POSTGRES_USER"], account["POSTGRES_PASSWORD"]))
        postgres.create_database(account["POSTGRES_DB"])
        redis = stack.enter_context(
            Redis(services["redis"]["command"], services["redis"]["environment"]["REDISCLI_AUTH"])
        )

        def on_loopback(text):
            """The one change: the containers' addresses become ours."""
            text = text.replace("@postgres:5432/", f"@127.0.0.1:{postgres.port}/")
            return text.replace("@redis:6379/", f"@127.0.0.1:{redis.port}/").replace("0.0.0.0", "127.0.0.1")

        def inside(name):
            variables = {variable: on_loopback(value) for variable, value in services[name]["environment"].items()}
            path = os.pathsep.join([str(Path(sys.executable).parent), str(postgres_programs()), os.environ["PATH"]])
            return {"env": variables | {"PATH": path, "PGPORT": str(postgres.port)}, "cwd": project}

        def command(name):
            return [on_loopback(word) for word in services[name]["command"]]

        def is_healthy(name, *options):
            _, program, *arguments = services[name]["healthcheck"]["test"]
            return subprocess.run([program, *options, *arguments], **inside(name)).returncode == 0

        assert is_healthy("postgres")
        assert is_healthy("redis", "-p", str(redis.port))
        subprocess.run(command("migrate"), check=True, **inside("migrate"))
        assert not is_healthy("api")
        assert not is_healthy("worker")

        stack.enter_context(Command(command("worker"), **inside("worker")))
        api = stack.enter_context(Service(command("api"), key=key, **inside("api")))
        upload(api)
        assert len(predict(api, train(api))) == 1
        assert api.http.get("/models", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert is_healthy("api")
        assert is_healthy("worker")
    assert not (project / "swarmcast-data").exists()
