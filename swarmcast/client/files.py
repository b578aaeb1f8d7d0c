"""A file to send: a path, or its bytes."""

import os
import re
from pathlib import Path

File = str | os.PathLike[str] | bytes

_MAX_NAME_LENGTH = 200


def read_file(file: File) -> bytes:
    return file if isinstance(file, bytes) else Path(file).expanduser().read_bytes()


def name_of(file: File) -> str | None:
    """The file's name, changed as little as makes it a dataset's name."""
    if isinstance(file, bytes):
        return None
    name = re.sub(r"[\x00-\x1f\x7f\\@\ud800-\udfff]", "_", Path(file).name)
    return name[:_MAX_NAME_LENGTH].lstrip(". ").rstrip() or None
