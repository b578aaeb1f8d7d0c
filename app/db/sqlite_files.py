"""Creating an SQLite file that only its owner can read, even when several processes try at once."""

import os
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path


def prepare_file(name: str) -> None:
    """Switching to WAL ignores the busy timeout, so the file is made aside and linked into place when it is ready."""
    path = Path(name)
    if path.exists():
        return
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".new-")
    os.close(descriptor)
    try:
        with closing(sqlite3.connect(draft)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
        with suppress(FileExistsError):
            path.hardlink_to(draft)
    finally:
        Path(draft).unlink()
