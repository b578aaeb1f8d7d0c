"""Tables that stand beside each other on one sheet, each with times of its own."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from app.tables.cells import PERIODS, VALUES
from app.tables.limits import check_size
from app.tables.lines import sample_lines
from app.tables.names import distinct_names
from app.tables.text import Grid
from models.core.errors import Notice
from models.core.table import Table
from models.data.time_column import find_time

_FIRST_VALUES = 3  # other things may stand below a short table, so only its top shows what a column holds


def find_blocks(grid: Grid) -> list[slice]:
    """Runs of columns that may each be a table: a later one has times, and follows a blank column or ends sooner."""
    lines = [line for line in sample_lines(grid, 0) if len(line.where(*VALUES)) > 1]
    filled = sorted({column for line in lines for column in line.kinds})

    def holds_times(column: int) -> bool:
        kinds = [line.kinds[column] for line in lines if line.kinds.get(column) in VALUES][:_FIRST_VALUES]
        return len(kinds) > 1 and all(kind in PERIODS for kind in kinds)

    def last_row(column: int) -> int:
        return next(at for at in reversed(range(len(grid))) if column < len(grid[at]) and grid[at][column] != "")

    times = list(filter(holds_times, filled))
    after_blanks = [column for before, column in pairwise(filled) if column > before + 1]
    cuts = []
    for before, time in pairwise(times):
        if between := [column for column in after_blanks if before < column <= time]:
            cuts.append(between[-1])
        elif time > before + 1 and time + 1 in filled and last_row(before + 1) != last_row(time) == last_row(time + 1):
            cuts.append(time)
    return [slice(start, stop) for start, stop in pairwise([0, *cuts, None])]


def are_separate(tables: Sequence[Table]) -> bool:
    """Blocks that repeat one time column row for row are one table."""
    times = [find_time(table) for table in tables]
    if not all(
        time and any(each.is_numeric and each is not time for each in table.columns)
        for table, time in zip(tables, times, strict=True)
    ):
        return False
    return len({tuple(time.values) for time in times if time}) > 1


def one_below_another(tables: Sequence[Table], warnings: list[Notice]) -> Table:
    """Each keeps its own columns, which are blank in the others' rows, so that no row mixes two tables."""
    starts = [0, *accumulate(table.n_rows for table in tables)]
    check_size(starts[-1], sum(len(table.columns) for table in tables))
    columns = [
        replace(column, values=[*[None] * start, *column.values, *[None] * (starts[-1] - stop)])
        for table, (start, stop) in zip(tables, pairwise(starts), strict=True)
        for column in table.columns
    ]
    names = distinct_names([column.name for column in columns], warnings)
    message = (
        f"{len(tables)} tables stand side by side. Each is kept in rows of its own, and a model uses those of its "
        f"target. Set `table`, from 1 to {len(tables)}, to read one alone."
    )
    warnings.append(Notice("separate_tables", message))
    return Table(tuple(replace(column, name=name) for column, name in zip(columns, names, strict=True)))
