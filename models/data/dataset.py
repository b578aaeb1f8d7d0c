"""From a table and a spec to the sorted arrays that methods learn from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models.core.errors import InputError, Notice, listing
from models.core.schema import Floats, Ints, Mask
from models.core.table import Cell, Column, Table, name_key
from models.data.bad_rows import rows_of_sums, wild_rows
from models.data.cells import LARGEST, label_key
from models.data.columns import (
    MAX_LABELS,
    WHY_LEFT_OUT,
    choose_drivers,
    driver_column,
    numbers_of,
    numeric_column,
)
from models.data.leaks import copies_of_target, parts_of_target
from models.data.panel import Panel
from models.data.paths import SLACK, DriverProjection
from models.data.roles import role_of
from models.data.shares import ceiling_of_share
from models.data.time_axis import choose_time
from models.data.timeline import Timeline
from models.spec import MAX_DRIVERS, Spec

MIN_ROWS = 5
MIN_FITTED_ROWS = 3
MIN_SERIES_ROWS = 2
IDLE_SHARE = 0.2  # a series with more zeros after its first figure may as well have begun with some


@dataclass(frozen=True)
class Dataset:
    panel: Panel
    """A driver is NaN where the table has a gap. `training` fills gaps from the rows that it is given alone."""
    file_rows: Ints
    target: str
    group: str | None
    constants: dict[str, Cell]
    """Columns with one value throughout, of which the model can have learnt nothing."""
    ceiling: float | None
    """1 or 100, where the table marks the target as a share."""
    column_names: list[str]
    warnings: list[Notice]

    @property
    def timeline(self) -> Timeline | None:
        return self.panel.timeline

    @cached_property
    def complete(self) -> Mask:
        """The rows that can be scored."""
        return np.asarray(~np.isnan(self.panel.drivers).any(axis=1))

    def training(self, rows: Ints | None = None) -> Panel:
        panel = self.panel if rows is None else self.panel.take(rows)
        return panel if self.complete.all() else _fill_gaps(panel, timed=self.timeline is not None)

    def without(self, rows: Mask, notice: Notice) -> "Dataset":
        kept = self.panel.take(~rows)
        return replace(self, panel=kept, file_rows=self.file_rows[~rows], warnings=[*self.warnings, notice])

    def label_of(self, row: int) -> tuple[Cell, Cell]:
        """A row's time and group, as the user wrote them."""
        time = self.timeline.label(self.panel.time[row]) if self.timeline else None
        return time, self.panel.group_labels[self.panel.group[row]]


def before_last(order: Floats | Ints, count: int) -> Mask:
    distinct = np.unique(order)
    before: Mask = order < distinct[max(0, len(distinct) - count)]
    return before


def long_enough(group: Ints, fitted: Mask) -> Mask:
    """The rows of those series that have enough fitted rows to show a change."""
    enough: Mask = np.bincount(group, weights=fitted)[group] >= MIN_SERIES_ROWS
    return enough


