"""What several resources share: references, lists and their queries."""

from typing import Annotated, Generic, TypeVar

from fastapi import Path
from pydantic import ConfigDict, Field

from app.services.references import ID_PATTERN, GivenName
from models.core.schema import Frozen

_Item = TypeVar("_Item")

Reference = Annotated[str, Field(min_length=1, max_length=500)]
ReferencePath = Annotated[str, Path(description="An id, or a name, which means the newest of that name.")]
ModelPath = Annotated[str, Path(description="An id, a name, or `name@3` for one version.")]

TIDY_UP = "Tidy up"
"""The last section of /docs, so that its examples remove nothing that others need."""


class Reply(Frozen):
    """Made from a database row or a dataclass."""

    model_config = ConfigDict(from_attributes=True)


class Page(Frozen, Generic[_Item]):
    items: list[_Item]
    next: str | None
    """The `cursor` of the next page, or null after the last."""


class ListQuery(Frozen):
    name: GivenName | None = None
    limit: int = Field(100, ge=1, le=1000)
    cursor: Annotated[str, Field(pattern=ID_PATTERN)] | None = None
