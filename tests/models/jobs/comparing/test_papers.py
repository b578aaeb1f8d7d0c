"""The tables and figures of the two papers' studies."""

import numpy as np
import pytest

from app.reports.comparison_report import render_comparison_report
from models.jobs.comparing.training_fit import training_fit
from models.jobs.presets import PRESETS
from models.methods.base import Run
from models.pipeline.fitting import Pipeline
from tests.support.core import example_columns, planned
from tests.support.reports import Page, comparison_of, growing

CARS = {"time": "year", "preset": "car-ownership-paper"}


def test_the_fare_study_sweeps_hidden_nodes_with_ssa_bp():
    sweep = PRESETS["subway-fare-paper"].studies[0].candidates
    assert [(each["method"], each["network"]["hidden"]) for each in sweep] == [
        ("ssa-bp", size) for size in range(4, 14)
    ]


def test_equal_scores_share_a_rank():
    line = {"year": list(range(2000, 2012)), "y": list(range(100, 220, 10))}
    comparison = comparison_of(line, candidates=[{"method": name} for name in ("naive", "drift", "last-change")])
    assert {each.label: each.rank for each in comparison.candidates} == {"drift": 1, "last-change": 1, "naive": 3}
    assert not comparison.lead.exceeds_noise


def test_each_fold_is_scored_on_its_own_rows():
    comparison = comparison_of(growing(23), candidates=[{"method": "linear", "form": "levels"}], folds=10)
    [standing] = comparison.candidates
    assert sorted(fold.n for fold in standing.by_fold) == [2] * 7 + [3] * 3
    for number, fold in enumerate(standing.by_fold):
        pairs = zip(comparison.rows, standing.errors, strict=True)
        actual, errors = np.array([(row.actual, error) for row, error in pairs if row.split == number]).T
        assert (fold.mape, fold.rmse) == pytest.approx((np.abs(errors / actual).mean(), np.sqrt((errors**2).mean())))
    assert f" 10 {fold.n} {fold.mape:.2%} " in Page(render_comparison_report(comparison)).text


@pytest.mark.parametrize("method", ["bp", "miv-bp"])
@pytest.mark.parametrize("seed", range(3))
def test_the_training_subset_is_the_one_that_the_trainer_learnt_from(method, seed):
    plan = planned(example_columns("china-cars"), target="cars", method=method, **CARS)
    [result] = Pipeline.of(plan.recipe).fit([Run(plan.dataset.panel, seed)])
    subsets = {subset.name: subset for subset in training_fit(result, seed)}
    assert [len(subset.actual) for subset in subsets.values()] == [11, 3, 3, 17]
    scaled_mse = subsets["training"].metrics.mse / np.ptp(plan.dataset.panel.target) ** 2
    assert np.isclose(result.fitted.trace.training_curve, scaled_mse, rtol=1e-6, atol=0).any()


def test_the_car_study_shows_mse_by_size_and_the_three_fits():
    sizes = [{"method": "bp", "network": {"hidden": size}} for size in (6, 4, 5)]
    comparison = comparison_of("china-cars", candidates=sizes, repeats=3, **CARS)
    assert [len(subset.actual) for subset in comparison.candidates[0].training_fit] == [8, 2, 2, 12]
    text = Page(render_comparison_report(comparison)).text
    shown = text.partition("By hidden nodes 4 5 6 MSE ")[2].split()[:3]
    mse = {each.hidden: each.metrics["mse"].median for each in comparison.candidates}
    assert list(map(float, shown)) == pytest.approx([mse[4], mse[5], mse[6]], rel=0.01)
    assert "Validation, 2 rows: R = " in text
