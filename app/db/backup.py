"""A consistent copy of a database that is in use, which only its owner can read."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from psycopg.conninfo import make_conninfo
from sqlalchemy import make_url

from app.db.sessions import BUSY_TIMEOUT_SECONDS
from app.urls import postgres_parameters
from models.core.errors import SwarmcastError


def back_up(url: str, target: Path) -> None:
    """The copy takes its name only once it is whole and on the disk."""
    if target.exists():
        raise SwarmcastError("backup_exists", f"{target} exists already. A backup replaces no file.")
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        (_copy_sqlite if url.startswith("sqlite") else _dump_postgres)(url, draft)
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.rename(target)


def _copy_sqlite(url: str, draft: Path) -> None:
    """VACUUM INTO reads one snapshot. The shell's `.backup` starts again at every write, so it may never finish."""
    source = Path(str(make_url(url).database))
    if not source.is_file():
        raise SwarmcastError("no_database", f"There is no database at {source}. Name its folder with --data-dir.")
    with closing(sqlite3.connect(source, timeout=BUSY_TIMEOUT_SECONDS)) as connection:
        connection.execute("VACUUM INTO ?", [str(draft)])


def _dump_postgres(url: str, draft: Path) -> None:
    program = shutil.which("pg_dump")
    if program is None:
        raise SwarmcastError("no_pg_dump", "A backup of PostgreSQL needs its pg_dump on the PATH.")
    parameters = postgres_parameters(url)
    # Every user of the machine can read a command line.
    secret = {"PGPASSWORD": parameters.pop("password")} if "password" in parameters else {}
    command = [program, "--format=custom", "--no-password", f"--file={draft}", make_conninfo(**parameters)]
    run = subprocess.run(command, env=os.environ | secret, capture_output=True, text=True, errors="replace")
    if run.returncode:
        raise SwarmcastError("backup_failed", run.stderr.strip())
