from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, Field, InstanceOf, WithJsonSchema

from app.api.schemas.common import Page, Reference, Reply
from app.services.packing import Heading
from app.services.references import GivenName
from app.tables.combining import AppendOptions, JoinOptions
from app.tables.options import HowRead, ReadingOptions
from models.core.errors import Notice
from models.core.schema import Frozen, Name
from models.core.table import Cell

CELL_SCHEMA = {"type": ["number", "string", "null"]}
# Whoever reads the cells checks them, and can name the row and column. Doing it here too would double the time.
Row = Annotated[InstanceOf[dict[str, Any]], WithJsonSchema({"type": "object", "additionalProperties": CELL_SCHEMA})]
Rows = Annotated[list[Row], Field(min_length=1, fail_fast=True)]


class UploadQuery(ReadingOptions):
    name: GivenName | None = None
    """By default the file's name."""
    dry_run: bool = False
    """Show how the table would be read, and store nothing."""
    reuse: bool = False
    """If the newest dataset of this name holds the same table, give that one and store no other."""


class RowsUpload(Frozen):
    name: GivenName | None = None
    rows: Rows


class JoinRequest(JoinOptions):
    left: Reference
    right: Reference
    name: GivenName | None = None


class AppendRequest(AppendOptions):
    datasets: list[Reference] = Field(min_length=1, max_length=20)
    rows: Rows | None = None
    """Rows to add after the datasets'."""
    name: GivenName | None = None


class RowsQuery(Frozen):
    limit: int = Field(100, ge=1, le=10_000)
    cursor: str = Field("0", pattern=r"^[0-9]{1,9}$")
    format: Literal["json", "csv", "parquet", "feather", "arrow"] | None = None
    """Any but `json` gives the whole table as a file; `arrow` is Arrow's stream. Left out, `Accept` decides."""


class RowsPage(Page[dict[str, Cell]]):
    pass


class ProfileQuery(Frozen):
    time: Name | None = None
    group: Name | None = None


class DatasetView(Reply):
    id: str
    name: str | None
    sha256: str
    """Of the table as read: its names, types and cells."""
    n_rows: int
    columns: list[Heading]
    how: HowRead | None = Field(validation_alias=AliasChoices("how", "how_read"))
    """How the file was read; null for a join or an append."""
    warnings: list[Notice]
    created_at: datetime


class NewDataset(DatasetView):
    preview: list[dict[str, Cell]]
    """The first rows."""


class DryRun(NewDataset):
    id: None = None  # type: ignore[assignment]
    created_at: None = None  # type: ignore[assignment]


class ExampleView(Reply):
    name: str
    title: str
    source: str
    units: dict[str, str]
    synthetic: bool
    spec: dict[str, Any]
    """A job that suits it."""
    predict_rows: list[dict[str, Cell]]
    """Rows to try on /predict."""


class LoadedExample(NewDataset):
    example: ExampleView
