"""The ways in which a dataset comes to be. All are pure and CPU-bound, so that they can run in a helper process."""

from collections.abc import Mapping, Sequence

from app.services.datasets import Draft, draft_dataset
from app.services.offload import HEAVY_BYTES
from app.services.packing import PackedTable
from app.tables.arrow import is_arrow
from app.tables.combining import AppendOptions, JoinOptions, append_tables, join_tables
from app.tables.options import Reading, ReadingOptions
from app.tables.reading import read_file
from app.tables.rows import read_rows
from app.tables.workbook import is_workbook
from models.core.errors import InputError, Notice


def is_heavy_file(content: bytes) -> bool:
    """A small workbook or Parquet file can unpack to a large one."""
    return len(content) > HEAVY_BYTES or is_workbook(content) or is_arrow(content)


def draft_from_file(content: bytes, options: ReadingOptions) -> Draft:
    reading = read_file(content, options)
    if [column.type for column in reading.table.columns] == ["text"] and not options.text_columns:
        raise InputError("no_figures", "The file holds no figures, only lines of text. Is `delimiter` right?")
    return _draft(reading)


def draft_from_rows(rows: Sequence[Mapping[str, object]], options: ReadingOptions) -> Draft:
    return _draft(read_rows(rows, options))


def draft_join(left: PackedTable, right: PackedTable, options: JoinOptions, labels: Sequence[Notice]) -> Draft:
    joined = join_tables(left.unpack(), right.unpack(), options)
    return draft_dataset(joined.table, [*labels, *joined.warnings])


def draft_append(
    packed: Sequence[PackedTable],
    rows: Sequence[Mapping[str, object]] | None,
    options: AppendOptions,
    labels: Sequence[Notice],
) -> Draft:
    added = [read_rows(rows)] if rows else []
    appended = append_tables([*(table.unpack() for table in packed), *(reading.table for reading in added)], options)
    warnings = [notice for reading in added for notice in reading.warnings]
    return draft_dataset(appended.table, [*labels, *warnings, *appended.warnings])


def _draft(reading: Reading) -> Draft:
    return draft_dataset(reading.table, reading.warnings, reading.how.model_dump(mode="json"))
