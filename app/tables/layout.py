"""Finding the header and the first row of data among a file's titles, and naming the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, takewhile

from app.tables.cells import PERIODS, VALUES, Kind
from app.tables.lines import Line, Shape, is_prose, sample_lines, with_figures
from app.tables.options import ReadingOptions
from app.tables.text import Grid, bare, tidy
from models.core.errors import InputError
from models.data.dates import parse_year
from models.data.time_column import is_time_name, is_year_name

MONTH_NUMBERS = [str(month) for month in range(1, 13)]
_FEWEST_SURE_PERIODS = 3
_FACT = re.compile(r"\b(units?|series|frequency|type|source|description|release|cdid|notes|einheit)\b", re.IGNORECASE)
_UNIT = re.compile(
    r"%|= ?100|^(in |per |\(|1[ ,.]?000|number|anzahl|mi[lo]|thousand|tsd|index|EUR|USD|GBP|km)", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    header: range
    """Empty in a file without one."""
    names: list[str]
    shape: Shape
    periods_across: bool
    facts: range = range(0)
    """The rows under the header that describe each series."""


def find_layout(grid: Grid, options: ReadingOptions) -> Layout:
    lines = sample_lines(grid, 0 if options.header_row is None else max(0, options.header_row - 1))
    if not lines:
        raise InputError(
            "empty_table", "The file has no rows" + (" from `header_row` on." if options.header_row else ".")
        )
    if options.header_row is None and is_prose(lines):
        raise InputError("no_figures", "The file holds no table of figures: it reads like a letter or a note.")
    if options.header_rows == 1 and (sheet := _find_fact_sheet(lines, options.header_row)):
        return sheet
    shape = Shape.of(with_figures(lines[bool(options.header_row) :]))
    if options.header_row is None:
        line = _find_header(lines, shape)
        header = range(line.index, line.index + 1)
    else:
        header = (
            range(options.header_row - 1, options.header_row - 1 + options.header_rows)
            if options.header_row
            else range(0)
        )
    names = _join_names(grid[header.start : header.stop])
    below = [line for line in lines if line.index >= header.stop]
    if names and not names[0] and below and below[0].kinds.get(0) == Kind.TEXT and shape.fit(below[0])[1] > 1:
        names[0] = tidy(below[0].cells[0])  # the row of units names the margin
    across = _names_periods(Line(header.start, list(names)), below)
    return Layout(
        header, names, Shape.of(with_figures(below)), across and len(Line(0, list(names)).where(*PERIODS)) > 1
    )


def has_run_of_years(line: Line) -> bool:
    years = [parse_year(bare(tidy(line.cells[column]))) or 0 for column in line.where(*PERIODS)]
    return len(years) >= _FEWEST_SURE_PERIODS and {after - before for before, after in pairwise(years)} in ({1}, {-1})


def _names_periods(line: Line, below: list[Line]) -> bool:
    """Whether the line's years or dates name the columns, rather than being data like the cells beneath."""
    columns = line.where(*PERIODS)
    if not columns or any(column > columns[0] for column in line.where(Kind.NUMBER)):
        return False
    if has_run_of_years(line):
        return True
    beneath = Counter(other.kinds.get(column) for other in below[:10] for column in columns)
    other_values = [column for column in line.where(Kind.NUMBER) if column < columns[0]]
    return not other_values and beneath[Kind.NUMBER] >= max(1, sum(beneath[kind] for kind in PERIODS))


def _heads(names: Line, line: Line) -> bool:
    """Whether `names` has a name of its own for each of the line's cells, bar the labels in the margin."""
    margin = takewhile(lambda column: column < min(names.kinds) and line.kinds[column] != Kind.NUMBER, line.kinds)
    unnamed = {min(line.kinds), *margin}
    columns = [column for column in line.kinds if column in names.kinds or column not in unnamed]
    found = {tidy(names.cells[column]).casefold() for column in columns if column in names.kinds}
    return len(found) == len(columns) > 0


def _is_units(line: Line, above: Line, below: list[Line]) -> bool:
    """A row under a whole header that could not replace it, as its cells are units, repeat or are fewer."""
    is_whole = line.index == above.index + 1 and bool(below) and _heads(above, below[0])
    names_units = line.kinds.keys() == above.kinds.keys() and 0 not in line.kinds
    names_units = names_units and all(_UNIT.search(tidy(line.cells[column])) for column in line.kinds)
    return is_whole and (names_units or len(line.kinds) < len(above.kinds) or not _heads(line, below[0]))


