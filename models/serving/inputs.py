"""Matching the names and labels in a request to a model's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.core.errors import InputError, listing
from models.core.schema import Ints
from models.core.table import Cell, name_key
from models.data.cells import label_key
from models.stored.model import Model


@dataclass(frozen=True)
class Layout:
    """The request's own spelling of each column that matters."""

    drivers: list[str]
    time: str | None
    time_parts: dict[str, str]
    group: str | None
    constants: dict[str, str]


def match_columns(model: Model, names: Sequence[str]) -> Layout:
    card = model.card
    given = {name_key(name): name for name in names}
    if len(given) < len(names):
        twice = [name for name in names if given[name_key(name)] != name]
        raise InputError("column_repeated", f"{listing(twice)} is given twice, in two spellings.", columns=twice)
    needs_group = model.fitted.needs_origin and len(model.group_labels) > 1
    needed = [*card.features, *([card.group] if card.group and needs_group else [])]
    parts = model.timeline.parts.columns if model.timeline and model.timeline.parts else ()
    if name_key(card.time or "") in given or given.keys().isdisjoint(map(name_key, parts)):
        parts = ()
    needed += parts
    known = {name_key(name) for name in (*card.features, *model.unused_columns, card.time, card.group) if name}
    missing = [name for name in needed if name_key(name) not in given]
    # A misspelt time would quietly mean the next step, so a name that the dataset never had is refused.
    unknown = [name for key, name in given.items() if key not in known]
    if missing or unknown:
        faults = [f"{fault}: {listing(at)}." for fault, at in (("Missing", missing), ("Unknown", unknown)) if at]
        if card.time and not set(missing).isdisjoint(card.features):
            faults.append("To have the drivers projected for you, use /forecast.")
        code = "missing_column" if missing else "unknown_column"
        raise InputError(code, " ".join(faults), columns=[*missing, *unknown])
    return Layout(
        drivers=[given[name_key(name)] for name in card.features],
        time=given.get(name_key(card.time)) if card.time else None,
        time_parts={given[name_key(name)]: name for name in parts},
        group=given.get(name_key(card.group)) if card.group else None,
        constants={given[name_key(name)]: name for name in model.constants if name_key(name) in given},
    )


class GroupIndex:
    """Finds a label's group number, whatever its case and padding."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._numbers = {label_key(label): number for number, label in enumerate(model.group_labels)}

    def numbers(self, labels: Sequence[Cell], *, must_be_known: bool) -> Ints:
        """-1 stands for a group that the model has not seen."""
        name = self._model.card.group or ""
        if not set(map(type, labels)) <= {str, int, float, type(None)}:
            raise InputError("bad_label", f"{name!r} takes text or numbers.", columns=[name])
        unnamed = 0 if len(self._numbers) == 1 else -1
        found = {label: unnamed if label is None else self._numbers.get(label_key(label), -1) for label in set(labels)}
        if must_be_known and -1 in found.values():
            rows = [row for row, label in enumerate(labels, 1) if found[label] < 0]
            message = (
                f"The model has no {name} {labels[rows[0] - 1]!r:.80}. It knows {listing(self._model.group_labels)}."
            )
            raise InputError("unknown_group", message, rows=rows, columns=[name])
        return np.array([found[label] for label in labels], dtype=np.intp)
