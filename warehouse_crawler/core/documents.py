"""What an extractor is handed: bytes, and the little context that reading them takes."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote, urlsplit

from warehouse_crawler.core.errors import UnreadableError


class FieldFormat(NamedTuple):
    """How the numbers of one field are declared to be written."""

    decimal: str | None = None
    missing: frozenset[str] = frozenset()  # texts that stand for no figure, such as -999


@dataclass(frozen=True)
class Document:
    """The bytes of a page or data file, after HTTP decoding."""

    content: bytes | Path  # a path lets a large file be streamed
    url: str = ""
    name: str = ""  # the file name, which Content-Disposition may have set
    content_type: str = ""  # the whole header, charset included
    sheet: str | None = None  # read this sheet only
    type: str = ""  # as detected from the bytes: "html", "pdf", "csv"... Set for every extractor
    link_text: str = ""  # of the link by which a crawl first reached it
    corrections: tuple[tuple[str, str], ...] = ()  # the name and text of each that concerns it
    sheets_like: Callable[[str], bool] | None = None  # the other sheets may be skipped
    formats: Mapping[str, FieldFormat] | None = None  # by field, as its archive declares them

    @classmethod
    def from_argument(cls, argument: str | Path) -> Document:
        """Take a local file as typed: ``FILE`` or ``FILE#sheet=NAME``."""
        path, sheet = Path(argument), None
        before, mark, after = str(argument).rpartition("#sheet=")
        try:
            if mark and not path.exists():
                path, sheet = Path(before), unquote(after)
            path.open("rb").close()
        except OSError as error:
            raise UnreadableError(f"{path}: {error.strerror}. Check the path.") from None
        path = path.resolve()
        return cls(path, path.as_uri(), path.name, sheet=sheet)

    @property
    def size(self) -> int:
        return self.content.stat().st_size if isinstance(self.content, Path) else len(self.content)

    def open(self) -> BinaryIO:
        if isinstance(self.content, Path):
            return self.content.open("rb")
        return io.BytesIO(self.content)

    def read(self, limit: int = -1) -> bytes:
        """Return the first *limit* bytes, or all."""
        with self.open() as stream:
            return stream.read(limit)


def name_in(url: str) -> str:
    """Return the last segment of a URL's path, decoded."""
    return PurePosixPath(unquote(urlsplit(url).path)).name
