import re
from datetime import date, timedelta

import numpy as np
import pytest

from app.reports.comparison_report import render_comparison_report
from app.reports.model_report import render_model_report
from app.reports.model_verdict import judge_model
from tests.support.reports import HOSTILE, Page, comparison_of, growing, hostile_table, model_of

CPI_RULE = {"weights": {"cpi": 1}, "constant_pct": 0}
DAYS = [str(date(2024, 1, 1) + timedelta(day)) for day in range(14)]
MONTHS = [f"{2022 + month // 12}-{month % 12 + 1:02}-01" for month in range(14)]


def sound_page(markup):
    """What holds for every page: it stands alone, its references resolve, and no value has leaked through raw."""
    page = Page(markup)
    assert not {"script", "img", "image", "a", "iframe"} & set(page.tags)
    assert not re.search(r"https?:|@import", markup)
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    references = [*page.values("href"), *re.findall(r"url\((.*?)\)", markup)]
    assert set(references) <= {"data:,", *(f"#{each}" for each in ids)}
    assert not re.search(r"\b(None|nan|inf)\b|<code>|\w\.[A-Z][a-z]", page.text)
    return page


def with_target(values, rows=14):
    return growing(rows) | {"trips": values}


MODELS = {
    "default": (
        "china-cars",
        {},
        [
            "whole change",
            "an assumed 0.93 ± 0.10",
            "the table cannot tell",
            "Member of the blend",
            "The swarm's best fitness",
            "95% interval",
        ],
    ),
    "screened": ("nyc-fares", {"method": "miv-ssa-bp"}, ["measured before screening", "the table and an assumed"]),
    "car paper": ("china-cars", {"preset": "car-ownership-paper"}, ["10 hidden nodes", "flattens out"]),
    "gompertz": ("china-cars", {"method": "gompertz", "gompertz": {"income": "gdp_per_capita"}}, ["1 driver"]),
    "contract": ("nyc-fares", {"method": "contract", "rule": CPI_RULE}, ["% for cpi", "the spec"]),
    "no time": (growing(), {"time": None, "features": ["income"], "method": "linear"}, ["always guessing the mean"]),
    "no drivers": (growing(drivers=()), {}, ["no drivers"]),
    "five rows": (growing(5), {}, ["rows could be held back"]),
    "zero": (with_target(np.arange(14.0) - 11), {"method": "naive"}, ["An actual value is 0."]),
    "huge": (with_target(np.arange(1.0, 15) * 1e40), {"method": "naive"}, ["e+41"]),
    "tiny": (with_target(np.arange(1.0, 15) * 1e-40), {"method": "naive"}, ["1.400e"]),
    "constant": ({"year": range(2000, 2008), "fare": [3.0] * 8}, {"method": "naive"}, ["do not vary"]),
    "days": (growing() | {"year": DAYS}, {"time": "year", "method": "drift"}, ["2024-01-15"]),
    "months": (growing() | {"year": MONTHS}, {"time": "year", "method": "drift"}, ["2023-03-01"]),
    "many drivers": (
        growing(drivers=[f"x{number}" for number in range(100)]),
        {"method": "linear"},
        ["15 largest of 100 drivers", "13 of 100 drivers"],
    ),
    "many groups": (
        growing(groups=[f"g{number}" for number in range(80)]),
        {"group": "region", "method": "drift"},
        ["32 largest of 80 groups", "500 of 2,400 points"],
    ),
}


@pytest.mark.parametrize(("data", "spec", "phrases"), MODELS.values(), ids=MODELS)
def test_a_model_page_opens_with_its_verdict_and_ends_with_how_to_repeat_it(data, spec, phrases):
    model = model_of(data, **spec)
    text = sound_page(render_model_report(model)).text
    assert text.index(judge_model(model).headline) < text.index("Errors beside") < text.index(model.card.data_sha256)
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert all(notice.message.replace("`", "") in text for notice in model.card.warnings)
    assert "Synthetic data" not in text


def test_a_model_that_could_not_be_scored_says_so():
    columns = {"year": [2000, 2001] * 3, "line": [*"aabbcc"], "fare": [1, 2, 2, 3, 4, 6]}
    page = sound_page(render_model_report(model_of(columns, group="line", method="drift")))
    assert "could not be scored, so its error is unknown" in page.text


def test_five_points_are_never_shown_as_a_pass():
    few, more = (
        Page(render_comparison_report(comparison_of(growing(), candidates=[{"method": "drift"}], holdout=count))).text
        for count in (5, 6)
    )
    assert "none can fall outside" in few
    assert "Outside" not in few
    assert "none can fall outside" not in more
    assert "Outside" in more


def test_users_text_stays_text_on_both_pages():
    spec = {"group": "省份", "holdout": 2}
    candidates = [{"method": "miv-linear", "label": label} for label in HOSTILE]
    for markup in (
        render_model_report(model_of(hostile_table(), method="linear", **spec)),
        render_comparison_report(comparison_of(hostile_table(), candidates=candidates, **spec)),
    ):
        page = sound_page(markup)
        assert set(HOSTILE) <= set(page.chart_texts)
        assert not page.values("onload")


def test_the_same_model_gives_the_same_page():
    model = model_of("synthetic-fares", group="line", method="drift")
    markup = render_model_report(model)
    assert markup == render_model_report(model)
    assert "Synthetic data." in Page(markup).text


def test_a_papers_whole_study_is_on_one_page():
    quick = {"swarm": {"iterations": 3}, "training": {"epochs": 3}, "repeats": 2}
    comparison = comparison_of("synthetic-fares", group="line", preset="subway-fare-paper", rule=CPI_RULE, **quick)
    page = sound_page(render_comparison_report(comparison))
    for ranking in (comparison, *comparison.studies):
        assert ranking.title in page.text
        assert {standing.label for standing in ranking.candidates} <= set(page.chart_texts)
    for phrase in ("Synthetic data.", "Convergence", "Drivers that screening kept", "Bland-Altman", "Correlations"):
        assert phrase in page.text


def test_a_comparison_tables_each_prediction_with_its_error():
    columns = {"year": range(2000, 2010), "trips": range(100, 200, 10)}
    comparison = comparison_of(columns, candidates=[{"method": "naive"}, {"method": "drift"}], holdout=2)
    assert "2009 190.0 190.0 +0.0 170.0 \N{MINUS SIGN}20.0" in sound_page(render_comparison_report(comparison)).text


def test_a_candidate_with_no_finite_prediction_is_reported():
    comparison = comparison_of(growing(), candidates=[{"method": "naive"}], holdout=2)
    (standing,), nothing = comparison.candidates, [None, None]
    blank = {"metrics": dict.fromkeys(standing.metrics), "predicted": nothing, "errors": nothing, "agreement": None}
    failed = standing.model_copy(update={"failures": 1, "scores": [None], **blank})
    text = sound_page(render_comparison_report(comparison.model_copy(update={"candidates": [failed]}))).text
    assert "No candidate gave a finite prediction" in text
    assert "(1 failed)" in text
