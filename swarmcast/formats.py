"""The format that a file's name asks for. Both the client and the commands use this, and it imports neither."""

import os
from collections.abc import Sequence
from pathlib import Path

FORECAST_FORMATS = ("csv", "json", "xlsx", "html", "svg", "png")
DATASET_FORMATS = ("csv", "parquet", "feather", "arrow")
PREDICTION_FORMATS = ("csv", "json", "parquet", "feather", "arrow")

# `.arrow` is the extension of Arrow's file format, which is also called Feather, and `.arrows` that of its stream.
_SPELLINGS = {"htm": "html", "arrow": "feather", "arrows": "arrow"}
_FOREIGN = "bmp doc docx emf eps gif gz jpeg jpg md ods pdf ppt pptx ps tif tiff tsv webp xls xlsb xlsm xml yaml zip"
_KNOWN = {*FORECAST_FORMATS, *PREDICTION_FORMATS, *_FOREIGN.split()}


def format_of(path: str | os.PathLike[str], offered: Sequence[str]) -> str:
    """The first offered, for a name such as `out.tmp` that asks for none."""
    extension = Path(path).suffix.removeprefix(".").lower()
    extension = _SPELLINGS.get(extension, extension)
    if extension not in _KNOWN:
        return offered[0]
    if extension not in offered:
        choices = " or ".join(".arrows" if name == "arrow" else f".{name}" for name in offered)
        raise ValueError(f"Cannot write {Path(path).name!r} as {extension.upper()}. Name the file {choices}.")
    return extension
