"""A contract's formula as a forecast: each point of a path is a fare round, and the first starts with no balance."""

from decimal import Decimal
from typing import Literal

import numpy as np

from models.core.errors import InputError, Notice, listing
from models.core.fare_rule import FareRound, FareRule, adjust_fare
from models.core.schema import Floats
from models.data.panel import Panel, Paths
from models.methods.base import AS_THE_ROWS_STAND, Fitted, Forecaster, Method, one_by_one, seconds_per_series
from models.spec import Recipe
from models.transforms.events import Events
from models.transforms.season.transform import Season

LATENESS = 0.2  # in steps: how far a scheduled round may slip
JUMPY_INDEX = 0.25  # a price index seldom moves this much in a typical round; its rate of change often does


class Contract(Fitted):
    kind: Literal["contract"] = "contract"
    rule: FareRule
    indices: Literal["levels", "changes_pct"]
    scheduled: bool = True
    """Whether rounds come once a step. If not, there is no telling how many lie before a row, so it is the next."""
    carries_rounding: bool = False
    """Whether what rounding gives or takes joins the balance. Models that were stored without this forget it."""

    @property
    def walks(self) -> bool:
        return self.scheduled

    def bind(self, history: Panel) -> Forecaster:
        def forecast(paths: Paths) -> Floats:
            changes = paths.drivers
            if self.indices == "levels":
                levels = np.concatenate([history.drivers[paths.origin, None], paths.drivers], axis=1)
                _refuse_unless_positive(levels, history.driver_names)
                changes = 100 * np.diff(levels, axis=1) / levels[:, :-1]
            is_round = np.diff(paths.time, prepend=history.time[paths.origin, None]) > 0
            fares = [
                self._roll(fare, history.driver_names, *path)
                for fare, *path in zip(history.target[paths.origin].tolist(), changes.tolist(), is_round, strict=True)
            ]
            return np.array(fares)

        return forecast

    def _roll(
        self, start: float, names: tuple[str, ...], changes: list[list[float]], is_round: list[bool]
    ) -> list[float]:
        fare, carried, fares = _decimal(start), Decimal(0), []
        rule = self.rule if self.carries_rounding else self.rule.model_copy(update={"round_to": None})
        for change, counts in zip(changes, is_round, strict=True):
            if counts:
                changes_pct = dict(zip(names, map(_decimal, change), strict=True))
                outcome = adjust_fare(
                    FareRound.model_construct(rule=rule, fare=fare, changes_pct=changes_pct, carried_pct=carried)
                )
                fare = self.rule.rounded(outcome.new_fare) if outcome.applied_pct else fare
                carried = outcome.carried_pct
            fares.append(float(fare))
        return fares


def _decimal(number: float) -> Decimal:
    """Twelve digits drop the binary noise that would tip a change sitting exactly on a trigger."""
    return Decimal(f"{number:.12g}")


def _refuse_unless_positive(levels: Floats, names: tuple[str, ...]) -> None:
    if at_fault := [name for column, name in enumerate(names) if (levels[..., column] <= 0).any()]:
        message = (
            f"An index must be positive: {listing(at_fault)}. For percentage changes set `indices` to changes_pct."
        )
        raise InputError("method_unsuited", message, columns=at_fault)


def contract_drivers(recipe: Recipe, names: tuple[str, ...]) -> list[str]:
    return list(recipe.rule.weights) if recipe.rule else []


def fit_contract(panel: Panel, recipe: Recipe) -> Contract:
    on_time = np.abs(np.diff(panel.time)[panel.position[1:] > 0] - 1) < LATENESS
    scheduled = bool(on_time.sum() >= 0.75 * len(on_time))
    assert recipe.rule
    return Contract(rule=recipe.rule, indices=recipe.indices or "levels", scheduled=scheduled, carries_rounding=True)


def check_contract(panel: Panel, recipe: Recipe) -> list[Notice]:
    if recipe.rule is None:
        raise InputError("rule_missing", "The method contract needs a `rule`.")
    if (panel.target <= 0).any():
        raise InputError("method_unsuited", "The method contract needs positive fares.")
    if (recipe.rule.round_to or 0) > panel.target.min():
        raise InputError("method_unsuited", f"rule.round_to is larger than the lowest fare, {panel.target.min():g}.")
    if recipe.indices != "changes_pct":
        _refuse_unless_positive(panel.drivers, panel.driver_names)
    if recipe.indices is None:
        moves = np.median(np.abs(np.diff(np.log(panel.drivers), axis=0))[panel.position[1:] > 0], axis=0)
        like_rates = (moves > JUMPY_INDEX) | (panel.drivers.max(axis=0) < 20)
        if unclear := [name for name, flag in zip(panel.driver_names, like_rates, strict=True) if flag]:
            message = f"{listing(unclear)} could be an index or its change. Set `indices` to levels or changes_pct."
            raise InputError("indices_ambiguous", message, columns=unclear)
    return []


METHOD = Method(
    one_by_one(fit_contract),
    seconds_per_series(3e-4),
    reads=("rule", "indices"),
    drivers=contract_drivers,
    check=check_contract,
    steps_by_round=True,
    swaps=AS_THE_ROWS_STAND | {Events: None, Season: None},
)
