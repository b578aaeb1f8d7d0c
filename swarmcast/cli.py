"""The `swarmcast` command. Its modules import only click until one of them runs, so `--help` is instant."""

import click

from swarmcast.commands.answers import forecast, predict
from swarmcast.commands.datasets import datasets, examples
from swarmcast.commands.decisions import fare_plan, track
from swarmcast.commands.demo import demo
from swarmcast.commands.jobs import jobs
from swarmcast.commands.models import models
from swarmcast.commands.reports import report
from swarmcast.commands.training import compare, train
from swarmcast.server.commands import backup, migrate, serve, worker


@click.group(
    commands=[
        *(serve, worker, migrate, backup),
        *(demo, train, compare, predict, forecast, fare_plan, track, report),
        *(examples, datasets, jobs, models),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="swarmcast")
def main() -> None:
    """Turn a short table into a forecast that you can defend.

    `swarmcast demo` shows it at work. For your own table, start `swarmcast serve` and run `swarmcast train` beside it.
    """
