"""Turning a request's cells into numbers, with errors that say where."""

import math
import struct
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from models.errors import InputError, listing
from models.schema import Floats
from models.table import Cell, name_key

LARGEST = 1e100  # squares and sums of anything smaller stay finite


def to_numbers(columns: Sequence[Sequence[Cell]], names: Sequence[str]) -> Floats:
    """Equally long columns, at least one, as a (rows, columns) array."""
    cells: list[Any] = list(chain.from_iterable(columns))
    try:
        numbers = np.frombuffer(struct.pack(f"{len(cells)}d", *cells))
    except struct.error:
        raise _fault(columns, names) from None
    # A few cells are checked sooner without numpy. Neither test passes a NaN.
    in_range = (len(cells) < 50 and math.hypot(*cells) <= LARGEST) or np.abs(numbers).max() <= LARGEST
    if not in_range or bool in set(map(type, cells)):
        raise _fault(columns, names)
    return numbers.reshape(len(columns), -1).T


def label_key(cell: Cell) -> str:
    """What two spellings of one label share: 1, 1.0 and "1" are the same line."""
    return name_key(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell))


def _fault(columns: Sequence[Sequence[Cell]], names: Sequence[str]) -> InputError:
    faults = [
        (row, name, cell)
        for name, column in zip(names, columns, strict=True)
        for row, cell in enumerate(column, 1)
        if not (isinstance(cell, int | float) and not isinstance(cell, bool) and abs(cell) <= LARGEST)
    ]
    row, name, cell = faults[0]
    rows, at_fault = sorted({fault[0] for fault in faults}), dict.fromkeys(fault[1] for fault in faults)
    if cell is None:
        message = (
            f"Row {row} has no value for {listing(name for at, name, cell in faults if at == row and cell is None)}."
        )
        return InputError("missing_value", message, rows=rows, columns=at_fault)
    message = f"Row {row} of {name!r} is {cell!r:.40}; it must be a finite number, at most {LARGEST:g} in size."
    return InputError("not_a_number", message, rows=rows, columns=at_fault)
