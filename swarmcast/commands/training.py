"""`train` and `compare`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from swarmcast.commands.files import OutputFile, is_dash, reading_options, refuse_overwriting
from swarmcast.commands.jobs import follow, show_result, timeout_option
from swarmcast.commands.parsing import parse_candidates
from swarmcast.commands.running import options, with_client
from swarmcast.commands.specs import build_spec, open_dataset, spec_options

if TYPE_CHECKING:
    from swarmcast.client import Client
    from swarmcast.terminal.screen import Screen

DEFAULT_CANDIDATES = ("auto", "pso-bp", "ssa-bp", "bp", "svr")

_job_options = options(
    click.option("--report", type=OutputFile("html"), help="Write the HTML report here."),
    click.option("--no-wait", is_flag=True, help="Queue the job and print its id."),
    timeout_option,
    click.option("--idempotency-key", metavar="KEY", help="The same key, table and settings give the same job."),
)


@click.command(short_help="Train a model on a table, and show how it scores.")
@spec_options
@click.option("--method", metavar="NAME", help="Such as pso-bp, miv-ssa-bp, linear or contract.  [default: auto]")
@click.option("--name", metavar="NAME", help="Store the model as this name's next version.")
@_job_options
@with_client
def train(client: Client, screen: Screen, **arguments: Any) -> None:
    """Train a model on a table, and show how it scores beside the baselines.

    FILE is a CSV or workbook, - for the standard input, an example's name, or dataset:NAME. Ctrl-C cancels the job.

    \b
    swarmcast train cars.xlsx --target cars --holdout 5 --name cars
    swarmcast train china-cars --method pso-bp --set swarm.population=30
    """
    _run_job(client, screen, "train", **arguments)


@click.command(short_help="Rank methods on the same splits, or rerun a paper's study.")
@spec_options
@click.option(
    "--candidates",
    "--candidate",
    multiple=True,
    metavar="METHODS",
    help="Methods, and any settings of theirs: bp,svr or 'pso-bp network.hidden=5'. May be repeated.  "
    f"[default: the preset's line-up, or {','.join(DEFAULT_CANDIDATES)}]",
)
@click.option("--repeats", type=int, metavar="N", help="Seeds for each candidate.  [default: 10]")
@click.option("--name", metavar="NAME", help="A name for the job.")
@_job_options
@with_client
def compare(client: Client, screen: Screen, candidates: tuple[str, ...], **arguments: Any) -> None:
    """Rank methods on the same splits, over many seeds, or rerun a paper's whole study.

    FILE is a CSV or workbook, - for the standard input, an example's name, or dataset:NAME. Ctrl-C cancels the job.

    \b
    swarmcast compare fares.csv --target fare --candidates linear,pso-bp,miv-ssa-bp
    swarmcast compare china-cars --preset car-ownership-paper --repeats 100 --report study.html
    """
    parsed = [candidate for text in candidates for candidate in parse_candidates(text)]
    _run_job(client, screen, "compare", candidates=parsed or None, **arguments)


def _run_job(
    client: Client,
    screen: Screen,
    kind: str,
    *,
    source: str,
    reading: tuple[str, ...],
    report: Path | None,
    no_wait: bool,
    timeout: float | None,
    idempotency_key: str | None,
    **flags: Any,
) -> None:
    if no_wait and (report or timeout is not None):
        raise click.UsageError("--report and --timeout need a wait, so they do not go with --no-wait.")
    refuse_overwriting([source, flags["spec_file"]], report)
    if is_dash(report):
        screen.give_way()
    spec = build_spec(**flags)
    if spec.setdefault("kind", kind) != kind:
        raise click.UsageError(f"The spec's kind is {spec['kind']!r}, which is not this command's.")
    if kind == "compare" and not spec.get("preset"):
        spec.setdefault("candidates", DEFAULT_CANDIDATES)
    dataset = open_dataset(client, screen, source, reading_options(reading), spec)
    job = client.jobs.submit(dataset, idempotency_key=idempotency_key, **spec)
    if no_wait:
        screen.warn(job.warnings)
        screen.result(job, lambda: screen.line(job.id))
        return
    try:
        job = follow(client, screen, job, timeout)
    except KeyboardInterrupt:  # left running, the job would later replace the model that answers to its name
        screen.note(f"Interrupted. {job.id} has the status {client.jobs.cancel(job).status}.")
        raise
    show_result(client, screen, job)
    if report:
        screen.save(report, client.jobs.report(job).encode())
