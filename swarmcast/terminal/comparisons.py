from swarmcast.client import Comparison
from swarmcast.client.schemas import Ranking
from swarmcast.terminal.screen import Screen
from swarmcast.terminal.text import error_figures, figures


def show_comparison(screen: Screen, comparison: Comparison) -> None:
    def draw() -> None:
        screen.line(f"{comparison.job_id} compares methods for {comparison.target}. Seed {comparison.seed}.", "bold")
        for ranking in (comparison, *comparison.studies):
            _draw_ranking(screen, ranking)

    screen.result(comparison, draw)
    screen.warn(comparison.warnings)


def _draw_ranking(screen: Screen, ranking: Ranking) -> None:
    metric, standings = ranking.metric, ranking.candidates
    screen.heading(f"{ranking.title}: {metric.upper()} on {ranking.description}")
    columns: list[tuple[str, list[object]]] = [
        ("", [standing.rank for standing in standings]),
        ("candidate", [standing.label for standing in standings]),
    ]
    for title, statistic in (("median", "median"), ("10th pct", "p10"), ("90th pct", "p90")):
        values = (getattr(standing.metrics[metric], statistic, None) for standing in standings)
        columns.append((title, [*error_figures(metric, values)]))
    columns.append(("MSE", [*figures(getattr(standing.metrics["mse"], "median", None) for standing in standings)]))
    columns.append(("seeds", [standing.repeats for standing in standings]))
    if any(standing.failures for standing in standings):
        columns.append(("failed", [standing.failures for standing in standings]))
    columns.append(("CPU ms each", [f"{1000 * standing.seconds:,.1f}" for standing in standings]))
    screen.table(columns, left=[1])
    if ranking.baselines:
        errors = error_figures(metric, (getattr(metrics, metric) for metrics in ranking.baselines.values()))
        screen.line(f"Baselines: {', '.join(map(' '.join, zip(ranking.baselines, errors, strict=True)))}.")
    if ranking.lead and not ranking.lead.margin:
        screen.line(f"{', '.join(each.label for each in standings if each.rank == 1)} share first place.")
    elif lead := ranking.lead:
        verdict = "more than chance explains" if lead.exceeds_noise else "no more than chance could explain"
        verdict = "which one scored time cannot tell from chance" if lead.noise is None else verdict
        [margin] = error_figures(metric, [lead.margin])
        screen.line(f"{lead.leader} leads {lead.runner_up} by {margin.replace('%', ' points')}, {verdict}.")
    if folded := [standing for standing in standings if standing.by_fold]:
        errors_by_fold = [
            (each.label, error_figures(metric, (getattr(fold, metric) for fold in each.by_fold))) for each in folded
        ]
        screen.line()
        screen.table([("fold", range(1, len(folded[0].by_fold) + 1)), *errors_by_fold])
