"""A fare round by its contract, with a model as the cross-check."""

from decimal import Decimal

import orjson
from fastapi import APIRouter, Request, Response

from app.api.backend import BackendDep
from app.api.replies import answered_by, json_reply
from app.api.schemas.predictions import CrossCheck, FareReply, FareRequest
from app.api.strict_route import DecimalRoute
from app.services.predictors import Served
from models.core.fare_rule import adjust_fare

router = APIRouter(tags=["Predictions"], route_class=DecimalRoute)


@router.post("/fare-adjustments", response_model=FareReply)
async def adjust_a_fare(request: Request, body: FareRequest, backend: BackendDep) -> Response:
    """Apply a contract's formula term by term, in decimal arithmetic. With a model, set its fare beside the result."""
    adjustment = adjust_fare(body)
    check = None
    if body.model is not None:
        served = await backend.predictors.get(body.model, predict_only=request.scope["predict_only"])
        check = _cross_check(served, body, float(adjustment.new_fare))
    return json_reply(orjson.dumps(FareReply(**dict(adjustment), model=check).model_dump(), default=_every_digit))


def _cross_check(served: Served, body: FareRequest, new_fare: float) -> CrossCheck:
    found = served.predictor.predict_rows([body.row or {}], body.level)
    value, lower, upper = float(found.value[0]), float(found.lower[0]), float(found.upper[0])
    return CrossCheck(
        **answered_by(served.entry),
        level=body.level,
        value=value,
        lower=lower,
        upper=upper,
        gap=value - new_fare,
        gap_pct=100 * (value - new_fare) / new_fare,
        formula_inside_interval=lower <= new_fare <= upper,
        warnings=[*served.labels, *found.warnings],
    )


def _every_digit(figure: Decimal) -> orjson.Fragment:
    """A float would round a figure of more than 15 digits."""
    digits = f"{figure:f}" if figure else "0"
    return orjson.Fragment(digits.rstrip("0").removesuffix(".") if "." in digits else digits)
