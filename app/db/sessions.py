"""Connections and transactions, set up so that SQLite and PostgreSQL give the same guarantees."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.orm import Session

from app.db import sqlite_files
from app.db.columns import utc_now
from app.urls import postgres_parameters

BUSY_TIMEOUT_SECONDS = 30
UNAVAILABLE = (OperationalError, InterfaceError, PoolTimeoutError)
"""What is raised when the database is down, locked or full: worth trying again later."""

_POSTGRES_DISK_FULL = "53100"
_POSTGRES_DEFAULTS = {
    "connect_timeout": 3,
    "tcp_user_timeout": 15_000,  # or a server that has vanished holds a query for a quarter of an hour
    "keepalives_idle": 10,
    "client_encoding": "utf8",
    "target_session_attrs": "read-write",  # of several hosts, the primary
    "prepare_threshold": None,  # a prepared statement stays behind on a pooler's connection
}
_CATALOGUE_LOCK = int.from_bytes(b"swarmcat")


class Database:
    """A pool of connections, opened on first use.

    PostgreSQL ends a write that stays idle for `stall_seconds`, which frees the locks of a frozen process.
    """

    def __init__(self, url: str, *, stall_seconds: float = 60) -> None:
        is_sqlite = url.startswith("sqlite")
        self.engine = _sqlite_engine(url) if is_sqlite else _postgres_engine(url, stall_seconds)
        self.writing_engine = self.engine.execution_options(writes=True)

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A session that never waits for a writer, and is rolled back."""
        with Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction, committed unless it raises. Keep it short: on SQLite it holds the only write lock."""
        with Session(self.writing_engine, expire_on_commit=False) as session, session.begin():
            yield session

    def close(self) -> None:
        self.engine.dispose()


def database_time(session: Session) -> datetime:
    """The one clock for leases, since workers' machines may disagree. SQLite's is this machine's."""
    if session.get_bind().dialect.name == "sqlite":
        return utc_now()
    now: datetime = session.execute(select(func.clock_timestamp())).scalar_one()
    return now.astimezone(UTC)


def lock_catalogue(session: Session) -> None:
    """Take turns to store, rename, pin and delete. Call it before locking any row.

    These changes reach names, models, jobs and datasets in different orders, also through foreign keys, so with row
    locks alone they deadlock. SQLite's writers take turns anyway.
    """
    if session.get_bind().dialect.name != "sqlite":
        session.execute(select(func.pg_advisory_xact_lock(_CATALOGUE_LOCK)))


def is_storage_full(error: BaseException) -> bool:
    cause = error.orig if isinstance(error, DBAPIError) else None
    if isinstance(cause, sqlite3.Error):  # a quota or a file size limit shows as a failed write
        return cause.sqlite_errorcode in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
    return getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL


def describe_failure(error: BaseException) -> str:
    """The driver's own first line, without the statement."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    return str(cause).partition("\n")[0]


def _engine(url: str, **options: Any) -> Engine:
    strict_json = partial(json.dumps, allow_nan=False, separators=(",", ":"))
    return create_engine(url, json_serializer=strict_json, hide_parameters=True, **options)


def _postgres_engine(url: str, stall_seconds: float) -> Engine:
    parameters = _POSTGRES_DEFAULTS | postgres_parameters(url)
    engine = _engine("postgresql+psycopg://", pool_pre_ping=True, connect_args=parameters)

    @event.listens_for(engine, "begin")
    def limit_stalls(connection: Connection) -> None:
        # LOCAL, because a pooler gives each transaction whichever of its connections is free.
        if connection.get_execution_options().get("writes"):
            connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = {round(stall_seconds * 1000)}")

    @event.listens_for(engine, "handle_error")
    def treat_as_outage(context: ExceptionContext) -> None:
        # The driver gives a connection that the server has ended, for one of several reasons, as several classes.
        if context.is_disconnect and not context.is_pre_ping and isinstance(context.original_exception, Exception):
            raise OperationalError(None, None, context.original_exception, connection_invalidated=True)

    return engine


def _sqlite_engine(url: str) -> Engine:
    def connect() -> sqlite3.Connection:
        connection = sqlite_files.connect(str(make_url(url).database), timeout=BUSY_TIMEOUT_SECONDS)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA journal_size_limit = {16 * 2**20}")
        return connection

    engine = _engine(url, creator=connect, max_overflow=-1)

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer that starts as a reader fails at once when another writer is ahead, whatever the timeout.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")

    return engine
