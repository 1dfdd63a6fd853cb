"""Open a member of a ZIP file, also one in Deflate64, which Windows uses for large files."""

from __future__ import annotations

import copy
import io
import zipfile
import zlib
from typing import IO, Any

_DEFLATE64 = 9  # the number of the method
_PIECE = 1024  # packed bytes at a time: Deflate64 can make 30 MB of so many


def open_zipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.compress_type != _DEFLATE64:
        return archive.open(member)
    packed = copy.copy(member)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
    del packed.CRC  # it is that of the unpacked bytes
    return io.BufferedReader(_Inflated(archive.open(packed), member))


class _Inflated(io.RawIOBase):
    def __init__(self, packed: IO[bytes], member: zipfile.ZipInfo) -> None:
        from inflate64 import Inflater

        self._packed, self._member, self._inflater = packed, member, Inflater()
        self._ready, self._size, self._crc = io.BytesIO(), 0, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._ready.readinto(buffer)):
            piece = self._packed.read(_PIECE)
            data = self._inflater.inflate(piece) if piece else b""
            self._size, self._crc = self._size + len(data), zlib.crc32(data, self._crc)
            if self._size > self._member.file_size or (not piece and self._crc != self._member.CRC):
                raise zipfile.BadZipFile(f"bad size or checksum of {self._member.filename!r}")
            if not piece:
                break
            self._ready = io.BytesIO(data)
        return count
