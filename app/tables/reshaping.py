"""From the shapes in which agencies publish to one row for each observation."""

from bisect import bisect_right
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, chain
from typing import cast

from app.tables.column_types import RawColumn
from app.tables.layout import MONTH_NUMBERS
from app.tables.limits import check_size
from app.tables.names import distinct_names
from app.tables.numbers import number_column, shared_percent
from app.tables.text import tidy
from models.core.errors import InputError, Notice, listing
from models.core.table import Cell, Column, Table, name_key
from models.data.time_column import find_time
from models.data.time_parts import TimeParts, part_held, part_number

_VALUE_NAMES = ("value", "obs_value")
_FEWEST_MONTHS = 3


def split_keys(raws: list[RawColumn]) -> list[RawColumn] | None:
    """Eurostat packs its keys into the first column, under a name such as `unit,geo\\time`."""
    keys, backslash, _ = raws[0].name.partition("\\")
    names, parts = keys.split(","), [tidy(cell).split(",") for cell in raws[0].cells]
    if not backslash or any(len(part) != len(names) for part in parts):
        return None
    return [*(RawColumn(name, cells) for name, cells in zip(names, zip(*parts, strict=True), strict=True)), *raws[1:]]


def section_column(headings: dict[int, str], first: RawColumn) -> RawColumn | None:
    """Headings between the rows become a column when, without them, the rows could not be told apart."""
    if len(headings) < 2 or 0 not in headings or len(set(first.cells)) == len(first.cells):
        return None
    starts = sorted(headings)
    return RawColumn("section", [headings[starts[bisect_right(starts, row) - 1]] for row in range(len(first.cells))])


def _or_last(last: Cell, cell: Cell) -> Cell:
    return last if cell is None else cell


def fill_labels_down(columns: list[Column]) -> list[Column] | None:
    """A leading label that is written once for its block, as merged cells leave it, while a later key repeats."""
    filled = list(columns)
    for at, column in enumerate(columns[:-1]):
        cells, following = column.values, columns[at + 1]
        is_label = following.type == "text" or part_held(following) is not None
        if column.type != "text" and (not is_label or find_time(Table((column,))) is None):
            break
        is_key = is_label or find_time(Table((following,))) is not None
        if (
            cells[0] is not None
            and 2 * cells.count(None) >= len(cells)
            and is_key
            and following.values.count(None) < cells.count(None)
        ):
            filled[at] = replace(column, values=list(accumulate(cells, _or_last)))
    return filled if any(new is not old for new, old in zip(filled, columns, strict=True)) else None


def periods_to_rows(
    labels: list[Column], periods: Column, values: list[Column], warnings: list[Notice]
) -> list[Column]:
    """`periods` has one cell for each column of `values`."""
    if len(set(periods.values)) < len(values):
        raise InputError(
            "header_on_several_rows",
            "A period heads more than one column, so the header must go on in another row. "
            "Set `header_row` and `header_rows` to join the rows.",
        )
    order = sorted(range(len(values)), key=lambda at: str(periods.values[at]))  # oldest first
    periods, values = replace(periods, values=[periods.values[at] for at in order]), [values[at] for at in order]
    return _stack_columns(labels, periods, values, warnings)


