"""A model's page: how far to trust it, and why."""

from app.reports.caption import NO_CAPTION, Caption
from app.reports.charts.canvas import BLUE, Chart, Key, drawing
from app.reports.charts.curves import Convergence, convergence_charts
from app.reports.charts.drivers import correlation_chart, impact_chart
from app.reports.charts.errors import bland_altman_charts, horizon_chart, parity_chart
from app.reports.charts.explanations import contribution_chart, elasticity_chart
from app.reports.charts.history import BAND_COLOURS, columns_for, history_chart, history_keys
from app.reports.charts.seasons import season_charts
from app.reports.explanation import by_size
from app.reports.formatting import error_text, fit_label
from app.reports.grids import Grid, Point, grid_of
from app.reports.model_data import ModelReport, report_data
from app.reports.model_verdict import TEST_NAMES, baseline_checks
from app.reports.page import render_page
from app.reports.series import Series
from models.evaluation.scores import Evaluation
from models.explain.elasticities import Elasticity
from models.pipeline.findings import Shock
from models.spec import MivSettings
from models.stored.model import Model, ModelCard

MOST_DRIVERS = 15
MOST_FINDINGS = 20


def render_model_report(model: Model, caption: Caption = NO_CAPTION) -> str:
    report = report_data(model)
    card, series = report.card, report.series
    caption = caption.for_columns(card.target, card.features, card.data_sha256)
    target, columns = caption.with_unit(card.target), columns_for(len(series))
    impacts = card.impacts[:MOST_DRIVERS]
    elasticities = by_size(card.elasticities)[:MOST_DRIVERS]
    with drawing():
        return render_page(
            "model.html",
            warnings=model.card.warnings,
            **dict(report),
            caption=caption,
            target=target,
            fans=_fan_grid(series) if len(series) > 1 and series[0].fan else None,
            test_names=TEST_NAMES,
            checks=baseline_checks(card),
            columns=columns,
            panels=[
                history_chart(each, _panel_title(card, each) if card.group else target, columns) for each in series
            ],
            panel_keys=history_keys(series, TEST_NAMES[card.evaluations[0].scheme]) if series else [],
            horizons=[(each, horizon_chart(each)) for each in card.evaluations[-1:] if each.by_horizon],
            agreements=[(each, charts) for each in card.evaluations if (charts := _agreement(report, each))],
            convergence=convergence_charts(_networks(report)),
            season_charts=season_charts(card.season) if card.season else [],
            shocks=_gravest(card.shocks),
            most_findings=MOST_FINDINGS,
            elasticities=elasticities,
            explanation_charts=_explanation_charts(report, elasticities, target),
            impacts=impacts,
            impact_chart=impact_chart(impacts) if impacts else None,
            miv=MivSettings(),
            heat_map=correlation_chart(report.correlations),
        )


def _explanation_charts(report: ModelReport, elasticities: list[Elasticity], target: str) -> list[Chart]:
    """A trend alone is nothing to split."""
    parts = report.explanation.contributions if report.explanation else {}
    splits = sum(map(bool, parts.values())) > 1
    columns = splits + bool(elasticities)
    charts = [contribution_chart(parts, f"What changes {target}", columns)] if splits else []
    return charts + ([elasticity_chart(elasticities, columns)] if elasticities else [])


def _gravest(shocks: list[Shock]) -> list[Shock]:
    """The unsettled, then those that lasted, then the deepest, but in their own order."""
    ranked = sorted(shocks, key=lambda shock: (shock.settled, shock.kind == "outlier", -abs(shock.depth_pct)))
    return [shock for shock in shocks if shock in ranked[:MOST_FINDINGS]]


def _panel_title(card: ModelCard, series: Series) -> str:
    error = "" if series.error is None else f" · {error_text(series.error, card.evaluations[-1].metric)}"
    return fit_label(series.group, 60) + error


def _fan_grid(series: list[Series]) -> Grid:
    fans = {each.group: each.fan for each in series if each.fan}
    return grid_of(
        {
            group: list(map(Point, fan.time, fan.value, fan.bands[0].lower, fan.bands[0].upper))
            for group, fan in fans.items()
        }
    )


def _agreement(report: ModelReport, evaluation: Evaluation) -> list[Chart]:
    rows = report.backtests[evaluation.scheme]
    predictions = [row.predicted for row in rows]
    if all(value is None for value in predictions):
        return []
    charts = [parity_chart(rows, predictions, evaluation.true_drivers.n, "Predicted against actual")]
    if evaluation.agreement:
        charts += bland_altman_charts(rows, [("Bland-Altman", predictions, evaluation.agreement)], columns=2)
    return charts


def _networks(report: ModelReport) -> list[Convergence]:
    first, others = Key("first network" if report.n_networks > 1 else "", BLUE), Key("others", BAND_COLOURS[0])
    return [
        Convergence(others if number else first, trace.search_curve, trace.evaluations, trace.training_curve)
        for number, trace in enumerate(report.traces)
    ]
