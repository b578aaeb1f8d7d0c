import os
import stat
import subprocess
import threading

import pytest

from app.db.tables import ModelName
from tests.support.backends import Backend
from tests.support.jobs import predict, train, upload
from tests.support.processes import run_command
from tests.support.servers import postgres_programs


@pytest.fixture
def busy(backend):
    """Something writes to the database all the time, as heartbeats do."""
    done, database = threading.Event(), backend.database

    def write():
        while not done.wait(0.005):
            with database.write() as session:
                session.merge(ModelName(name="busy", last_version=os.urandom(1)[0]))

    writer = threading.Thread(target=write)
    writer.start()
    yield backend
    done.set()
    writer.join()


def test_a_backup_of_a_busy_service_is_private_and_restores(busy, tmp_path, monkeypatch):
    service = busy.serve()
    upload(service)
    train(service, name="cars")
    folder = tmp_path / "restored"
    (folder / "data").mkdir(parents=True)
    copy = folder / "data/swarmcast.db"
    if busy.postgres:
        monkeypatch.setenv("PATH", str(postgres_programs()), prepend=os.pathsep)

    run = run_command("backup", copy, **busy.storage)
    assert (run.returncode, run.stderr) == (0, "")
    assert [stat.S_IMODE(file.stat().st_mode) for file in copy.parent.iterdir()] == [0o600]

    with Backend(folder, postgres=busy.postgres, redis=busy.redis) as restored:
        if busy.postgres:
            subprocess.run(["pg_restore", "--dbname", restored.storage["database_url"], copy], check=True)
        again = restored.serve()
        assert predict(again, "cars") == predict(service, "cars")
        assert predict(again, train(again, name="cars")) == predict(again, "cars@2")


def test_a_backup_neither_replaces_a_file_nor_copies_nothing(tmp_path):
    (tmp_path / "riders.csv").write_text("mine")
    for file, complaint in [("riders.csv", "exists already"), ("new.db", f"no database at {tmp_path}/swarmcast-data")]:
        run = run_command("backup", file, cwd=tmp_path)
        assert (run.returncode, complaint in run.stderr) == (1, True), run.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_the_log_names_the_data_folder_in_full(embedded):
    service = embedded.serve(workers=0, data_dir="nearby")
    assert service.events("listening")[0]["data_dir"] == str(embedded.folder / "nearby")
