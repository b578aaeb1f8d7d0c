"""Telling a table's rows of data from the notes, totals and headings among and below them."""

import re
from dataclasses import dataclass, field
from typing import Literal

from app.tables.cells import PERIODS, Kind, kind_of
from app.tables.layout import Layout, has_run_of_years
from app.tables.lines import Line
from app.tables.options import SkippedRows
from app.tables.text import Grid, Raw, tidy
from models.core.errors import Notice, listing

Reason = Literal["title", "header", "note", "total", "other_table"]

_MOST_RUNS = 50
_TOTAL = re.compile(
    r"(?:(?:grand|sub)[- ]?)?(?:totals?|totaal|totale|sum|summe|gesamt|insgesamt"
    r"|average|mean|合计|总计|小计|合計|平均):?",
    re.IGNORECASE,
)


@dataclass
class Body:
    indices: list[int] = field(default_factory=list)
    skipped: dict[int, Reason] = field(default_factory=dict)
    headings: dict[int, str] = field(default_factory=dict)
    """The lone labels among the data, by the position of the row that follows each."""

    def skipped_runs(self) -> list[SkippedRows]:
        runs: list[SkippedRows] = []
        for index, reason in sorted(self.skipped.items()):
            if runs and (runs[-1].last, runs[-1].reason) == (index, reason):
                runs[-1] = SkippedRows(first=runs[-1].first, last=index + 1, reason=reason)
            elif len(runs) < _MOST_RUNS:
                runs.append(SkippedRows(first=index + 1, last=index + 1, reason=reason))
        return runs

    def warnings(self, grid: Grid, layout: Layout) -> list[Notice]:
        """About the skipped rows that a user may have meant as data."""
        found = []
        if other := [index + 1 for index, reason in self.skipped.items() if reason == "other_table"]:
            message = f"Another table seems to start in row {other[0]}, and was not read. Set `header_row` to read it."
            found.append(Notice("other_table", message))
        doubtful = [
            index + 1
            for index, reason in sorted(self.skipped.items())
            if reason == "total"
            or (reason == "header" and grid[index] != grid[layout.header.start])
            or (reason == "note" and layout.shape.fit(Line(index, grid[index]))[0])
        ]
        if doubtful:
            found.append(Notice("rows_left_out", f"Left out as totals, units or notes: row {listing(doubtful)}."))
        return found


def find_body(grid: Grid, layout: Layout) -> Body:
    body, values = Body(), sorted(layout.shape.values)
    filled = [index for index, row in enumerate(grid) if row.count("") < len(row)]
    body.skipped = {index: "title" for index in filled if index < layout.header.start}
    body.skipped |= {index: "header" for index in filled if index in layout.facts}
    filled = [index for index in filled if index >= max(layout.header.stop, layout.facts.stop)]
    end = _footer_start(grid, filled, layout)
    body.skipped |= {index: "note" for index in filled[end:] if Line(index, grid[index]).kinds}
    probes = sorted({*values[:1], *values[-1:], *layout.shape.periods}) if not layout.periods_across else values[-1:]

    for at, index in enumerate(filled[:end]):
        row = grid[index]
        # Nearly every row is plainly data, and only the others are worth a look at each cell.
        if (
            probes
            and len(row) > probes[-1]
            and all(_starts_as_number(row[column]) for column in probes)
            and row != grid[layout.header.start]
            and not (layout.periods_across and kind_of(row[probes[-1]]) in PERIODS)
            and at < end - 1
        ):
            body.indices.append(index)
            continue
        line = Line(index, row)
        if not line.kinds:
            continue
        follows_data = body.indices[-1:] == [index - 1]
        reason = _why_not_data(line, layout, started=bool(body.indices), follows_data=follows_data, last=at == end - 1)
        if reason is None:
            body.indices.append(index)
        elif reason == "other_table":
            body.skipped |= dict.fromkeys(filled[at:end], reason)
            break
        else:
            body.skipped[index] = reason
            if reason == "note" and len(line.kinds) == 1:
                body.headings[len(body.indices)] = tidy(row[min(line.kinds)])
    return body


def _starts_as_number(cell: Raw) -> bool:
    return not isinstance(cell, str) or cell[:2].lstrip("-")[:1].isdigit()


def _footer_start(grid: Grid, filled: list[int], layout: Layout) -> int:
    """After the last sound row of data, and any rows that run on from it and are only short of values."""
    shape = layout.shape
    if not shape.values:
        return len(filled)

    def is_sound(index: int) -> bool:
        line = Line(index, grid[index])
        return shape.is_data(line) and (len(line.kinds) > 1 or len(shape.values) == 1 or bool(line.where(*PERIODS)))

    end = next((at + 1 for at in reversed(range(len(filled))) if is_sound(filled[at])), 0)
    while end < len(filled) and (not end or filled[end] == filled[end - 1] + 1):
        line = Line(filled[end], grid[filled[end]])
        right, wrong = shape.fit(line)
        above = grid[filled[max(0, end - 1)]]
        keyed = layout.periods_across or all(
            line.kinds.get(column) in PERIODS
            or _digits_alike(line.cells[column : column + 1], above[column : column + 1])
            for column in shape.periods
        )
        if not (keyed and (right or not wrong) and 2 * len(line.kinds) > min(len(layout.names), 4)):
            break
        end += 1
    return end


def _digits_alike(one: list[Raw], other: list[Raw]) -> bool:
    """Week 2022-13 is no month, but it is written like the row above."""
    first, second = (re.sub(r"\d", "0", "".join(map(tidy, cells))) for cells in (one, other))
    return "0" in first and first == second


def _why_not_data(line: Line, layout: Layout, *, started: bool, follows_data: bool, last: bool) -> Reason | None:
    shape = layout.shape
    cells = [tidy(cell) for cell in line.cells]
    if list(filter(None, cells)) == list(filter(None, layout.names)):
        return "header"
    if not shape.values:
        return None
    right, wrong = shape.fit(line)
    if (
        layout.periods_across
        and len(line.where(*PERIODS)) == right > 1
        and (cells[0] == layout.names[0] or has_run_of_years(line))
    ):
        return "other_table"
    if not started and len(line.where(Kind.MISSING)) == len(line.kinds) > 1:  # a rule, or units such as (m)
        return "header"
    if not layout.periods_across and any(_TOTAL.fullmatch(cells[column]) for column in line.where(Kind.TEXT)[:2]):
        undated = [column for column in shape.periods if line.kinds.get(column) not in PERIODS]
        if undated or (last and not shape.periods and _TOTAL.fullmatch(cells[min(line.kinds)])):
            return "total"
    if right:
        return None
    if not started and (wrong > 1 or (wrong and 0 not in line.kinds and shape.periods.isdisjoint(line.kinds))):
        return "header"
    if wrong > 1 and 2 * wrong > len(shape.values) and not follows_data:
        return "other_table"
    is_lone_text = len(line.kinds) == 1 and line.where(Kind.TEXT) and sum(map(bool, layout.names)) > 1
    return "note" if is_lone_text else None
