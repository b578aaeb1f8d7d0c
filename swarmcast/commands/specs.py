"""The options that describe a job, and the dataset and spec that they come to."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from swarmcast.commands.files import INPUT_FILE, find_table, read_option
from swarmcast.commands.parsing import Document, apply_settings, read_document, split_list
from swarmcast.commands.running import options

if TYPE_CHECKING:
    from swarmcast.client import Client, Dataset
    from swarmcast.terminal.screen import Screen

_COLUMN_FIELDS = ("target", "time", "group", "features")
_NOT_SPEC_FIELDS = {"self", "dataset", "dataset_id", "idempotency_key"}
_DATASET = re.compile(r"dataset:(?P<name>.+)|(?P<id>ds_[0-9a-f]{24})", re.DOTALL)

spec_options = options(
    click.argument("source", metavar="FILE"),
    click.option("--target", metavar="COLUMN", help="The column to predict."),
    click.option(
        "--time",
        multiple=True,
        metavar="COLUMN",
        help="Years, round numbers or dates. Repeat it for a year and a month.  [default: found]",
    ),
    click.option("--no-time", is_flag=True, help="The table has no time."),
    click.option("--group", metavar="COLUMN", help="Names the table's series, such as provinces or lines."),
    click.option(
        "--features", multiple=True, metavar="A,B", help="The drivers; '' for none.  [default: the other numbers]"
    ),
    click.option("--per", metavar="COLUMN", help="A driver, such as population, of which the target is a multiple."),
    click.option("--preset", metavar="NAME", help="car-ownership-paper or subway-fare-paper: a published recipe."),
    click.option("--holdout", type=int, metavar="N", help="Score the last N times."),
    click.option("--horizon", type=int, metavar="N", help="How many steps the backtest reaches."),
    click.option("--holidays", metavar="CODE", help="Public holidays, such as US, US-IL, GB-ENG or CN."),
    click.option("--folds", type=int, metavar="N", help="Cross-validate a model of levels."),
    click.option("--seed", type=int, metavar="N", help="[default: drawn, and shown]"),
    click.option("--set", "settings", multiple=True, metavar="PATH=VALUE", help="Any setting: swarm.population=30."),
    click.option("--spec", "spec_file", type=INPUT_FILE, help="Settings as JSON. Options and --set override them."),
    read_option,
)


def build_spec(
    *,
    spec_file: Path | None,
    settings: tuple[str, ...],
    time: tuple[str, ...],
    no_time: bool,
    features: tuple[str, ...],
    **flags: Any,
) -> Document:
    if no_time and time:
        raise click.UsageError("Give --time or --no-time, not both.")
    spec = read_document(spec_file) if spec_file else {}
    spec.update({field: value for field, value in flags.items() if value is not None})
    if no_time:
        spec["time"] = None
    if time:
        spec["time"] = list(time) if len(time) > 1 else time[0]
    if features:
        spec["features"] = split_list(features)
    apply_settings(spec, settings)
    if foreign := spec.keys() & _NOT_SPEC_FIELDS:
        raise click.UsageError(f"{min(foreign)!r} is not a setting; the command's own arguments give it.")
    return spec


def open_dataset(client: Client, screen: Screen, source: str, reading: Document, spec: Document) -> Dataset:
    """Store the table if need be. An example fills in the columns that `spec` leaves out."""
    dataset = stored_table(client, screen, source, reading, spec)
    if "target" not in spec:
        names = ", ".join(repr(column.name) for column in dataset.columns[:30])
        raise click.UsageError(f"Name the column to predict with --target. The table has {names}.")
    return dataset


def stored_table(
    client: Client, screen: Screen, source: str, reading: Document, spec: Document | None = None
) -> Dataset:
    """A file, an example, `dataset:NAME` or a dataset's id."""
    from swarmcast.client.schemas import ExampleView
    from swarmcast.terminal.datasets import note_dataset

    dataset: Dataset
    # A stored dataset must be asked for as such, or a missing file would quietly mean last night's upload.
    if stored := _DATASET.fullmatch(source):
        if reading:
            raise click.UsageError("--read applies only to a file.")
        dataset = client.datasets.get(stored["name"] or stored["id"])
    elif isinstance(table := find_table(client, source, reading), ExampleView):
        dataset = client.load_example(table.name)
        if spec is not None:
            spec |= {field: table.spec[field] for field in _COLUMN_FIELDS if field in table.spec and field not in spec}
    else:
        dataset = _upload(client, table, reading)
    note_dataset(screen, dataset)
    return dataset


def _upload(client: Client, file: Path | bytes, reading: Document) -> Dataset:
    from swarmcast.client import ServiceError

    try:
        return client.upload(file, name="stdin" if isinstance(file, bytes) else None, **reading)
    except ServiceError as error:
        if error.status == 422 and "`" in error.message:  # it names the option that would settle the matter
            error.message += " Give each option as --read OPTION=VALUE."
        raise
