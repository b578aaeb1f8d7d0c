"""What a predict-only key may ask of /forecast: the future, as numbers. The table that a model learnt from stays shut.

These are lists of what is open, so that a new field or format is shut until someone has checked what it shows.
"""

from app.api.schemas.predictions import ForecastRequest
from models.core.errors import ForbiddenError, listing

_OPEN_FIELDS = {"model", "format", "until", "rounds", "scenarios", "groups", "level", "against"}
_OPEN_FIELDS |= {"totals", "sum_by", "year_start"}  # the predictor refuses a sum that would count an actual row
_OPEN_FORMATS = ("json", "csv")


def check_forecast(asked: ForecastRequest, shape: str) -> None:
    fields = ForecastRequest.model_fields
    shut = [name for name in asked.model_fields_set - _OPEN_FIELDS if getattr(asked, name) != fields[name].default]
    if shape not in _OPEN_FORMATS:
        shut.append(f"format={shape}")
    if shut:
        raise ForbiddenError(
            "key_predict_only",
            f"A predict-only key cannot ask for {listing(sorted(shut))}: it can show stored data.",
        )
