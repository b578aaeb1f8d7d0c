"""Which series each part of a driver's plan is for."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.core.errors import InputError, listing
from models.core.schema import Floats, Ints
from models.serving.bottom_up import differing_drivers, in_proportion
from models.serving.future import Future
from models.serving.outlook import DriverPlan
from models.serving.prediction import Predictor


def split_plan(predictor: Predictor, future: Future, name: str, plan: DriverPlan) -> list[tuple[Ints, DriverPlan]]:
    """Plans that are not by group, each with the future's series that follow it."""
    field = "values" if plan.values is not None else "growth_pct"
    given = getattr(plan, field)
    if not isinstance(given, dict) or not _is_by_group(predictor, future, given):
        if plan.values is None or name in predictor.history.switches:
            return [(np.arange(len(future.group)), plan)]
        _refuse_one_path(predictor, future, name)
        return [(np.flatnonzero(future.shown), plan)]
    if predictor.card.group is None:
        raise InputError("unknown_group", f"The plan for {name!r} is by group, and this model has no groups.")
    numbers = predictor.groups.numbers(list(given), must_be_known=True).tolist()
    if len(set(numbers)) < len(numbers):
        raise InputError("bad_plan", f"The plan for {name!r} gives one group twice, in two spellings.", columns=[name])
    place = {number: series for series, number in enumerate(future.group.tolist())}
    parts = [[part] if field == "values" and not isinstance(part, dict | list) else part for part in given.values()]
    return [
        (np.array([place[number]]), plan.model_copy(update={field: part}))
        for number, part in zip(numbers, parts, strict=True)
        if number in place
    ]


def keep_sums_in_step(predictor: Predictor, future: Future, drivers: Floats, sources: NDArray[Any]) -> None:
    """Parts with no plan follow their sum's, in proportion. A sum with no plan shows its parts' drivers."""
    history, place = predictor.history, np.zeros(len(predictor.model.group_labels), dtype=np.intp)
    place[future.group] = np.arange(len(future.group))

    def copied(source: int, to: int, column: int, values: Floats) -> Floats:
        return np.asarray(np.interp(future.time[to], future.time[source], values[:, column]))

    for group, part_groups in future.bottom_up.items():
        whole, parts = place[group], place[part_groups]
        moved = in_proportion(history, group, part_groups, drivers[whole])
        for column in range(drivers.shape[2]):
            unplanned = sources[parts, 0, column] == "projected"
            if sources[whole, 0, column] != "projected":
                for part, values in zip(parts[unplanned], moved[unplanned], strict=True):
                    drivers[part, :, column] = copied(whole, part, column, values)
                    sources[part, :, column] = sources[whole, :, column]
            elif (start := history.drivers[future.origin[parts], column].sum()) > 0:
                summed = sum(copied(part, whole, column, drivers[part]) for part in parts)
                drivers[whole, :, column] = history.drivers[future.origin[whole], column] * summed / start
                if not unplanned.any():
                    sources[whole, :, column] = sources[parts[0], :, column]


def _is_by_group(predictor: Predictor, future: Future, given: Mapping[str, object]) -> bool:
    """Keys are times unless they hold whole paths, or name groups. A route 2030 needs a path to be read as a route."""
    if any(isinstance(part, dict | list) for part in given.values()):
        return True
    if predictor.card.group is None or predictor.groups.numbers(list(given), must_be_known=False).max() < 0:
        return False
    with suppress(InputError):
        return max(future.timeline.end(key) for key in given) <= float(future.last_time.min())
    return True


def _refuse_one_path(predictor: Predictor, future: Future, name: str) -> None:
    history, shown = predictor.history, future.group[future.shown]
    if differing_drivers(history, shown)[history.driver_names.index(name)]:
        labels = [predictor.model.group_labels[number] for number in shown]
        message = (
            f"{name!r} differs between {listing(labels, 3)}, so one set of `values` cannot serve them all. "
            f'Give values by group, as in {{"values": {{"{labels[0]}": ...}}}}, or a `scenario_table`.'
        )
        raise InputError("values_need_groups", message, columns=[name])
