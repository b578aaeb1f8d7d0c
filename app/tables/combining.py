"""Making one table from several: side by side on key columns, or one below another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal, cast

from pydantic import Field

from app.tables.limits import MAX_COLUMNS, check_size
from app.tables.numbers import number_column, shared_percent
from app.tables.text import tidy
from models.core.errors import InputError, Notice, listing
from models.core.schema import Frozen, Name
from models.core.table import Cell, Column, Table, name_key
from models.data.cells import label_key

Key = tuple[str | None, ...]


class JoinOptions(Frozen):
    on: list[Name] = Field(min_length=1, max_length=20)
    """The key columns, by their names after renaming."""
    how: Literal["inner", "left", "outer"] = "outer"
    """Which rows to keep: those in both, all of the left's, or all."""
    rename_left: dict[Name, Name] = Field(default={}, max_length=MAX_COLUMNS)
    rename_right: dict[Name, Name] = Field(default={}, max_length=MAX_COLUMNS)


class AppendOptions(Frozen):
    rename: dict[Name, Name] = Field(default={}, max_length=MAX_COLUMNS)
    """Old names to new, in whichever tables have them."""
    repeated: Literal["drop", "keep"] = "drop"
    """What to do with a row that an earlier table already has."""


@dataclass(frozen=True)
class Combined:
    table: Table
    warnings: list[Notice]


def join_tables(left: Table, right: Table, options: JoinOptions) -> Combined:
    """One side may repeat a key, as provinces repeat a year beside national prices. Both may not."""
    left, right = _renamed([left], options.rename_left)[0], _renamed([right], options.rename_right)[0]
    on = {name_key(name): name for name in options.on}
    extra = [column for column in right.columns if name_key(column.name) not in on]
    if clash := [column.name for column in extra if name_key(column.name) in {name_key(c.name) for c in left.columns}]:
        message = f"Both tables have {listing(clash)}. Add it to `on`, or use `rename_left` or `rename_right`."
        raise InputError("column_repeated", message, columns=clash)
    lefts, rights = (_rows_by_key([table.column(name) for name in on.values()]) for table in (left, right))
    shared = dict.fromkeys(key for key in lefts if key in rights and None not in key)
    if not shared:
        shown = (listing(map(_shown, keys), most=3) for keys in (lefts, rights))
        raise InputError("no_keys_match", "No key matches. The left has {}; the right has {}.".format(*shown))
    if twice := [_shown(key) for key in shared if len(lefts[key]) > 1 and len(rights[key]) > 1]:
        raise InputError(
            "repeated_keys", f"Both tables repeat {listing(twice)}. Add the column that tells rows apart to `on`."
        )

    pairs: list[tuple[int | None, int | None]] = [(a, b) for key in shared for a in lefts[key] for b in rights[key]]
    warnings = []
    for side, rows, kept in (("left", lefts, options.how != "inner"), ("right", rights, options.how == "outer")):
        if alone := [key for key in rows if key not in shared]:
            pairs += [(row, None) if side == "left" else (None, row) for key in alone for row in rows[key] if kept]
            fate = "kept with missing values" if kept else "left out"
            warnings.append(
                Notice("unmatched_keys", f"Only in the {side} table, and {fate}: {listing(map(_shown, alone))}.")
            )
    pairs.sort(key=lambda pair: (left.n_rows if pair[0] is None else pair[0], pair[1] or 0))
    check_size(len(pairs), len(left.columns) + len(extra))

    columns = []
    for column in left.columns:
        if name_key(column.name) in on:
            both = _stack([column, right.column(column.name)], labels=True)
            columns.append(_pick(both, [left.n_rows + (b or 0) if a is None else a for a, b in pairs]))
        else:
            columns.append(_pick(column, [a for a, _ in pairs]))
    return Combined(Table((*columns, *(_pick(column, [b for _, b in pairs]) for column in extra))), warnings)


