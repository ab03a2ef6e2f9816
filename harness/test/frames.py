"""Protocol frames as lists of (name, bytes), for messages that repeat a name or hold binary data."""

import io
import struct
import zlib


def frame_of(fields: list[tuple[str, bytes]]) -> bytes:
    body = b"".join(struct.pack(">I", len(part)) + part for name, value in fields for part in (name.encode(), value))
    return b"PGJF" + struct.pack(">II", len(body), zlib.crc32(body)) + body


def fields_of(frame: bytes) -> list[tuple[str, bytes]]:
    assert struct.unpack(">4sII", frame[:12]) == (b"PGJF", len(frame) - 12, zlib.crc32(frame[12:]))
    reader, parts = io.BytesIO(frame[12:]), []
    while length := reader.read(4):
        parts.append(reader.read(int.from_bytes(length, "big")))
    return [(name.decode(), value) for name, value in zip(parts[::2], parts[1::2])]
