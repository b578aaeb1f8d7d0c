"""A table's time as training takes it: chosen, joined from its parts, read, and checked for repeats and slips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from models.core.errors import InputError, Notice, listing
from models.core.schema import Floats, Ints
from models.core.table import Cell, Column, Table, name_key
from models.data.calendars import latest_interval_start, on_rare_weekdays, weekday_of
from models.data.cells import label_key
from models.data.time_column import find_time, is_year_name, read_time_column
from models.data.time_parts import TimeParts, part_held
from models.data.time_slips import find_slips
from models.data.timeline import Timeline
from models.spec import Spec


@dataclass(frozen=True)
class TimeAxis:
    table: Table
    """With the time column as it is read, and without the columns that only restate it."""
    column: Column | None
    rows: Ints
    """Those to train on: not exact repeats, nor off the calendar."""
    warnings: list[Notice]
    parts: TimeParts | None = None

    def measure(self, rows: Ints, codes: Ints, group: Column | None) -> tuple[Timeline, Floats]:
        """The timeline of the rows that are used, and each one's step."""
        assert self.column
        used = _take(self.column, rows)
        timeline = Timeline.of(used, codes, self.parts)
        steps = timeline.steps(used.values)
        _refuse_repeated_times(self.table, self.column, group, rows)
        if slips := find_slips(steps, codes, timeline.steps_per_year if timeline.is_dated else 1):
            message = (
                f"Row {rows[slips[0]] + 1} has {timeline.label(steps[slips[0]])} in {timeline.name!r}, far from the "
                "other rows' times. Correct it, or remove the row."
            )
            raise InputError("time_out_of_place", message, rows=rows[slips] + 1, columns=[timeline.name])
        return timeline, steps


def choose_time(table: Table, spec: Spec, rows: Ints) -> TimeAxis:
    """`rows` are those that pass the spec's filter."""
    is_stated = "time" in spec.model_fields_set
    if (is_stated and not spec.time) or not len(rows):
        return TimeAxis(table, None, rows, [])
    # Of tables that stood side by side, the target's own has the time.
    targeted = _present(table.column(spec.target), rows)
    seen = Table(tuple(_take(column, targeted if len(targeted) else rows) for column in table.columns))
    taken = [spec.target, spec.group or "", *spec.filter, *(spec.features or [])]
    found = stated_time(seen, spec.time) if spec.time else find_time_columns(seen, taken, spec.group)
    if found is None:
        message = "No column is plainly the time, so rows are taken as unordered. Set `time`."
        return TimeAxis(table, None, rows, [Notice("no_time", message)])

    warnings: list[Notice] = []
    parts = found if isinstance(found, TimeParts) else None
    sources = found.columns if isinstance(found, TimeParts) else (found,)
    time = read_time_column(_only(time_column_of(table, found), rows), warnings)
    rows = _own_rows(table, time, rows, targeted)
    unnamed = [each for each in seen.columns if name_key(each.name) not in map(name_key, [*taken, *sources])]
    if restating := _restating(unnamed, _take(time, targeted)) if spec.features is None and len(targeted) else []:
        message = f"Not used, only restating the time: {listing(restating)}. Name it in `features` to use it."
        warnings.append(Notice("counter_column", message))
    dropped = {*sources, *restating}
    dropped -= {table.column(name).name for name in taken if name and parts}  # such as a month that is a driver too
    read = Table((time, *(column for column in table.columns if column.name not in dropped)))

    group = table.column(spec.group) if spec.group else None
    kept = _without_exact_repeats(read, time, group, rows, warnings)
    if not is_stated:
        timed = _present(time, kept)
        if 2 * len(_repeats([time, group], timed)) > len(timed) and not _telling_apart(read, [time, group], timed):
            message = (
                f"{time.name!r} repeats throughout, so it is not taken as the time, and rows are taken as unordered."
            )
            return TimeAxis(table, None, rows, [Notice("no_time", message)])
        message = f"{' with '.join(map(repr, sources))} is taken as the time. Set `time` to choose another, or null."
        warnings.insert(0, Notice("time_inferred", message))
    return TimeAxis(read, time, _on_the_calendar(time, kept, targeted, warnings), warnings, parts)


