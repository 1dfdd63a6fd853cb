"""Unpack a 7z archive. Its members share one stream, so all are unpacked in one pass."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

import py7zr
from py7zr.io import NullIO, WriterFactory

from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.system import remove_if_free, scratch_folder


class _Folder(WriterFactory):
    """Keeps each member under a number, so that its name is never a path."""

    def __init__(self, path: str) -> None:
        self._path = path
        self.members: list[tuple[str, Path]] = []

    def create(self, filename: str) -> _File:
        path = Path(self._path, str(len(self.members)))
        path.touch()
        self.members.append((filename, path))
        return _File(path)


class _File(NullIO):
    def __init__(self, path: Path) -> None:
        self._path = path

    def write(self, data: bytes | bytearray) -> int:
        with self._path.open("ab") as file:
            return file.write(data)


def entries(
    stream: IO[bytes], check: Callable[[int, int], None]
) -> Iterator[tuple[str, Callable[[], Any]]]:
    """Yield each file's name and opener. *check* is first given their size and their number."""
    with scratch_folder() as path:
        folder = _Folder(path)
        try:
            with py7zr.SevenZipFile(stream) as archive:
                listed = archive.list()
                check(sum(each.uncompressed for each in listed), len(listed))
                files = [each.filename for each in listed if each.is_file]
                archive.extract(targets=files, factory=folder)
        except (UnreadableError, MemoryError):
            raise
        except py7zr.PasswordRequired:
            raise RuntimeError("encrypted") from None
        except py7zr.UnsupportedCompressionMethodError:
            raise NotImplementedError from None
        except Exception as error:  # each of its decoders fails in its own way
            raise ValueError(str(error) or type(error).__name__) from None
        for name, file in folder.members:
            yield name, partial(file.open, "rb")
            remove_if_free(file)
