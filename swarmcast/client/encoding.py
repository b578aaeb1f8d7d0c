"""Python, numpy and pandas values as JSON. Neither is imported here: whoever has their values has loaded them."""

import math
import sys
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import orjson

from swarmcast.client.errors import SwarmcastError
from swarmcast.client.schemas import DatasetView, ModelSummary


def scalar(value: Any) -> Any:
    """A built-in value. Each way of saying "missing" becomes None, and a date becomes ISO text."""
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if pandas and isinstance(value, pandas.Period):
        value = value.year if value.freqstr == "Y-DEC" else value.start_time
    if numpy and isinstance(value, numpy.datetime64):
        value = value.astype("datetime64[s]").item()  # in nanoseconds, `item` would give an integer
    elif numpy and isinstance(value, numpy.floating):
        value = float(str(value))  # a float32's 0.1 stays 0.1
    elif numpy and isinstance(value, numpy.generic) and value.dtype.kind != "m":  # a duration is no plain number
        value = value.item()
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date):
        return value.isoformat()
    return None if isinstance(value, float | Decimal) and math.isnan(value) else value


def plain(value: Any, where: str = "") -> Any:
    """Settings, ready for `dump`. NaN is refused here, because a null would quietly mean "not set"."""
    if isinstance(value, DatasetView | ModelSummary):
        return value.id
    if isinstance(value, Iterable) and hasattr(value, "items"):  # a mapping, or a pandas Series by time
        return {str(scalar(key)): plain(inner, f"{where}.{key}") for key, inner in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [plain(inner, where) for inner in value]
    built_in = scalar(value)
    if (built_in is None and value is not None) or is_infinite(built_in):
        raise SwarmcastError("not_a_number", f"{where.removeprefix('.')} is {value}; it must be a finite number.")
    return orjson.Fragment(str(built_in)) if isinstance(built_in, Decimal) else built_in


def is_infinite(value: object) -> bool:
    return isinstance(value, float | Decimal) and math.isinf(value)


def given(**fields: Any) -> dict[str, Any]:
    """The fields that are not None, so that the service's own defaults apply to the rest."""
    return {name: value for name, value in fields.items() if value is not None}


def dump(document: Mapping[str, Any]) -> bytes:
    try:
        return orjson.dumps(document)
    except orjson.JSONEncodeError as error:
        raise SwarmcastError("not_json", f"The request cannot be written as JSON: {error}.") from None
