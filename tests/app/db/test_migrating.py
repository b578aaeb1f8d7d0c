from concurrent.futures import ThreadPoolExecutor

from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from app.db.tables import Base
from tests.support.processes import run_command


def test_the_migrations_make_the_tables_that_the_code_declares(backend):
    with backend.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_processes_may_migrate_at_once(backend):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: run_command("migrate", **backend.storage), range(3)))
    assert [(run.returncode, run.stderr) for run in runs] == [(0, "")] * 3
    with backend.database.read() as session:
        revision = session.execute(text("SELECT version_num FROM alembic_version")).scalar_one()
    assert {run.stdout for run in runs} == {f"The database is at schema {revision}.\n"}


def test_a_database_from_a_newer_release_is_refused_and_left_alone(backend):
    with backend.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    run = run_command("serve", port=0, **backend.storage)
    assert run.returncode == 1
    (line,) = run.stderr.splitlines()
    assert "schema 9999, from a newer release" in line
    with backend.database.read() as session:
        assert session.scalar(text("SELECT version_num FROM alembic_version")) == "9999"
