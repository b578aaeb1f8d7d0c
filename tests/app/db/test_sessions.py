import stat
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import pytest
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError, StatementError

from app.db.columns import new_id, utc_now
from app.db.sessions import UNAVAILABLE, Database, database_time
from app.db.tables import DatasetChunk, Job, ModelName


def test_concurrent_writers_lose_no_update(backend):
    with backend.database.write() as session:
        session.add(ModelName(name="counter"))

    def increment(_):
        with backend.database.write() as session:
            session.get(ModelName, "counter", with_for_update=True).last_version += 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(increment, range(60)))
    with backend.database.read() as session:
        assert session.get(ModelName, "counter").last_version == 60


def test_a_reader_neither_waits_for_a_writer_nor_sees_its_work(backend):
    with backend.database.write() as writer:
        writer.add(ModelName(name="draft"))
        writer.flush()
        with backend.database.read() as reader:
            assert reader.get(ModelName, "draft") is None


def test_values_come_back_as_they_went_in(backend):
    spec = {"zebra": 1e22, "a": -0.0, "seed": 2**53 - 1, "text": "汽车\x00\ud800"}
    noon_in_beijing = datetime(2026, 5, 1, 12, tzinfo=timezone(timedelta(hours=8)))
    with backend.database.write() as session:
        session.add(Job(kind="train", spec=spec, created_at=noon_in_beijing))
    with backend.database.read() as session:
        job = session.scalars(select(Job)).one()
        assert repr(job.spec) == repr(spec)
        assert job.created_at == datetime(2026, 5, 1, 4, tzinfo=UTC)
        assert abs(database_time(session) - utc_now()) < timedelta(minutes=5)


def test_both_databases_refuse_the_same_faults(backend):
    with pytest.raises((StatementError, ValueError), match="JSON compliant"), backend.database.write() as session:
        session.add(Job(kind="train", spec={"floor": float("nan")}))
    with pytest.raises(IntegrityError), backend.database.write() as session:
        session.add(DatasetChunk(dataset_id="missing", first_row=0, cells=b""))


def test_postgresql_frees_the_locks_of_a_stalled_process_which_sees_an_outage(distributed):
    with distributed.database.write() as session:
        session.add(ModelName(name="locked"))
    impatient = Database(distributed.settings().database, stall_seconds=1)
    distributed.callback(impatient.close)

    def stall():
        with impatient.write() as stalled:
            stalled.get(ModelName, "locked", with_for_update=True).last_version = 1
            with distributed.database.write() as other:
                other.get(ModelName, "locked", with_for_update=True).last_version = 2

    with pytest.raises(UNAVAILABLE):
        stall()
    with impatient.read() as session:
        assert session.get(ModelName, "locked").last_version == 2


def test_ids_sort_by_age_even_while_the_clock_stands_still(monkeypatch):
    now = time.time_ns()
    monkeypatch.setattr(time, "time_ns", lambda: now)
    ids = [new_id("job") for _ in range(50)]
    assert ids == sorted(set(ids))


def test_a_new_store_is_private_however_many_open_it_at_once(tmp_path):
    folder = tmp_path / "data"
    start = threading.Barrier(8)

    def journal_mode(_):
        database = Database(f"sqlite:///{folder}/swarmcast.db")
        start.wait()
        with database.engine.connect() as connection:
            mode = connection.exec_driver_sql("PRAGMA journal_mode").scalar()
        database.close()
        return mode

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(journal_mode, range(8))) == {"wal"}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()} == {0o600}
