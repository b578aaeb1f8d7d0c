from collections.abc import Mapping, Sequence

from swarmcast.client import FarePlan, Forecast, Predictions
from swarmcast.client.reply import Reply
from swarmcast.client.schemas import ForecastRow, Prediction, VersionRecord
from swarmcast.terminal.screen import Screen
from swarmcast.terminal.text import figures

Column = tuple[str, Sequence[object]]
Estimates = Sequence[Reply]
"""Rows that have a value, its interval, and perhaps a time and a group."""

SIDE_BY_SIDE = 3
"""More scenarios than this would not fit across a terminal."""


def show_predictions(
    screen: Screen, result: Predictions, *, with_rows: bool = True, beside: Mapping[str, Sequence[object]] | None = None
) -> None:
    """`beside` holds columns of the request that tell its rows apart."""

    def draw() -> None:
        draw_source(screen, result)
        if with_rows:
            keys = key_columns(result.predictions) or [("row", range(1, len(result.value) + 1))]
            screen.table([*keys, *(beside or {}).items(), *value_columns(result.predictions)], left=range(len(keys)))

    answer = result.model_dump(mode="json", exclude=set(Prediction.model_fields))
    screen.result({**answer, "predictions": result.predictions}, draw)
    screen.warn(result.warnings)


def show_forecast(screen: Screen, result: Forecast, *, with_rows: bool = True, with_drivers: bool = False) -> None:
    def draw() -> None:
        draw_source(screen, result)
        if with_rows and not with_drivers and 1 < len(result.scenarios) <= SIDE_BY_SIDE:
            _draw_side_by_side(screen, result)
        elif with_rows:
            for name, rows in result.scenarios.items():
                screen.heading(name)
                keys = key_columns(rows)
                screen.table(
                    [*keys, *value_columns(rows), *_per_1000(rows), *(_drivers(rows) if with_drivers else [])],
                    left=range(len(keys)),
                )
            if with_drivers:
                screen.line("* projected, as the scenario has no plan for it")
        for part in ("totals", "differences") if with_rows else ():
            for name, estimates in (getattr(result, part, None) or {}).items():
                screen.heading(f"{name}: {part}")
                keys = key_columns(estimates)
                screen.table([*keys, *value_columns(estimates)], left=range(len(keys)))
        _draw_contributions(screen, result)

    screen.result(result, draw)
    screen.warn(result.warnings)


def name_of(answer: Predictions | Forecast | FarePlan | VersionRecord) -> str:
    return f"{answer.model_name}@{answer.model_version}" if answer.model_name else answer.model_id


def draw_source(screen: Screen, answer: Predictions | Forecast | FarePlan) -> None:
    screen.line(f"From {name_of(answer)}, with {100 * answer.level:g}% intervals.")


def _draw_side_by_side(screen: Screen, result: Forecast) -> None:
    paths = list(result.scenarios.values())
    keys = key_columns(paths[0])
    cells = [cells for _, cells in value_columns([row for path in paths for row in path])]
    entries = [f"{value} ({lower} to {upper})" for value, lower, upper in zip(*cells, strict=True)]
    steps = len(paths[0])
    columns = [(name, entries[at * steps : (at + 1) * steps]) for at, name in enumerate(result.scenarios)]
    screen.table([*keys, *columns], left=range(len(keys) + len(columns)))


def _draw_contributions(screen: Screen, result: Forecast) -> None:
    """Of each scenario's last row: the total's, or else each series'."""
    ends = {
        name if (group := getattr(row, "group", None)) is None else f"{name}, {group}": row
        for name, rows in (result.totals or result.scenarios).items()
        for row in rows
    }
    parts = [row.contributions for row in ends.values() if row.contributions]
    if not parts:
        return
    names = list(dict.fromkeys(name for each in parts for name in each))
    cells = figures(each.get(name, 0) for each in parts for name in names)
    by_end = [cells[at * len(names) : (at + 1) * len(names)] for at in range(len(ends))]
    screen.heading(f"What makes up the change to {next(iter(ends.values())).time}")
    if len(ends) <= SIDE_BY_SIDE:
        screen.table([("", names), *zip(ends, by_end, strict=True)])
    else:
        screen.table([("", list(ends)), *zip(names, zip(*by_end, strict=True), strict=True)])


def key_columns(rows: Estimates) -> list[Column]:
    columns = [(name, [getattr(row, name, None) for row in rows]) for name in ("group", "time")]
    return [(name, cells) for name, cells in columns if any(cell is not None for cell in cells)]


def value_columns(rows: Estimates) -> list[Column]:
    names = ("value", "lower", "upper")
    shown = figures(getattr(row, name) for row in rows for name in names)
    return [(name, shown[position :: len(names)]) for position, name in enumerate(names)]


def _per_1000(rows: Sequence[ForecastRow]) -> list[Column]:
    return [("per 1,000", figures(row.per_1000 for row in rows))] if rows and rows[0].per_1000 is not None else []


def _driver_cells(cells: list[float | str]) -> list[str]:
    numbers = [cell for cell in cells if not isinstance(cell, str)]
    return figures(numbers) if numbers else list(map(str, cells))


def _drivers(rows: Sequence[ForecastRow]) -> list[Column]:
    return [
        (
            f"{name}{'*' if any(row.driver_sources[name] == 'projected' for row in rows) else ''}",
            _driver_cells([row.drivers[name] for row in rows]),
        )
        for name in (rows[0].drivers if rows else ())
    ]
