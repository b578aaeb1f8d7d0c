import pytest

from models.core.errors import InputError
from models.core.progress import no_progress
from models.jobs.comparing.comparison import combine, count_parts, run_part
from tests.support.core import codes, example_columns, growing_series, planned, trained

SERIES = growing_series(years=30)


def compare(columns, cores=1, **spec):
    plan = planned(columns, kind="compare", **spec)
    return combine(plan, [run_part(plan, index, no_progress, cores) for index in range(count_parts(plan))])


def methods(*names):
    return [{"method": name} for name in names]


def test_candidates_are_ranked_on_the_rows_that_training_scores():
    result = compare(SERIES, candidates=methods("naive", "pso-bp"), repeats=3)
    leader, naive = result.candidates
    assert (leader.label, leader.repeats, naive.repeats) == ("pso-bp", 3, 1)
    assert naive.metrics["mape"].median == trained(SERIES, method="naive").card.metrics.mape
    assert naive.errors == pytest.approx(
        [value - row.actual for value, row in zip(naive.predicted, result.rows, strict=True)]
    )
    assert leader.search_curve == sorted(leader.search_curve, reverse=True)
    assert result.lead.exceeds_noise


def test_optimisers_get_equal_budgets_and_a_tie_is_called_a_tie():
    candidates = [*methods("pso-bp", "ssa-bp", "ga-bp"), {"method": "woa-bp", "swarm": {"population": 10}}]
    result = compare(SERIES, candidates=candidates, repeats=3, holdout=5)
    budgets = [standing.evaluations for standing in result.candidates]
    assert max(budgets) - min(budgets) <= 25
    assert not result.lead.exceeds_noise


def test_a_candidates_own_budget_is_kept_and_flagged():
    candidates = [{"swarm": {"iterations": iterations}} for iterations in (2, 20)]
    assert "unequal_budgets" in codes(planned(SERIES, kind="compare", method="pso-bp", candidates=candidates).warnings)


def test_cores_change_no_number():
    spec = {"candidates": methods("miv-ssa-bp"), "repeats": 9, "swarm": {"iterations": 3}}
    one, two = (compare(SERIES, cores, **spec).candidates[0] for cores in (1, 2))
    assert one.scores == two.scores
    assert one.drivers[0].driver == "income"


def test_a_preset_alone_runs_the_papers_whole_study():
    result = compare(example_columns("china-cars"), preset="car-ownership-paper", repeats=2)
    assert {standing.label for standing in result.candidates} == {"bp", "ga-bp", "woa-bp", "pso-bp"}
    assert [row.time for row in result.rows] == [2017, 2018, 2019, 2020, 2021]
    assert sorted(standing.hidden for standing in result.studies[0].candidates) == list(range(4, 14))


def test_the_fare_papers_line_up_gains_the_contract_when_a_rule_is_given():
    spec = {"kind": "compare", "preset": "subway-fare-paper", "group": "line", "rule": {"weights": {"cpi": 1}}}
    line_up, *studies = planned(example_columns("synthetic-fares"), **spec).comparisons
    assert len(line_up.candidates) == 13
    assert [(len(study.candidates), len(study.scheme.splits)) for study in studies] == [(10, 1), (4, 1), (3, 10)]


@pytest.mark.parametrize(
    ("spec", "code"),
    [
        ({}, "no_candidates"),
        ({"candidates": methods("naive", "naive")}, "candidate_repeated"),
        ({"candidates": methods("naive", "bp"), "swarm": {"population": 5}}, "setting_without_effect"),
        ({"candidates": [{"method": "bp", "svr": {"gamma": 1}}]}, "setting_without_effect"),
        ({"candidates": methods("linear", "drift"), "folds": 5}, "folds_need_levels"),
    ],
)
def test_refusals(spec, code):
    with pytest.raises(InputError) as refusal:
        planned(SERIES, kind="compare", **spec)
    assert refusal.value.code == code


def test_the_jobs_form_is_for_the_candidates_that_have_a_choice():
    plan = planned(growing_series(), kind="compare", form="levels", candidates=[{"method": "bp"}, {"method": "drift"}])
    assert [candidate.recipe.form for candidate in plan.comparisons[0].candidates] == ["levels", "changes"]