def _find_header(lines: list[Line], shape: Shape) -> Line:
    if not shape.values:
        widest = max(len(line.kinds) for line in lines)
        return next(line for line in lines if len(line.kinds) == widest)

    top = next(line for line in lines if line.where(*VALUES))
    figures = top.where(*VALUES)
    if [tidy(top.cells[at]) for at in figures] == MONTH_NUMBERS and is_year_name(tidy(top.cells[figures[0] - 1])):
        return top

    # Each candidate is a line of names, with the data that follows it before the next such line.
    candidates: list[tuple[int, list[Line]]] = []
    for at, line in enumerate(lines):
        words = [*line.where(Kind.TEXT), *(at for at in line.where(Kind.MISSING) if tidy(line.cells[at]).isalpha())]
        named = shape.values.intersection(words)
        started = bool(candidates and candidates[-1][1])
        is_wide = 2 * len(line.kinds) >= len(shape.values) and (len(line.kinds) > 1 or len(shape.values) == 1)
        above = lines[candidates[-1][0]] if candidates and not started else None
        # Right under a whole header, 1950 and 2010 are values.
        headed = above is not None and line.index - above.index <= 2 and _heads(above, line)
        if not started and is_wide and not headed and _names_periods(line, lines[at + 1 :]):
            candidates.append((at, []))
        elif shape.is_data(line) or (candidates and shape.fit(line)[0] and line.index == lines[at - 1].index + 1):
            if candidates:
                candidates[-1][1].append(line)
        elif above and _is_units(line, above, lines[at + 1 : at + 2]):
            continue
        elif named and _could_be_names(line, lines[at + 1 : at + 2]):
            candidates.append((at, []))
    longest = max((len(data) for _, data in candidates), default=0)
    # One or two lines of data before a long table are its preamble, such as `Year:, 2020`.
    found = next((at for at, data in candidates if len(data) > 2 or (data and 2 * len(data) >= longest)), None)
    if found is None or sum(map(shape.is_data, lines[:found])) > max(2, longest):
        raise InputError(
            "no_header",
            "No row of column names stands above the data. Add one, or set `header_row` (0 if there is none).",
        )
    _refuse_several_rows(lines, found, shape)
    return lines[found]


def _find_fact_sheet(lines: list[Line], header_row: int | None) -> Layout | None:
    """Time series as the ABS and the ONS publish them: their titles, lines of facts about each, and then the times."""
    start = next((at for at, line in enumerate(lines) if line.kinds.get(0) in PERIODS and len(line.kinds) > 1), 0)
    data = Shape.of(with_figures(lines[start:]))
    series = data.values - {0}
    for at, titles in enumerate(lines[: 1 if header_row else start]):
        names = {tidy(titles.cells[column]) for column in series if titles.kinds.get(column) == Kind.TEXT}
        margins = [tidy(line.cells[0]) for line in lines[at + 1 : start]]
        is_titled = series and len(names) == len(series) and tidy(titles.cells[0]).casefold() != "source"
        if is_titled and all(margins) and sum(bool(_FACT.search(margin)) for margin in margins) > 1:
            if not _FACT.search(margins[-1]) and (is_time_name(margins[-1]) or _heads(lines[start - 1], lines[start])):
                return None  # an export's details, above an ordinary header
            header = range(titles.index, titles.index + 1)
            return Layout(header, _join_names([titles.cells]), data, False, range(header.stop, lines[start].index))
    return None


def _could_be_names(line: Line, following: list[Line]) -> bool:
    """A lone cell is a title or a heading, unless the table is that narrow or it is over a later column."""
    if len(line.kinds) > 1:
        return bool(line.where(Kind.TEXT)) or all(str(cell).strip().isalpha() for cell in line.cells if cell)
    width = max((len(other.kinds) for other in following), default=1)
    return width == 1 or min(line.kinds) > min(following[0].kinds)


def _refuse_several_rows(lines: list[Line], at: int, shape: Shape) -> None:
    def is_part_of_header(line: Line) -> bool:
        is_preamble = len(line.kinds) <= 2 and tidy(line.cells[min(line.kinds)]).endswith((":", "\uff1a"))
        return not is_preamble and any(column in shape.values and column > 0 for column in line.kinds)

    first = at
    while first and lines[first - 1].index == lines[first].index - 1 and is_part_of_header(lines[first - 1]):
        first -= 1
    if first == at:
        return
    line, above = lines[at], lines[at - 1]
    names = [tidy(line.cells[column]).casefold() for column in shape.values if column in line.kinds]
    is_whole = len(set(names)) == len(shape.values)
    if is_whole and (len(above.kinds) < len(line.kinds) or line.where(*PERIODS)):
        return
    # A line that starts at the margin and is nearly empty is a title, however far its last cell reaches.
    while first < at - 1 and 0 in lines[first].kinds and 2 * len(lines[first].kinds) < len(shape.values):
        first += 1
    top, count = lines[first].index + 1, at - first + 1
    raise InputError(
        "header_on_several_rows",
        f"The header seems to be on several rows, {top} to {line.index + 1}. Set `header_row={top}` and "
        f"`header_rows={count}` to join them, or `header_row` alone to take the names from one.",
        rows=range(top, top + count),
    )


def _join_names(rows: Grid) -> list[str]:
    """A name in the top one of several rows spans the blank cells to its right."""
    width = max(map(len, rows), default=0)
    parts = [[tidy(cell) for cell in row] + [""] * (width - len(row)) for row in rows]
    for column in range(2, width) if len(parts) > 1 else ():
        if not parts[0][column] and any(row[column] for row in parts):
            parts[0][column] = parts[0][column - 1]
    return [" ".join(dict.fromkeys(filter(None, cells))) for cells in zip(*parts, strict=True)]
