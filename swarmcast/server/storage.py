"""Opening the database at start-up, with one clear line when that cannot be done."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from sqlalchemy.exc import DBAPIError

from app.db.migrating import migrate
from app.db.sessions import describe_failure
from app.settings import Settings
from models.core.errors import SwarmcastError


def prepare_database(settings: Settings) -> str:
    """Upgrade it if need be, and return its schema's revision."""
    with explaining_database_errors(settings):
        return migrate(settings.database)


def write_backup(settings: Settings, target: Path) -> None:
    from app.db.backup import back_up  # brings in PostgreSQL's driver, which an embedded service does without

    with explaining_database_errors(settings):
        try:
            back_up(settings.database, target)
        except (sqlite3.Error, OSError) as error:
            raise click.ClickException(f"Cannot write a backup to {target}: {error}") from None


def storage_in_use(settings: Settings) -> dict[str, str]:
    """For the log: a service started from another folder looks empty, and this says why."""
    return {} if settings.database_url and settings.broker_url else {"data_dir": str(settings.data_path)}


@contextmanager
def explaining_database_errors(settings: Settings) -> Iterator[None]:
    try:
        yield
    except SwarmcastError as error:
        raise click.ClickException(error.message) from None
    except (DBAPIError, OSError) as error:
        where = "at SWARMCAST_DATABASE_URL" if settings.database_url else f"in {settings.data_path}"
        raise click.ClickException(f"Cannot use the database {where}: {describe_failure(error)}") from None
