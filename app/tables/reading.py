"""From a file's bytes to a table, with an account of how it was read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

from app.tables import reshaping
from app.tables.arrow import is_arrow
from app.tables.body import Body, find_body
from app.tables.cells import PERIODS, VALUES, kind_of
from app.tables.column_types import RawColumn, type_columns
from app.tables.delimited import decode, find_delimiter, split
from app.tables.layout import Layout, find_layout
from app.tables.limits import MAX_CELLS, MAX_SPARE_ROWS, check_size, too_large
from app.tables.names import distinct_names
from app.tables.options import DEFAULT_OPTIONS, HowRead, Reading, ReadingOptions, refuse_options
from app.tables.side_by_side import are_separate, find_blocks, one_below_another
from app.tables.text import Grid, tidy
from app.tables.typed_files import read_typed_file
from app.tables.workbook import is_workbook, read_sheet
from models.core.errors import InputError, Notice, listing
from models.core.table import Column, Percent, Table, name_key


def read_file(content: bytes, options: ReadingOptions = DEFAULT_OPTIONS) -> Reading:
    if is_arrow(content):
        return read_typed_file(content, options)
    source = _open(content, options)
    try:
        readings = _read_separately(source, options) or [_read_table(source, options)]
    except InputError as error:
        if unsaved := [notice.message for notice in source.warnings if notice.code == "unsaved_formulas"]:
            raise InputError(error.code, f"{error.message} {unsaved[0]}", rows=error.rows) from error
        raise
    if options.table and options.table > len(readings):
        raise InputError("unknown_table", f"There is no table {options.table}. The sheet has {len(readings)}.")
    readings = [readings[options.table - 1]] if options.table else readings
    table, how = readings[0].table, readings[0].how
    warnings = [*source.warnings, *(notice for reading in readings for notice in reading.warnings)]
    steps = list(how.reshaping)
    if len(readings) > 1:
        table = one_below_another([reading.table for reading in readings], warnings)
        steps.append("tables_separated")
    if options.columns_from:
        table = reshaping.columns_from(table, options.columns_from, warnings)
        steps.append("columns_from")
    return Reading(table, how.model_copy(update={"reshaping": steps}), warnings)


@dataclass(frozen=True)
class _Source:
    grid: Grid
    how: dict[str, Any]
    warnings: list[Notice] = field(default_factory=list)
    percents: Sequence[Percent | None] = ()
    """By column."""


def _read_separately(source: _Source, options: ReadingOptions) -> list[Reading]:
    if len(blocks := find_blocks(source.grid)) == 1:
        return []
    readings = []
    for block in blocks:
        part = replace(source, grid=[row[block] for row in source.grid], percents=source.percents[block])
        names = {name_key(tidy(cell)) for row in part.grid[:MAX_SPARE_ROWS] for cell in row if options.text_columns}
        own = options.model_copy(
            update={"text_columns": [each for each in options.text_columns if name_key(each) in names]}
        )
        try:
            readings.append(_read_table(part, own))
        except InputError as error:
            if error.code.startswith("ambiguous"):
                raise
            return []
    return readings if are_separate([reading.table for reading in readings]) else []


def _read_table(source: _Source, options: ReadingOptions) -> Reading:
    grid, how, warnings = source.grid, dict(source.how), list[Notice]()
    layout = find_layout(grid, options)
    body = find_body(grid, layout)
    if not body.indices:
        raise InputError("empty_table", "The file has a header, but no rows of data under it.")
    if how["format"] == "text" and layout.names:
        warnings += _check_row_lengths(grid, layout, body)
    warnings += body.warnings(grid, layout)

    steps = []
    raws, periods = _raw_columns(source, layout, body, warnings)
    if periods and (unpacked := reshaping.split_keys(raws)):
        raws = unpacked
        steps.append("keys_split")
    if section := reshaping.section_column(body.headings, raws[0]):
        raws.insert(0, section)
        steps.append("sections")
    if not periods:
        raws = [
            replace(raw, name=name)
            for raw, name in zip(raws, distinct_names([r.name for r in raws], warnings), strict=True)
        ]
    typed = type_columns(raws, [index + 1 for index in body.indices], options, how.get("delimiter"))
    columns = typed.columns
    if filled := reshaping.fill_labels_down(columns):
        columns = filled
        steps.append("labels_filled_down")
    if periods:
        labels, values = columns[: -len(periods)], columns[-len(periods) :]
        columns = reshaping.periods_to_rows(
            labels, _period_column(periods, layout, options, warnings), values, warnings
        )
        steps.append("periods_to_rows")
    elif stacked := reshaping.months_to_rows(columns, warnings):
        columns = stacked
        steps.append("periods_to_rows")

    how |= {
        "decimal": typed.decimal,
        "day_first": typed.day_first,
        "header_row": layout.header.start + 1 if layout.header else None,
        "header_rows": len(layout.header),
        "n_skipped_rows": len(body.skipped),
        "skipped_rows": body.skipped_runs(),
        "reshaping": steps,
    }
    return Reading(Table(tuple(columns)), HowRead(**how), [*warnings, *typed.warnings])


def _open(content: bytes, options: ReadingOptions) -> _Source:
    if not content.strip():
        raise InputError("empty_table", "The file is empty.")
    if is_workbook(content):
        refuse_options(options, "a workbook", "encoding", "delimiter")
        sheet = read_sheet(content, options.sheet)
        how = {"format": "workbook", "sheet": sheet.name, "sheets": sheet.all_names}
        return _Source(sheet.grid, how, sheet.warnings, sheet.percents)
    refuse_options(options, "a text file", "sheet")
    text, encoding = decode(content, options.encoding)
    delimiter = options.delimiter or find_delimiter(text)
    return _Source(split(text, delimiter), {"format": "text", "encoding": encoding, "delimiter": delimiter})


def _check_row_lengths(grid: Grid, layout: Layout, body: Body) -> list[Notice]:
    """A cell too many or too few shifts the rest of its row under the wrong names."""
    width = len(layout.names)
    named = max((position for position, name in enumerate(layout.names, 1) if name), default=0)
    uneven = [index for index in body.indices if len(grid[index]) != width]
    if long := [index + 1 for index in uneven if any(map(tidy, grid[index][width:]))]:
        raise InputError(
            "ragged_rows",
            f"Row {long[0]} has {len(grid[long[0] - 1])} cells under {width} names. "
            "A cell that holds the separator, such as 1,234, needs double quotes.",
            rows=long,
        )
    if short := [index + 1 for index in uneven if len(grid[index]) < named]:
        return [
            Notice("short_rows", f"These rows end early, and their last cells are taken as missing: {listing(short)}.")
        ]
    return []


def _raw_columns(
    source: _Source, layout: Layout, body: Body, warnings: list[Notice]
) -> tuple[list[RawColumn], list[str]]:
    """The columns that hold something. Where periods run across, theirs come last, and their names come back too."""
    rows = [source.grid[index] for index in body.indices]
    if len(rows) * max(map(len, rows)) > 2 * MAX_CELLS:  # one very long row would pad all the others
        raise too_large("With its blank columns, the table", MAX_CELLS, "cells")
    blank = ("",) * len(rows)
    labels, values, left_out = [], [], []
    for at, (name, cells) in enumerate(zip_longest(layout.names, zip_longest(*rows, fillvalue="")), 1):
        cells, percent = cells or blank, source.percents[at - 1] if at <= len(source.percents) else None
        if not name and not any(map(tidy, set(cells))):
            continue
        if layout.periods_across and name and kind_of(name) in PERIODS:
            values.append(RawColumn(name, cells, numeric=True, percent=percent))
        elif not values:
            labels.append(
                RawColumn(name or ("label" if layout.periods_across else f"column_{at}"), cells, percent=percent)
            )
        elif name:
            left_out.append(name)
        elif any(kind_of(cell) in VALUES for cell in set(cells)):
            values.append(RawColumn(values[-1].name, cells, numeric=True))  # refused as a repeated period
    if left_out:
        # A total or a change over all the years would hand every row its own future.
        warnings.append(Notice("columns_left_out", f"Left out, as they stand among the periods: {listing(left_out)}."))
    corner = name_key(labels[0].name) if values and labels else None
    if 0 in body.headings and (corner in ("time", "time_period") or (corner == "label" and len(body.headings) == 1)):
        labels[0] = replace(labels[0], name=body.headings.pop(0))  # Eurostat names the labels in the row below
    check_size(len(rows), len(labels) + len(values))
    return [*labels, *values], [raw.name for raw in values]


def _period_column(periods: list[str], layout: Layout, options: ReadingOptions, warnings: list[Notice]) -> Column:
    only_dates = ReadingOptions(day_first=options.day_first)
    typed = type_columns([RawColumn("the header", periods)], [layout.header.start + 1] * len(periods), only_dates, ",")
    column = typed.columns[0]
    if column.type not in ("integer", "date") or None in column.values:
        message = f"The header mixes kinds of period: {listing(periods)}. Keep only the years, or only the dates."
        raise InputError("mixed_periods", message, rows=[layout.header.start + 1])
    warnings += typed.warnings
    return replace(column, name="year" if column.type == "integer" else "date")
