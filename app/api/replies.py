"""Replies that are not a plain pydantic model, and the choice between formats."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any
from urllib.parse import quote

from fastapi import Request, Response

from app.services.models import ModelEntry
from models.core.errors import Notice

MEDIA_TYPES = {
    "html": "text/html",
    "json": "application/json",
    "csv": "text/csv",
    "svg": "image/svg+xml",
    "png": "image/png",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "arrow": "application/vnd.apache.arrow.stream",
    "feather": "application/vnd.apache.arrow.file",
    "parquet": "application/vnd.apache.parquet",
}
# Pages and charts show users' text. It is escaped; if that ever failed, nothing could run or be fetched.
INERT = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"}

_SHOWN = ("html", "svg", "png")  # by a browser, which saves the rest
_EXTENSIONS = {"arrow": "arrows"}  # `.arrow` means the file format, not the stream
_MAX_STEM = 60
_MAX_WARNINGS_HEADER = 3000  # proxies commonly allow 4 KB for all headers


def json_reply(content: bytes, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(content, status, headers, "application/json")


def html_reply(page: str) -> Response:
    return Response(page, headers=INERT, media_type="text/html")


def file_reply(content: bytes | str, stem: str, format: str, headers: Mapping[str, str] | None = None) -> Response:
    """Named as RFC 6266 has it: in full, and in ASCII for programs that read no more."""
    name = f"{stem}.{_EXTENSIONS.get(format, format)}"
    plain = re.sub(r"[^\w.-]+", "_", name, flags=re.ASCII)
    disposition = f'{"inline" if format in _SHOWN else "attachment"}; filename="{plain}"'
    disposition += "" if plain == name else f"; filename*=UTF-8''{quote(name)}"
    return Response(content, 200, {**(headers or {}), **INERT, "Content-Disposition": disposition}, MEDIA_TYPES[format])


def file_stem(entry: ModelEntry) -> str:
    """Such as `cars-v3`, with nothing that a file system or a shell would mind."""
    words = re.findall(r"\w+", entry.name or "")
    return f"{'-'.join(words)[:_MAX_STEM]}-v{entry.version}" if words else entry.id


def file_content(formats: Iterable[str]) -> dict[int | str, dict[str, Any]]:
    """For the OpenAPI document."""
    return {200: {"content": {MEDIA_TYPES[name]: {"schema": {"type": "string"}} for name in formats}}}


def location(request: Request, path: str) -> str:
    return f"{request.scope.get('root_path', '')}{path}"


def choose_format(accept: str, offered: Sequence[str]) -> str:
    """The offered format that `Accept` names with the highest weight, or else the first."""
    weights = {}
    for item in accept.lower().replace(" ", "").split(","):
        media_type, *parameters = item.split(";")
        weight = next((parameter[2:] for parameter in parameters if parameter.startswith("q=")), "1")
        weights[media_type] = float(weight) if weight.replace(".", "", 1).isdecimal() else 0.0
    return max(offered, key=lambda name: weights.get(MEDIA_TYPES[name], 0.0))


def answered_by(entry: ModelEntry) -> dict[str, Any]:
    return {"model_id": entry.id, "model_name": entry.name, "model_version": entry.version}


def answer_headers(entry: ModelEntry, warnings: Sequence[Notice]) -> dict[str, str]:
    """What a CSV or a chart has no place for. ASCII JSON keeps users' text from becoming a header of its own."""
    headers = {"Swarmcast-Model-Id": entry.id}
    if entry.version is not None:
        headers["Swarmcast-Model-Version"] = str(entry.version)
    shown = json.dumps([asdict(notice) for notice in warnings]).replace("\x7f", "\\u007f")
    if len(shown) > _MAX_WARNINGS_HEADER:
        codes = dict.fromkeys(notice.code for notice in warnings)
        shown = json.dumps([asdict(Notice(code, "Ask for JSON to read this warning.")) for code in codes])
    return {**headers, "Swarmcast-Warnings": shown}
