from datetime import datetime
from typing import Any, Literal

from swarmcast.client.replies.base import Notice, Reply

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class Failure(Notice):
    rows: list[int]
    columns: list[str]


class Job(Reply):
    id: str
    kind: Literal["train", "compare"]
    name: str | None
    dataset_id: str | None
    status: Status
    phase: str | None
    progress: float
    """From 0 to 1."""
    attempt: int
    model_id: str | None
    error: Failure | None
    warnings: list[Notice]
    spec: dict[str, Any]
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @property
    def has_ended(self) -> bool:
        return self.status not in ("queued", "running")
