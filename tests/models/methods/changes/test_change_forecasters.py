"""What the network of changes and `auto` both promise, and what `auto` adds. All tables here are synthetic."""

from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from models.data.panel import Panel, Paths
from models.methods.base import Run
from models.methods.changes import change_network
from models.methods.registry import method_of
from models.pipeline.fitted import FittedPipeline
from models.pipeline.fitting import Pipeline
from models.spec import Recipe
from models.transforms.long_run.transform import LongRun
from tests.support.core import example_columns

both = pytest.mark.parametrize("method", ["auto", "pso-bp"])


class Stored:
    """A method with its long run, through JSON as a stored model goes."""

    def __init__(self, result):
        self.method, *self.transforms = (
            type(part).model_validate_json(part.model_dump_json()) for part in (result.fitted, *result.transforms)
        )

    def bind(self, panel):
        return FittedPipeline(panel, self.transforms, self.method, None, None).forecaster


def fit_all(runs, method="auto", **settings):
    recipe = Recipe(method=method, form="changes", **settings)
    return [Stored(result) for result in Pipeline(recipe, method_of(recipe), [LongRun]).fit(runs)]


def fit_one(panel, method="auto", seed=0, **settings):
    return fit_all([Run(panel, seed)], method, **settings)[0]


def series(target, drivers=None, time=None):
    target = np.asarray(target, float)
    drivers = np.empty((len(target), 0)) if drivers is None else np.asarray(drivers, float).reshape(len(target), -1)
    time = np.arange(len(target), dtype=float) if time is None else np.asarray(time, float)
    names = tuple(f"x{index}" for index in range(drivers.shape[1]))
    return Panel(target, drivers, time, np.zeros(len(target), np.intp), names)


def pool(panels):
    columns = [np.concatenate([getattr(panel, name) for panel in panels]) for name in ("target", "drivers", "time")]
    group = np.repeat(np.arange(len(panels)), [len(panel) for panel in panels])
    return Panel(*columns, group, panels[0].driver_names)


def planted(seed, elasticities=(0.7, 0.0), rows=30, noise=0.005, time=None):
    random = np.random.default_rng(seed)
    levels = random.normal(0.02, 0.04, (rows, len(elasticities))).cumsum(axis=0)
    return series(50 * np.exp(levels @ elasticities + random.normal(0, noise, rows)), 100 * np.exp(levels), time)


def ahead(fitted, panel, steps, drivers=None, origin=-1):
    """One steady path for each pair of a horizon and a row of drivers. By default the drivers hold."""
    origin %= len(panel)
    drivers = np.atleast_2d(panel.drivers[origin] if drivers is None else drivers)
    steps = np.atleast_1d(steps)
    count = max(len(steps), len(drivers))
    time = np.broadcast_to(panel.time[origin] + steps, count)[:, None]
    drivers = np.broadcast_to(drivers, (count, drivers.shape[1]))[:, None]
    return fitted.bind(panel)(Paths(np.full(count, origin), np.full(count, panel.group[origin]), time, drivers))[:, 0]


def elasticities_of(fitted, panel, steps=3, origin=-1):
    count = panel.drivers.shape[1]
    values = ahead(fitted, panel, steps, panel.drivers[origin] * 1.1 ** np.eye(count + 1, count), origin)
    return np.log(values[:-1] / values[-1]) / np.log(1.1)


@both
@pytest.mark.parametrize("elasticity", [0.7, -0.5, 1.2])
def test_a_planted_elasticity_is_recovered_and_a_noise_driver_ignored(method, elasticity):
    panels = [planted(seed, (elasticity, 0)) for seed in range(10)]
    fits = fit_all([Run(panel, 0) for panel in panels], method)
    found = np.array([elasticities_of(fitted, panel) for fitted, panel in zip(fits, panels, strict=True)])
    assert found[:, 0] == pytest.approx(elasticity, rel=0.2)
    assert np.median(np.abs(found[:, 1])) < 0.025
    assert np.abs(found[:, 1]).max() < 0.06


@both
def test_short_series_reveal_a_regression_together_that_none_shows_alone(method):
    truth = (0.8, -0.3, 0.3, 0, 0, 0)
    panel = pool([planted(seed, truth, rows=6, noise=0.002, time=[0, 1, 1.5, 3, 4, 5]) for seed in range(4)])
    assert elasticities_of(fit_one(panel, method), panel) == pytest.approx(truth, abs=0.15)


def test_series_with_clear_rules_of_their_own_keep_them():
    panel = pool([planted(1, (0.5, 0)), planted(2, (1.1, 0))])
    fitted = fit_one(panel)
    found = [elasticities_of(fitted, panel, origin=row)[0] for row in panel.last_rows]
    assert found == pytest.approx([0.5, 1.1], rel=0.2)


