"""A file as people send it: as the whole body, or as the `file` of a form."""

from dataclasses import dataclass
from pathlib import PureWindowsPath

from fastapi import Request
from starlette.datastructures import UploadFile

from app.api.bodies import refuse_unlabelled_json
from app.services.references import is_name
from models.errors import InputError

_BINARY = {"type": "string", "format": "binary"}
FILE_CONTENT = {
    "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _BINARY}, "required": ["file"]}},
    "text/csv": {"schema": {"type": "string"}},
    "application/octet-stream": {"schema": _BINARY},
}
"""The same, for the OpenAPI document."""


@dataclass(frozen=True)
class SentFile:
    content: bytes
    name: str | None = None


async def receive_file(request: Request) -> SentFile:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        body = await request.body()
        refuse_unlabelled_json(body)
        return SentFile(body)
    async with request.form(max_files=5, max_fields=20) as form:
        file = form.get("file")
        if not isinstance(file, UploadFile) or len(form.multi_items()) > 1:
            raise InputError(
                "invalid_form",
                "The form must hold one file, in the field `file` (with curl: -F file=@table.csv), and nothing else. "
                "The name and the reading options go in the query.",
            )
        name = PureWindowsPath(file.filename or "").name  # it splits at both kinds of slash
        return SentFile(await file.read(), name if name.isprintable() and is_name(name) else None)
