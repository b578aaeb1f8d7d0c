import pytest

from models.evaluation.baseline_checks import baseline_warnings, checks_of, clear_defeat
from models.evaluation.metrics import Metrics
from models.evaluation.scores import Evaluation, Scores


def evaluation(own, n=20, **baselines):
    """Each error is a MAPE with true drivers, then one with projected drivers."""

    def scores(errors):
        true, projected = (Metrics(n=n, mape=error, undefined={}) for error in errors)
        return {"true_drivers": true, "projected_drivers": projected}

    rivals = {name: Scores(**scores(errors)) for name, errors in baselines.items()}
    return Evaluation.model_construct(**scores(own), description="a test", metric="mape", baselines=rivals)


@pytest.mark.parametrize(
    ("drift", "outcomes", "on_the_card", "on_answers"),
    [
        ((0.2, 0.2), ["win", "win"], False, False),
        ((0.1 - 1e-9, 0.11 - 1e-9), ["tie", "tie"], False, False),
        ((0.105, 0.105), ["win", "loss"], True, False),
        ((0.085, 0.085), ["loss", "loss"], True, False),
        ((0.01, 0.2), ["loss", "win"], True, False),
        ((0.075, 0.075), ["loss", "loss"], True, True),
        ((None, None), [None, None], False, False),
    ],
)
def test_any_defeat_is_on_the_card_and_only_a_clear_one_on_answers(drift, outcomes, on_the_card, on_answers):
    scored = evaluation((0.1, 0.11), drift=drift)
    assert [check.outcome for check in checks_of(scored)] == outcomes
    assert (bool(baseline_warnings(scored)), bool(clear_defeat([scored]))) == (on_the_card, on_answers)


def test_the_larger_evaluation_decides_and_the_best_baseline_is_named():
    lucky, lost = (
        evaluation((0.1, 0.1), n=4, naive=(0.01, 0.01)),
        evaluation((0.1, 0.1), naive=(0.07, 0.07), drift=(0.05, 0.05)),
    )
    assert not clear_defeat([lucky])
    assert not clear_defeat([lucky, evaluation((0.1, 0.1), naive=(0.2, 0.2))])
    [warning] = clear_defeat([lucky, lost])
    assert warning.message == "The baseline `drift` did better on a test: MAPE 5.00% against this model's 10.00%."
