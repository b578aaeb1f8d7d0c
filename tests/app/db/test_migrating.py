from concurrent.futures import ThreadPoolExecutor

from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import select, text

from app.db.migrating import alembic_config
from app.db.sessions import Database
from app.db.tables import Base, Job, Task
from app.services.models import take_versions
from app.settings import Settings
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


def test_the_first_schemas_unfinished_jobs_and_names_carry_on(backend):
    old = Database(Settings(**backend.storage).database)
    with old.writing_engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0001")
        connection.exec_driver_sql("INSERT INTO model_names VALUES ('cars', 4, NULL)")
        for job, kind, status in [("job_a", "compare", "running"), ("job_b", "train", "queued")]:
            connection.exec_driver_sql(
                "INSERT INTO jobs (id, kind, name, status, progress, attempt, work_seconds, created_at, turn_at, spec, "
                f"warnings) VALUES ('{job}', '{kind}', 'cars', '{status}', 0, 0, 0, '2026-01-01', '2026-01-01', "
                "'{}', '[]')"
            )
        for task in (
            "'job_a', 'part', 0, 'succeeded'",
            "'job_a', 'part', 1, 'queued'",
            "'job_b', 'train', 0, 'queued'",
        ):
            connection.exec_driver_sql(f"INSERT INTO tasks VALUES ({task}, 0, 0, 0, NULL, NULL, NULL)")
    old.close()

    with backend.database.write() as session:
        tasks = session.execute(select(Job.id, Job.status, Task.step, Task.status).join(Task).order_by(Job.id)).all()
        assert tasks == [("job_a", "queued", "split", "queued"), ("job_b", "queued", "train", "queued")]
        assert [take_versions(session, "cars"), take_versions(session, "cars", job_id="job_b")] == [6, 5]
