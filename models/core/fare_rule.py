"""A contract's fare formula, in decimal arithmetic so that both parties get the same figure."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal, localcontext
from typing import Annotated, Literal, Self

from pydantic import Field, PlainSerializer, StrictBool, WithJsonSchema, model_validator

from models.core.errors import InputError, listing
from models.core.schema import Frozen, Name
from models.core.table import name_key

_AS_NUMBER = PlainSerializer(float, return_type=float, when_used="json")
Figure = Annotated[Decimal, _AS_NUMBER, WithJsonSchema({"type": "number"})]
Given = Annotated[Figure, Field(ge=-(10**12), le=10**12, decimal_places=60)]
Positive = Annotated[Given, Field(gt=0)]
_EXACT = Context(prec=250)  # room for every product of three given figures
_PCT_PLACES = Decimal("1e-12")  # a rounded fare's change is a quotient, which need not end

Limit = Literal["trigger", "cap", "floor", "granted"]


class FareRule(Frozen):
    weights: dict[Name, Given] = Field(max_length=100)
    """Each index's share of the formula."""
    constant_pct: Given = Decimal(0)
    """Added to the weighted changes; negative for a productivity factor."""
    trigger_pct: Annotated[Given, Field(ge=0)] | None = None
    """A change smaller than this, up or down, leaves the fare as it is and is carried forward."""
    carried_counts_toward_trigger: StrictBool = False
    """Whether the trigger tests the formula plus the carried balance, or the formula alone."""
    round_to: Positive | None = None
    """Round a changed fare to the nearest multiple of this, halves upward, or the other way where a limit demands."""

    def rounded(self, fare: Decimal, rounding: str = ROUND_HALF_UP) -> Decimal:
        return (fare / self.round_to).to_integral_value(rounding) * self.round_to if self.round_to else fare


class FareRound(Frozen):
    rule: FareRule
    fare: Positive
    changes_pct: dict[Name, Given] = Field(max_length=100)
    """Each index's change since the last round."""
    carried_pct: Given = Decimal(0)
    """The balance that earlier rounds held back."""
    cap_pct: Given | None = None
    floor_pct: Given | None = None
    granted_pct: Given | None = None
    """The change that was decided, if it is less than the rule allows."""

    @model_validator(mode="after")
    def _floor_is_below_cap(self) -> Self:
        if self.floor_pct is not None and self.cap_pct is not None and self.floor_pct > self.cap_pct:
            raise ValueError("floor_pct is above cap_pct")
        return self


class Term(Frozen):
    index: str
    weight: Figure
    change_pct: Figure
    contribution_pct: Figure


class FareAdjustment(Frozen):
    terms: list[Term]
    constant_pct: Figure
    formula_pct: Figure
    """The terms plus the constant."""
    allowed_pct: Figure
    """The formula plus the balance carried in: the entitlement before any trigger, cap, floor or grant."""
    applied_pct: Figure
    """The change from `fare` to `new_fare`, after rounding."""
    rounding_pct: Figure
    """The part of `applied_pct` that rounding added, or took away."""
    limited_by: Limit | None
    """The limit that last moved the applied change away from the allowed one."""
    carried_pct: Figure
    """The whole new balance: allowed less applied."""
    new_fare: Figure


def adjust_fare(fare_round: FareRound) -> FareAdjustment:
    rule = fare_round.rule
    with localcontext(_EXACT):
        terms = _terms(rule, fare_round.changes_pct)
        formula = sum((term.contribution_pct for term in terms), rule.constant_pct)
        allowed = formula + fare_round.carried_pct
        intended, limited_by = _limit(fare_round, formula, allowed)
        applied, new_fare = intended, _changed(fare_round.fare, intended)
        if rule.round_to and intended:
            new_fare, turned_by = _round_within_limits(fare_round, new_fare)
            applied = (100 * (new_fare / fare_round.fare - 1)).quantize(_PCT_PLACES)
            limited_by = turned_by or limited_by
        if new_fare <= 0:
            raise InputError("fare_not_positive", f"A change of {intended:.6g}% leaves no positive fare.")
        return FareAdjustment(
            terms=terms,
            constant_pct=rule.constant_pct,
            formula_pct=formula,
            allowed_pct=allowed,
            applied_pct=applied,
            rounding_pct=applied - intended,
            limited_by=limited_by,
            carried_pct=allowed - applied,
            new_fare=new_fare,
        )


