import numpy as np
import pytest

from app.tables.reading import read_file
from examples import EXAMPLES
from examples.synthetic_fares import DRIVERS, ELASTICITIES, make_csv
from examples.synthetic_panels import regions_csv, riders_csv
from models.jobs.plan import validate
from models.spec import Spec


def columns(name):
    return {column.name: np.array(column.values) for column in read_file(EXAMPLES[name].read_bytes()).table.columns}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_catalogue_fits_its_table(name):
    example = EXAMPLES[name]
    reading = read_file(example.read_bytes())
    names = [column.name for column in reading.table.columns]
    assert reading.warnings == []
    assert names == list(example.units)
    assert validate(reading.table, Spec(**example.spec)).spec.target == names[-1]
    assert all(list(row) == names[:-1] for row in example.predict_rows)
    assert example.synthetic == ("synthetic" in example.title.lower())


def test_chinas_units_agree_with_each_other():
    china = columns("china-cars")
    income_per_head = china["gni"] * 1e8 / (china["population"] * 1e4)
    assert income_per_head == pytest.approx(china["gdp_per_capita"], rel=0.015)


def test_the_script_reproduces_the_synthetic_table():
    assert make_csv().splitlines() == EXAMPLES["synthetic-fares"].read_bytes().decode().splitlines()


def test_synthetic_fares_follow_the_stated_rule():
    table = columns("synthetic-fares")
    same_line = table["line"][1:] == table["line"][:-1]
    change = {name: np.diff(np.log(table[name]))[same_line] for name in (*DRIVERS, "fare")}
    assert np.unique(table["line"], return_counts=True)[1].tolist() == [10, 6, 9]
    assert change["fare"] == pytest.approx(sum(change[name] * size for name, size in ELASTICITIES.items()), abs=0.02)


def test_the_script_reproduces_the_synthetic_panels():
    for name, make in (("synthetic-regions", regions_csv), ("synthetic-riders", riders_csv)):
        assert make().splitlines() == EXAMPLES[name].read_bytes().decode().splitlines()
