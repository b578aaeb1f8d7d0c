"""`serve`, `worker`, `migrate` and `backup`. The server is imported only when one runs, so `--help` is instant."""

from pathlib import Path

import click

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the built-in database and broker are kept.  [default: swarmcast-data]",
)


@click.command()
@click.option("--host", help="The address to listen on; any but loopback needs a key.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="0 takes any free port.  [default: 8000]")
@data_dir_option
@click.option("--workers", type=click.IntRange(min=0), help="Worker processes; 0 for the API alone.  [default: 2]")
def serve(**options: object) -> None:
    """Run the API and its workers.

    It needs nothing else. Set SWARMCAST_DATABASE_URL and SWARMCAST_BROKER_URL to use PostgreSQL and Redis, and
    SWARMCAST_API_KEYS to require a key.
    """
    from swarmcast.server.environment import load_settings

    settings = load_settings(options)
    from swarmcast.server.serving import run_service

    run_service(settings)


@click.command()
@data_dir_option
@click.option("--workers", type=click.IntRange(min=1), help="Worker processes.  [default: 2]")
@click.option("--check", is_flag=True, help="Start nothing; succeed if a worker on this machine is alive.")
def worker(check: bool, **options: object) -> None:
    """Run workers without the API, on any machine that reaches the database and the broker."""
    from swarmcast.server.environment import load_settings

    settings = load_settings(options)
    from swarmcast.server.working import check_workers, run_workers

    (check_workers if check else run_workers)(settings)


@click.command()
@data_dir_option
def migrate(**options: object) -> None:
    """Create the database's tables, or upgrade them to this release."""
    from swarmcast.server.environment import load_settings

    settings = load_settings(options)
    from swarmcast.server.storage import prepare_database

    click.echo(f"The database is at schema {prepare_database(settings)}.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_dir_option
def backup(file: Path, **options: object) -> None:
    """Copy every dataset, job and model to a new FILE. The service may keep running."""
    from swarmcast.server.environment import load_settings

    settings = load_settings(options)
    from swarmcast.server.storage import write_backup

    write_backup(settings, file)
    click.echo(f"Wrote {file.absolute()}, {file.stat().st_size:,} bytes.")
