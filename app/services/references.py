"""How a request points at a dataset, a job or a model: by its id, or by a name."""

import re
from difflib import get_close_matches
from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.db.tables import Dataset, Job
from app.services.errors import NotFoundError

MAX_NAME_LENGTH = 200
ID_PATTERN = r"^[a-z]{2,3}_[0-9a-f]{24}$"
# A name is one segment of a URL, and `@` brings in a version.
_NAME_PATTERN = r"^[^\x00-\x20\x7f/\\@.]([^\x00-\x1f\x7f/\\@]*[^\x00-\x20\x7f/\\@])?$"
_NAMES_COMPARED = 500  # the latest ones, so that a miss costs the same in any store

_Named = TypeVar("_Named", Dataset, Job)


def is_id(reference: str) -> bool:
    return re.fullmatch(ID_PATTERN, reference) is not None


def is_name(text: str) -> bool:
    return len(text) <= MAX_NAME_LENGTH and re.fullmatch(_NAME_PATTERN, text) is not None and not is_id(text)


def _require_name(text: str) -> str:
    if not is_name(text):
        raise ValueError(
            "a name has no /, \\, @ or control character, no dot at its start, no space at either end, "
            "and does not look like an id"
        )
    return text


GivenName = Annotated[
    str,
    Field(min_length=1, max_length=MAX_NAME_LENGTH, json_schema_extra={"pattern": _NAME_PATTERN}),
    AfterValidator(_require_name),
]


def not_found(noun: str, reference: str, near_miss: str | None = None) -> NotFoundError:
    hint = f" Did you mean {near_miss!r}?" if near_miss else ""
    return NotFoundError(f"{noun}_not_found", f"There is no {noun} {reference[: MAX_NAME_LENGTH + 20]!r}.{hint}")


def find(session: Session, table: type[_Named], reference: str, *, lock: bool = False) -> _Named:
    """The row with this id, or the newest with this name. `lock` holds it to the end of the transaction."""
    row = None
    if is_id(reference) or is_name(reference):
        key = table.id if is_id(reference) else table.name
        query = select(table).where(key == reference).order_by(table.id.desc()).limit(1)
        row = session.scalar(query.with_for_update() if lock else query)
    if row is None:
        raise not_found(table.__name__.lower(), reference, _near_miss(session, table, reference))
    return row


def _near_miss(session: Session, table: type[_Named], reference: str) -> str | None:
    if not is_name(reference):
        return None
    latest = session.scalars(select(table.name).order_by(table.id.desc()).limit(_NAMES_COMPARED))
    names = {name.casefold(): name for name in latest if name}
    return next((names[match] for match in get_close_matches(reference.casefold(), names, n=1)), None)