def build_dataset(table: Table, spec: Spec) -> Dataset:
    target = numeric_column(table, spec.target, "target")
    column_names = [column.name for column in table.columns]
    axis = choose_time(table, spec, filter_rows(table, spec))
    table, time, filtered, warnings = axis.table, axis.column, axis.rows, axis.warnings
    group = table.column(spec.group) if spec.group else None
    named = (
        None
        if spec.features is None
        else [driver_column(table, name, takes_text=not spec.preset) for name in spec.features]
    )
    keys = [column for column in (target, time, group) if column]
    _refuse_double_use([*keys, *(column for column in named or [] if column is not time)])

    rows = filtered[_present(keys, filtered)]
    if len(rows) < len(filtered):
        lacking = listing((np.setdiff1d(filtered, rows) + 1).tolist())
        warnings.append(Notice("rows_left_out", f"Rows with no target, time or group are left out: {lacking}."))
    codes, labels = _number_groups(group, rows)
    lone = (np.bincount(codes)[codes] < MIN_SERIES_ROWS) & bool(time and group)
    if lone.any():
        warnings.append(short_groups(labels[code] for code in codes[lone]))
    if (usable := np.count_nonzero(~lone)) < MIN_ROWS:
        reasons = " ".join(notice.message for notice in warnings if notice.code in ("rows_left_out", "short_groups"))
        message = f"Training needs at least {MIN_ROWS} rows, and {usable} can be used. {reasons}"
        raise InputError("too_few_rows", message.strip())

    timeline, positions = None, None
    if time:
        timeline, steps = axis.measure(rows, codes, group)
        positions = timeline.start + steps * timeline.step
    others = [column for column in table.columns if not any(column is key for key in keys)]
    needed = [name for recipe in (spec, *spec.candidates) for name in recipe.formula_columns]
    drivers, categories, notices = choose_drivers(
        others if named is None else named,
        rows,
        positions,
        codes,
        named=named is not None,
        needed=needed,
        takes_text=not spec.preset,
    )
    values = numbers_of(target)[rows]
    _refuse_oversize({target.name: values, **drivers})

    if not spec.preset:
        figures = {name: each for name, each in drivers.items() if name not in categories}
        # A fare that is indexed to prices is their multiple too, but they are its cause.
        leaks = [name for name in copies_of_target(values, figures) if role_of(name) in ("other", role_of(target.name))]
        leaks += parts_of_target(values, {name: each for name, each in figures.items() if name not in leaks})
        if named is None and (dropped := [name for name in leaks if name_key(name) not in map(name_key, needed)]):
            drivers = {name: each for name, each in drivers.items() if name not in dropped}
            notices.append(Notice("target_leak", WHY_LEFT_OUT["target_leak"].format(listing(dropped))))

    matrix = np.column_stack([*drivers.values(), np.empty((len(rows), 0))])
    if timeline and positions is not None:
        order = np.lexsort((positions, codes))
        steps = steps[order]
        steps = np.where(np.abs(steps - steps.round()) < SLACK, steps.round(), steps)  # twelfths are not exact
    else:
        # Sorted by content, so that no result depends on the order of the file.
        order = np.lexsort((values, *matrix.T[::-1], codes))
        steps = np.arange(len(rows), dtype=float)
    constants = _constants([column for column in others if column.name not in drivers], rows)
    dataset = Dataset(
        panel=Panel(
            values[order], matrix[order], steps, codes[order], tuple(drivers), timeline, labels, categories, target.name
        ),
        file_rows=rows[order],
        target=target.name,
        group=group.name if group else None,
        constants=constants,
        ceiling=ceiling_of_share(target, values, constants.values()),
        column_names=column_names,
        warnings=[*warnings, *notices, *_gap_notices(drivers, rows, timed=time is not None)],
    )
    return dataset if spec.preset else _from_launch(dataset) if timeline else _without_bad_rows(dataset)


def short_groups(labels: Iterable[Cell]) -> Notice:
    return Notice("short_groups", f"With one row, these have no trend or errors of their own: {listing(labels)}.")


def _from_launch(dataset: Dataset) -> Dataset:
    """Zeros before a series begins say only that it did not exist yet."""
    panel = dataset.panel
    is_zero = panel.target == 0
    running = np.cumsum(~is_zero)
    waiting = running == (running - ~is_zero)[panel.first_rows][panel.series]
    rows_since, zeros_since = (np.bincount(panel.series, each & ~waiting) for each in (True, is_zero))
    waiting &= (zeros_since < IDLE_SHARE * rows_since)[panel.series]
    if not waiting.any() or np.bincount(panel.series, ~waiting).max() < MIN_ROWS:
        return dataset
    launches = [dataset.label_of(int(row) + 1) for row in np.flatnonzero(waiting[:-1] & ~waiting[1:])]
    named = listing((f"{time}" + (f" ({group})" if dataset.group else "") for time, group in launches), quoted=False)
    return dataset.without(waiting, Notice("zeros_before_launch", f"The zeros before {named} are left out."))


def _without_bad_rows(dataset: Dataset) -> Dataset:
    def set_aside(bad: Mask, code: str, why: str) -> Dataset:
        if not bad.any() or len(bad) - bad.sum() < MIN_ROWS:
            return dataset
        rows = (np.sort(dataset.file_rows[bad]) + 1).tolist()
        message = f"{'Row' if len(rows) == 1 else 'Rows'} {listing(rows)}: left out of the fit and the scores, {why}."
        return dataset.without(bad, Notice(code, message))

    dataset = set_aside(rows_of_sums(dataset.panel.target), "row_of_sums", "being the sum of the other rows")
    panel = dataset.training()
    figures = [at for at, name in enumerate(panel.driver_names) if name not in panel.categories]
    labelled = [panel.group, *np.delete(panel.drivers, figures, axis=1).T]
    inputs = [panel.drivers[:, figures], *(each[:, None] == np.unique(each)[1:MAX_LABELS] for each in labelled)]
    why = f"since {dataset.target!r} lies far from what all the other rows suggest. Check for a slip"
    return set_aside(wild_rows(panel.target, np.hstack(inputs)), "wild_rows", why)


def filter_rows(table: Table, spec: Spec) -> Ints:
    kept = np.ones(table.n_rows, dtype=bool)
    for name, wanted in spec.filter.items():
        column = table.column(name)
        keys = {cell: label_key(cell) for cell in dict.fromkeys(column.values) if cell is not None}
        chosen = {label_key(label) for label in (wanted if isinstance(wanted, list) else [wanted])}
        if absent := chosen.difference(keys.values()):
            message = f"No row has {listing(sorted(absent))} in {column.name!r}, which holds {listing(keys)}."
            raise InputError("unknown_label", message, columns=[column.name])
        kept &= [cell is not None and keys[cell] in chosen for cell in column.values]
    return np.flatnonzero(kept)


