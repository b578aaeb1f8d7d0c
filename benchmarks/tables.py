"""Synthetic tables of any size, for timing only."""

from functools import partial

import numpy as np

Columns = dict[str, list]


def series_table(*, groups: int, length: int, drivers: int, seed: int = 0) -> Columns:
    """Drivers grow at random, and the target follows the first three, with a trend and noise of its own."""
    chance = np.random.default_rng(seed)
    pace = min(1, 30 / length)  # a long series moves as far in all as one of thirty years
    growth = chance.normal(0.03 * pace, 0.03 * pace**0.5, (groups, length, drivers))
    change = 0.3 * growth[..., :3].sum(axis=-1) + chance.normal(0.01 * pace, 0.015 * pace**0.5, (groups, length))
    levels = chance.uniform(100, 10_000, (groups, 1, drivers + 1)) * np.exp(np.dstack([growth, change]).cumsum(axis=1))
    keys = {"group": np.repeat([f"series {number}" for number in range(groups)], length).tolist()} if groups > 1 else {}
    keys["time"] = np.tile(np.arange(length) + (2025 - length if length <= 200 else 1), groups).tolist()
    return keys | _named(levels.reshape(groups * length, -1))


def seasonal_table(*, groups: int, years: int, unit: str, seed: int = 0) -> Columns:
    """Months ("M") or days ("D"): a drifting level, a yearly cycle, quiet weekends and noise."""
    chance = np.random.default_rng(seed)
    days = np.arange(np.datetime64(str(2025 - years)), np.datetime64("2025"), dtype=f"M8[{unit}]").astype("M8[D]")
    shape, year = (groups, len(days)), days.astype(float) / 365.25
    level = chance.normal(0.02 * years / len(days), 0.04 * (years / len(days)) ** 0.5, shape).cumsum(axis=1)
    cycle = chance.uniform(0.05, 0.2, (groups, 1)) * np.sin(2 * np.pi * (year + chance.random((groups, 1))))
    weekend = -0.4 * ~np.is_busday(days) * (unit == "D")
    values = chance.uniform(1e3, 1e5, (groups, 1)) * np.exp(level + cycle + weekend + chance.normal(0, 0.03, shape))
    return {
        "group": np.repeat([f"series {number}" for number in range(groups)], len(days)).tolist(),
        "time": np.tile(days.astype(str), groups).tolist(),
        "target": values.round().ravel().tolist(),
    }


def table_without_time(*, rows: int, drivers: int, seed: int = 0) -> Columns:
    chance = np.random.default_rng(seed)
    values = chance.uniform(1, 10, (rows, drivers))
    target = 20 + values[:, 0] * np.sqrt(values[:, 1]) + 3 * np.sin(values[:, 2]) + chance.normal(0, 0.5, rows)
    return _named(np.column_stack([values, target]))


LARGE_TABLES = {
    "one long series": partial(series_table, groups=1, length=100_000, drivers=5),
    "1,000 groups": partial(series_table, groups=1000, length=100, drivers=5),
    "1,000 monthly series": partial(seasonal_table, groups=1000, years=10, unit="M"),
    "500 daily stations": partial(seasonal_table, groups=500, years=2, unit="D"),
    "no time": partial(table_without_time, rows=100_000, drivers=5),
    "100 drivers": partial(series_table, groups=30, length=30, drivers=100),
}


def spec_for(table: Columns) -> dict:
    return {"target": "target", "seed": 1} | {key: key if key in table else None for key in ("time", "group")}


def rows_ahead(table: Columns, count: int, steps: int = 1) -> list[dict]:
    """Rows to predict: the table's last drivers, or each series' in turn, so many steps after its end."""
    times = table.get("time")
    ends = [row for row, time in enumerate(times) if time == times[-1]] if times else range(len(table["target"]))
    later = {"time": _after(times, steps)} if times else {}
    names = [name for name in table if name != "target"]
    return [{name: table[name][ends[number % len(ends)]] for name in names} | later for number in range(count)]


def _after(times: list, steps: int) -> int | str:
    if isinstance(times[-1], int):
        return times[-1] + steps
    unit = "M" if times[-1].endswith("-01") and times[-2].endswith("-01") else "D"
    return str((np.datetime64(times[-1], unit) + steps).astype("M8[D]"))


def _named(values: np.ndarray) -> Columns:
    names = [*(f"driver_{number}" for number in range(1, values.shape[1])), "target"]
    return dict(zip(names, values.round(2).T.tolist(), strict=True))
