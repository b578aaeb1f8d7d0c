"""`report`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from swarmcast.commands.files import OutputFile, caption_options
from swarmcast.commands.running import with_client

if TYPE_CHECKING:
    from swarmcast.client import Client
    from swarmcast.terminal.screen import Screen


@click.command(short_help="Write a model's or a comparison's report as an HTML file.")
@click.argument("reference", metavar="MODEL_OR_JOB")
@click.option("-o", "--output", type=OutputFile("html"), help="- for the standard output.  [default: ID.html]")
@caption_options
@with_client
def report(client: Client, screen: Screen, reference: str, output: Path | None, **caption: str | None) -> None:
    """Write a model's or a comparison's report as one HTML file.

    A name that both a model and a job have means the model.
    """
    from swarmcast.client import NotFoundError

    try:
        found = client.models.get(reference).id
        page = client.models.report(found, **caption)
    except NotFoundError:
        try:
            found = client.jobs.get(reference).id
        except NotFoundError:
            raise NotFoundError("not_found", f"There is no model or job {reference!r}.", status=404) from None
        page = client.jobs.report(found, **caption)
    screen.save_result(output or Path(Path(f"{found}.html").name), page.encode())