def find_time_columns(table: Table, excluded: Sequence[str] = (), group: str | None = None) -> str | TimeParts | None:
    """The time column's name; or its parts, where a month or the like tells a year's rows apart."""
    time = find_time(table, excluded)
    others = [column for column in table.columns if name_key(column.name) not in map(name_key, excluded)]
    year = time or next((column for column in others if is_year_name(column.name)), None)  # the rows of one year
    if year and year.type != "date" and (parts := TimeParts.find(year, [each for each in others if each is not year])):
        keys, rows = [year, table.column(group) if group else None], np.arange(table.n_rows)
        divides = len(_repeats([*keys, table.column(parts.columns[1])], rows)) < len(_repeats(keys, rows))
        if divides and _joins_up(parts, table):
            return parts
    return time.name if time else None


def _joins_up(parts: TimeParts, table: Table) -> bool:
    return 2 * time_column_of(table, parts).values.count(None) < table.n_rows


def time_column_of(table: Table, found: str | TimeParts) -> Column:
    if isinstance(found, str):
        return table.column(found)
    values = found.join([table.column(name).values for name in found.columns])
    name = "date" if found.is_dated and not _has(table, "date") else "-".join(found.columns)
    return Column(name, "date" if found.is_dated else "integer", values, spelling=found.spelling)


def times_along(timeline: Timeline, table: Table, rows: Ints, warnings: list[Notice]) -> list[Cell]:
    """A later table's times at `rows`, for a trained model. None on a weekday that its calendar lacks."""
    has_time = _has(table, timeline.name)
    time = _only(time_column_of(table, timeline.name if has_time else timeline.parts or timeline.name), rows)
    if time.type == "text":
        time = read_time_column(time, warnings)
    if time.type != "date":
        return time.values
    weekdays = timeline.weekdays
    return [day if day and date.fromisoformat(str(day)).weekday() in weekdays else None for day in time.values]


def stated_time(table: Table, names: str | list[str]) -> str | TimeParts:
    """A column, a list of parts, or the name that a profile or a model gives the parts that are found."""
    if isinstance(names, str) and not _has(table, names):
        found = find_time_columns(table)
        if isinstance(found, TimeParts) and name_key(time_column_of(table, found).name) == name_key(names):
            return found
    columns = [table.column(name) for name in ([names] if isinstance(names, str) else names)]
    if len(columns) == 1:
        return columns[0].name
    year = find_time(Table(tuple(column for column in columns if not part_held(column)))) or columns[0]
    parts = TimeParts.find(year, [column for column in columns if column is not year], named=True)
    if not parts or len(parts.columns) < len(columns) or not _joins_up(parts, table):
        message = (
            f"{listing(names)} make no time. Give a year and its month, quarter, week or period; "
            "or a year, a month and a day."
        )
        raise InputError("time_not_readable", message, columns=[column.name for column in columns])
    return parts


def _own_rows(table: Table, time: Column, rows: Ints, targeted: Ints) -> Ints:
    """Without those of the tables that stood beside the target's. They are not missing anything."""
    others = _without(_without(rows, targeted), _present(time, rows))
    is_apart = len(others) and find_time(Table(tuple(_take(column, others) for column in table.columns)), [time.name])
    return _without(rows, others) if is_apart else rows


