"""Bringing a database up to this release's schema."""

from importlib.resources import files

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from app.db.sessions import Database
from models.core.errors import SwarmcastError

_MIGRATION_LOCK = int.from_bytes(b"swarmcst")


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    return config


def migrate(url: str) -> str:
    """Upgrade in one transaction, one process at a time, and return the schema's revision."""
    database = Database(url)
    try:
        with database.writing_engine.connect() as connection:
            return _upgrade(connection)
    finally:
        database.close()


def _upgrade(connection: Connection) -> str:
    is_sqlite = connection.dialect.name == "sqlite"
    if is_sqlite:
        # SQLite alters a table by copying and dropping it, and with foreign keys on the drop deletes its children.
        connection.connection.cursor().execute("PRAGMA foreign_keys = OFF")
    config = alembic_config(connection)
    revisions = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    newest = revisions[0]

    with connection.begin():
        if not is_sqlite:
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        current = MigrationContext.configure(connection).get_current_revision()
        if current == newest:
            return newest
        if current is not None and current not in revisions:
            raise SwarmcastError(
                "newer_database",
                f"The database has schema {current}, from a newer release of swarmcast or from another program; this "
                f"release knows schemas up to {newest}. Upgrade swarmcast, or restore a backup. Nothing was changed.",
            )
        command.upgrade(config, newest)
        if is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise SwarmcastError(
                "broken_migration", "The upgrade would leave rows without their parent; it was undone."
            )
    return newest
