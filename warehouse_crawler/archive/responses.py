"""A response, where it is archived, and what can give one back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, Protocol

Headers = tuple[tuple[str, str], ...]
BODY_HEADERS = ("content-encoding", "content-length")  # these describe the body as it was sent


@dataclass(frozen=True)
class Response:
    """An HTTP response. Header text stands for its bytes as Latin-1."""

    url: str
    status: int
    headers: Headers
    body: bytes  # as received: out of its chunks, but still content-encoded
    fetched_at: datetime  # aware
    truncated: str | None = None  # why the body is not whole: length, time, disconnect...
    body_file: Path | None = None  # holds a large body, and `body` is then empty
    resumed_at: tuple[int, ...] = ()  # where range requests took up a broken download

    def open(self) -> BinaryIO:
        return self.body_file.open("rb") if self.body_file else BytesIO(self.body)

    def cut(self, size: int, why: str) -> Response:
        """Return the response with the first *size* bytes of its body only."""
        with self.open() as body:
            return replace(self, body=body.read(size), body_file=None, truncated=why)

    def header(self, name: str) -> str:
        """Return a header's first value, or "" if absent; all values of one that lists codings."""
        name = name.lower()
        values = [value for key, value in self.headers if key.lower() == name]
        return ", ".join(values if name.endswith("-encoding") else values[:1])


@dataclass(frozen=True, slots=True)
class Location:
    """Where a WARC record is."""

    file: str  # relative to the archive folder
    offset: int
    length: int  # as stored, so compressed


@dataclass(frozen=True, slots=True)
class Original:
    """What a revisit record must say of the earlier record that holds its body."""

    url: str
    date: datetime
    digest: str
    body_headers: Headers


class Mirror(Protocol):
    """A saved site that answers as its server would. It reads nothing outside itself."""

    start_url: str

    @property
    def warnings(self) -> Sequence[str]:
        """What to tell the user once, such as that a WARC's tail is cut."""

    def get(self, url: str, limit: int | None = None) -> Response:
        """Answer a request: 404 if absent, UnreadableError if saved but damaged.

        A body longer than *limit* is cut there, with ``truncated="length"``.
        """

    def close(self) -> None: ...