@both
def test_without_pooling_a_series_is_fitted_as_if_alone(method):
    panels = [planted(seed, noise=0.03, rows=15) for seed in range(3)]
    alone = ahead(fit_one(panels[-1], method), panels[-1], 4)
    assert ahead(fit_one(pool(panels), method, changes={"pooling": False}), pool(panels), 4) == pytest.approx(alone)
    assert ahead(fit_one(pool(panels), method), pool(panels), 4) != pytest.approx(alone)


def test_the_one_driver_that_matters_is_found_among_many():
    panel = planted(0, np.eye(40)[31] * 0.8)
    fitted = fit_one(panel)
    assert len(fitted.method.drivers) <= 10
    assert elasticities_of(fitted, panel)[31] == pytest.approx(0.8, rel=0.2)


def test_a_late_answer_follows_the_points_of_a_path():
    random = np.random.default_rng(0)
    level = random.normal(0.02, 0.05, 31).cumsum()
    panel = series(np.exp(level[:-1] + random.normal(0, 0.002, 30)), np.exp(level[1:]))
    paths = panel.drivers[-1] * np.array([[1, 1, 1], [1, 1, 1.2], [1, 1.2, 1.2]])[..., None]
    time = np.tile(panel.time[-1] + np.arange(1, 4), (3, 1))
    held, jump_last, jump_before = fit_one(panel).bind(panel)(Paths(np.full(3, 29), np.zeros(3, int), time, paths))
    assert held[0] == pytest.approx(panel.drivers[-1, 0], rel=0.01)
    assert jump_last[-1] == pytest.approx(held[-1], rel=0.01)
    assert jump_before[-1] == pytest.approx(held[-1] * 1.2, rel=0.02)


@both
def test_a_steady_path_agrees_with_its_points_asked_alone_and_padding_changes_nothing(method):
    panel = planted(3, noise=0.03)
    fitted, steps = fit_one(panel, method), np.array([0.3, 0.8, 1.8, 2, 3, 3, 3])
    drivers = panel.drivers[-1] * np.array([1.06, 0.97]) ** steps[:, None]
    path = Paths(np.array([29]), np.array([0]), panel.time[-1] + steps[None], drivers[None])
    assert fitted.bind(panel)(path)[0] == pytest.approx(ahead(fitted, panel, steps, drivers), rel=1e-6)
    assert ahead(fitted, panel, 0) == pytest.approx(panel.target[-1], rel=1e-12)


@both
@pytest.mark.parametrize(("effect", "sign"), [("+", 1), ("-", -1)])
@pytest.mark.parametrize("truth", [0.7, 0.0, -0.7])
def test_a_declared_effect_holds_even_against_the_data(method, effect, sign, truth):
    panel = pool([planted(seed, (truth, 0.3), noise=0.02, rows=15) for seed in range(3)])
    fitted = fit_one(panel, method, effects={"x0": effect})
    drivers = panel.drivers[-1] * np.column_stack([np.linspace(-1, 5, 50), np.ones(50)])
    for steps in (0.5, 1, 5, 30):
        values = ahead(fitted, panel, steps, drivers)
        assert (sign * np.diff(values) >= -1e-12).all()
        assert sign * truth <= 0 or sign * (values[-1] - values[0]) > 0


@both
def test_china_scenarios_stay_in_order_and_below_saturation(method):
    columns = example_columns("china-cars")
    target, _ = columns.pop("cars"), columns.pop("year")
    panel = series(target, np.column_stack(list(columns.values())))
    money = np.array([not name.startswith(("population", "road")) for name in columns])
    assert money.sum() == 5
    drivers = [panel.drivers[-1] * np.where(money, growth**14, 1) for growth in (1.03, 1.05, 1.07)]
    for fitted in fit_all([Run(panel, seed) for seed in range(10)], method):
        low, base, high = ahead(fitted, panel, 14, drivers) / panel.target[-1]
        assert 1 < low < base < high < 800 / 214


@both
def test_units_group_numbers_and_other_runs_change_nothing(method):
    panels = [planted(seed, noise=0.03, rows=10 + seed) for seed in range(4)]
    panel = pool(panels)
    expected = ahead(fit_one(panel, method), panel, [1, 5])
    rescaled = replace(panel, target=panel.target * 1e6, drivers=panel.drivers * [1e-5, 3])
    assert ahead(fit_one(rescaled, method), rescaled, [1, 5]) / 1e6 == pytest.approx(expected, rel=1e-6)
    reordered = pool(panels[::-1])
    first_end = reordered.last_rows[0]
    assert ahead(fit_one(reordered, method), reordered, [1, 5], origin=first_end) == pytest.approx(expected, rel=1e-6)
    among_others = fit_all([Run(planted(9), 5), Run(panel, 0), Run(panels[0], 1)], method)[1]
    assert ahead(among_others, panel, [1, 5]) == pytest.approx(expected, rel=1e-9)


@both
def test_thirty_steps_neither_explode_nor_reach_zero(method):
    boom, bust = series(1.25 ** np.arange(15)), series(0.7 ** np.arange(15))
    assert 2 < ahead(fit_one(boom, method), boom, 30)[0] / boom.target[-1] < 25  # unchecked, it would be 800
    assert 0 < ahead(fit_one(bust, method), bust, 30)[0] < bust.target[-1]