def months_to_rows(columns: list[Column], warnings: list[Notice]) -> list[Column] | None:
    """Months or quarters across the top, with the year down the side."""
    are_numbered = {each.name for each in columns} >= set(MONTH_NUMBERS) and not any(
        each.name == "13" for each in columns
    )
    for part in ("month", "quarter"):
        across = [
            each
            for each in columns
            if each.is_numeric and (are_numbered or not each.name.isdigit()) and part_number(each.name, part)
        ]
        if len(across) >= _FEWEST_MONTHS:
            break
    else:
        return None
    first = next(at for at, each in enumerate(columns) if each is across[0])
    rest = [each for each in columns[first:] if not any(each is other for other in across)]
    labels = [*columns[:first], *(each for each in rest if each.type == "text")]
    year = find_time(Table(tuple(labels)))
    is_numbered_on = any(each.name[1:].isdigit() and each.name[0] == across[0].name[0] for each in rest)  # Q5
    if year is None or year.type == "date" or is_numbered_on:
        return None
    if totals := [each.name for each in rest if each.type != "text"]:
        warnings.append(Notice("columns_left_out", f"Left out, as they stand among the periods: {listing(totals)}."))
    stacked = _stack_columns(labels, Column(part, "text", [each.name for each in across]), across, warnings)
    *labels, months, value = stacked
    year = find_time(Table(tuple(labels))) or year
    with suppress(InputError):  # a fiscal year of doubtful name keeps its two columns, and training says why
        parts = TimeParts.find(year, [months])
        if parts and parts.is_dated and None not in (dates := parts.join([year.values, months.values])):
            kept = [each for each in labels if each is not year and name_key(each.name) != "date"]
            return [*kept, Column("date", "date", dates), value]
    return stacked


def _stack_columns(labels: list[Column], periods: Column, values: list[Column], warnings: list[Notice]) -> list[Column]:
    count, rows = len(values), len(values[0].values)
    check_size(rows * count, len(labels) + 2, "With its periods as rows, the table")
    reserved = (periods.name, "value")
    names = distinct_names(["label" if name_key(each.name) in reserved else each.name for each in labels], warnings)
    stacked = cast(list[float | None], list(chain.from_iterable(zip(*(each.values for each in values), strict=True))))
    return [
        *(
            replace(each, name=name, values=[cell for cell in each.values for _ in range(count)])
            for name, each in zip(names, labels, strict=True)
        ),
        replace(periods, values=periods.values * rows),
        replace(number_column("value", stacked), percent=shared_percent(values)),
    ]


def columns_from(table: Table, name: str, warnings: list[Notice]) -> Table:
    """Each label of the named column becomes a column of values."""
    label, time = table.column(name), find_time(table)
    numeric = [column for column in table.columns if column.is_numeric and column is not label and column is not time]
    named = [column for column in numeric if name_key(column.name) in _VALUE_NAMES] or numeric
    if len(named) != 1:
        message = f"`columns_from` needs one column of values, or one named `value`. There are {len(numeric)}."
        raise InputError("cannot_reshape", message, columns=[column.name for column in numeric])
    value, labels = named[0], dict.fromkeys(label.values)
    if None in labels:
        raise InputError("cannot_reshape", f"Some rows have no {label.name!r}.", columns=[label.name])

    def restates_label(column: Column) -> bool:
        """A code or a unit that goes with the indicator would keep the indicators on separate rows."""
        return len(set(column.values)) > 1 and len(set(zip(column.values, label.values, strict=True))) == len(labels)

    others = [column for column in table.columns if column is not label and column is not value]
    flags = [column.name for column in others if column is not time and None in column.values]
    keys = [column for column in others if column is time or not (column.name in flags or restates_label(column))]
    if dropped := [column.name for column in others if not any(column is key for key in keys)]:
        warnings.append(
            Notice(
                "columns_left_out",
                f"Left out, as they only describe {label.name!r} or single values: {listing(dropped)}.",
            )
        )
    rows: dict[tuple[Cell, ...], dict[Cell, Cell]] = {}
    for indicator, cell, *key in zip(label.values, value.values, *(column.values for column in keys), strict=True):
        row = rows.setdefault(tuple(key), {})
        if indicator in row:
            raise InputError(
                "cannot_reshape", f"{indicator!r} has two values for {listing(key)}.", columns=[label.name]
            )
        row[indicator] = cell
    check_size(len(rows), len(keys) + len(labels))
    columns = [replace(column, values=[key[at] for key in rows]) for at, column in enumerate(keys)]
    for indicator in labels:
        columns.append(
            number_column(str(indicator), cast(list[float | None], [row.get(indicator) for row in rows.values()]))
        )
    names = distinct_names([column.name for column in columns], warnings)
    return Table(tuple(replace(column, name=name) for column, name in zip(columns, names, strict=True)))
