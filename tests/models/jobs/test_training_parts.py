from dataclasses import replace

import numpy as np
import pytest

from app.tables.reading import read_file
from examples import EXAMPLES
from models.jobs.training import train
from models.jobs.training_parts import combine, count_parts, run_part
from tests.support.core import growing_series, planned

SMALL_SWARM = {"swarm": {"population": 8, "iterations": 3}}


def leaves(model):
    def walk(value):
        inner = list(value.items()) if isinstance(value, dict) else value
        return [leaf for each in inner for leaf in walk(each)] if isinstance(inner, list | tuple) else [value]

    return walk(model.model_dump(mode="json"))


def yearly():
    towns = [growing_series(seed, years=14) for seed in range(3)]
    columns = {name: np.concatenate([town[name] for town in towns]) for name in towns[0]}
    return {"town": np.repeat(["a", "b", "c"], 14)} | columns, {"group": "town"}


def timeless():
    return {name: column for name, column in growing_series().items() if name != "year"}, {}


def monthly():
    table = read_file(EXAMPLES["us-transit"].read_bytes()).table
    return {column.name: column.values for column in table.columns}, {"group": "mode"}


@pytest.mark.parametrize(
    ("table", "spec"),
    [
        (yearly, {"holdout": 2}),
        (yearly, {"method": "miv-ssa-bp", **SMALL_SWARM}),
        (yearly, {"method": "gompertz"}),
        (monthly, {}),
        (monthly, {"method": "pso-bp", **SMALL_SWARM}),
        (timeless, {}),
        (timeless, {"method": "bp", "network": {"hidden": "search"}, "training": {"epochs": 3}}),
        (timeless, {"method": "svr", "svr": {"penalty": 10, "gamma": 1}}),
    ],
)
def test_a_training_in_parts_gives_the_same_model(table, spec):
    columns, about = table()
    plan = replace(planned(columns, **about, **spec), estimated_seconds=1000)
    parts = [run_part(plan, index) for index in range(count_parts(plan))]
    assert len(parts) > 4
    whole = [pytest.approx(leaf, rel=1e-9) if isinstance(leaf, float) else leaf for leaf in leaves(train(plan))]
    assert leaves(combine(plan, parts)) == whole


def test_short_fits_share_a_part():
    plan = planned(growing_series())
    assert [count_parts(replace(plan, estimated_seconds=seconds)) for seconds in (3, 7, 100)] == [2, 4, 8]