def _refuse_double_use(columns: list[Column]) -> None:
    names = [column.name for column in columns]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        message = f"Named more than once among target, time, group and features: {listing(twice)}."
        raise InputError("column_used_twice", message, columns=twice)


def _present(columns: list[Column], rows: Ints) -> Mask:
    present: Mask = np.logical_and.reduce([[cell is not None for cell in column.values] for column in columns])
    return present[rows]


def _number_groups(group: Column | None, rows: Ints) -> tuple[Ints, list[Cell]]:
    """Numbers follow the labels' order, not the file's. Labels that differ only in case or padding are one."""
    if group is None:
        return np.zeros(len(rows), dtype=np.intp), [None]
    cells = [group.values[row] for row in rows]
    keys = {cell: label_key(cell) for cell in sorted(set(cells), key=str)}
    labels = dict(sorted(((key, cell) for cell, key in keys.items()), key=lambda pair: pair[0]))
    numbers = {key: number for number, key in enumerate(labels)}
    return np.array([numbers[keys[cell]] for cell in cells], dtype=np.intp), list(labels.values())


def _refuse_oversize(columns: dict[str, Floats]) -> None:
    if len(columns) - 1 > MAX_DRIVERS:
        message = (
            f"The limit is {MAX_DRIVERS} drivers, and the table has {len(columns) - 1}. Choose some in `features`."
        )
        raise InputError("too_many_drivers", message)
    if huge := [name for name, values in columns.items() if np.nanmax(np.abs(values)) > LARGEST]:
        raise InputError("not_a_number", f"{listing(huge)} holds numbers above {LARGEST:g} in size.", columns=huge)


def _constants(columns: list[Column], rows: Ints) -> dict[str, Cell]:
    def is_constant(cells: list[Cell]) -> bool:
        return cells[rows[0]] is not None and all(cells[row] == cells[rows[0]] for row in rows)

    return {column.name: column.values[rows[0]] for column in columns if is_constant(column.values)}


def _gap_notices(drivers: dict[str, Floats], rows: Ints, *, timed: bool) -> list[Notice]:
    gaps = {name: np.isnan(values) for name, values in drivers.items() if np.isnan(values).any()}
    if not gaps:
        return []
    rule = "by a straight line between their neighbours, or by the trend at an end" if timed else "with the median"
    filled = (rows[np.logical_or.reduce(list(gaps.values()))] + 1).tolist()
    message = f"Gaps in {listing(gaps)} are filled {rule}. These rows train but are not scored: {listing(filled)}."
    return [Notice("gaps_filled", message)]


def _fill_gaps(panel: Panel, *, timed: bool) -> Panel:
    drivers = panel.drivers.copy()
    for name, values in zip(panel.driver_names, drivers.T, strict=True):
        gaps = np.isnan(values)
        if name in panel.switches:
            values[gaps] = _fill_switch(panel, values, timed=timed)[gaps]
            continue
        fallback = 0.0 if gaps.all() else np.median(values[~gaps])
        for series in np.unique(panel.series[gaps]) if timed else ():
            rows = slice(panel.first_rows[series], panel.last_rows[series] + 1)
            if (known := ~gaps[rows]).any():
                values[rows] = _fill_series(panel.time[rows], panel.time[rows][known], values[rows][known])
        values[np.isnan(values)] = fallback
    return replace(panel, drivers=drivers)


def _fill_switch(panel: Panel, values: Floats, *, timed: bool) -> Floats:
    """There is nothing between two labels, so a gap takes the value before it, or else the commonest."""
    known = ~np.isnan(values)
    earlier = np.maximum.accumulate(np.where(known | (panel.position == 0), np.arange(len(values)), 0))
    commonest = np.bincount(values[known].astype(np.intp), minlength=1).argmax()
    return np.asarray(np.nan_to_num(values[earlier] if timed else values, nan=float(commonest)))


def _fill_series(time: Floats, known_time: Floats, known: Floats) -> Floats:
    """The ends follow the trend: were the last value held, a forecast would count the missed change a second time."""
    values: Floats = np.interp(time, known_time, known)
    last, group = np.array([len(known) - 1]), np.zeros(len(known), dtype=np.intp)
    for direction in (1, -1):
        series = Panel(known, known[::direction, None], direction * known_time[::direction], group, ())
        if (beyond := direction * time > series.time[-1]).any():
            values[beyond] = DriverProjection().project(series, last, direction * time[None, beyond])[0, :, 0]
    return values
