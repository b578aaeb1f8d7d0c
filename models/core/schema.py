"""Building blocks of everything that crosses JSON: specs, requests and stored models."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, WithJsonSchema
from pydantic_core import core_schema

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

# The pattern keeps out NUL, and makes pydantic refuse lone surrogates: neither survives both databases.
Name = Annotated[str, Field(min_length=1, max_length=500, pattern=r"^[^\x00]*$")]
Number = Annotated[float, Field(strict=True)]
Count = Annotated[int, Field(strict=True)]
Damping = Annotated[float, Field(ge=0, lt=1)]
"""The share that is left after each step."""


class Frozen(BaseModel):
    """Immutable, finite, and closed to unknown fields. A field's docstring is its description in the API."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        validate_by_name=True,  # a field that was renamed keeps its released key as an alias
        serialize_by_alias=True,
    )


def _finite_array(value: object) -> Floats:
    try:
        array = np.asarray(value, dtype=np.float64)
    except (TypeError, OverflowError) as error:
        raise ValueError("must be an array of numbers") from error
    if not np.isfinite(array).all():
        raise ValueError("must hold only finite numbers")
    return array


Array = Annotated[
    Floats,
    GetPydanticSchema(
        lambda _type, _handler: core_schema.no_info_plain_validator_function(
            _finite_array, serialization=core_schema.plain_serializer_function_ser_schema(np.ndarray.tolist)
        )
    ),
    WithJsonSchema({"type": "array", "items": {}, "description": "Numbers, nested by dimension."}),
]
"""A float64 array in memory, nested lists in JSON."""