def _terms(rule: FareRule, changes_pct: dict[str, Decimal]) -> list[Term]:
    changes = {name_key(index): change for index, change in changes_pct.items()}
    if sorted(map(name_key, changes_pct)) != sorted(map(name_key, rule.weights)) or len(changes) < len(changes_pct):
        raise InputError(
            "index_mismatch",
            f"changes_pct must name each index of the rule once: {listing(rule.weights) or 'none'}. "
            f"It names {listing(changes_pct) or 'none'}.",
            columns=sorted(rule.weights.keys() ^ changes_pct.keys()),
        )
    return [
        Term(
            index=index,
            weight=weight,
            change_pct=(change := changes[name_key(index)]),
            contribution_pct=weight * change,
        )
        for index, weight in rule.weights.items()
    ]


def _limit(fare_round: FareRound, formula: Decimal, allowed: Decimal) -> tuple[Decimal, Limit | None]:
    rule = fare_round.rule
    limited_by: Limit | None = None
    applied = allowed
    tested = allowed if rule.carried_counts_toward_trigger else formula
    if rule.trigger_pct is not None and abs(tested) < rule.trigger_pct:
        applied, limited_by = Decimal(0), "trigger"
    if fare_round.cap_pct is not None and applied > fare_round.cap_pct:
        applied, limited_by = fare_round.cap_pct, "cap"
    if fare_round.floor_pct is not None and applied < fare_round.floor_pct:
        applied, limited_by = fare_round.floor_pct, "floor"
    granted = fare_round.granted_pct
    if granted is None or granted == applied:
        return applied, limited_by
    if granted > applied:
        raise InputError("granted_above_allowed", f"granted_pct is {granted}, but this round allows {applied:.6g}.")
    if fare_round.floor_pct is not None and granted < fare_round.floor_pct:
        raise InputError("granted_below_floor", f"granted_pct is {granted}, below floor_pct.")
    return granted, "granted"


def _changed(fare: Decimal, change_pct: Decimal) -> Decimal:
    return fare * (1 + change_pct / 100)


def _round_within_limits(fare_round: FareRound, exact: Decimal) -> tuple[Decimal, Limit | None]:
    """The nearest multiple that the limits allow, and the limit that ruled out a nearer one."""
    fare, rule = fare_round.fare, fare_round.rule
    choices = [rule.rounded(exact, rounding) for rounding in (ROUND_HALF_UP, ROUND_FLOOR, ROUND_CEILING)]
    # A fare that is no multiple itself stays as it is, rather than fall in a rise or rise in a cut.
    choices = [choice if (choice - fare) * (exact - fare) > 0 else fare for choice in choices]
    for choice in choices:
        if not _broken_limit(fare_round, choice):
            return choice, _broken_limit(fare_round, choices[0])
    message = (
        f"No multiple of {rule.round_to} lies within this round's limits. "
        f"The nearest fares are {choices[1]:.6g} and {choices[2]:.6g}. Widen the limits, or round more finely."
    )
    raise InputError("no_fare_within_limits", message)


def _broken_limit(fare_round: FareRound, new_fare: Decimal) -> Limit | None:
    fare, granted, cap, floor = fare_round.fare, fare_round.granted_pct, fare_round.cap_pct, fare_round.floor_pct
    if granted is not None and new_fare > _changed(fare, granted):
        return "granted"
    if cap is not None and new_fare > _changed(fare, cap):
        return "cap"
    return "floor" if floor is not None and new_fare < _changed(fare, floor) else None
