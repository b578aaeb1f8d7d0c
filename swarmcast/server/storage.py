"""Opening the database at start-up, with one clear line when that cannot be done."""

from collections.abc import Iterator
from contextlib import contextmanager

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


@contextmanager
def explaining_database_errors(settings: Settings) -> Iterator[None]:
    try:
        yield
    except SwarmcastError as error:
        raise click.ClickException(error.message) from None
    except (DBAPIError, OSError) as error:
        where = "at SWARMCAST_DATABASE_URL" if settings.database_url else f"in {settings.data_dir}"
        raise click.ClickException(f"Cannot use the database {where}: {describe_failure(error)}") from None
