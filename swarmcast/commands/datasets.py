"""`datasets` and `examples`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from swarmcast.commands.files import OutputFile
from swarmcast.commands.jobs import list_options
from swarmcast.commands.running import with_client
from swarmcast.formats import DATASET_FORMATS, format_of

if TYPE_CHECKING:
    from swarmcast.client import Client
    from swarmcast.terminal.screen import Screen


@click.command()
@with_client
def examples(client: Client, screen: Screen) -> None:
    """List the example tables, which work in place of a file."""
    from swarmcast.terminal.datasets import EXAMPLE_COLUMNS

    screen.listing("examples", client.datasets.examples(), 0, EXAMPLE_COLUMNS)


@click.group(invoke_without_command=True, subcommand_metavar="[COMMAND]")
@list_options
@with_client
def datasets(client: Client, screen: Screen, name: str | None, limit: int) -> None:
    """List the stored tables, or show, download or delete one."""
    from swarmcast.terminal.datasets import DATASET_COLUMNS

    screen.listing("datasets", client.datasets.list(name=name), limit, DATASET_COLUMNS)


@datasets.command()
@click.argument("dataset")
@with_client
def show(client: Client, screen: Screen, dataset: str) -> None:
    """Show a table's first rows as they were read."""
    from swarmcast.terminal.datasets import show_dataset

    found = client.datasets.get(dataset)
    show_dataset(screen, found, client.datasets.rows(found))


@datasets.command()
@click.argument("dataset")
@click.option(
    "-o",
    "--output",
    type=OutputFile(*DATASET_FORMATS),
    default="-",
    help="A .csv, .parquet, .feather or .arrows file.  [default: CSV on the standard output]",
)
@with_client
def download(client: Client, screen: Screen, dataset: str, output: Path) -> None:
    """Write a table as it was read."""
    screen.save_result(output, client.datasets.download(dataset, format_of(output, DATASET_FORMATS)))


@datasets.command()
@click.argument("dataset")
@with_client
def delete(client: Client, screen: Screen, dataset: str) -> None:
    """Delete a table. Its models go on working."""
    found = client.datasets.get(dataset)
    client.datasets.delete(found)
    screen.deleted(found.id)
