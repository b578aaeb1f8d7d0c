"""The tables that commands read and the files that they write."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from swarmcast.commands.parsing import split_list, split_pair
from swarmcast.commands.running import options
from swarmcast.formats import format_of

if TYPE_CHECKING:
    from swarmcast.client import Client
    from swarmcast.client.schemas import ExampleView

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

read_option = click.option(
    "--read",
    "reading",
    multiple=True,
    metavar="OPTION=VALUE",
    help="How to read the file, such as sheet=2, header_row=4 or decimal=,.",
)

caption_options = options(
    click.option("--title", metavar="TEXT", help="The heading of the chart, workbook or report."),
    click.option("--units", metavar="TEXT", help="The target's units in it, such as 'thousand riders'."),
)


class OutputFile(click.Path):
    """Checked before the work starts, so that a long job does not end in a typing mistake."""

    def __init__(self, *formats: str) -> None:
        super().__init__(dir_okay=False, writable=True, allow_dash=True, path_type=Path)
        self.formats = formats

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        folder = Path(value).parent
        if not value or not (Path(value).exists() or is_dash(value) or _takes_files(folder)):
            self.fail(f"Cannot write to the folder {str(folder)!r}." if value else "It is empty.", param, ctx)
        try:
            format_of(value, self.formats)
        except ValueError as error:
            self.fail(str(error), param, ctx)
        return super().convert(value, param, ctx)


def _takes_files(folder: Path) -> bool:
    return os.access(folder, os.W_OK) and folder.is_dir()


def is_dash(path: str | Path | None) -> bool:
    return str(path) == "-"


def refuse_overwriting(inputs: Iterable[str | Path | None], *outputs: Path | None) -> None:
    taken = {os.path.realpath(path) for path in inputs if path and not is_dash(path)}
    for output in filter(None, outputs):
        if (place := os.path.realpath(output)) in taken:
            raise click.UsageError(f"This command already uses {str(output)!r}. Write to another file.")
        taken.add(place)


def reading_options(pairs: Iterable[str]) -> dict[str, Any]:
    options = dict(map(split_pair, pairs))
    if reserved := options.keys() & {"data", "name", "model", "rows", "level", "format", "dry_run", "reuse", "self"}:
        raise click.UsageError(f"{min(reserved)!r} is not a reading option.")
    return {name: split_list([value]) if name == "text_columns" else value for name, value in options.items()}


def find_table(client: Client, source: str, reading: dict[str, Any]) -> Path | bytes | ExampleView:
    """A file, the standard input, or else the example of that name."""
    if is_dash(source):
        return sys.stdin.buffer.read()
    if source and os.path.exists(source) and not os.path.isdir(source):  # noqa: PTH110, PTH112 (these never raise)
        return Path(source)
    from swarmcast.client import NotFoundError

    # Examples have bare names, so a mistyped file is reported without asking the service.
    examples = {} if set(source) & set("./\\") else {example.name: example for example in client.datasets.examples()}
    if source not in examples:
        others = f" The examples are {', '.join(examples)}." if examples else ""
        raise NotFoundError("file_not_found", f"There is no file {source!r}.{others}", status=404)
    if reading:
        raise click.UsageError("--read applies only to a file.")
    return examples[source]
