from swarmcast.client import FarePlan, Tracking
from swarmcast.client.schemas import Estimate
from swarmcast.terminal.answers import draw_source, key_columns, name_of, value_columns
from swarmcast.terminal.screen import Screen
from swarmcast.terminal.text import MISSING, counted, error_figures, figures

_SOURCES = {
    "table": "measured from the table",
    "prior": "a prior, as the table cannot tell",
    "both": "a prior, revised by the table",
    "stated": "as stated at training",
    "request": "as you gave it",
}


def show_fare_plan(screen: Screen, plan: FarePlan) -> None:
    def draw() -> None:
        elasticity, options = plan.elasticity, [*plan.options, *filter(None, [plan.solution])]
        draw_source(screen, plan)
        screen.line(
            f"From {plan.start} to {plan.until}, with an elasticity of {elasticity.value:.2f} "
            f"({elasticity.lower:.2f} to {elasticity.upper:.2f}), {_SOURCES[elasticity.source]}."
        )
        columns = [
            ("change", [f"{option.change_pct:+.1f}%" for option in options]),
            ("fare", figures(option.fare for option in options)),
            ("riders", _with_intervals([option.riders for option in options])),
            ("revenue", _with_intervals([option.revenue for option in options])),
            ("revenue gained", _with_intervals([option.revenue_change for option in options])),
        ]
        screen.table(columns, left=(), bold=len(plan.options) if plan.solution else None)
        if plan.solution:
            screen.line(f"A change of {plan.solution.change_pct:+.2f}% is expected to meet the target.")

    screen.result(plan, draw)
    screen.warn(plan.warnings)


def show_tracking(screen: Screen, tracking: Tracking, *, with_rows: bool) -> None:
    def draw() -> None:
        versions, baselines = tracking.versions, tracking.baselines
        metrics = [*(version.metrics for version in versions), *baselines.values()]
        blank = [MISSING] * len(baselines)
        screen.line(f"On {counted(len(tracking.rows), 'later row')}, with {100 * tracking.level:g}% intervals.")
        screen.table(
            [
                ("model", [*map(name_of, versions), *(f"baseline {name}" for name in baselines)]),
                ("trained until", [*(version.trained_until for version in versions), *blank]),
                ("MAPE", error_figures("mape", (each.mape for each in metrics))),
                ("MAE", figures(each.mae for each in metrics)),
                ("bias", [MISSING if each.bias_pct is None else f"{each.bias_pct:+.1f}%" for each in versions] + blank),
                ("inside", [f"{version.coverage:.0%}" for version in versions] + blank),
            ]
        )
        if with_rows:
            screen.line()
            keys, actual = key_columns(tracking.rows), figures(row.actual for row in tracking.rows)
            screen.table([*keys, ("actual", actual), *value_columns(tracking.rows)], left=range(len(keys)))

    screen.result(tracking, draw)
    screen.warn(tracking.warnings)


def _with_intervals(estimates: list[Estimate]) -> list[str]:
    cells = [cells for _, cells in value_columns(estimates)]
    return [f"{value} ({lower} to {upper})" for value, lower, upper in zip(*cells, strict=True)]
