"""Tables and models as they are stored.

Only bytes cross to and from a helper process, and only bytes are handled inside a transaction.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Annotated

import orjson
from pydantic import Field

from app.db.tables import JsonObject
from models.core.table import Cell, Column, ColumnType, Percent, Spelling, Table
from models.stored.model import Model, dump_model

CHUNK_ROWS = 1000
IF_ANY = Field(exclude_if=lambda value: value is None)


@dataclass(frozen=True)
class Heading:
    name: str
    type: ColumnType
    percent: Annotated[Percent | None, IF_ANY] = None
    """Where the file marked it as a percentage: `points` if 40% is held as 40, `fraction` if as 0.4."""
    spelling: Annotated[Spelling | None, IF_ANY] = None
    """How the file wrote these times, where the values no longer show it."""


@dataclass(frozen=True)
class PackedTable:
    """Each chunk is a run of rows, as a JSON list of columns."""

    headings: Sequence[Heading]
    chunks: Sequence[bytes]

    @property
    def nbytes(self) -> int:
        return sum(map(len, self.chunks))

    def sha256(self) -> str:
        """A hash of names, types and cells, so one table has one hash in whatever file it came."""
        digest = hashlib.sha256(orjson.dumps([{"name": each.name, "type": each.type} for each in self.headings]))
        for chunk in self.chunks:
            digest.update(chunk)
        return digest.hexdigest()

    def unpack(self) -> Table:
        runs = [orjson.loads(chunk) for chunk in self.chunks]
        return Table(
            tuple(
                Column(**vars(heading), values=list(chain.from_iterable(run[index] for run in runs)))
                for index, heading in enumerate(self.headings)
            )
        )


@dataclass(frozen=True)
class PackedModel:
    card: JsonObject
    document: bytes


def pack_model(model: Model) -> PackedModel:
    return PackedModel(model.card.model_dump(mode="json"), dump_model(model))


def pack_table(table: Table) -> PackedTable:
    return PackedTable(
        [Heading(column.name, column.type, column.percent, column.spelling) for column in table.columns],
        [
            orjson.dumps([column.values[start : start + CHUNK_ROWS] for column in table.columns])
            for start in range(0, table.n_rows, CHUNK_ROWS)
        ],
    )


def rows_of(table: Table, start: int, stop: int) -> list[dict[str, Cell]]:
    names = [column.name for column in table.columns]
    cells = zip(*(column.values[start:stop] for column in table.columns), strict=True)
    return [dict(zip(names, row, strict=True)) for row in cells]
