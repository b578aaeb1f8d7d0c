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
from app.tables.text import Grid, tidy
from models.core.errors import InputError

_DELIMITERS = "\t;|,"  # in order of preference: the earlier ones seldom occur inside a cell
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_ROWS = 100
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_NOT_A_TABLE = re.compile(r'\s*(?:<(?:[?!]|html|table|meta|head)|\{\s*"|\[\s*[{\[]|%PDF|\{\\rtf)', re.IGNORECASE)
_CELL_BEYOND_ASCII = re.compile(rb"(?<![^,;\t\r\n])[^,;\t\r\n\x80-\xff]*+[\x80-\xff][^,;\t\r\n]*")
# A short text scores near zero in every encoding, so a guess is judged by its lead over those that read otherwise.
_CLEAR_RATIO, _CLEAR_MARGIN = 2, 0.005
_MOST_READINGS = 4
_FORMATS = "Send CSV, TSV, xlsx, xls, ods, Parquet or Arrow, or send JSON rows as application/json."


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text and its encoding."""
    encoding = encoding or _guess_encoding(content)
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError("wrong_encoding", f"The file is not valid {encoding}. Set `encoding` to its own.") from error
    if _NOT_A_TABLE.match(text):
        message = f"The file holds HTML, XML, JSON, RTF or PDF, whatever its name. {_FORMATS}"
        raise InputError("unreadable_file", message)
    return text, "utf-8" if content.isascii() and len(text) == len(content) else encoding


def _guess_encoding(content: bytes) -> str:
    # Figures are the same in every encoding, and would drown the few words that tell.
    cells = [] if content.isascii() else _CELL_BEYOND_ASCII.findall(content)
    sample = b" ".join(dict.fromkeys(cells)) if cells and b"\0" not in content else content
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
    )
    best = guesses[0]
    if best["encoding"] is None:
        message = f"The file is not a workbook, and holds bytes that are not text. {_FORMATS}"
        raise InputError("unreadable_file", message)
    readings: dict[str, str] = {}
    for guess in guesses:
        if guess["encoding"] and best["confidence"] < _CLEAR_RATIO * guess["confidence"] + _CLEAR_MARGIN:
            with suppress(UnicodeError):
                readings.setdefault(sample.decode(guess["encoding"]), guess["encoding"])
    if len(readings) > 1:
        shown = (f"{tidy(text)[:60]!r} in {name}" for text, name in islice(readings.items(), _MOST_READINGS))
        message = f"The file's text could read {' or '.join(shown)}. Set `encoding`, or save the file as UTF-8."
        raise InputError("ambiguous_encoding", message)
    return best["encoding"]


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
