"""The `swarmcast` command."""

import click

from swarmcast.server.commands import migrate, serve, worker


@click.group(commands=[serve, worker, migrate])
@click.version_option(package_name="swarmcast")
def main() -> None:
    """Turn a short table into a forecast that you can defend."""
