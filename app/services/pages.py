"""Lists, newest first. A cursor is the last id of the page before, so a page costs the same at any depth."""

from typing import Any, TypeVar

from sqlalchemy import Select
from sqlalchemy.orm import InstrumentedAttribute, Session

_Row = TypeVar("_Row")


def read_page(
    session: Session, query: Select[_Row], key: InstrumentedAttribute[Any], *, limit: int, cursor: str | None
) -> tuple[list[_Row], str | None]:
    """The rows, and the cursor of the next page if there is one."""
    if cursor is not None:
        query = query.where(key < cursor)
    rows = list(session.scalars(query.order_by(key.desc()).limit(limit + 1)))
    return rows[:limit], getattr(rows[limit - 1], key.key) if len(rows) > limit else None