@both
@pytest.mark.parametrize("value", [0.0, 2.5, -3.0])
def test_a_target_that_never_changed_stays_put(method, value):
    panel = series(np.full(12, value), planted(0, rows=12).drivers)
    assert ahead(fit_one(panel, method), panel, [1, 10], panel.drivers[-1] * 2) == pytest.approx(value)


@both
def test_a_line_through_zero_goes_on_over_uneven_steps(method):
    time = np.cumsum([1, 0.5, 2, 1, 1, 3, 0.5, 1, 1, 2, 1])
    panel = series(10 - time, time=time)
    assert ahead(fit_one(panel, method), panel, 2) == pytest.approx(-6, abs=0.3)


@both
def test_a_break_is_not_taken_for_a_trend(method):
    target = 100 * np.exp(np.random.default_rng(0).normal(0.02, 0.005, 20).cumsum())
    target[-2:] *= 1.5
    panel = series(target)
    assert ahead(fit_one(panel, method), panel, 5)[0] / target[-1] == pytest.approx(1.09, abs=0.05)


@both
def test_a_time_inside_the_history_is_predicted_from_the_row_before(method):
    panel = planted(0)
    fitted = fit_one(panel, method)
    values = [ahead(fitted, panel, 1, panel.drivers[row + 1], row)[0] for row in range(29)]
    assert values == pytest.approx(panel.target[1:], rel=0.03)


@both
def test_a_driver_that_falls_to_zero_or_below_gives_an_ordered_answer(method):
    panel = planted(0)
    values = ahead(fit_one(panel, method), panel, 2, [[value, 100] for value in (-1e6, -50, 0, 1, 100)])
    assert (np.diff(values) > 0).all()
    assert values[0] > 0
    assert values[2] > values[-1] / 5


@both
@pytest.mark.parametrize("drivers", [0, 3])
def test_any_small_odd_panel_gives_finite_answers(method, drivers):
    random = np.random.default_rng(0)

    def column(rows):
        walk = random.normal(size=rows).cumsum()
        shapes = [walk, np.exp(walk), np.zeros(rows), np.ones(rows), np.round(np.abs(walk)), np.exp(5 * walk)]
        return shapes[random.integers(len(shapes))] * 10.0 ** random.integers(-9, 9)

    def odd_series():
        rows = random.choice([1, 2, 3, 5, 14])
        time = random.choice([0.01, 1, 1, 40], rows).cumsum()
        return series(column(rows), np.transpose([column(rows) for _ in range(drivers)]) if drivers else None, time)

    panels = [pool([odd_series() for _ in range(random.integers(1, 4))]) for _ in range(80)]
    for panel, fitted in zip(panels, fit_all([Run(panel, 0) for panel in panels], method), strict=True):
        for origin in (0, -1):
            values = ahead(fitted, panel, [0.5, 30], panel.drivers[0] * 2 - 1, origin)
            assert np.isfinite(values).all()
            assert (values > 0).all() or (panel.target[panel.group == panel.group[origin]] <= 0).any()


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("bp", {}),
        ("ga-bp", {"network": {"hidden": 0}}),
        ("ssa-bp", {"network": {"activation": "logsig", "linear_path": False}}),
        ("woa-bp", {"training": {"algorithm": "bayesian"}}),
        ("pso-bp", {"training": {"algorithm": "momentum", "validation": "latest"}}),
    ],
)
def test_every_recipe_learns_steady_growth(method, settings):
    panel = series(np.exp(np.random.default_rng(0).normal(0.04, 0.003, 25).cumsum()))
    fitted = fit_one(panel, method, **settings)
    assert ahead(fitted, panel, 1)[0] / panel.target[-1] == pytest.approx(1.04, abs=0.012)
    assert (fitted.method.traces()[0].search_curve is None) == (method == "bp")
    assert fitted.method.traces()[0].hidden == settings.get("network", {}).get("hidden", 3)


def test_the_members_weights_add_up():
    fitted = fit_one(planted(0, noise=0.05))
    assert {member.name for member in fitted.method.members()} == {
        "pso-bp network",
        "trend and elasticity models",
        "trend models",
    }
    assert sum(member.weight for member in fitted.method.members()) == pytest.approx(1)


@both
def test_a_stored_model_is_refused_on_a_history_that_it_does_not_fit(method):
    fitted = fit_one(planted(0, noise=0.1), method).method
    for other in (pool([planted(0), planted(1)]), planted(0, (1,))):
        with pytest.raises(ValueError, match="do not fit"):
            fitted.bind(other)


def test_a_stored_network_cannot_ask_for_unbounded_work():
    stored = fit_one(planted(0), "pso-bp").method.model_dump()
    with pytest.raises(ValidationError):
        change_network.ChangeNetwork.model_validate({**stored, "hidden": 10**9})
