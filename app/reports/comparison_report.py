"""A comparison's page: who won, by how much, and whether that means anything."""

from dataclasses import dataclass

from pydantic import JsonValue

from app.reports.caption import NO_CAPTION, Caption
from app.reports.charts.canvas import PALETTE, Chart, Key, drawing
from app.reports.charts.curves import Convergence, convergence_charts
from app.reports.charts.drivers import correlation_chart
from app.reports.charts.errors import bland_altman_charts, parity_chart
from app.reports.charts.fits import subset_charts
from app.reports.charts.standings import prediction_chart, spread_chart
from app.reports.comparison_verdict import judge_ranking
from app.reports.page import render_page
from app.reports.verdict import Verdict
from app.services.provenance import provenance_of
from models.jobs.comparing.comparison_result import Comparison, DriverVote, Ranking, Standing
from models.jobs.presets import PRESETS

MOST_LINES = 6
MOST_PANELS = 6
MOST_ROWS = 30
MOST_DRIVERS = 15
MOST_VOTERS = 6


@dataclass(frozen=True)
class _Section:
    """The main ranking, or a side study."""

    ranking: Ranking
    verdict: Verdict
    spread: Chart
    voters: list[Standing]
    votes: dict[str, list[DriverVote]]
    """By driver, from each of the first few `voters`."""
    sizes: list[Standing]
    """From the smallest hidden layer up, where the candidates differ in nothing else."""


def render_comparison_report(comparison: Comparison, caption: Caption = NO_CAPTION) -> str:
    example = provenance_of(comparison.data_sha256)
    caption = caption.for_columns(comparison.target, (), comparison.data_sha256)
    target = caption.with_unit(comparison.target)
    # A candidate keeps its colour from chart to chart.
    coloured = [(each, Key(each.label, colour)) for each, colour in zip(comparison.candidates, PALETTE, strict=False)]
    agreeing = [(each.label, each.predicted, each.agreement) for each in comparison.candidates if each.agreement]
    agreeing = agreeing[:MOST_PANELS]
    columns = 2 if len(agreeing) in (1, 2, 4) else 3
    fitting = _fitting(comparison)
    with drawing():
        main, *studies = map(_section, (comparison, *comparison.studies))
        return render_page(
            "comparison.html",
            comparison=comparison,
            caption=caption,
            example=example,
            warnings=comparison.warnings,
            target=target,
            verdict=main.verdict,
            main=main,
            studies=studies,
            predictions=_predictions(comparison, coloured[:MOST_LINES], target),
            one_series=_is_one_line(comparison),
            tabled=[each for each, _ in coloured],
            most_rows=MOST_ROWS,
            convergence=convergence_charts(
                [Convergence(key, each.search_curve, each.evaluations, each.training_curve) for each, key in coloured]
            ),
            fitting=fitting,
            fit_charts=subset_charts(fitting[0].training_fit) if fitting else [],
            columns=columns,
            panels=bland_altman_charts(comparison.rows, agreeing, columns),
            heat_map=correlation_chart(comparison.correlations),
            settings=_settings(comparison),
        )


def _section(ranking: Ranking) -> _Section:
    voters = [each for each in ranking.candidates if each.drivers]
    votes: dict[str, list[DriverVote]] = {}
    for voter in voters[:MOST_VOTERS]:
        for vote in voter.drivers:
            votes.setdefault(vote.driver, []).append(vote)
    leading = sorted(votes.items(), key=lambda item: -sum(vote.share for vote in item[1]))[:MOST_DRIVERS]
    return _Section(ranking, judge_ranking(ranking), spread_chart(ranking), voters, dict(leading), _sizes(ranking))


def _sizes(ranking: Ranking) -> list[Standing]:
    others = [{**each.settings, "network.hidden": None} for each in ranking.candidates]
    is_sweep = len({each.hidden for each in ranking.candidates}) == others.count(others[0]) == len(others) > 1
    return sorted(ranking.candidates, key=lambda each: each.hidden or 0) if is_sweep else []


def _fitting(comparison: Comparison) -> list[Standing]:
    """Those that have a training fit, led by the paper's own method."""
    preset = next((each for name, each in PRESETS.items() if name == comparison.spec.get("preset")), None)
    fitting = (each for each in comparison.candidates if each.training_fit)
    return sorted(fitting, key=lambda each: preset is None or each.method != preset.method)


def _is_one_line(comparison: Comparison) -> bool:
    """Whether one series was scored, once at each of several times."""
    rows = comparison.rows
    return len({row.group for row in rows}) == 1 and len({row.time for row in rows}) == len(rows) > 1


def _predictions(comparison: Comparison, shown: list[tuple[Standing, Key]], target: str) -> list[Chart]:
    rows = comparison.rows
    if _is_one_line(comparison):
        leading = f", by the first {len(shown)} candidates" if len(shown) < len(comparison.candidates) else ""
        return [prediction_chart(comparison, shown, target + leading)]
    total = max((metrics.n for metrics in comparison.baselines.values()), default=len(rows))
    return [
        parity_chart(rows, each.predicted, total, each.label)
        for each, _ in shown[:2]
        if any(value is not None for value in each.predicted)
    ]


def _settings(comparison: Comparison) -> list[tuple[str, dict[str, JsonValue]]]:
    """The settings on which all who read them agree, then the others, under the candidates that have them."""
    values: dict[str, list[JsonValue]] = {}
    for standing in comparison.candidates:
        for name, value in standing.settings.items():
            values.setdefault(name, []).append(value)
    shared = {name: given[0] for name, given in values.items() if given.count(given[0]) == len(given) > 1}
    alike: dict[str, tuple[list[str], dict[str, JsonValue]]] = {}
    for standing in comparison.candidates:
        own = {name: value for name, value in standing.settings.items() if name not in shared}
        if own.get("method") == standing.label:
            del own["method"]
        alike.setdefault(repr(sorted(own.items())), ([], own))[0].append(standing.label)
    rows = [("Shared settings", shared), *((", ".join(labels), own) for labels, own in alike.values())]
    return [(whose, settings) for whose, settings in rows if settings]
