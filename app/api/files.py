"""A table as people send it: as JSON, as a file that is the whole body, or as the `file` of a form."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from email.message import Message
from pathlib import PureWindowsPath
from typing import TypeVar

from fastapi import Request
from starlette.datastructures import QueryParams, UploadFile

from app.api.bodies import CURL_TYPE, is_json, require_json, validate
from app.services.references import is_name
from app.tables.arrow import is_arrow
from app.tables.options import ReadingOptions
from app.tables.workbook import is_workbook
from models.core.errors import InputError

_BINARY = {"type": "string", "format": "binary"}
FILE_CONTENT = {
    "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _BINARY}, "required": ["file"]}},
    "text/csv": {"schema": {"type": "string"}},
    "application/vnd.apache.parquet": {"schema": _BINARY},
    "application/vnd.apache.arrow.stream": {"schema": _BINARY},
    "application/octet-stream": {"schema": _BINARY},
}
"""The same, for the OpenAPI document."""

_JSON_STARTS = (b'{"', b'[{"', b"{}")
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_Options = TypeVar("_Options", bound=ReadingOptions)


@dataclass(frozen=True)
class SentTable:
    content: bytes
    is_json: bool = False
    file_name: str | None = None
    form_fields: Sequence[tuple[str, str]] = ()
    charset: str | None = None
    """As its `Content-Type` declares."""


async def receive_table(request: Request) -> SentTable:
    content_type = request.headers.get("content-type", "")
    if content_type.lower().startswith("multipart/form-data"):
        return await _receive_form(request)
    body = await request.body()
    if is_json(content_type) or b"".join(body[:200].split()).removeprefix(b"\xef\xbb\xbf").startswith(_JSON_STARTS):
        require_json(content_type)
        return SentTable(body, is_json=True)
    if content_type == CURL_TYPE and body and b"\n" not in body and b"\r" not in body:
        raise InputError(
            "unreadable_file",
            "The body is neither JSON nor a table of several lines. curl's -d drops a file's line ends: "
            "send it with --data-binary @table.csv.",
        )
    return SentTable(body, charset=_declared_charset(content_type, body))


def read_options(schema: type[_Options], request: Request, sent: SentTable) -> _Options:
    """A form's other fields count as part of the query, and a declared charset is the default `encoding`."""
    declared = [("encoding", sent.charset)] if sent.charset else []
    given = QueryParams([*declared, *request.query_params.multi_items(), *sent.form_fields])
    return validate(
        schema, {name: given.getlist(name) if name == "text_columns" else given[name] for name in given}, "query"
    )


async def _receive_form(request: Request) -> SentTable:
    async with request.form(max_files=5, max_fields=100) as form:
        file = form.get("file")
        fields = [(name, value) for name, value in form.multi_items() if isinstance(value, str)]
        if not isinstance(file, UploadFile) or len(form.multi_items()) > len(fields) + 1:
            raise InputError(
                "invalid_form", "The form must hold one file, in the field `file` (with curl: -F file=@table.csv)."
            )
        name = PureWindowsPath(file.filename or "").name  # it splits at both kinds of slash
        content = await file.read()
        return SentTable(
            content,
            file_name=name if name.isprintable() and is_name(name) else None,
            form_fields=fields,
            charset=_declared_charset(file.content_type or "", content),
        )


def _declared_charset(content_type: str, content: bytes) -> str | None:
    """As in a browser, a byte-order mark outranks it."""
    if "charset" not in content_type.lower() or content.startswith(_MARKS) or is_workbook(content) or is_arrow(content):
        return None
    header = Message()
    header["content-type"] = content_type
    return header.get_content_charset()
