"""Turning a request's cells into numbers, with errors that say where."""

import math
import struct
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from models.core.errors import InputError, listing
from models.core.schema import Floats
from models.core.table import Cell, name_key

LARGEST = 1e100  # squares and sums of anything smaller stay finite
FEW_CELLS = 300


def to_numbers(columns: Sequence[Sequence[Cell]], names: Sequence[str]) -> Floats:
    """Equally long columns, at least one, as a (rows, columns) array."""
    read = _read_few if len(columns) * len(columns[0]) < FEW_CELLS else _read_many
    try:
        numbers = read(columns)
    except struct.error:
        numbers = None
    if numbers is None:
        raise _fault(columns, names)
    return numbers.T


def _read_few(columns: Sequence[Sequence[Cell]]) -> Floats | None:
    """Checked without numpy, whose every call costs more than a few cells do."""
    cells: list[Any] = list(chain.from_iterable(columns))
    numbers = np.ndarray((len(columns), len(columns[0])), float, struct.pack(f"{len(cells)}d", *cells))
    if bool in map(type, cells):
        return None
    return numbers if math.hypot(*cells) <= LARGEST or _are_in_range(numbers) else None


def _read_many(columns: Sequence[Sequence[Cell]]) -> Floats | None:
    numbers = np.empty((len(columns), len(columns[0])))
    pack = struct.Struct(f"{numbers.shape[1]}d").pack
    for values, cells in zip(numbers, columns, strict=True):
        if isinstance(cells, np.ndarray):
            values[:] = cells
            continue
        values[:] = np.frombuffer(pack(*cells))
        # True and False pack as 1 and 0, so only a column that holds those needs its types looked at.
        if ((values == 0) | (values == 1)).any() and bool in set(map(type, cells)):
            return None
    return numbers if _are_in_range(numbers) else None


def _are_in_range(numbers: Floats) -> bool:
    """A NaN is not."""
    return bool(numbers.min() >= -LARGEST and numbers.max() <= LARGEST)


def label_key(cell: Cell) -> str:
    """What two spellings of one label share: 1, 1.0 and "1" are the same line."""
    return name_key(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell))


def label_numbers(name: str, cells: Sequence[Cell], labels: Sequence[str]) -> list[float]:
    """Each cell's place among a text driver's labels."""
    places = {label_key(label): float(place) for place, label in enumerate(labels)}
    numbers = [places.get(label_key(cell), -1.0) if isinstance(cell, str | int | float) else -1.0 for cell in cells]
    if rows := [row for row, number in enumerate(numbers, 1) if number < 0]:
        cell, known = cells[rows[0] - 1], listing(labels, 20)
        if cell is None:
            raise InputError("missing_value", f"Row {rows[0]} has no value for {name!r}.", rows=rows, columns=[name])
        message = f"The model has never seen {cell!r:.80} in {name!r}. It knows {known}."
        raise InputError("unknown_category", message, rows=rows, columns=[name])
    return numbers


def _fault(columns: Sequence[Sequence[Cell]], names: Sequence[str]) -> InputError:
    faults = [
        (row, name, cell)
        for name, column in zip(names, columns, strict=True)
        for row, cell in enumerate(column.tolist() if isinstance(column, np.ndarray) else column, 1)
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
