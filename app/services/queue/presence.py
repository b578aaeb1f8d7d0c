"""Which workers are there. It is kept in the database, so it is known on every broker and while the broker is down."""

import os
import socket
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from app.db.sessions import database_time
from app.db.tables import Worker


def announce(session: Session, worker_id: str, *, seconds: float) -> None:
    """Count this process as present for so many seconds more, and forget workers that are long gone."""
    now = database_time(session)
    alive_until = now + timedelta(seconds=seconds)
    session.execute(delete(Worker).where(Worker.alive_until < now - timedelta(days=1)))
    session.merge(Worker(id=worker_id, host=socket.gethostname(), pid=os.getpid(), alive_until=alive_until))


def leave(session: Session, worker_id: str) -> None:
    session.execute(delete(Worker).where(Worker.id == worker_id))


def count_workers(session: Session, *, host: str | None = None) -> int:
    present = select(func.count()).where(Worker.alive_until > database_time(session))
    return session.execute(present if host is None else present.where(Worker.host == host)).scalar_one()
