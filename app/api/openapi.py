"""The OpenAPI document: what FastAPI derives, plus what it cannot see (problems, keys, bodies read by hand)."""

import json
import re
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic.json_schema import models_json_schema

from app.api.access import PUBLIC_PATHS
from app.api.problems import MEDIA_TYPE, Problem
from app.api.refusals import refusals_of
from app.api.schemas.common import TIDY_UP
from app.api.schemas.datasets import RowsUpload
from app.api.schemas.predictions import PredictRequest
from app.api.walkthrough import BODIES, PARAMETERS

_DESCRIPTION = """\
Turns a transport agency's short table into a forecast that it can defend.

The examples on this page run from top to bottom, and change only what they made, under names that start with
`docs-example`. For the short way, execute **POST /examples/{example}**, **POST /jobs** and **POST /predict**.
**POST /datasets** opens with its file chooser: switch it to `application/json` for the made-up table that later
examples use. If the service has keys, press **Authorize** first.
"""
_SECTIONS = {
    "Examples": "Tables to start with.",
    "Datasets": "Your tables. A stored dataset never changes.",
    "Jobs": "Trainings and comparisons, run by the workers.",
    "Models": "What a training leaves. Models that share a name are its versions.",
    "Predictions": "Rows, scenarios and fare rounds. A predict-only key may call these.",
    "Charts": "Pieces of HTML for a page that has /assets/report.css, such as the workbench.",
    "Operations": "Probes, metrics and a browser's sign-in.",
    TIDY_UP: "Renaming and deleting.",
}
_PROBLEM_CONTENT = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
_OTHER_PROBLEMS = {
    "4XX": "Any other refusal; `code` and `detail` say why",
    "5XX": "The database is down or full, or the service failed",
}


def describe_api(app: FastAPI, export_example: dict[str, Any]) -> dict[str, Any]:
    document = get_openapi(
        title=app.title,
        version=app.version,
        description=_DESCRIPTION,
        routes=app.routes,
        tags=[{"name": name, "description": description} for name, description in _SECTIONS.items()],
        separate_input_output_schemas=False,
    )
    _, unseen = models_json_schema(
        [(schema, "validation") for schema in (Problem, PredictRequest, RowsUpload)],
        ref_template="#/components/schemas/{model}",
    )
    schemas = unseen["$defs"] | document["components"]["schemas"]
    document["components"] = {
        "schemas": {name: schemas[name] for name in sorted(schemas) if not name.endswith("ValidationError")},
        "securitySchemes": {"key": {"type": "http", "scheme": "bearer", "description": "One of SWARMCAST_API_KEYS."}},
    }
    bodies = BODIES | {"import_model": {"A simple model of the same table": export_example}}
    for path, operations in document["paths"].items():
        for operation in operations.values():
            if path.endswith("/report"):
                _put_page_first(operation["responses"]["200"])
            operation["summary"] = operation["summary"].capitalize()
            if path not in PUBLIC_PATHS:
                operation["security"] = [{"key": []}]
            operation["responses"].pop("422", None)
            for status, description in (refusals_of(operation) | _OTHER_PROBLEMS).items():
                operation["responses"][status] = {"description": description, "content": _PROBLEM_CONTENT}
            if operation["operationId"] != "import_model":  # an export is also a reply, and is sent back whole
                _describe_defaults(operation.get("requestBody"), schemas)
            _add_examples(operation, bodies.get(operation["operationId"]))
    return document


def _describe_defaults(body: object, schemas: dict[str, Any]) -> None:
    """Move a request's defaults into words, at every depth.

    Generated clients send whatever has a `default`. But a setting that is sent overrides its method's or its preset's
    own default, and is refused where it has no effect.
    """
    for name in set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(body))):
        for field in schemas[name].get("properties", {}).values():
            default = field.pop("default", None)
            if isinstance(default, str | int | float):
                shown = json.dumps(default).strip('"')
                field["description"] = f"{field.get('description', '')} Default: `{shown}`.".lstrip()
        _describe_defaults(schemas[name], schemas)


def _add_examples(operation: dict[str, Any], bodies: dict[str, Any] | None) -> None:
    values = PARAMETERS.get(operation["operationId"], {})
    for parameter in operation.get("parameters", []):
        _drop_null(parameter["schema"])
        if parameter["name"] in values:
            parameter["example"] = values[parameter["name"]]
    if bodies:
        examples = {summary: {"summary": summary, "value": body} for summary, body in bodies.items()}
        operation["requestBody"]["content"]["application/json"]["examples"] = examples


def _put_page_first(reply: dict[str, Any]) -> None:
    """The first media type is the one that /docs asks for."""
    reply["content"] = {"text/html": None} | reply["content"]


def _drop_null(schema: dict[str, Any]) -> None:
    """A parameter can be left out, but has no way to be null."""
    choices = [choice for choice in schema.get("anyOf", []) if choice != {"type": "null"}]
    if len(choices) == 1:
        del schema["anyOf"]
        schema.update(choices[0])
