"""Leaks, wild rows and categories, mostly without time."""

import numpy as np
import pytest

from models.core.errors import InputError
from models.data.bad_rows import wild_rows
from models.serving.importing import import_model
from models.stored.model import dump_model
from tests.support.core import codes, planned, trained, value_at
from tests.support.shapes import METHODS, steady


def plane(rows=60):
    a, b = np.random.default_rng(0).uniform(0, 10, (2, rows))
    return {"a": a, "b": b, "y": 3 * a + b + 5}


def message_of(model, code):
    (message,) = [notice.message for notice in model.card.warnings if notice.code == code]
    return message


@pytest.mark.parametrize("spec", METHODS)
@pytest.mark.parametrize("column", ["y", "a"])
def test_one_wild_row_is_named_and_does_not_move_the_fit(column, spec):
    columns = plane()
    columns[column][16] *= 1000
    model = trained(columns, **spec)
    assert value_at(model, a=5, b=5) == pytest.approx(25, abs=0.3)
    assert message_of(model, "wild_rows").startswith("Row 17:")


def test_so_is_a_row_of_sums():
    columns = {name: np.append(values, values.sum()) for name, values in plane().items()}
    model = trained({"station": [*(f"Stop {number}" for number in range(60)), "All stations"], **columns})
    assert value_at(model, a=5, b=5) == pytest.approx(25, abs=0.3)
    assert message_of(model, "row_of_sums").startswith("Row 61:")


def test_a_large_city_among_towns_is_not_wild():
    for seed in range(20):
        random = np.random.default_rng(seed)
        people = np.append(np.exp(random.normal(10, 1, 49)), 2e7)
        assert not wild_rows(people**1.2 * np.exp(random.normal(0, 0.2, 50)), people[:, None]).any()


def test_the_target_in_other_units_is_dropped_unless_it_is_named():
    columns = steady()
    columns = {"thousands": (columns["riders"] / 1000).round(4), **columns}
    assert planned(columns).dataset.panel.driver_names == ("price",)
    assert "target_leak" in codes(planned(columns).warnings)
    assert planned(columns, features=["thousands"]).dataset.panel.driver_names == ("thousands",)


def test_the_index_that_a_fare_follows_is_its_cause():
    columns = steady()
    plan = planned({"year": columns["year"], "cpi": columns["riders"], "fare": (columns["riders"] / 50).round(2)})
    assert plan.dataset.panel.driver_names == ("cpi",)


def test_the_parts_that_sum_to_the_target_are_dropped():
    bus, rail = (steady(seed=seed)["riders"].round() for seed in (1, 2))
    plan = planned({**steady(), "bus": bus, "rail": rail, "riders": bus + rail}, target="riders")
    assert plan.dataset.panel.driver_names == ("price",)


def test_a_driver_that_only_fits_very_well_stays():
    columns = steady()
    close = columns["riders"] * np.random.default_rng(0).normal(2, 0.002, 21)
    assert planned({"close": close, **columns}).dataset.panel.driver_names == ("close", "price")


@pytest.mark.parametrize("spec", [*METHODS, {"method": "linear"}, {"method": "svr"}])
def test_a_text_driver_is_used_and_an_unseen_label_is_refused(spec):
    columns, modes = plane(90), np.resize(["bus", "tram", "Metro"], 90)
    columns["y"] = columns["y"] + np.resize([0, 20, -15], 90)
    model = trained({"mode": modes, **columns}, **spec)
    import_model(dump_model(model.model))
    for mode, expected in (("bus", 25), ("tram", 45), (" metro", 10)):
        assert value_at(model, a=5, b=5, mode=mode) == pytest.approx(expected, abs=1.5)
    with pytest.raises(InputError, match="never seen 'ferry' in 'mode'"):
        value_at(model, a=5, b=5, mode="ferry")


@pytest.mark.parametrize("cells", [["final"] * 19 + ["provisional"] * 2, [f"note {number}" for number in range(21)]])
def test_notes_and_marks_are_no_drivers(cells):
    assert planned({"status": cells, **steady()}).dataset.panel.driver_names == ("price",)
