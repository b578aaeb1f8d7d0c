"""Which model a name stands for, on both databases."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import permutations

import pytest

from app.db.tables import Dataset, Job
from app.services.datasets import delete_dataset
from app.services.jobs import delete_job
from app.services.models import find_model, list_models, store_model
from app.services.packing import PackedModel
from app.services.queue.lifecycle import cancel, enqueue, lock_job, succeed
from app.services.versions import delete_model, pin, rename, roll_back
from models.core.errors import SwarmcastError

MODEL = PackedModel({"method": "linear", "target": "cars"}, b"{}")


@pytest.fixture
def do(backend):
    database = backend.database

    def do(action, *arguments, **options):
        with database.write() as session:
            return action(session, *arguments, **options)

    return do


def submit(session, name):
    return enqueue(session, Job(kind="train", name=name, spec={})).id


def finish(session, job_id, name, dataset_id=None):
    stored = store_model(session, model=MODEL, name=name, job_id=job_id, dataset_id=dataset_id)
    succeed(session, lock_job(session, job_id))
    return stored.version


def test_versions_follow_submission_in_whatever_order_the_jobs_end(do):
    for order in permutations(range(3)):
        name = f"cars {order}"
        jobs = [do(submit, name) for _ in order]
        for ended, number in enumerate(order, 1):
            assert do(finish, jobs[number], name) == number + 1
            assert do(find_model, name).job_id == jobs[max(order[:ended])]
        assert do(roll_back, name=name).job_id == jobs[1]


def test_an_import_or_a_rename_outranks_the_jobs_submitted_before_it(do):
    slow = do(submit, "cars")
    imported = do(store_model, model=MODEL, name="cars").id
    do(finish, slow, "cars")
    assert do(find_model, "cars").id == imported

    slow = do(submit, "vans")
    do(rename, reference="cars", name="vans")
    do(finish, slow, "vans")
    assert do(find_model, "vans").id == imported


def test_a_job_that_came_to_nothing_uses_no_number(do):
    do(cancel, do(submit, "cars"))
    assert do(finish, do(submit, "cars"), "cars") == 1


def test_crossing_renames_pins_and_deletes_never_deadlock(do):
    names = ["a", "b", "c"]

    def train(session, name):
        session.add(dataset := Dataset(name=name, sha256="", n_rows=0, columns=[]))
        finish(session, submit(session, name), name, dataset.id)

    def churn(seed):
        chance = random.Random(seed)
        for _ in range(40):
            one, other = chance.sample(names, 2)
            do(train, one)
            with suppress(SwarmcastError):  # a refusal is an answer; a deadlock is an OperationalError
                model = do(find_model, one)
                action, options = chance.choice(
                    [
                        (rename, {"reference": model.id, "name": other}),
                        (rename, {"reference": one, "name": other}),
                        (pin, {"name": one, "version": model.version}),
                        (delete_model, {"reference": one, "all_versions": True}),
                        (delete_dataset, {"reference": one}),
                        (delete_job, {"reference": one}),
                    ]
                )
                do(action, **options)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(churn, range(4)))
    models, _ = do(list_models, name=None, limit=1000, cursor=None)
    assert sorted(model.name for model in models if model.current) == sorted({model.name for model in models})
