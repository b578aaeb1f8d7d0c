"""A first look at a file: what its top lines hold, and which columns are of values."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from app.tables.cells import PERIODS, VALUES, Kind, kind_of
from app.tables.limits import MAX_SPARE_ROWS, check_size
from app.tables.text import Grid, Raw, tidy

_SAMPLE_ROWS = 60  # with figures in them
_SHORTEST_SENTENCE = 4  # words


@dataclass(frozen=True)
class Line:
    index: int
    cells: list[Raw]

    @cached_property
    def kinds(self) -> dict[int, Kind]:
        """By column, for the cells that hold something."""
        kinds = {column: kind_of(cell) for column, cell in enumerate(self.cells) if cell != ""}
        return {column: kind for column, kind in kinds.items() if kind != Kind.BLANK}

    def where(self, *kinds: Kind) -> list[int]:
        return [column for column, kind in self.kinds.items() if kind in kinds]


@dataclass(frozen=True)
class Shape:
    """Which columns hold values, as opposed to labels, and which of those hold dates or years."""

    values: frozenset[int]
    dates: frozenset[int]
    periods: frozenset[int]

    @classmethod
    def of(cls, lines: list[Line]) -> "Shape":
        def mostly(wanted: tuple[Kind, ...], rather_than: tuple[Kind, ...]) -> frozenset[int]:
            ayes, noes = (Counter(c for line in lines for c in line.where(*kinds)) for kinds in (wanted, rather_than))
            return frozenset(column for column, count in ayes.items() if count >= noes[column])

        values = mostly(VALUES, (Kind.TEXT,))
        dates = values - mostly((Kind.NUMBER, Kind.YEAR), (Kind.DATE,))
        return cls(values, dates, values & mostly(PERIODS, (Kind.NUMBER,)))

    def fit(self, line: Line) -> tuple[int, int]:
        """How many of the line's cells in value columns are values of the right kind, and how many are not."""
        held = {column: kind for column, kind in line.kinds.items() if column in self.values and kind != Kind.MISSING}
        right = sum(
            kind != Kind.TEXT and (kind == Kind.DATE) == (column in self.dates) for column, kind in held.items()
        )
        return right, len(held) - right

    def is_data(self, line: Line) -> bool:
        right, wrong = self.fit(line)
        return right > wrong


def sample_lines(grid: Grid, start: int) -> list[Line]:
    lines, figured = [], 0
    filled = ((index, row) for index, row in enumerate(islice(grid, start, None), start) if row.count("") < len(row))
    for index, row in islice(filled, MAX_SPARE_ROWS):
        line = Line(index, row)
        check_size(1, len(row) - row.count(""))
        lines += [line] if line.kinds else []
        figured += bool(line.where(*VALUES))
        if figured == _SAMPLE_ROWS:
            break
    return lines


def with_figures(lines: list[Line]) -> list[Line]:
    """The lines that have a value and are about as wide as the table, which titles and notes are not."""
    figured = [line for line in lines if line.where(*VALUES)]
    widths = sorted(len(line.kinds) for line in figured)
    return [line for line in figured if 2 * len(line.kinds) > widths[len(widths) * 3 // 4]]


def is_prose(lines: list[Line]) -> bool:
    """Sentences, with at most a date or a house number among them. A table of labels alone has even rows."""
    figured = [line for line in lines if line.where(*VALUES)]
    in_a_table = any(
        len(above.cells) == len(line.cells) > 1 and len(above.kinds) > 1 and line.where(*VALUES)
        for above, line in pairwise(lines)
    )
    if in_a_table or 2 * len(figured) >= len(lines):
        return False
    texts = [tidy(",".join(map(str, line.cells))) for line in lines]
    is_even = len({len(line.cells) for line in lines}) == 1 < len(lines[0].kinds)
    if is_even and 2 * sum(text.endswith((".", "!", "?", ",")) for text in texts) < len(texts):
        return False
    return any(len(text.split()) >= _SHORTEST_SENTENCE for text in texts)
