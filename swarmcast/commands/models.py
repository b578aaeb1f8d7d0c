"""`models`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from swarmcast.commands.files import OutputFile
from swarmcast.commands.jobs import list_options
from swarmcast.commands.running import with_client

if TYPE_CHECKING:
    from typing import BinaryIO

    from swarmcast.client import Client, Model
    from swarmcast.terminal.screen import Screen


@click.group(invoke_without_command=True, subcommand_metavar="[COMMAND]")
@list_options
@with_client
def models(client: Client, screen: Screen, name: str | None, limit: int) -> None:
    """List models, or pin, roll back, export or import one.

    MODEL is an id, a name, or name@3 for one version.
    """
    from swarmcast.terminal.models import MODEL_COLUMNS

    screen.listing("models", client.models.list(name=name), limit, MODEL_COLUMNS)


@models.command()
@click.argument("model")
@with_client
def show(client: Client, screen: Screen, model: str) -> None:
    """Show a model's scores, drivers and warnings."""
    from swarmcast.terminal.models import show_model

    show_model(screen, client.models.get(model))


@models.command()
@click.argument("name")
@click.argument("version", type=int)
@with_client
def pin(client: Client, screen: Screen, name: str, version: int) -> None:
    """Have a name answer with one version, whatever is trained later."""
    _show_place(screen, client.models.pin(name, version))


@models.command()
@click.argument("name")
@with_client
def unpin(client: Client, screen: Screen, name: str) -> None:
    """Have a name answer with its newest version again."""
    _show_place(screen, client.models.unpin(name))


@models.command()
@click.argument("name")
@with_client
def rollback(client: Client, screen: Screen, name: str) -> None:
    """Pin the version before the one that answers now."""
    _show_place(screen, client.models.roll_back(name))


@models.command()
@click.argument("model")
@click.argument("name")
@with_client
def rename(client: Client, screen: Screen, model: str, name: str) -> None:
    """Move a model, or all of a name's versions, to another name."""
    _show_place(screen, client.models.rename(model, name))


@models.command()
@click.argument("model")
@click.option("-o", "--output", type=OutputFile("json"), default="-", help="[default: the standard output]")
@with_client
def export(client: Client, screen: Screen, model: str, output: Path) -> None:
    """Write a model as JSON, to recompute or import elsewhere."""
    screen.save_result(output, client.models.export(model))


@models.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--name", metavar="NAME", help="Store it as this name's next version.")
@with_client
def import_(client: Client, screen: Screen, file: BinaryIO, name: str | None) -> None:
    """Store a model that a swarmcast exported."""
    _show_place(screen, client.models.import_(file.read(), name=name))


@models.command()
@click.argument("model")
@click.option("--all-versions", is_flag=True, help="Delete every version of a name.")
@with_client
def delete(client: Client, screen: Screen, model: str, all_versions: bool) -> None:
    """Delete a model."""
    client.models.delete(model, all_versions=all_versions)
    screen.deleted(model)


def _show_place(screen: Screen, model: Model) -> None:
    from swarmcast.terminal.models import place_of

    screen.result(model, lambda: screen.line(place_of(model)))
