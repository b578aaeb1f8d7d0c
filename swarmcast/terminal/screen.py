"""All output. Results go to stdout; progress, notes, warnings and errors to stderr.

Text reaches rich only as `Text` made inert here, so nothing that a user wrote is markup or an escape sequence.
"""

import json
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import click
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from swarmcast.client import SwarmcastError
from swarmcast.client.reply import Reply
from swarmcast.client.schemas import Notice
from swarmcast.terminal.text import inert, label

_Item = TypeVar("_Item", bound=Reply)
_GAP = "  "


class Screen:
    def __init__(self, *, as_json: bool = False, notes_on_stdout: bool = False) -> None:
        for stream in (sys.stdout, sys.stderr):
            if reconfigure := getattr(stream, "reconfigure", None):
                reconfigure(errors="backslashreplace")  # a console that lacks Chinese must not lose the result
        self._as_json = as_json
        self._results = Console()
        self.notes = self._results if notes_on_stdout else Console(stderr=True)
        self._errors = Console(stderr=True)
        self._warned: set[tuple[str, str]] = set()

    def give_way(self) -> None:
        """A file will be written to stdout, so all else goes to stderr."""
        if self._as_json:
            raise click.UsageError("--json and a file named - cannot share the standard output.")
        self._results = self.notes

    def result(self, reply: Reply | Mapping[str, Any] | list[Any], draw: Callable[[], object]) -> None:
        """The reply as JSON, or else whatever `draw` shows."""
        if self._as_json:
            print(json.dumps(reply, indent=2, default=lambda inner: inner.model_dump(mode="json", exclude_unset=True)))
        else:
            draw()

    def line(self, text: str = "", style: str = "") -> None:
        _print(self._results, Text(inert(text), style))

    def heading(self, text: str) -> None:
        self.line()
        self.line(text, "bold cyan")

    def note(self, text: str) -> None:
        _print(self.notes, Text(inert(text), "dim"))

    def warn(self, warnings: Iterable[Notice]) -> None:
        for warning in warnings:
            if (warning.code, warning.message) not in self._warned:
                self._warned.add((warning.code, warning.message))
                _print(self.notes, Text.assemble(("Warning: ", "yellow"), inert(warning.message)))

    def error(self, error: SwarmcastError) -> None:
        self._errors.print(Text.assemble(("Error: ", "bold red"), inert(error.message)), soft_wrap=True)
        fields = {name: getattr(error, name) for name in ("code", "message", "rows", "columns")}
        self.result({"error": fields | ({"job_id": error.job.id} if hasattr(error, "job") else {})}, lambda: None)

    def table(
        self, columns: Iterable[tuple[str, Sequence[object]]], *, left: Collection[int] = (0,), bold: int | None = None
    ) -> None:
        """Columns at the positions in `left` are aligned left. No cell is ever cut, so ids can be copied."""
        padded = [
            _pad([inert(label(cell)) for cell in (title, *cells)], left=position in left)
            for position, (title, cells) in enumerate(columns)
        ]
        header, *rows = (_GAP.join(cells).rstrip() for cells in zip(*padded, strict=True))
        rule = _GAP.join("-" * cell_len(cells[0]) for cells in padded)
        self._results.print(Text(header, "bold"), Text(rule, "dim"), sep="\n", soft_wrap=True)
        if bold is None:  # rich would take a second for each thousand rows
            click.echo("\n".join(rows), self._results.file)
        else:
            for number, row in enumerate(rows):
                self._results.print(Text(row, "bold" if number == bold else ""), soft_wrap=True)

    def listing(
        self, noun: str, items: Iterable[_Item], limit: int, columns: Mapping[str, Callable[[_Item], object]]
    ) -> None:
        """At most `limit` items; 0 is no limit."""
        found = list(islice(items, limit + 1 if limit else None))
        shown = found[: limit or None]
        cells = [(title, list(map(cell, shown))) for title, cell in columns.items()]
        self.result(shown, lambda: self.table(cells, left=range(len(cells))) if shown else self.note(f"No {noun}."))
        if len(found) > len(shown):
            self.note(f"These are the newest {limit}. --limit 0 lists all.")

    def deleted(self, reference: str) -> None:
        self.result({"deleted": reference}, lambda: self.line(f"Deleted {reference}."))

    def save(self, path: Path, content: bytes) -> None:
        if str(path) != "-":
            path.write_bytes(content)
            self.note(f"Wrote {path}.")
        elif sys.stdout.isatty():
            click.echo("\n".join(inert(line.decode()) for line in content.splitlines()))
        else:
            click.echo(content, nl=False)

    def save_result(self, path: Path, content: bytes) -> None:
        """For a command whose only result is the file."""
        self.save(path, content)
        if str(path) != "-":
            self.result({"file": str(path)}, lambda: None)


def _print(console: Console, text: Text) -> None:
    """A terminal gets lines broken between words; a log or a pipe gets each whole."""
    console.print(text, soft_wrap=not console.is_terminal)


def _pad(cells: list[str], *, left: bool) -> list[str]:
    lengths = list(map(cell_len, cells))
    width = max(lengths)
    gaps = (" " * (width - length) for length in lengths)
    return [cell + gap if left else gap + cell for cell, gap in zip(cells, gaps, strict=True)]
