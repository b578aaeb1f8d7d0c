"""What a file says about itself, so that it can be traced once it has been passed on: its title, units and source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from app.services.provenance import provenance_of
from models.core.errors import InputError, listing
from models.core.table import name_key


@dataclass(frozen=True)
class Caption:
    title: str | None = None
    units: str | Mapping[str, str] = field(default_factory=dict)
    """By column, or the target's alone."""
    source: Sequence[tuple[str, str]] = ()
    """The model or job, the dataset and the dates, each under its heading."""

    def for_columns(self, target: str, others: Sequence[str], data_sha256: str) -> Self:
        """With the units under the columns' own spelling, and a bundled example's where the user gave none."""
        given = {target: self.units} if isinstance(self.units, str) else self.units
        columns = {name_key(name): name for name in (target, *others)}
        if unknown := [name for name in given if name_key(name) not in columns]:
            message = f"`units` names {listing(unknown)}. The columns are {listing(columns.values(), 20)}."
            raise InputError("unknown_column", message, columns=unknown)
        example = provenance_of(data_sha256)
        units = (example.units if example else {}) | {columns[name_key(name)]: unit for name, unit in given.items()}
        return replace(self, units=units)

    def with_unit(self, column: str) -> str:
        unit = None if isinstance(self.units, str) else self.units.get(column)
        return f"{column} ({unit})" if unit else column

    @property
    def byline(self) -> str:
        return " · ".join(f"{heading}: {text}" for heading, text in self.source)


NO_CAPTION = Caption()
