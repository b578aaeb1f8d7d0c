"""The built-in broker: a Celery transport over one SQLite file.

Kombu's own SQLAlchemy transport takes the write lock at every poll and keeps delivered messages, so it can only be
polled slowly. Here an idle poll is one read, cheap enough to make a hundred times a second.
"""

import json
import sqlite3
from queue import Empty
from typing import Any

from kombu.transport import virtual

from app.db import sqlite_files


class Channel(virtual.Channel):
    def __init__(self, connection: Any, **options: Any) -> None:
        super().__init__(connection, **options)  # type: ignore[no-untyped-call]
        self._file = sqlite_files.connect(connection.client.transport_options["path"], timeout=2)
        self._file.execute("PRAGMA synchronous = NORMAL")  # a message lost to a power cut is sent again
        self._file.execute("CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY, queue TEXT, payload TEXT)")

    def _put(self, queue: str, message: object, **_options: Any) -> None:
        self._file.execute("INSERT INTO messages (queue, payload) VALUES (?, ?)", (queue, json.dumps(message)))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        oldest = "SELECT id, payload FROM messages WHERE queue = ? ORDER BY id LIMIT 1"
        while row := self._file.execute(oldest, (queue,)).fetchone():
            if self._file.execute("DELETE FROM messages WHERE id = ? AND payload = ?", row).rowcount:
                return json.loads(row[1])
        raise Empty

    def close(self) -> None:
        super().close()  # type: ignore[no-untyped-call]
        self._file.close()


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.01
    connection_errors: Any = (*virtual.Transport.connection_errors, sqlite3.OperationalError, OSError)
