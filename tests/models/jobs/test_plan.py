import numpy as np
import pytest

from models.core.errors import InputError
from tests.support.core import codes, growing_series, planned

SERIES = growing_series(years=12)
TWO_LINES = {"line": ["a"] * 6 + ["b"] * 6, **SERIES, "year": list(range(2000, 2006)) * 2}


@pytest.mark.parametrize(
    ("columns", "spec", "code", "words"),
    [
        (SERIES, {"target": "cras"}, "unknown_column", "'cras'"),
        (TWO_LINES, {"features": ["line"], "preset": "subway-fare-paper"}, "not_numeric", "'line'"),
        (TWO_LINES, {}, "repeated_time", "Use 'line' as `group`"),
        ({"year": [1, 2, 3], "y": [1, 2, 4]}, {}, "too_few_rows", "at least 5"),
        (SERIES, {"features": ["Cars"]}, "column_used_twice", "'cars'"),
        (SERIES, {"holdout": 10}, "too_few_rows", "last 10 times"),
        (SERIES, {"folds": 3}, "folds_need_levels", "holdout"),
        (SERIES, {"time": None, "method": "drift"}, "needs_time", "drift"),
        (SERIES, {"features": [], "method": "svr"}, "no_drivers", "svr"),
        (SERIES, {"effects": {"gdp": "+"}}, "unknown_driver", "'income'"),
        (SERIES, {"floor": 5, "ceiling": 4}, "bad_bounds", "floor"),
        (SERIES, {"filter": {"year": 1990}}, "unknown_label", "1990"),
        (SERIES, {"method": "contract"}, "rule_missing", "rule"),
        (
            growing_series(years=500),
            {"method": "pso-bp", "swarm": {"population": 1000, "iterations": 10_000}, "network": {"hidden": 100}},
            "job_too_large",
            "limit is 30",
        ),
    ],
)
def test_a_spec_that_cannot_run_is_refused_with_the_cause(columns, spec, code, words):
    with pytest.raises(InputError) as refusal:
        planned(columns, **spec)
    assert refusal.value.code == code
    assert words in refusal.value.message


@pytest.mark.parametrize(
    ("spec", "setting"),
    [
        ({"method": "ssa-bp", "swarm": {"inertia": 0.5}}, "swarm.inertia"),
        ({"method": "bp", "swarm": {"population": 5}}, "swarm.population"),
        ({"method": "pso-bp", "training": {"learning_rate": 0.1}}, "training.learning_rate"),
        ({"preset": "car-ownership-paper", "training": {"momentum": 0.1}}, "training.momentum"),
        ({"method": "pso-bp", "miv": {"threshold": 0.2}}, "miv.threshold"),
        ({"method": "miv-bp", "miv": {"delta": 0.2}}, "miv.delta"),
        ({"method": "drift", "effects": {"income": "+"}}, "effects"),
        ({"method": "naive", "network": {"hidden": 4}}, "network.hidden"),
        ({"repeats": 5}, "repeats"),
    ],
)
def test_a_setting_without_effect_is_refused(spec, setting):
    with pytest.raises(InputError, match=f"'{setting}' would have no effect"):
        planned(SERIES, **spec)


def test_time_and_drivers_are_found_and_counters_and_constants_left_out():
    columns = {"id": list(range(1, 13)), "short_year": list(range(5, 17)), "rate": [4.9] * 12, **SERIES}
    plan = planned(columns)
    assert plan.dataset.timeline.name == "year"
    assert plan.dataset.panel.driver_names == ("income", "noise")
    assert codes(plan.warnings) == {"time_inferred", "counter_column", "constant_column"}


def test_a_year_among_the_features_is_not_the_time():
    assert planned(SERIES, features=["year", "income"]).dataset.timeline is None


def test_a_seed_left_out_is_drawn_and_returned():
    plan = planned(SERIES, seed=None)
    assert plan.spec.model_dump(exclude_unset=True)["seed"] == plan.seed


