"""The opening words, on tables whose outcome is known."""

import re

import numpy as np
import pytest

from app.reports.comparison_verdict import judge_ranking
from app.reports.model_verdict import judge_model
from tests.support.reports import comparison_of, growing, model_of

YEARS = np.arange(2000, 2016)
DOUBLING = {"year": YEARS, "trips": 2.0 ** np.arange(16)}
STRAIGHT = {"year": YEARS, "trips": 100.0 + 10 * np.arange(16)}


def finding(verdict, topic):
    return next(each.text for each in verdict.findings if each.topic == topic)


def methods(*names):
    return [{"method": name} for name in names]


def test_a_winner_is_called_one():
    verdict = judge_model(model_of(DOUBLING, method="last-change"))
    assert "did better" not in verdict.headline
    assert "reads no drivers" in finding(verdict, "Drivers")
    assert "beat the simple baselines" in judge_model(model_of(DOUBLING, method="gm11")).headline


def test_a_defeat_is_in_the_headline_with_both_figures():
    # Holding 240 for one more year misses 250 by 4%.
    verdict = judge_model(model_of(STRAIGHT, method="naive", holdout=1))
    assert "missed by 4.00% to" in verdict.headline
    assert verdict.headline.endswith("a simple baseline did better.")
    assert "against the baseline's 0.00%" in finding(verdict, "Baselines")
    assert "the order could be luck" in finding(verdict, "Baselines")


def test_equalling_a_baseline_is_not_beating_it():
    verdict = judge_model(model_of(STRAIGHT, method="drift"))
    assert verdict.headline.endswith("level with the best simple baseline.")


def test_a_win_that_needs_the_true_drivers_is_not_called_a_win():
    index = 100 + 5 * np.arange(16.0) + np.tile([0, 4], 8)
    fares = {"year": YEARS, "cpi": index, "fare": index / 40}
    verdict = judge_model(model_of(fares, method="linear", features=["cpi"]))
    assert "0.00% given the drivers' true values" in finding(verdict, "Expected error")
    assert "when they had to be projected" in finding(verdict, "Expected error")
    assert verdict.headline.endswith("a simple baseline did better in 1 of 2 tests.")
    assert "with projected drivers" in finding(verdict, "Baselines")


def test_drivers_are_named_with_their_direction_and_no_claim_of_cause():
    columns = growing()
    columns["trips"] = 1000 - 8 * columns["price"]
    text = finding(judge_model(model_of(columns, method="linear")), "Drivers")
    assert re.search(r"moves trips by \N{MINUS SIGN}0\.\d\d% for price\.", text)
    assert "income" not in text
    assert "no proof of cause" in text


def test_a_target_that_crosses_zero_is_not_judged_in_percent():
    verdict = judge_model(model_of({"year": YEARS, "balance": np.arange(16.0) - 12}, method="naive"))
    assert "RMSE" in verdict.headline
    assert "%" not in verdict.headline


def test_folds_over_time_are_not_called_forecasting():
    verdict = judge_model(model_of(growing(), method="linear", folds=4))
    assert "does not measure forecasting" in finding(verdict, "Expected error")


@pytest.mark.parametrize(
    ("candidates", "holdout", "ending"),
    [
        (methods("naive", "drift"), 8, "drift ranks first, at MAPE 0.00%, and its lead is larger than the noise."),
        (methods("naive", "drift"), 2, "but its lead is within the noise."),
        (methods("naive", "drift"), 1, "too small to tell its lead from noise."),
        (methods("drift", "last-change"), 4, "tie for first place, at MAPE 0.00%."),
        (methods("naive"), 1, "MAPE 4.00%, with no other candidate to set against it. A simple baseline did better."),
    ],
)
def test_a_lead_is_weighed_against_the_noise(candidates, holdout, ending):
    assert judge_ranking(comparison_of(STRAIGHT, candidates=candidates, holdout=holdout)).headline.endswith(ending)


def test_a_single_seed_is_admitted():
    verdict = judge_ranking(comparison_of(growing(), candidates=methods("bp", "naive"), repeats=1, holdout=3))
    assert "luck of the seed was not measured" in finding(verdict, "Seeds")
