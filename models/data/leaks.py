"""Drivers that are the target over again. They fit it perfectly, and are never known before it is."""

import numpy as np

from models.core.schema import Floats

MOST_ROWS = 500  # evenly spaced
MIN_ROWS = 5
CLOSENESS = 0.02  # of the target's spread: rounding coarser than this could hide a real driver
DIGITS = 12


def copies_of_target(target: Floats, drivers: dict[str, Floats]) -> list[str]:
    """Those that are a multiple of it, to within their rounding: thousands, kilometres, a fixed fare's revenue."""
    return [name for name, values in drivers.items() if _adds_up(target, values[:, None], any_unit=True)]


def parts_of_target(target: Floats, drivers: dict[str, Floats]) -> list[str]:
    """Two or more that sum to it."""
    names = [name for name, values in drivers.items() if np.nanmean(np.abs(values)) < np.abs(target).mean()]
    if len(names) < 2:
        return []
    from scipy.optimize import nnls

    table = _complete_rows(np.column_stack([*(drivers[name] for name in names), target]))
    if len(table) < MIN_ROWS:
        return []
    table /= np.abs(table).max() or 1
    weights = nnls(table[:, :-1], table[:, -1], maxiter=100 * len(names))[0]
    parts = [name for name, weight in zip(names, weights, strict=True) if weight > 0.5]
    return parts if len(parts) > 1 and _adds_up(target, np.column_stack([drivers[name] for name in parts])) else []


def _complete_rows(table: Floats) -> Floats:
    table = table[~np.isnan(table).any(axis=1)]
    return table[:: len(table) // MOST_ROWS + 1]


def _adds_up(target: Floats, parts: Floats, *, any_unit: bool = False) -> bool:
    table = _complete_rows(np.column_stack([parts, target]))
    target, total = table[:, -1], table[:, :-1].sum(axis=1)
    if len(table) < MIN_ROWS or not total.any():
        return False
    unit = float(target @ total / (total @ total)) if any_unit else 1.0
    miss = np.abs(target - unit * total).max()
    if miss > CLOSENESS * target.std() or unit <= 0:
        return False
    return bool(miss <= _last_digit(target) + unit * sum(map(_last_digit, table.T[:-1])))


def _last_digit(values: Floats) -> float:
    """The worth of the finest digit that any of the values has."""
    largest = np.abs(values).max()
    if not largest:
        return 0.0
    digits = 10.0 ** (np.floor(np.log10(largest)) - np.arange(DIGITS))
    multiples = values[:, None] / digits
    is_whole = (np.abs(multiples - multiples.round()) < 1e-3).all(axis=0)
    return float(digits[is_whole.argmax() if is_whole.any() else -1])
