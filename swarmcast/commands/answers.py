"""`predict` and `forecast`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from swarmcast.commands.files import (
    INPUT_FILE,
    OutputFile,
    caption_options,
    find_table,
    is_dash,
    read_option,
    reading_options,
    refuse_overwriting,
)
from swarmcast.commands.parsing import Document, apply_settings, parse_row, parse_scenario, parse_value, read_document
from swarmcast.commands.running import options, with_client
from swarmcast.commands.specs import stored_table
from swarmcast.formats import FORECAST_FORMATS, PREDICTION_FORMATS, format_of

if TYPE_CHECKING:
    from swarmcast.client import Client
    from swarmcast.terminal.screen import Screen

_CHART_FORMATS = ("svg", "png")

reach_options = options(
    click.option("--until", type=parse_value, metavar="TIME", help="The last year, round or date."),
    click.option("--rounds", type=int, metavar="N", help="Instead of --until: so many steps ahead."),
    click.option("--group", "groups", multiple=True, metavar="LABEL", help="Only this series. May be repeated."),
)
_answer_options = options(
    click.option("--level", type=float, metavar="SHARE", help="The intervals' level, below 1.  [default: 0.8]"),
    click.option("--csv", type=OutputFile("csv"), help="Write the rows here instead; - for the standard output."),
)


@click.command(short_help="Predict rows, each with an interval.")
@click.argument("model")
@click.argument("source", metavar="[FILE]", required=False)
@click.option("--row", "rows", multiple=True, metavar="COLUMN=VALUE,...", help="Instead of a file. May be repeated.")
@read_option
@click.option(
    "-o",
    "--output",
    type=OutputFile(*PREDICTION_FORMATS),
    help="Write the rows here instead, as .csv, .json, .parquet, .feather or .arrows.",
)
@_answer_options
@with_client
def predict(
    client: Client,
    screen: Screen,
    model: str,
    source: str | None,
    rows: tuple[str, ...],
    reading: tuple[str, ...],
    level: float | None,
    csv: Path | None,
    output: Path | None,
) -> None:
    """Predict rows, each with an interval.

    MODEL is an id, a name, or name@3. FILE is a CSV, workbook, Parquet or Arrow file, - for the standard input, or an
    example's name, for its sample rows. A row with no time means the next step.

    \b
    swarmcast predict cars plans.csv --csv answers.csv
    swarmcast predict fares --row year=2026,cpi=150,subsidy=550
    """
    from swarmcast.client.schemas import ExampleView
    from swarmcast.terminal.answers import show_predictions

    if (source is None) == (not rows):
        raise click.UsageError("Give the rows to predict, either as FILE or with --row.")
    if rows and reading:
        raise click.UsageError("--read applies only to a file.")
    refuse_overwriting([source], csv, output)
    if is_dash(csv) or is_dash(output):
        screen.give_way()
    how = reading_options(reading)
    found = list(map(parse_row, rows)) if source is None else find_table(client, source, how)
    table = found.read_bytes() if isinstance(found, Path) else found  # read once, as it may be a pipe
    table = table.predict_rows if isinstance(table, ExampleView) else table
    predictions = client.predict(model, table, level=level, **how)
    show_predictions(screen, predictions, with_rows=not (csv or output))
    for path in filter(None, (csv, output)):
        format = format_of(path, PREDICTION_FORMATS)
        screen.save(path, client.predict_file(predictions.model_id, table, format, level=level, **how))


@click.command(short_help="Forecast to a date, under named scenarios.")
@click.argument("model")
@reach_options
@click.option(
    "--scenario",
    "plans",
    nargs=2,
    multiple=True,
    metavar="NAME DRIVER=PLAN,...",
    help="A plan is growth a year (3%), hold, a value (600@2030) or growth up to a time (6%@2025). May be repeated.",
)
@click.option("--scenarios", "scenarios_file", type=INPUT_FILE, help="The API's `scenarios` object, as JSON.")
@click.option("--scenario-table", metavar="TABLE", help="Drivers' paths by time and group: a file, or dataset:NAME.")
@click.option("--against", metavar="SCENARIO", help="Show each other scenario's gap to this one.")
@click.option("--explain", is_flag=True, help="Split the change into the trend, the season, events and drivers.")
@click.option("--totals", is_flag=True, help="Add the groups up.")
@click.option("--sum-by", type=click.Choice(["month", "quarter", "year"]), help="Sum the rows over whole periods.")
@click.option("--year-start", type=int, metavar="MONTH", help="The budget year's first month, as 4.  [default: 1]")
@click.option("--drivers", "with_drivers", is_flag=True, help="Show the drivers' values too.")
@click.option("--chart", type=OutputFile(*_CHART_FORMATS), help="Write a fan chart here, as .svg or .png.")
@click.option(
    "-o",
    "--output",
    "outputs",
    type=OutputFile(*FORECAST_FORMATS),
    multiple=True,
    help="Write a workbook (.xlsx), a report (.html), a chart or the rows, by the extension. May be repeated.",
)
@caption_options
@click.option("--set", "settings", multiple=True, metavar="PATH=VALUE", help="Any field of the request: level=0.9.")
@_answer_options
@with_client
def forecast(
    client: Client,
    screen: Screen,
    model: str,
    plans: tuple[tuple[str, str], ...],
    scenarios_file: Path | None,
    scenario_table: str | None,
    settings: tuple[str, ...],
    with_drivers: bool,
    chart: Path | None,
    outputs: tuple[Path, ...],
    csv: Path | None,
    **outlook: Any,
) -> None:
    """Forecast to a date, under named scenarios. Drivers that a scenario leaves out are projected.

    \b
    swarmcast forecast cars --until 2035
    swarmcast forecast cars --until 2035 --scenario low gdp=3% --scenario high gdp=7%,population=hold
    swarmcast forecast cars --until 2035 --units millions -o outlook.xlsx -o outlook.html
    swarmcast forecast riders --until 2026 --sum-by year --totals
    """
    from swarmcast.terminal.answers import show_forecast

    asked = [(csv, ("csv",)), (chart, _CHART_FORMATS), *((path, FORECAST_FORMATS) for path in outputs)]
    files = {path: format_of(path, formats) for path, formats in asked if path}
    refuse_overwriting([scenarios_file, scenario_table], csv, chart, *outputs)
    if any(map(is_dash, files)):
        screen.give_way()
    outlook = request_of(outlook | {"scenarios": _scenarios(plans, scenarios_file)}, settings)
    if scenario_table:
        outlook["scenario_table"] = stored_table(client, screen, scenario_table, {}).id
    result = client.forecast(model, **outlook)
    show_forecast(screen, result, with_rows=not {"csv", "json", "xlsx"} & {*files.values()}, with_drivers=with_drivers)
    for path, format in files.items():
        screen.save(path, client.forecast_file(result.model_id, format, **outlook))


def request_of(flags: Document, settings: tuple[str, ...]) -> Document:
    """Each option that was given is the request's field of the same name."""
    given = {field: value for field, value in flags.items() if value is not False and value not in (None, ())}
    request = apply_settings(given, settings)
    if ("until" in request) == ("rounds" in request):
        raise click.UsageError("Say how far to go, with either --until or --rounds.")
    if foreign := request.keys() & {"self", "model", "format"}:
        raise click.UsageError(f"{min(foreign)!r} is not a setting; the command's own arguments give it.")
    return request


def _scenarios(plans: tuple[tuple[str, str], ...], file: Path | None) -> Document:
    scenarios = read_document(file) if file else {}
    for name, text in plans:
        if name in scenarios:
            raise click.UsageError(f"Two scenarios are called {name!r}. Separate one scenario's drivers with commas.")
        scenarios[name] = parse_scenario(text)
    return scenarios