def _restating(columns: list[Column], time: Column) -> list[str]:
    """A year, a month, a season or a weekday beside the dates. As a driver it would be held at its last value."""
    if time.type != "date" or not columns:
        return []
    days = np.array(time.values, dtype="M8[D]")
    dated = np.flatnonzero(~np.isnat(days))
    months = days[dated].astype("M8[M]").astype(np.intp)
    # A cycle shows itself only when all of it has come round again.
    turns = ((weekday_of(days[dated]), weekday_of(np.unique(days[dated]))), (months % 12, np.unique(months) % 12))
    cycles = [part for part, distinct in turns if 1 not in np.bincount(distinct)]
    found, years = [], (months // 12 + 1970).tolist()
    for column in columns:
        cells = _take(column, dated).values
        parts = [*cycles, *([months % 12] if part_held(column) else [])]
        if len(set(cells)) > 1 and (cells == years or any(_follows(cells, part.tolist()) for part in parts)):
            found.append(column.name)
    return found


def _follows(cells: list[Cell], part: list[int]) -> bool:
    by_part = dict(zip(part, cells, strict=True))
    return all(by_part[each] == cell for each, cell in zip(part, cells, strict=True))


def _has(table: Table, name: str) -> bool:
    return name_key(name) in (name_key(column.name) for column in table.columns)


def _take(column: Column, rows: Ints) -> Column:
    return column if len(rows) == len(column.values) else replace(column, values=[column.values[row] for row in rows])


def _only(column: Column, rows: Ints) -> Column:
    """With the other rows blank, so that rows which a filter leaves out have no say in how it is read."""
    if len(rows) == len(column.values):
        return column
    kept = set(rows.tolist())
    return replace(column, values=[cell if row in kept else None for row, cell in enumerate(column.values)])


def _without(rows: Ints, others: Ints) -> Ints:
    return rows.compress(~np.isin(rows, others))


def _present(column: Column, rows: Ints) -> Ints:
    if None not in column.values:
        return rows
    return rows.compress(np.array([cell is not None for cell in column.values], dtype=bool)[rows])


def _without_exact_repeats(
    table: Table, time: Column, group: Column | None, rows: Ints, warnings: list[Notice]
) -> Ints:
    timed = _present(time, rows)
    if not len(_repeats([time, group], timed)) or not len(repeats := _repeats(list(table.columns), timed)):
        return rows
    message = f"Rows that repeat an earlier one in every cell count once: {listing((repeats + 1).tolist())}."
    warnings.append(Notice("repeated_rows", message))
    return _without(rows, repeats)


def _on_the_calendar(time: Column, rows: Ints, targeted: Ints, warnings: list[Notice]) -> Ints:
    if time.type != "date" or not len(timed := _present(time, targeted)):
        return rows
    days = np.array(_take(time, timed).values, dtype="M8[D]")
    if (start := latest_interval_start(days)) is not None:
        message = f"{time.name!r} changes its interval at {start}. The rows before that are left out."
        warnings.append(Notice("mixed_intervals", message))
        rows, timed, days = _without(rows, timed[days < start]), timed[days >= start], days[days >= start]
    if len(odd := timed[on_rare_weekdays(days)]):
        message = f"Left out, as the table seldom has a row for their weekday: row {listing((odd + 1).tolist())}."
        warnings.append(Notice("rare_weekdays", message))
    return _without(rows, odd)


def _repeats(keys: Sequence[Column | None], rows: Ints) -> Ints:
    """The rows whose keys an earlier row already has."""
    codes = np.zeros(len(rows), dtype=np.int64)
    for column in filter(None, keys):
        cells, numbers = _take(column, rows).values, dict[Cell, int]()
        same = {cell: label_key(cell) if isinstance(cell, str) else cell for cell in set(cells)}
        number = {cell: numbers.setdefault(key, len(numbers)) for cell, key in same.items()}
        if codes.max(initial=0) >= 2**31:
            codes = np.unique(codes, return_inverse=True)[1]
        codes = codes * len(numbers) + np.fromiter(map(number.__getitem__, cells), np.int64, len(cells))
    return np.delete(rows, np.unique(codes, return_index=True)[1]) if 0 in np.diff(np.sort(codes)) else rows[:0]


def _telling_apart(table: Table, keys: list[Column | None], rows: Ints) -> list[str]:
    """The label columns that would split rows with equal keys into series."""
    labels = [
        column
        for column in table.columns
        if column.type in ("text", "integer") and 1 < len(set(_take(column, rows).values)) <= len(rows) / 2
    ][:20]
    if alone := [column.name for column in labels if not len(_repeats([*keys, column], rows))]:
        return alone
    texts = [column for column in labels if column.type == "text" and not any(column is key for key in keys)]
    return [] if len(_repeats([*keys, *texts], rows)) else [column.name for column in texts]


def _refuse_repeated_times(table: Table, time: Column, group: Column | None, rows: Ints) -> None:
    if not len(repeats := _repeats([time, group], rows)):
        return
    where = f" for {group.values[repeats[0]]!r}" if group else ""
    labels = _telling_apart(table, [time, group], rows)
    advice = f"Use {listing(labels)} as `group` or in `filter`" if labels else "Remove the repeats"
    if time.type != "date" and (
        finer := [each.name for each in table.columns if each is not group and part_held(each)]
    ):
        advice = f"Set `time` to the list of {listing([time.name, finer[0]])}"
    raise InputError(
        "repeated_time",
        f"{time.name!r} has {time.values[repeats[0]]} more than once{where}. {advice}, or set `time` to null.",
        rows=repeats + 1,
        columns=[time.name],
    )
