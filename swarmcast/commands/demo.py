"""`demo`."""

import click

from swarmcast.commands.running import reporting_failures


@click.command(short_help="See swarmcast at work, with nothing to set up.")
def demo() -> None:
    """Start a service of its own, train and forecast on two examples over HTTP, and clean up.

    It takes a free port and a temporary folder, and ignores your SWARMCAST_* settings.
    """
    from swarmcast.demo.service import temporary_service
    from swarmcast.demo.tour import give_tour
    from swarmcast.terminal.screen import Screen

    screen = Screen(notes_on_stdout=True)
    screen.note("Starting a temporary service...")
    with reporting_failures(screen), temporary_service() as client:
        give_tour(client, screen)
