"""Ids and times that behave the same on SQLite and PostgreSQL."""

import secrets
import time
from datetime import UTC, datetime

from sqlalchemy import DateTime, Dialect, TypeDecorator

_last_tick = 0


def new_id(prefix: str) -> str:
    """The prefix, `_` and 24 hex digits. Ids sort by the time of their making, so lists page by id alone."""
    global _last_tick
    _last_tick = tick = max(time.time_ns(), _last_tick + 1)  # Windows' clock moves only every 16 ms
    return f"{prefix}_{tick:016x}{secrets.token_hex(4)}"


def utc_now() -> datetime:
    return datetime.now(UTC)


class UtcDateTime(TypeDecorator[datetime]):
    """Aware in Python and plain UTC in the database, because SQLite drops an offset without applying it."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)
