"""The fields of requests, for editors and type checkers. The service checks their values."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, Required, TypedDict

Settings = Mapping[str, Any]
Figure = Decimal | float | str


class Spec(TypedDict, total=False):
    target: str
    time: str | None
    """Left out, it is found; None means that the table has none."""
    group: str | None
    features: Sequence[str] | None
    filter: Settings
    holdout: int | None
    folds: int | None
    seed: int | None
    method: str
    preset: str | None
    form: str | None
    network: Settings
    swarm: Settings
    training: Settings
    changes: Settings
    miv: Settings
    svr: Settings
    gompertz: Settings
    rule: Settings | None
    indices: str | None
    effects: Mapping[str, str]
    floor: float | None
    ceiling: float | None
    candidates: Sequence[str | Settings]
    """For a comparison: each a method's name, or its settings."""
    repeats: int


class Outlook(TypedDict, total=False):
    until: float | str | date | None
    rounds: int | None
    scenarios: Mapping[str, Mapping[str, Settings]] | None
    """By name, a plan for some drivers: `{"low": {"gdp": {"growth_pct": 3}}}`. The others are projected."""
    groups: Sequence[str | int] | None
    level: float | None


class FareRound(TypedDict, total=False):
    rule: Required[Settings]
    fare: Required[Figure]
    changes_pct: Required[Mapping[str, Figure]]
    carried_pct: Figure | None
    cap_pct: Figure | None
    floor_pct: Figure | None
    granted_pct: Figure | None
