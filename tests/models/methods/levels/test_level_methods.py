"""The level network, support vectors and the ensemble, through the interface that they share."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVR

from models.core.progress import no_progress
from models.data.panel import Panel, Paths
from models.methods.base import Run
from models.methods.levels import ensemble, ensemble_members
from models.methods.levels.scaling import group_offsets
from models.methods.registry import method_of
from models.spec import Recipe

METHODS = {
    "pso-bp": {"network": {"hidden": 4}, "training": {"algorithm": "bayesian"}},
    "svr": {},
    "auto": {"swarm": {"bound": 0.5, "iterations": 10}},
}
every_method = pytest.mark.parametrize("method", METHODS)


def table(drivers, target, group=None):
    group = np.zeros(len(target), np.intp) if group is None else group
    names = tuple("abcdefghij"[: drivers.shape[1]])
    return Panel(np.asarray(target, float), drivers, np.arange(len(target), dtype=float), group, names)


def rule(drivers):
    return 5 + np.sin(4 * drivers[:, 0]) + 2 * drivers[:, 1] ** 2


def curved(rows=60, seed=0):
    generator = np.random.default_rng(seed)
    drivers = generator.random((rows, 3))
    return table(drivers, rule(drivers) + generator.normal(0, 0.03, rows))


def fit_all(method, runs, **settings):
    recipe = Recipe.model_validate({"method": method, "form": "levels", **METHODS[method], **settings})
    return method_of(recipe).fit(runs, recipe, no_progress)


def fit(method, panel, **settings):
    return fit_all(method, [Run(panel, 7)], **settings)[0]


def predict(fitted, panel, drivers, group=0):
    rows = len(drivers)
    paths = Paths(np.zeros(rows, np.intp), np.full(rows, group), np.zeros((rows, 1)), np.array(drivers, float)[:, None])
    return fitted.bind(panel)(paths)[:, 0]


NEW = np.random.default_rng(99).uniform(0.1, 0.9, (50, 3))


@every_method
def test_learns_a_curved_rule_and_survives_json(method):
    panel = curved()
    fitted = fit(method, panel)
    predicted = predict(fitted, panel, NEW)
    assert np.sqrt(np.mean((predicted - rule(NEW)) ** 2)) < 0.06  # a plane misses by 0.35
    assert np.array_equal(predict(type(fitted).model_validate_json(fitted.model_dump_json()), panel, NEW), predicted)


@every_method
def test_a_run_does_not_depend_on_its_company(method):
    runs = [Run(curved(20, 1), 1), Run(curved(22), 7), Run(curved(40, 2), 7)]
    assert fit_all(method, runs)[1].model_dump_json() == fit(method, curved(22)).model_dump_json()


@every_method
def test_row_order_and_units_change_nothing(method):
    panel, units = curved(30), np.array([1e6, 1e-4, 3.0])
    rows = np.random.default_rng(1).permutation(30)
    other = table(panel.drivers[rows] * units + units, panel.target[rows] * 1000)
    expected = predict(fit(method, panel), panel, NEW)
    # scikit-learn's solver stops within 0.001 of the range.
    assert predict(fit(method, other), other, NEW * units + units) / 1000 == pytest.approx(expected, rel=2e-3)


@every_method
@pytest.mark.parametrize("rows", [2, 5])
@pytest.mark.parametrize("values", [[3, 3, 3, 3, 3], [0, 0, 0, 0, 0], [0, 1, 0, 4, 2], [-2, 1, 0, 4, -1]])
def test_the_shortest_tables_and_constant_columns_work(method, rows, values):
    drivers = np.column_stack([np.arange(rows), np.full(rows, 4.9)])
    panel = table(drivers, values[:rows])
    fitted = fit(method, panel)
    fitted = type(fitted).model_validate_json(fitted.model_dump_json())
    usual, moved = predict(fitted, panel, [[1, 4.9], [1, 50]])
    assert min(values) - 0.5 <= usual <= max(values) + 0.5
    assert moved == pytest.approx(usual)


@every_method
def test_each_group_gets_its_own_level_and_an_unseen_one_the_middle(method):
    panel, group = curved(90), np.repeat([0, 1, 3], 30)
    panel = replace(panel, group=group, target=panel.target + np.repeat([-1, 0, 1], 30))
    fitted = fit(method, panel)
    gaps = [np.mean(predict(fitted, panel, NEW, number) - rule(NEW)) for number in (0, 1, 3, -1, 2, 9)]
    assert gaps == pytest.approx([-1, 0, 1, 0, 0, 0], abs=0.2)


def test_offsets_leave_to_the_drivers_what_the_drivers_explain():
    generator = np.random.default_rng(0)
    group = np.arange(40).repeat(5)
    inputs = np.column_stack([generator.normal(size=40)[group], generator.normal(size=200)])
    assert np.abs(group_offsets(inputs, inputs @ [2, 1] + generator.normal(0, 0.1, 200), group)).max() < 0.05


def test_a_preset_has_no_offsets():
    panel = replace(curved(), group=np.repeat([0, 1], 30))
    assert fit("pso-bp", panel, preset="subway-fare-paper").scaling.offsets.tolist() == [0]


def test_a_level_network_can_be_recomputed_from_its_json():
    panel = curved()
    fitted = fit("pso-bp", panel)
    stored = json.loads(fitted.model_dump_json())
    scaling, weights = stored["scaling"], stored["weights"]
    inputs = [*((NEW[0] - scaling["driver_low"]) / scaling["driver_range"]), 1]
    nodes = [math.tanh(np.dot(weights[4 * node : 4 * node + 4], inputs)) for node in range(4)]
    output = np.dot(weights[16:], nodes + inputs)
    expected = scaling["target_low"] + scaling["target_range"] * output
    assert predict(fitted, panel, NEW[:1])[0] == pytest.approx(expected, abs=1e-9)


def test_weights_that_fit_no_network_are_refused():
    panel = curved(10)
    fitted = fit("pso-bp", panel)
    with pytest.raises(ValueError, match="no network with 3 inputs has 23 weights"):
        fitted.model_copy(update={"weights": fitted.weights[1:]}).bind(panel)


def test_support_vectors_predict_as_scikit_learn_does():
    panel = curved()
    fitted = fit("svr", panel, svr={"penalty": 3.0, "gamma": 2.0})
    scaling = fitted.scaling
    target = (panel.target - scaling.target_low) / scaling.target_range
    reference = SVR(C=3, gamma=2, epsilon=0.01, tol=1e-6).fit(scaling.inputs(panel.drivers), target)
    expected = scaling.target_low + scaling.target_range * reference.predict(scaling.inputs(NEW))
    assert predict(fitted, panel, NEW) == pytest.approx(expected, abs=0.01)


def test_the_ensemble_carries_a_straight_line_beyond_the_training_range():
    panel = table(np.arange(1.0, 13)[:, None], 2 * np.arange(1.0, 13))
    assert predict(fit("auto", panel), panel, [[20], [0.5]]) == pytest.approx([40, 1], abs=0.2)


def test_the_ensemble_does_not_explode_far_from_an_exponential_table():
    drivers = np.linspace(0, 5, 30)[:, None]
    panel = table(drivers, np.exp(drivers[:, 0]))
    inside, far = predict(fit("auto", panel), panel, [[2.5], [100]])
    assert inside == pytest.approx(math.exp(2.5), rel=0.03)
    assert math.exp(5) < far < 100 * 2 * math.exp(5)


def test_the_ensemble_honours_effects_even_against_the_data():
    panel = curved()
    fitted = fit("auto", panel, effects={"a": "-", "b": "+"})
    sweep = np.linspace(-3, 4, 200)
    for row in NEW[:5]:
        for column, direction in ((0, -1), (1, 1)):
            drivers = np.tile(row, (200, 1))
            drivers[:, column] = sweep
            moves = direction * np.diff(predict(fitted, panel, drivers))
            assert moves.min() > -1e-9
            assert moves.sum() > 1


def test_the_ensemble_shows_its_members_and_swarm_starts():
    fitted = fit("auto", curved())
    assert sum(member.weight for member in fitted.members()) == pytest.approx(1)
    assert {(trace.hidden, trace.evaluations) for trace in fitted.traces()} == {(3, 220), (6, 220), (9, 220)}


def test_the_ensemble_learns_a_table_longer_than_any_member_takes(monkeypatch):
    for limit, rows in (("MAX_NETWORK_ROWS", 100), ("MAX_PROCESS_ROWS", 50), ("MAX_BLENDING_ROWS", 150)):
        monkeypatch.setattr(ensemble_members, limit, rows)
    panel = curved(330)
    assert np.abs(predict(fit("auto", panel), panel, NEW) - rule(NEW)).max() < 0.06


def test_an_ensemble_can_be_recomputed_from_its_json(monkeypatch):
    monkeypatch.setattr(ensemble, "EQUAL_SHARES_ROWS", 1e9)  # so that every kind of part has a share

    def lines(rescale, point):
        return np.interp(point, rescale["knots"], rescale["values"])

    def network(weights, inputs):
        hidden = (len(weights) - 4) // 5
        nodes = np.tanh(np.reshape(weights[: 4 * hidden], (hidden, 4)) @ [*inputs, 1])
        return np.dot(weights[4 * hidden :], [*nodes, *inputs, 1])

    def radial(inputs, kernel, scales, centres, coefficients, slopes, bias):
        distances = np.sqrt(np.square(scales * (inputs - centres)).sum(axis=1) + 1e-6)
        nodes = np.exp(-distances) * (1 + distances * (kernel == "matern-3/2"))
        return bias + inputs @ slopes + nodes @ coefficients

    panel = curved(20)
    fitted = fit("auto", panel)
    stored, value = json.loads(fitted.model_dump_json()), 0
    for part in stored["parts"]:
        inputs = (NEW[0] - stored["mean"]) * stored["scale"]
        inputs = np.array(list(map(lines, stored["ranks"], inputs))) if part["ranked"] else inputs
        outputs = [network(weights, inputs) for weights in part["networks"]] or radial(inputs, **part["radial"])
        value += part["share"] * lines(part["level"], np.mean(outputs) + part["offsets"][0])
    assert {bool(part["radial"]) for part in stored["parts"]} == {False, True}
    assert predict(fitted, panel, NEW[:1])[0] == pytest.approx(value, abs=1e-9)
