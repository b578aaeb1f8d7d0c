"""How large an Arrow message becomes once it is unpacked, which pyarrow tells only by unpacking it.

A message's header is a FlatBuffer, laid out in the format's Message.fbs. A compressed buffer starts with its full size.
"""

import struct
from typing import Any

_HEADER = 2  # of a Message
_DATA = 1  # of a DictionaryBatch
_BUFFERS, _COMPRESSION = 2, 3  # of a RecordBatch


def unpacked_bytes(message: Any) -> int:
    header, body = message.metadata.to_pybytes(), memoryview(message.body)
    batch = _child(header, _read("I", header, 0), _HEADER)
    if message.type == "dictionary":
        batch = _child(header, batch, _DATA)
    if not _child(header, batch, _COMPRESSION):
        return len(body)
    buffers = _child(header, batch, _BUFFERS)
    places = struct.iter_unpack("<qq", header[buffers + 4 :][: 16 * _read("I", header, buffers)])
    return sum(max(length, _read("q", body, offset)) for offset, length in places if length)


def _child(header: bytes, table: int, field: int) -> int:
    """Where a table's field points, or 0 if the field is absent."""
    fields, slot = table - _read("i", header, table), 4 + 2 * field
    offset = _read("H", header, fields + slot) if slot < _read("H", header, fields) else 0
    return offset and table + offset + _read("I", header, table + offset)


def _read(kind: str, buffer: bytes | memoryview, at: int) -> int:
    return int(struct.unpack_from(f"<{kind}", buffer, at)[0])
