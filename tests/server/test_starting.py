import json
import socket
import subprocess
import sys

import pytest

from tests.support.jobs import predict, train, upload
from tests.support.processes import run_command
from tests.support.servers import free_port
from tests.support.waiting import wait_until


def refusal(*arguments, **options):
    run = run_command(*arguments, **options)
    assert (run.returncode, run.stdout) == (1, "")
    (line,) = run.stderr.splitlines()
    return line


def test_a_port_in_use_is_one_line_and_nothing_is_created(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} on 127.0.0.1 is already in use" in refusal("serve", "--port", port, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_only_loopback_is_served_without_a_key(tmp_path, host):
    assert "without a key" in refusal("serve", "--host", host, "--port", 0, cwd=tmp_path)


def test_a_bad_setting_is_named(tmp_path):
    assert refusal("serve", cwd=tmp_path, lease_seconds="soon").startswith("Error: SWARMCAST_LEASE_SECONDS: ")


def test_an_unreachable_database_is_one_line_without_the_password(tmp_path):
    line = refusal("migrate", cwd=tmp_path, database_url=f"postgresql://me:hunter2@127.0.0.1:{free_port()}/name")
    assert "Cannot use the database at SWARMCAST_DATABASE_URL" in line
    assert "hunter2" not in line


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    file = tmp_path / "swarmcast.db"
    file.write_text("year,cars\n" * 100)
    assert "not a database" in refusal("migrate", "--data-dir", tmp_path)
    assert file.read_text() == "year,cars\n" * 100


def test_the_commands_load_none_of_the_server_until_they_run():
    code = "import sys, swarmcast.server.commands; print({'app', 'celery', 'numpy', 'sqlalchemy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_it_runs_among_another_projects_files_and_variables(embedded, monkeypatch):
    for name in ("app", "models", "worker", "migrations", "examples", "celeryconfig", "celery", "numpy"):
        (embedded.folder / f"{name}.py").write_text("raise SystemExit('the wrong file was imported')")
    monkeypatch.setenv("CELERY_BROKER_URL", f"redis://127.0.0.1:{free_port()}")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    embedded.storage["data_dir"] = "100% 数据?/#1"
    service = embedded.serve()
    upload(service)
    assert len(predict(service, train(service))) == 1
    assert "wrong file" not in service.log
    assert service.url.startswith("http://127.0.0.1:")
    assert {child.environ()["OPENBLAS_NUM_THREADS"] for child in service.children()} == {"1"}
    assert {"swarmcast.db", "broker.db"} <= {file.name for file in (embedded.folder / "100% 数据?/#1").iterdir()}


def test_the_log_is_json_on_request_with_ids_and_without_keys(embedded):
    service = embedded.serve(api_keys="hunter2")
    upload(service)
    model_id = train(service)
    (event,) = wait_until(lambda: service.events("job succeeded"), "the job's line")
    assert event["model_id"] == model_id
    lines = [json.loads(line) for line in service.log.split("\n")[:-1]]
    assert any("request_id" in line for line in lines)
    assert {line["level"] for line in lines} == {"info"}
    assert "hunter2" not in service.log


def test_it_runs_as_a_module_beside_someone_elses_app(tmp_path):
    (tmp_path / "app.py").write_text("raise SystemExit('the wrong app')")
    run = subprocess.run([sys.executable, "-m", "swarmcast", "migrate"], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout.startswith("The database is at schema"), run.stderr
