"""Text files: bytes to a grid of cells."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import cast

import chardet

from app.tables.cells import VALUES, kind_of
from app.tables.limits import MAX_CELL_CHARACTERS, MAX_CELLS, MAX_ROWS, MAX_SPARE_ROWS, too_large
from app.tables.text import Grid
from models.core.errors import InputError

_DELIMITERS = "\t;|,"  # in order of preference: the earlier ones seldom occur inside a cell
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_ROWS = 100
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_NOT_A_TABLE = re.compile(r'\s*(?:<(?:[?!]|html|table|meta|head)|\{\s*"|\[\s*[{\[]|%PDF)', re.IGNORECASE)
_FORMATS = "Send CSV, TSV, xlsx, xls or ods, or send JSON rows as application/json."


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text and its encoding."""
    encoding = (
        encoding
        or chardet.detect(
            content,
            max_bytes=len(content),
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            prefer_superset=True,
            compat_names=False,
        )["encoding"]
    )
    if encoding is None:
        raise InputError(
            "unreadable_file", f"The file is not a workbook, and holds bytes that are not text. {_FORMATS}"
        )
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError("wrong_encoding", f"The file is not valid {encoding}. Set `encoding` to its own.") from error
    if _NOT_A_TABLE.match(text):
        raise InputError("unreadable_file", f"The file holds HTML, XML, JSON or PDF, whatever its name. {_FORMATS}")
    return text, "utf-8" if content.isascii() and len(text) == len(content) else encoding


def _fit(sample: str, delimiter: str) -> tuple[int, int]:
    """How much of the sample a delimiter turns into values, and how many rows it gives the same width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter), _SAMPLE_ROWS))
    rows = [row for row in rows if len(row) > 1]
    in_values = sum(len(cell) for row in rows for cell in row if kind_of(cell) in VALUES)
    return in_values, max(Counter(map(len, rows)).values(), default=0)


def find_delimiter(text: str) -> str:
    if declared := _SEPARATOR_LINE.match(text):
        return declared[1]
    sample = text[:_SAMPLE_CHARACTERS]
    present = [delimiter for delimiter in _DELIMITERS if delimiter in sample] or [","]
    return present[0] if len(present) == 1 else max(present, key=lambda delimiter: _fit(sample, delimiter))


def split(text: str, delimiter: str) -> Grid:
    if declared := _SEPARATOR_LINE.match(text):
        text = text[declared.end() :]
    if '" ' in text and delimiter != " ":  # strict quoting would refuse padding after a closing quote
        text = re.sub(rf'" +(?=[{re.escape(delimiter)}\r\n]|$)', '"', text)
    # Without strict quoting, one stray quote swallows the rows after it.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    grid: list[list[str]] = []
    cells = 0
    try:
        for row in islice(reader, MAX_ROWS + MAX_SPARE_ROWS):
            grid.append(row)
            cells += len(row)
            if cells > MAX_CELLS + MAX_SPARE_ROWS * 100:
                raise too_large("The file", MAX_CELLS, "cells")
        if any(map(any, reader)):  # a spreadsheet may save blank rows down to its last
            raise too_large("The file", MAX_ROWS, "rows")
    except csv.Error as error:
        at = len(grid) + 1
        if "field limit" in str(error):
            raise too_large(f"A cell in row {at}", MAX_CELL_CHARACTERS, "characters", "Is a quote unclosed?") from error
        message = f'Row {at} has a quote (") that is not closed at the end of its cell. Close it or remove it.'
        raise InputError("broken_quotes", message, rows=[at]) from error
    return cast(Grid, grid)
