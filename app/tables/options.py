"""What a caller may say about a file, and what the reader says back."""

import codecs
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from app.tables.limits import MAX_COLUMNS, MAX_ROWS
from models.core.errors import InputError, Notice, listing
from models.core.schema import Frozen, Name
from models.core.table import Table

Mark = Literal[".", ","]
Reshaping = Literal[
    "sections", "labels_filled_down", "keys_split", "periods_to_rows", "tables_separated", "columns_from"
]
_NOT_FOR_FILES = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape"}
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


class ReadingOptions(Frozen):
    """Whatever is left out is found from the file."""

    sheet: Name | None = None
    """A workbook's sheet, by name or by position from 1."""
    table: Annotated[int, Field(ge=1, le=MAX_COLUMNS)] | None = None
    """One of several tables that stand side by side, counted from the left."""
    header_row: Annotated[int, Field(ge=0, le=MAX_ROWS)] | None = None
    """The row of column names, counted from 1 as a spreadsheet shows it; 0 if there is none."""
    header_rows: int = Field(1, ge=1, le=20)
    """How many rows, from `header_row` on, are joined into the names."""
    encoding: Name | None = None
    """A text file's encoding, such as `utf-8`, `gbk` or `cp1252`."""
    delimiter: Name | None = None
    """One character, or `tab`, `comma`, `semicolon`, `pipe` or `space`."""
    decimal: Mark | None = None
    """The decimal mark."""
    day_first: bool | None = None
    """Whether 01/02/2020 is the first of February."""
    columns_from: Name | None = None
    """A column whose labels, such as indicators, become columns."""
    text_columns: list[Name] = Field(default=[], max_length=MAX_COLUMNS)
    """Columns to keep as text, whatever they look like."""

    @field_validator("encoding")
    @classmethod
    def _is_text_encoding(cls, encoding: str | None) -> str | None:
        if encoding is None:
            return None
        try:
            name = codecs.lookup(encoding).name
            if name not in _NOT_FOR_FILES:
                "a".encode(name)  # refuses the codecs that are not for text, such as zip
                return name
        except LookupError:
            pass
        raise ValueError("is not a known text encoding")

    @field_validator("delimiter")
    @classmethod
    def _is_one_character(cls, delimiter: str | None) -> str | None:
        if delimiter is None:
            return None
        delimiter = _DELIMITER_NAMES.get(delimiter.lower(), delimiter)
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise ValueError("must be one character other than a quote or a line end, or a name such as tab")
        return delimiter

    @model_validator(mode="after")
    def _header_has_a_start(self) -> Self:
        if self.header_rows > 1 and not self.header_row:
            raise ValueError("header_rows needs header_row")
        return self


def refuse_options(options: ReadingOptions, source: str, *names: str) -> None:
    if given := [name for name in names if getattr(options, name) != getattr(DEFAULT_OPTIONS, name)]:
        raise InputError("setting_without_effect", f"{listing(given)} would have no effect on {source}.")


class SkippedRows(Frozen):
    first: int
    last: int
    reason: Literal["title", "header", "note", "total", "other_table"]


class HowRead(Frozen):
    """How a file was read. Rows are counted from 1, as a spreadsheet shows them."""

    format: Literal["text", "workbook", "json", "parquet", "arrow"]
    sheet: str | None = None
    sheets: list[str] = Field(default=[])
    """All of a workbook's visible sheets."""
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Mark = "."
    day_first: bool | None = None
    """Null where no date depended on it."""
    header_row: int | None = None
    header_rows: int = 1
    n_skipped_rows: int = 0
    """Rows that hold something and are neither header nor data."""
    skipped_rows: list[SkippedRows] = Field(default=[])
    """The first 50 runs of them."""
    reshaping: list[Reshaping] = Field(default=[])


@dataclass(frozen=True)
class Reading:
    table: Table
    how: HowRead
    warnings: list[Notice]


DEFAULT_OPTIONS = ReadingOptions()
