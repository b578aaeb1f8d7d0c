from datetime import datetime
from typing import Literal

from pydantic import Field

from app.api.schemas.common import Reply
from app.services.references import GivenName
from models.core.schema import Count, Frozen, Name
from models.stored.model import ModelCard


class ModelSummary(Reply):
    id: str
    name: str | None
    version: int | None
    current: bool
    """Whether this is the version that answers to the bare name."""
    pinned: bool
    newest_version: int | None
    method: str
    target: str
    job_id: str | None
    dataset_id: str | None
    dataset_name: str | None
    created_at: datetime


class ModelView(ModelCard, ModelSummary):
    """A model's place in the store, and its card."""


class ImportQuery(Frozen):
    name: GivenName | None = None
    """The model becomes this name's next version."""


class ReportQuery(Frozen):
    format: Literal["html", "json"] | None = None
    """`json` gives the numbers behind the page. Left out, `Accept` decides."""
    title: Name | None = None
    """The page's heading."""
    units: Name | None = None
    """The target's units, such as `thousand riders`."""


class DeleteQuery(Frozen):
    all_versions: bool = False
    """Delete every version of a name."""


class Renaming(Frozen):
    name: GivenName


class Pinning(Frozen):
    version: Count = Field(ge=1, lt=10**9)
