"""From a file's bytes to a table, with an account of how it was read."""

from dataclasses import replace
from itertools import zip_longest
from typing import Any

from app.tables import reshaping
from app.tables.body import Body, find_body
from app.tables.cells import PERIODS, VALUES, kind_of
from app.tables.column_types import RawColumn, type_columns
from app.tables.delimited import decode, find_delimiter, split
from app.tables.layout import Layout, find_layout
from app.tables.limits import MAX_CELLS, check_size, too_large
from app.tables.names import distinct_names
from app.tables.options import DEFAULT_OPTIONS, HowRead, Reading, ReadingOptions, refuse_options
from app.tables.text import Grid, tidy
from app.tables.workbook import is_workbook, read_sheet
from models.core.errors import InputError, Notice, listing
from models.core.table import Column, Table, name_key


def read_file(content: bytes, options: ReadingOptions = DEFAULT_OPTIONS) -> Reading:
    grid, how, warnings = _open(content, options)
    layout = find_layout(grid, options)
    body = find_body(grid, layout)
    if not body.indices:
        raise InputError("empty_table", "The file has a header, but no rows of data under it.")
    if how["format"] == "text" and layout.names:
        warnings += _check_row_lengths(grid, layout, body)
    warnings += body.warnings(grid, layout)

    steps = []
    raws, periods = _raw_columns(grid, layout, body, warnings)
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
    table = Table(tuple(columns))
    if options.columns_from:
        table = reshaping.columns_from(table, options.columns_from, warnings)
        steps.append("columns_from")

    how |= {
        "decimal": typed.decimal,
        "day_first": typed.day_first,
        "header_row": layout.header.start + 1 if layout.header else None,
        "header_rows": len(layout.header),
        "n_skipped_rows": len(body.skipped),
        "skipped_rows": body.skipped_runs(),
        "reshaping": steps,
    }
    return Reading(table, HowRead(**how), [*warnings, *typed.warnings])


def _open(content: bytes, options: ReadingOptions) -> tuple[Grid, dict[str, Any], list[Notice]]:
    if not content.strip():
        raise InputError("empty_table", "The file is empty.")
    if is_workbook(content):
        refuse_options(options, "a workbook", "encoding", "delimiter")
        sheet = read_sheet(content, options.sheet)
        return sheet.grid, {"format": "workbook", "sheet": sheet.name, "sheets": sheet.all_names}, sheet.warnings
    refuse_options(options, "a text file", "sheet")
    text, encoding = decode(content, options.encoding)
    delimiter = options.delimiter or find_delimiter(text)
    return split(text, delimiter), {"format": "text", "encoding": encoding, "delimiter": delimiter}, []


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


def _raw_columns(grid: Grid, layout: Layout, body: Body, warnings: list[Notice]) -> tuple[list[RawColumn], list[str]]:
    """The columns that hold something. Where periods run across, theirs come last, and their names come back too."""
    rows = [grid[index] for index in body.indices]
    if len(rows) * max(map(len, rows)) > 2 * MAX_CELLS:  # one very long row would pad all the others
        raise too_large("With its blank columns, the table", MAX_CELLS, "cells")
    blank = ("",) * len(rows)
    labels, values, left_out = [], [], []
    for at, (name, cells) in enumerate(zip_longest(layout.names, zip_longest(*rows, fillvalue="")), 1):
        cells = cells or blank
        if not name and not any(map(tidy, set(cells))):
            continue
        if layout.periods_across and name and kind_of(name) in PERIODS:
            values.append(RawColumn(name, cells, numeric=True))
        elif not values:
            labels.append(RawColumn(name or ("label" if layout.periods_across else f"column_{at}"), cells))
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
    (column,) = typed.columns
    if column.type not in ("integer", "date") or None in column.values:
        message = f"The header mixes kinds of period: {listing(periods)}. Keep only the years, or only the dates."
        raise InputError("mixed_periods", message, rows=[layout.header.start + 1])
    warnings += typed.warnings
    return replace(column, name="year" if column.type == "integer" else "date")