def append_tables(tables: Sequence[Table], options: AppendOptions) -> Combined:
    tables = _renamed(tables, options.rename)
    by_key = [{name_key(column.name): column for column in table.columns} for table in tables]
    names = {key: column.name for columns in reversed(by_key) for key, column in columns.items()}
    order = list(dict.fromkeys(chain.from_iterable(by_key)))
    check_size(sum(table.n_rows for table in tables), len(order))
    if not set(order).intersection(*by_key):
        raise InputError("no_columns_match", "The tables have no column in common. Use `rename` to match them up.")
    warnings = []
    if partial := [names[key] for key in order if not all(key in columns for columns in by_key)]:
        warnings.append(
            Notice("unmatched_columns", f"Not in every table, and missing in the others: {listing(partial)}.")
        )
    columns = [
        _stack(
            [
                own.get(key) or Column(names[key], "number", [None] * table.n_rows)
                for own, table in zip(by_key, tables, strict=True)
            ]
        )
        for key in order
    ]

    rows = list(zip(*(column.values for column in columns), strict=True))
    repeated: set[int] = set()
    start = 0
    for table in tables:
        earlier = set(rows[:start])
        repeated.update(row for row in range(start, start + table.n_rows) if rows[row] in earlier)
        start += table.n_rows
    if repeated:
        fate = "left out" if options.repeated == "drop" else "kept"
        warnings.append(
            Notice("repeated_rows", f"Rows that an earlier table already has are {fate}: {len(repeated):,}.")
        )
    if options.repeated == "drop":
        columns = [_pick(column, [row for row in range(len(rows)) if row not in repeated]) for column in columns]
    return Combined(Table(tuple(columns)), warnings)


def _renamed(tables: Sequence[Table], renaming: dict[str, str]) -> list[Table]:
    new = {name_key(old): tidy(name) or old for old, name in renaming.items()}
    present = {name_key(column.name) for table in tables for column in table.columns}
    if unknown := [old for old in renaming if name_key(old) not in present]:
        raise InputError("unknown_column", f"There is no column {listing(unknown)} to rename.", columns=unknown)
    renamed = [
        Table(tuple(replace(c, name=new.get(name_key(c.name), c.name)) for c in table.columns)) for table in tables
    ]
    if any(len({name_key(column.name) for column in table.columns}) < len(table.columns) for table in renamed):
        raise InputError("column_repeated", "Renaming would give two columns of a table the same name.")
    return renamed


def _rows_by_key(columns: list[Column]) -> dict[Key, list[int]]:
    keys = {cell: None if cell is None else label_key(cell) for column in columns for cell in set(column.values)}
    rows: dict[Key, list[int]] = {}
    for row, key in enumerate(zip(*([keys[cell] for cell in column.values] for column in columns), strict=True)):
        rows.setdefault(key, []).append(row)
    return rows


def _shown(key: Key) -> str:
    return " / ".join(part or "blank" for part in key)


def _pick(column: Column, rows: Sequence[int | None]) -> Column:
    return replace(column, values=[None if row is None else column.values[row] for row in rows])


def _stack(parts: list[Column], *, labels: bool = False) -> Column:
    """Numbers join a text column as text. Text never turns a column of figures into text, unless both are `labels`."""
    name, cells = parts[0].name, list[Cell](chain.from_iterable(part.values for part in parts))
    types = [part.type for part in parts if any(cell is not None for cell in part.values)]
    if set(types) <= {"integer", "number"}:
        numbers = number_column(name, cast(list[float | None], cells))
        return replace(numbers, percent=shared_percent(parts), spelling=parts[0].spelling)
    if set(types) == {"date"}:
        return Column(name, "date", cells, spelling=parts[0].spelling)
    if "date" in types or (types[0] != "text" and not labels):
        raise InputError(
            "column_types_differ", f"{name!r} is of several types: {listing(dict.fromkeys(types))}.", columns=[name]
        )
    texts = {cell: tidy(cell) for cell in set(cells) if cell is not None}
    return Column(name, "text", [None if cell is None else texts[cell] for cell in cells])
