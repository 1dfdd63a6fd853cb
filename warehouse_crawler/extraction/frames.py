"""The messages between a worker and its parent: JSON and Arrow, never pickle."""

from __future__ import annotations

import json
import struct
from enum import IntEnum
from typing import IO, Any

import pyarrow as pa

_HEADER = struct.Struct("!BQ")


class Frame(IntEnum):
    JOB = 1
    CONTENT = 2
    RELATION = 3  # then its batches, and WHOLE; or a PROBLEM if it could not be read to its end
    BATCH = 4
    WHOLE = 5
    PROBLEM = 6
    DONE = 7


def send(pipe: IO[bytes], kind: Frame, payload: Any = b"") -> None:
    if kind is Frame.BATCH:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, payload.schema) as stream:
            stream.write_batch(payload)
        payload = sink.getvalue()
    elif not isinstance(payload, bytes):
        payload = json.dumps(payload).encode()
    pipe.write(_HEADER.pack(kind, len(payload)))
    pipe.write(payload)


def receive(pipe: IO[bytes]) -> tuple[Frame, Any]:
    """Read one frame; raise EOFError if the other side is gone."""
    code, length = _HEADER.unpack(_exactly(pipe, _HEADER.size))
    kind, payload = Frame(code), _exactly(pipe, length)
    if kind is Frame.BATCH:
        return kind, pa.ipc.open_stream(payload).read_next_batch()
    return kind, json.loads(payload) if payload and kind is not Frame.CONTENT else payload


def _exactly(pipe: IO[bytes], length: int) -> bytes:
    data = pipe.read(length)
    if len(data) < length:
        raise EOFError
    return data
