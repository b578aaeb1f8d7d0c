"""`jobs`, and following one to its end."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from swarmcast.commands.running import options, with_client

if TYPE_CHECKING:
    from swarmcast.client import Client, Job
    from swarmcast.terminal.screen import Screen

timeout_option = click.option(
    "--timeout", type=click.FloatRange(min=0), metavar="SECONDS", help="Stop waiting after this; the job goes on."
)
list_options = options(
    click.option("--name", metavar="NAME", help="List only those of this name."),
    click.option("--limit", type=click.IntRange(min=0), metavar="N", default=50, help="0 lists all.  [default: 50]"),
)


def follow(client: Client, screen: Screen, job: Job, timeout: float | None = None) -> Job:
    from swarmcast.terminal.progress import watching

    with watching(screen, lambda: client.health().workers) as update:
        return client.jobs.wait(job, timeout=timeout, progress=update)


def show_result(client: Client, screen: Screen, job: Job) -> None:
    from swarmcast.terminal.comparisons import show_comparison
    from swarmcast.terminal.models import show_model

    if job.kind == "train":
        show_model(screen, client.jobs.model(job))
    else:
        show_comparison(screen, client.jobs.comparison(job))


@click.group(invoke_without_command=True, subcommand_metavar="[COMMAND]")
@click.option("--status", type=click.Choice(["queued", "running", "succeeded", "failed", "cancelled"]))
@list_options
@with_client
def jobs(client: Client, screen: Screen, limit: int, **filters: Any) -> None:
    """List jobs, or follow, cancel or delete one."""
    from swarmcast.terminal.jobs import JOB_COLUMNS

    screen.listing("jobs", client.jobs.list(**filters), limit, JOB_COLUMNS)


@jobs.command()
@click.argument("job")
@with_client
def show(client: Client, screen: Screen, job: str) -> None:
    """Show a job's state and spec."""
    from swarmcast.terminal.jobs import show_job

    show_job(screen, client.jobs.get(job))


@jobs.command()
@click.argument("job")
@timeout_option
@with_client
def wait(client: Client, screen: Screen, job: str, timeout: float | None) -> None:
    """Follow a job and show its result. Ctrl-C leaves it running."""
    show_result(client, screen, follow(client, screen, client.jobs.get(job), timeout))


@jobs.command()
@click.argument("job")
@with_client
def cancel(client: Client, screen: Screen, job: str) -> None:
    """Stop a job. One that has ended stays as it is."""
    found = client.jobs.cancel(job)
    screen.result(found, lambda: screen.line(f"{found.id}: {found.status}"))


@jobs.command()
@click.argument("job")
@with_client
def delete(client: Client, screen: Screen, job: str) -> None:
    """Forget a job that has ended. Its model stays."""
    found = client.jobs.get(job)
    client.jobs.delete(found)
    screen.deleted(found.id)
