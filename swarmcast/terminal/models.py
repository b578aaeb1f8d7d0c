from collections.abc import Callable

from swarmcast.client import Model
from swarmcast.client.schemas import Evaluation, ModelSummary
from swarmcast.terminal.screen import Screen
from swarmcast.terminal.text import counted, error_figures, figures, moment

FINDINGS_SHOWN = 8
DRIVERS_SHOWN = 12

MODEL_COLUMNS: dict[str, Callable[[ModelSummary], object]] = {
    "id": lambda model: model.id,
    "name": lambda model: model.name and f"{model.name}@{model.version}",
    "answers": lambda model: "pinned" if model.pinned else "newest" if model.name and model.current else "",
    "method": lambda model: model.method,
    "target": lambda model: model.target,
    "created": lambda model: moment(model.created_at),
}


def place_of(model: ModelSummary) -> str:
    """What the model is called, and whether it is the one that answers to its name."""
    if model.name is None:
        return model.id
    if model.current:
        role = f"answers to {model.name!r}, {'pinned' if model.pinned else 'as the newest'}"
    else:
        role = f"is stored; another version answers to {model.name!r}"
    return f"{model.name}@{model.version} ({model.id}) {role}."


def show_model(screen: Screen, model: Model) -> None:
    def draw() -> None:
        screen.line(place_of(model), "bold")
        across = "".join(
            f", {word} {column}" for word, column in (("by", model.time), ("for each", model.group)) if column
        )
        drivers, rows = counted(len(model.features), "driver"), counted(model.n_rows, "row")
        screen.line(f"{model.method} predicts {model.target}{across}, from {drivers} and {rows}. Seed {model.seed}.")
        for evaluation in model.evaluations:
            _draw_scores(screen, model.method, evaluation)
        _draw_elasticities(screen, model)
        if model.method.startswith("miv-") or not model.elasticities:
            _draw_impacts(screen, model)
        _draw_findings(screen, model)

    screen.result(model, draw)
    screen.warn(model.warnings)


def _draw_scores(screen: Screen, method: str, evaluation: Evaluation) -> None:
    screen.line()
    screen.line(f"Errors on {evaluation.description} ({counted(evaluation.true_drivers.n, 'prediction')}):")
    scores = [evaluation, *evaluation.baselines.values()]
    columns = [("", [method, *(f"{name} (baseline)" for name in evaluation.baselines)])]
    is_seasonal = "seasonal-naive" in evaluation.baselines
    for metric in ("mape", "wape", "mase") if is_seasonal else ("mape", "mae", "rmse"):
        columns.append((metric.upper(), error_figures(metric, (getattr(one.true_drivers, metric) for one in scores))))
    if evaluation.projected_drivers:
        projected = (getattr(one.projected_drivers, evaluation.metric, None) for one in scores)
        columns.append((f"{evaluation.metric.upper()}, drivers projected", error_figures(evaluation.metric, projected)))
    screen.table(columns, bold=0)
    if reason := evaluation.true_drivers.undefined.get("mape"):
        screen.line(f"No MAPE: {reason}")


def _draw_elasticities(screen: Screen, model: Model) -> None:
    shown = sorted(model.elasticities, key=lambda each: -abs(each.long_run.value))[:DRIVERS_SHOWN]
    if not shown:
        return
    long_run = [f"{run.value:+.2f} ({run.lower:+.2f} to {run.upper:+.2f})" for run in (each.long_run for each in shown)]
    columns = [("driver", [each.driver for each in shown]), ("elasticity", long_run)]
    if model.form == "changes":
        columns[1:] = [("at once", [f"{each.short_run.value:+.2f}" for each in shown]), ("long run", long_run)]
    if model.coefficients:
        columns.append(("coefficient", figures(model.coefficients.get(each.driver) for each in shown)))
    sources = [each.decided_by + "*" * (not (each.can_tell or each.stated)) for each in shown]
    screen.line()
    screen.line(f"The percent by which {model.target} moves when a driver rises 1%, with its 80% interval:")
    screen.table([*columns, ("decided by", sources)], left=[0, len(columns)])
    if any(source.endswith("*") for source in sources):
        screen.line("* the table alone cannot tell")
    if rest := len(model.elasticities) - len(shown):
        screen.line(f"and {rest} more, with smaller elasticities")


def _draw_findings(screen: Screen, model: Model) -> None:
    lines = [f"Event {event.name}: {event.effect_pct:+g}% ({event.source})" for event in model.events]
    for shock in sorted(model.shocks, key=lambda shock: (shock.settled, -abs(shock.depth_pct))):
        when = f"{shock.start}" if shock.start == shock.end else f"{shock.start} to {shock.end}"
        doubt = "" if shock.settled else " (unsettled)"
        where = "" if shock.group is None else f" in {shock.group}"
        lines.append(f"{shock.kind.capitalize()}{where}, {when}: {shock.depth_pct:+g}%{doubt}")
    if lines:
        screen.line()
    for line in lines[:FINDINGS_SHOWN]:
        screen.line(line)
    if len(lines) > FINDINGS_SHOWN:
        screen.line(f"and {len(lines) - FINDINGS_SHOWN} more")


def _draw_impacts(screen: Screen, model: Model) -> None:
    impacts = model.impacts[:DRIVERS_SHOWN]
    if not any(impact.miv for impact in impacts):
        return
    columns = [
        ("driver", [impact.driver for impact in impacts]),
        ("mean impact", figures(impact.miv for impact in impacts)),
        ("share", [f"{impact.share:.0%}" for impact in impacts]),
    ]
    if any(impact.sign_flips for impact in impacts):
        columns.append(("sign", ["flips" if impact.sign_flips else "holds" for impact in impacts]))
    if not all(impact.used for impact in model.impacts):
        columns.append(("kept", ["yes" if impact.used else "no" for impact in impacts]))
    screen.line()
    screen.table(columns)
    if rest := len(model.impacts) - len(impacts):
        screen.line(f"and {rest} more, with smaller shares")
