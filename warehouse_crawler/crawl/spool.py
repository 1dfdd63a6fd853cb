"""Hold a body as it arrives: in memory while it is small, and then in a file."""

from __future__ import annotations

import uuid
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from warehouse_crawler.core.system import remove_if_free, sync_file

# Nearly every page and most data files are smaller. Each host under way may hold this much.
IN_MEMORY = 8_000_000


class Spool:
    """A growing body. It spills into a new file in *folder*, or adds to the file at *path*."""

    def __init__(self, folder: Path, path: Path | None = None, size: int = 0) -> None:
        self._folder, self.path, self.size = folder, path, size
        self._pieces: list[bytes] = []
        self._file: BinaryIO | None = None

    def write(self, data: bytes) -> None:
        self._pieces.append(data)
        self.size += len(data)
        if self.path or self.size > IN_MEMORY:
            self._spill()

    def _spill(self) -> BinaryIO:
        if self._file is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            self.path = self.path or self._folder / f"{uuid.uuid4().hex}.part"
            self._file = self.path.open("ab")
            # A run that was killed may have written past what it knew to be safe.
            self._file.truncate(self.size - sum(map(len, self._pieces)))
        self._file.writelines(self._pieces)
        self._pieces.clear()
        return self._file

    def content(self) -> bytes | Path:
        """Return the body, or its file if it is large."""
        if self.path is None:
            self._pieces = [b"".join(self._pieces)]
            return self._pieces[0]
        self._spill().flush()
        return self.path if self.size > IN_MEMORY else self.path.read_bytes()

    def save(self) -> Path:
        """Put the body in its file for good, and give that up to the caller."""
        with self._spill() as file:
            sync_file(file)
        self._file, self.path = None, None
        return Path(file.name)

    def close(self) -> None:
        self._pieces.clear()
        with suppress(OSError):  # what could not be written is not wanted
            if self._file:
                self._file.close()
        if self.path:
            remove_if_free(self.path)
