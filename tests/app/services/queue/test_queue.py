"""The queue's rules, on both databases. A lease of -1 seconds is one that has already run out."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from sqlalchemy import func, select

from app.db.tables import Job, Status, Step, Task
from app.services.queue.leases import ClaimLostError, claim_task, fence, next_in_turn, renew
from app.services.queue.lifecycle import cancel, enqueue, succeed
from app.services.queue.parts import add_parts, finish_part, part_outputs
from app.services.queue.presence import announce, leave
from app.services.queue.recovery import release, sweep
from app.services.queue.statistics import queue_statistics


class Queue:
    """Each call is one transaction."""

    def __init__(self, database):
        self.database = database

    def do(self, action, *arguments, **options):
        with self.database.write() as session:
            return action(session, *arguments, **options)

    def add(self, kind="train"):
        return self.do(enqueue, Job(kind=kind, spec={})).id

    def add_comparison(self, parts):
        job_id = self.add("compare")
        self.fenced(self.claim(), add_parts, parts)
        return job_id

    def claim(self, worker_id="worker", lease_seconds=600):
        while job_id := self.do(next_in_turn):
            if claim := self.do(claim_task, job_id, worker_id=worker_id, lease_seconds=lease_seconds):
                return claim
        return None

    def fenced(self, claim, action, *arguments):
        return self.do(lambda session: action(session, *fence(session, claim), *arguments))

    def succeed(self, claim):
        self.fenced(claim, lambda session, job, _task: succeed(session, job))

    def job(self, job_id):
        return self.do(lambda session: session.get(Job, job_id))


@pytest.fixture
def queue(backend):
    return Queue(backend.database)


def test_jobs_are_claimed_in_order_and_once(queue):
    job_ids = [queue.add() for _ in range(3)]
    assert [queue.claim().job_id for _ in job_ids] == job_ids
    assert queue.claim() is None


def test_a_late_write_is_refused_even_from_the_same_worker(queue):
    job_id = queue.add()
    first = queue.claim(lease_seconds=-1)
    queue.do(sweep)
    assert queue.job(job_id).status == Status.QUEUED
    with pytest.raises(ClaimLostError):
        queue.succeed(first)
    second = queue.claim()
    with pytest.raises(ClaimLostError):
        queue.succeed(first)
    queue.succeed(second)
    with pytest.raises(ClaimLostError):
        queue.succeed(second)
    job = queue.job(job_id)
    assert (job.status, job.attempt, job.progress) == (Status.SUCCEEDED, 2, 1.0)


def test_a_heartbeat_keeps_the_lease_and_progress_never_goes_back(queue):
    job_id = queue.add()
    claim = queue.claim(lease_seconds=-1)
    queue.do(renew, claim, lease_seconds=600, phase="searching", share=0.5)
    queue.do(renew, claim, lease_seconds=600, phase="training", share=0.25)
    assert queue.do(sweep) == []
    assert (queue.job(job_id).phase, queue.job(job_id).progress) == ("training", 0.5)


def test_three_lost_attempts_fail_a_job_but_orderly_stops_do_not_count(queue):
    job_id = queue.add()
    for _ in range(4):
        queue.claim()
        queue.do(release, "worker", lost=False)
    for status in (Status.QUEUED, Status.QUEUED, Status.FAILED):
        queue.claim(lease_seconds=-1)
        queue.do(sweep)
        assert queue.job(job_id).status == status
    assert queue.job(job_id).error["code"] == "worker_lost"
    assert queue.claim() is None


def test_a_job_ends_once_whether_the_cancel_or_the_result_comes_first(queue):
    cancelled, succeeded = queue.add(), queue.add()
    late, early = queue.claim(), queue.claim()
    queue.succeed(early)
    assert queue.do(cancel, succeeded).status == Status.SUCCEEDED
    assert queue.do(cancel, cancelled).status == Status.CANCELLED
    with pytest.raises(ClaimLostError):
        queue.succeed(late)
    assert queue.do(cancel, "unknown") is None


def test_a_later_job_waits_for_one_part_of_a_comparison(queue):
    comparison = queue.add_comparison(parts=50)
    part = queue.claim()
    short = queue.add()
    queue.fenced(part, finish_part, b"0")
    assert [queue.claim().job_id for _ in range(2)] == [short, comparison]


def test_parts_are_combined_in_order_once_the_last_is_in(queue):
    job_id = queue.add_comparison(parts=3)
    first, lost, third = queue.claim("a"), queue.claim("b"), queue.claim("c")
    queue.fenced(third, finish_part, b"2")
    queue.do(release, "b", lost=True)
    assert (queue.job(job_id).status, queue.job(job_id).progress) == (Status.RUNNING, pytest.approx(1 / 3))
    second = queue.claim()
    assert (second.position, second.attempt) == (lost.position, 2)
    queue.fenced(second, finish_part, b"1")
    assert queue.claim() is None
    queue.fenced(first, finish_part, b"0")
    assert queue.claim().step == Step.COMBINE
    assert queue.do(part_outputs, job_id) == [b"0", b"1", b"2"]


def test_racing_workers_and_sweepers_finish_every_task_once(queue):
    comparison = queue.add_comparison(parts=20)
    jobs = [queue.add() for _ in range(20)]

    def work(seed):
        chance, finished = random.Random(seed), []
        while claim := queue.claim(f"worker {seed}", lease_seconds=600):
            if chance.random() < 0.3:
                queue.do(release, f"worker {chance.randrange(4)}", lost=False)
            with suppress(ClaimLostError):
                queue.fenced(claim, finish_part, b"") if claim.step == Step.PART else queue.succeed(claim)
                finished.append((claim.job_id, claim.step, claim.position))
        return finished

    with ThreadPoolExecutor(4) as pool:
        finished = Counter(task for tasks in pool.map(work, range(4)) for task in tasks)
    parts = [(comparison, Step.PART, position) for position in range(20)]
    assert finished == Counter([*parts, (comparison, Step.COMBINE, 0), *((job, Step.TRAIN, 0) for job in jobs)])
    assert queue.do(lambda session: session.scalar(select(func.count()).select_from(Task))) == 0


def test_statistics(queue):
    assert queue.do(queue_statistics).oldest_wait_seconds == 0
    for _ in range(3):
        queue.add()
    queue.claim()
    for worker_id, seconds in [("alive", 600), ("silent", -1), ("stopped", 600)]:
        queue.do(announce, worker_id, seconds=seconds)
    queue.do(leave, "stopped")
    statistics = queue.do(queue_statistics)
    assert (statistics.queued, statistics.running, statistics.workers) == (2, 1, 1)
    assert 0 < statistics.oldest_wait_seconds < 300
