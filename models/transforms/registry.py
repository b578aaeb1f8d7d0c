"""The table of transforms."""

from typing import Annotated, Any

from pydantic import PlainValidator, SerializeAsAny

from models.transforms.base import Transform
from models.transforms.categories import Categories
from models.transforms.events import Events
from models.transforms.long_run.transform import LongRun
from models.transforms.mean_reversion import MeanReversion
from models.transforms.new_series import NewSeries
from models.transforms.per_head import PerHead
from models.transforms.saturation import Saturation
from models.transforms.season.transform import Season
from models.transforms.shocks import Shocks

TRANSFORMS: list[type[Transform]] = [
    Events,
    Categories,
    PerHead,
    Saturation,
    Season,
    Shocks,
    MeanReversion,
    NewSeries,
    LongRun,
]
"""In the order in which they are taken out of the target. `LongRun` wraps the method, so it is the last."""


def _of_its_kind(stored: Any) -> Transform:
    if isinstance(stored, Transform):
        return stored
    for transform in TRANSFORMS:
        if isinstance(stored, dict) and stored.get("kind") == transform.model_fields["kind"].default:
            return transform.model_validate(stored)
    raise ValueError("is no transform that this release knows")


AnyTransform = SerializeAsAny[Annotated[Transform, PlainValidator(_of_its_kind, json_schema_input_type=dict[str, Any])]]
