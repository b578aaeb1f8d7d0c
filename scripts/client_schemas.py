"""Writes the client's types from the service's routes: `python -m scripts.client_schemas`.

The client cannot import the service, which is heavy and whose package names a user's script may shadow. So each reply's
schema is copied without its checks, and each request's fields become a TypedDict for editors and type checkers.
"""

import dataclasses
import typing
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from fastapi.routing import APIRoute
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from app.api.main import RESOURCES

TARGET = Path(__file__).parents[1] / "swarmcast/client/schemas.py"

_OPAQUE_REPLIES = {"export_model", "get_model_report", "get_job_report", "profile_dataset", "live"}
"""Routes whose replies the client hands on as bytes, text or a dict, or never calls."""
_OWN_ARGUMENTS = {"dataset_id", "format", "kind", "model", "name", "row"}
"""Fields of a request that the client's calls take as arguments of their own."""
_SCALARS = (bool, int, float, str, Decimal, date, datetime)
_HEADER = '''\
"""The service's replies and requests. `python -m scripts.client_schemas` writes this file: do not edit it."""

# ruff: noqa
# fmt: off
# mypy: disable-error-code="assignment"

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Required, TypedDict

from swarmcast.client.reply import Reply
'''


class Replies:
    """The source of each reply's class, after the classes that it needs."""

    def __init__(self) -> None:
        self.sources: list[str] = []
        self._classes: dict[str, type] = {}

    def type_of(self, annotation: Any) -> str:
        return " | ".join(dict.fromkeys(map(self._one_type, _alternatives(annotation))))

    def _one_type(self, annotation: Any) -> str:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is dict:
            return f"dict[{self.type_of(arguments[0])}, {self.type_of(arguments[1])}]"
        if origin in (list, tuple):
            return f"list[{' | '.join(dict.fromkeys(self.type_of(item) for item in arguments if item is not ...))}]"
        if _is_page(annotation):
            return f"list[{self.type_of(get_args(annotation.model_fields['items'].annotation)[0])}]"
        return self._declare(annotation) if _fields(annotation) else _scalar(annotation)

    def _declare(self, schema: type) -> str:
        name = schema.__name__
        if name not in self._classes:
            self._classes[name] = schema
            parents = [parent for parent in schema.__bases__ if _fields(parent)]
            inherited = {(key, field.annotation) for parent in parents for key, field in _fields(parent).items()}
            lines = [f"class {name}({', '.join(map(self._declare, parents)) or 'Reply'}):"] + [
                f"    {field.serialization_alias or key}: {self.type_of(field.annotation)}{_default(field)}"
                for key, field in _fields(schema).items()
                if (key, field.annotation) not in inherited and not field.exclude
            ]
            self.sources.append("\n".join(lines if lines[1:] else [*lines, "    pass"]))
        if (other := self._classes[name]) is not schema:
            raise ValueError(f"{schema.__module__} and {other.__module__} both have a reply called {name}. Rename one.")
        return name


def _alternatives(annotation: Any) -> Iterator[Any]:
    """A union's members, without their checks. A choice becomes its type, as a newer service may add to the choices."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, Annotated):
        for inner in arguments[:1] if origin is Annotated else arguments:
            yield from _alternatives(inner)
    elif isinstance(annotation, type) and issubclass(annotation, Enum):
        yield from (type(member.value) for member in annotation)
    else:
        yield from map(type, arguments) if origin is Literal else [annotation]


def _fields(schema: Any) -> dict[str, FieldInfo]:
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        computed = {key: FieldInfo(annotation=each.return_type) for key, each in schema.model_computed_fields.items()}
        return schema.model_fields | computed
    if dataclasses.is_dataclass(schema) or typing.is_typeddict(schema):
        hints = typing.get_type_hints(schema).items()
        return {key: FieldInfo(annotation=hint, default=getattr(schema, key, ...)) for key, hint in hints}
    return {}


def _is_page(schema: Any) -> bool:
    return _fields(schema).keys() == {"items", "next"}


def _scalar(annotation: Any) -> str:
    return "None" if annotation is NoneType else annotation.__name__ if annotation in _SCALARS else "Any"


def _default(field: FieldInfo) -> str:
    """Only an empty value is ever left out of a reply."""
    return f" = {field.default!r}" if field.default in (None, [], {}) else ""


def _request(schema: Any) -> str:
    lines = [f"class {schema.__name__}(TypedDict, total=False):"]
    for key, field in _fields(schema).items():
        if key not in _OWN_ARGUMENTS:
            types = list(dict.fromkeys(map(_accepted, _alternatives(field.annotation))))
            types += ["date"] if {"float", "str"} <= set(types) else []  # a time
            written = " | ".join(name for name in types if name != "None")
            lines.append(f"    {key}: Required[{written}]" if field.is_required() else f"    {key}: {written} | None")
    return "\n".join(lines) if lines[1:] else ""


def _accepted(annotation: Any) -> str:
    """Loose, since the client also takes dates, numpy's numbers and pandas's Series. The service checks them."""
    if get_origin(annotation) in (list, tuple):
        return "Sequence[Any]"
    if get_origin(annotation) is dict or _fields(annotation):
        return "Mapping[Any, Any]"
    return "Decimal | float | str" if annotation is Decimal else _scalar(annotation)


def source() -> str:
    routes = [route for resource in RESOURCES for route in resource.router.routes if isinstance(route, APIRoute)]
    replies = Replies()
    for route in routes:
        if route.name not in _OPAQUE_REPLIES:
            for schema in (route.response_model, *(other.get("model") for other in route.responses.values())):
                replies.type_of(schema)
    bodies = dict.fromkeys(route.body_field.field_info.annotation for route in routes if route.body_field)
    requests = [_request(body) for body in bodies if body and body.__name__.endswith("Request")]
    return "\n\n\n".join([_HEADER.rstrip(), *replies.sources, *filter(None, requests)]) + "\n"


if __name__ == "__main__":
    TARGET.write_text(source())
