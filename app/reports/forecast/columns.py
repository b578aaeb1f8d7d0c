"""A forecast's rows as columns, for a CSV file or a sheet."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from models.core.table import Cell
from models.serving.outlook import ScenarioForecasts

Columns = dict[str, list[Cell]]
Rows = Mapping[str, Sequence[Any]]
"""By scenario."""


def fields_of(scenarios: Rows) -> Columns:
    """`scenario`, `time`, `value`, `lower` and `upper`, with `group`, `actual` and `per_1000` where any row has one."""
    rows = list(chain.from_iterable(scenarios.values()))
    unused = {name for name in ("group", "actual", "per_1000") if all(getattr(row, name, None) is None for row in rows)}
    names = [name for name in ("time", "group", "value", "lower", "upper", "actual", "per_1000") if name not in unused]
    columns: Columns = {"scenario": [name for name, path in scenarios.items() for _ in path]}
    return columns | {name: [getattr(row, name, None) for row in rows] for name in names}


def entries_of(scenarios: Rows, field: str) -> Columns:
    """A column for each name in the rows' `drivers`, `driver_sources` or `contributions`."""
    entries = [getattr(row, field, None) or {} for path in scenarios.values() for row in path]
    return {name: [entry.get(name) for entry in entries] for name in dict.fromkeys(chain.from_iterable(entries))}


def as_one_table(forecast: ScenarioForecasts) -> Columns:
    """Drivers get a prefix, since one may well be called `value` or `time`.

    Totals and differences follow the forecast's own rows, and the column `part` then tells the three apart.
    """
    parts = {"forecast": forecast.scenarios, "total": forecast.totals, "difference": forecast.differences}
    tables = {part: _flattened(scenarios) for part, scenarios in parts.items() if scenarios}
    if len(tables) > 1:
        tables = {part: table | {"part": [part] * len(table["value"])} for part, table in tables.items()}
    columns: Columns = {name: [] for table in tables.values() for name in table}
    for table in tables.values():
        for name, cells in columns.items():
            cells += table.get(name) or [None] * len(table["value"])
    return columns


def _flattened(scenarios: Rows) -> Columns:
    columns = fields_of(scenarios)
    for prefix, field in (("driver", "drivers"), ("source", "driver_sources"), ("contribution", "contributions")):
        columns |= {f"{prefix}:{name}": cells for name, cells in entries_of(scenarios, field).items()}
    return columns
