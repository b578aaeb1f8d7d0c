from datetime import datetime
from typing import Any

from pydantic import Field

from swarmcast.client.replies.base import Cell, Notice, Reply


class Column(Reply):
    name: str
    type: str


class Reading(Reply):
    """What the service made of a table."""

    name: str | None
    sha256: str
    n_rows: int
    columns: list[Column]
    how: dict[str, Any] | None
    warnings: list[Notice]
    preview: list[dict[str, Cell]] = Field(default=[])
    """The first rows of a table that has just been sent."""


class Dataset(Reading):
    id: str
    created_at: datetime


class Example(Reply):
    name: str
    title: str
    source: str
    units: dict[str, str]
    synthetic: bool
    spec: dict[str, Any]
    """A job that suits it."""
    predict_rows: list[dict[str, Cell]]


class ExampleDataset(Dataset):
    example: Example
