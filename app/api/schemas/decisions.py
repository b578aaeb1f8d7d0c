"""Fare plans and tracking."""

from pydantic import Field

from app.api.schemas.common import Reference
from app.api.schemas.predictions import Answer, Level
from models.core.schema import Frozen
from models.evaluation.intervals import DEFAULT_LEVEL
from models.serving.fare_plans import FarePlan, FareReview
from models.serving.tracking import Record, Tracking

MAX_COMPARED = 20


class FarePlanRequest(FareReview):
    model: Reference
    """A model of riders: an id, a name, or `name@3`."""


class FarePlanReply(FarePlan, Answer):
    pass


class TrackingQuery(Frozen):
    dataset: Reference
    """A table with the model's columns and later rows. It may hold the old rows too."""
    against: list[Reference] = Field(default=[], max_length=MAX_COMPARED)
    """Another version, such as `riders@1`, or any model of the same column. May be repeated."""
    level: Level = DEFAULT_LEVEL


class VersionRecord(Record, Answer):
    pass


class TrackingReply(Tracking, Answer):
    versions: list[VersionRecord]
    """This model and then those in `against`, all on the rows that none of them was trained on."""
