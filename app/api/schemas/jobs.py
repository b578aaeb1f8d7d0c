from datetime import datetime
from typing import Any, Literal

from app.api.schemas.common import ListQuery, Reference, Reply
from app.db.tables import Status
from app.services.references import GivenName
from models.core.errors import Notice
from models.core.schema import Frozen
from models.spec import Spec


class JobRequest(Spec):
    dataset_id: Reference
    """A dataset's id or name."""
    name: GivenName | None = None
    """The trained model becomes this name's next version."""

    def spec(self) -> Spec:
        given = self.model_fields_set & Spec.model_fields.keys()
        return Spec(**{field: getattr(self, field) for field in given})


class JobsQuery(ListQuery):
    status: Status | None = None


class JobError(Frozen):
    code: str
    message: str
    rows: list[int]
    columns: list[str]


class JobView(Reply):
    id: str
    kind: Literal["train", "compare"]
    name: str | None
    dataset_id: str | None
    """Null once the dataset has been deleted."""
    status: Status
    phase: str | None
    progress: float
    """From 0 to 1."""
    attempt: int
    model_id: str | None
    report_url: str | None = None
    """The path of its report, once it has succeeded."""
    error: JobError | None
    warnings: list[Notice]
    spec: dict[str, Any]
    """The request's spec with its seed filled in. Submitting it again gives the same numbers."""
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
