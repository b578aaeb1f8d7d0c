import signal

import pytest

from app.db.tables import Job, Status
from app.services.queue.statistics import queue_statistics
from tests.support.jobs import ENDLESS, start, upload
from tests.support.processes import is_running
from tests.support.waiting import PATIENCE_SECONDS, wait_until


@pytest.mark.parametrize(
    ("backend", "stop_signal", "exit_code"),
    [
        ("embedded", signal.SIGINT, 0),
        ("embedded", signal.SIGKILL, -signal.SIGKILL),
        ("distributed", signal.SIGTERM, 0),
    ],
    indirect=["backend"],
)
def test_stopping_leaves_no_orphan_and_hands_the_job_back(backend, stop_signal, exit_code):
    service = backend.serve(lease_seconds=3600)
    upload(service)
    job_id = start(service, ENDLESS)
    children = service.children()
    assert children

    service.process.send_signal(stop_signal)
    assert service.process.wait(PATIENCE_SECONDS) == exit_code
    wait_until(lambda: not any(map(is_running, children)), "every child to exit")
    with backend.database.read() as session:
        assert session.get(Job, job_id).status == Status.QUEUED
        assert queue_statistics(session).workers == 0
    assert "Traceback" not in service.log


def test_ctrl_c_while_starting_is_quiet(embedded):
    service = embedded.serve(wait=False)
    children = wait_until(service.children, "a worker to be started")
    service.process.send_signal(signal.SIGINT)
    assert service.process.wait(PATIENCE_SECONDS) == 0
    assert not any(map(is_running, children))
    assert "Traceback" not in service.log


def test_the_worker_command_stops_even_a_frozen_worker(embedded):
    workers = embedded.work()
    (child,) = wait_until(workers.children, "a worker to be started")
    wait_until(lambda: "-m" in child.cmdline(), "it to be more than a fork")
    child.suspend()
    workers.process.terminate()
    assert workers.process.wait(PATIENCE_SECONDS) == 0
    assert not is_running(child)