def test_presets_follow_the_papers_and_yield_to_overrides():
    cars = planned(SERIES, preset="car-ownership-paper", swarm={"iterations": 7}).recipe
    assert (cars.method, cars.form, cars.network.hidden) == ("pso-bp", "levels", 10)
    assert (cars.swarm.population, cars.swarm.inertia, cars.swarm.iterations) == (10, 0.9, 7)
    fares = planned(SERIES, preset="subway-fare-paper").recipe
    assert (fares.method, fares.network.activation, fares.swarm.population) == ("miv-ssa-bp", "logsig", 50)


def test_a_preset_scores_the_last_rows_of_the_file_and_holdout_the_last_times():
    newest_first = {name: values[::-1] for name, values in SERIES.items()}
    assert planned(newest_first, preset="car-ownership-paper").schemes[0].scored.tolist() == [0, 1, 2, 3, 4]
    assert planned(newest_first, holdout=5).schemes[0].scored.tolist() == [7, 8, 9, 10, 11]


def test_a_filter_picks_one_series_whatever_the_case():
    panel = planned(TWO_LINES, filter={"Line": " B"}).dataset.panel
    assert panel.target.tolist() == SERIES["cars"][6:].tolist()


def test_a_missing_target_is_left_out_and_a_missing_driver_is_filled_from_the_fitted_rows_alone():
    columns = {"year": list(range(2000, 2008)), "x": [1, 2, None, 8, 9, None, 90, 91], "y": [1, 2, 3, 4, None, 6, 7, 8]}
    plan = planned(columns)
    dataset = plan.dataset
    assert dataset.training().target.tolist() == [1, 2, 3, 4, 6, 7, 8]
    assert dataset.training(np.arange(5)).drivers[:, 0].tolist() == pytest.approx([1, 2, 5, 8, 8 * 2 ** (0.9 * 1.9)])
    assert set(dataset.panel.target[plan.schemes[0].scored]) == {4, 7, 8}
    assert codes(plan.warnings) >= {"rows_left_out", "gaps_filled"}


def test_a_driver_that_is_not_yet_published_follows_its_trend():
    x = 100 * 1.05 ** np.arange(8)
    columns = {"year": list(range(2000, 2008)), "x": [None, *x[1:-1].tolist(), None], "y": list(range(1, 9))}
    assert planned(columns).dataset.training().drivers[:, 0] == pytest.approx(x, rel=0.006)


def test_a_driver_that_one_series_lacks_is_not_borrowed_from_another():
    columns = {**TWO_LINES, "noise": [*SERIES["noise"][:6].tolist(), *[None] * 6]}
    plan = planned(columns, group="line")
    assert plan.dataset.panel.driver_names == ("income",)
    assert "driver_mostly_missing" in codes(plan.warnings)
    with pytest.raises(InputError, match="whole series"):
        planned(columns, group="line", features=["noise"])


@pytest.mark.parametrize(
    ("name", "times"),
    [("FiscalYear", range(1960, 2020, 5)), ("year", 2000 + np.arange(12) / 4), ("round", range(5, 17))],
)
def test_more_columns_that_are_plainly_the_time(name, times):
    assert planned({name: times, "y": SERIES["cars"]}).dataset.timeline.name == name


def test_columns_that_are_left_out_are_named():
    assert "text_column" in codes(planned({"note": list("abcdefghijkl"), **SERIES}).warnings)
    with pytest.raises(InputError, match="row counter"):
        planned({"x": list(range(1, 13)), "y": SERIES["cars"]})


@pytest.mark.parametrize(
    "spec",
    [{"changes": {"pooling": False}}, {"method": "miv-bp", "network": {"hidden": "search"}, "miv": {"resize": True}}],
)
def test_a_setting_made_idle_by_the_table_or_by_another_is_refused(spec):
    with pytest.raises(InputError, match="no effect"):
        planned(SERIES, **spec)


def test_a_preset_warns_when_the_files_last_rows_are_its_earliest():
    newest_first = {name: values[::-1] for name, values in SERIES.items()}
    assert "holdout_not_latest" in codes(planned(newest_first, preset="car-ownership-paper").warnings)
    assert "holdout_not_latest" not in codes(planned(TWO_LINES, group="line", preset="car-ownership-paper").warnings)
