"""A table of typed columns, as the file reader makes it and training takes it."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from models.core.errors import InputError, listing

Cell = int | float | str | None
ColumnType = Literal["integer", "number", "date", "text"]
Percent = Literal["points", "fraction"]
Spelling = Literal[
    "day_first",
    "month_first",
    "fiscal_years",
    "two_digit_years",
    "week_numbers",
    "period_codes",
    "fiscal_quarters",
    "dotted_months",
]


def name_key(name: str) -> str:
    """What two spellings of one name share, whatever their case and padding."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


@dataclass(frozen=True)
class Column:
    """Numbers are finite, dates are `YYYY-MM-DD` text, and a missing cell is None."""

    name: str
    type: ColumnType
    values: list[Cell]
    percent: Percent | None = None
    """Where the file marked it as a percentage: `points` if 40% is held as 40, `fraction` if as 0.4."""
    spelling: Spelling | None = None
    """How the file wrote these times, where the values no longer show it."""

    @property
    def is_numeric(self) -> bool:
        return self.type in ("integer", "number")


@dataclass(frozen=True)
class Table:
    """Columns of equal length whose names differ by more than case and padding."""

    columns: tuple[Column, ...]

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {name_key(column.name): column for column in self.columns}

    def column(self, name: str) -> Column:
        found = self._by_key.get(name_key(name))
        if found is None:
            known = listing((column.name for column in self.columns), most=20)
            raise InputError("unknown_column", f"There is no column {name!r}. The table has {known}.", columns=[name])
        return found
