"""Opening an SQLite file that several processes share, and that only its owner can read."""

import sqlite3
import time
from pathlib import Path


def connect(name: str, *, timeout: float) -> sqlite3.Connection:
    """In WAL mode, with transactions left to the caller."""
    path = Path(name)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    connection = sqlite3.connect(path, timeout=timeout, isolation_level=None, check_same_thread=False)
    try:
        if path.stat().st_size == 0:
            path.chmod(0o600)
        _switch_to_wal(connection, give_up_at=time.monotonic() + timeout)
    except BaseException:
        connection.close()
        raise
    return connection


def _switch_to_wal(connection: sqlite3.Connection, give_up_at: float) -> None:
    """When two processes try at once, one fails without waiting out the busy timeout."""
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up_at:
                raise
        time.sleep(0.01)
