"""Read WARC records, by their offset or one after another, and notice any damage.

warcio accepts a record that is cut short, which here would be a wrong figure given in silence, and
it cannot go on after a damaged one. So the framing is read by this module.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from typing import BinaryIO, Generic, TypeVar

from warehouse_crawler.archive.decoding import (
    GZIP_MARK,
    PIECE,
    CutShortError,
    Pieces,
    Reader,
    dechunked,
    decoded,
    gzip_decoder,
    one_member,
)
from warehouse_crawler.archive.responses import BODY_HEADERS, Headers, Location, Original, Response
from warehouse_crawler.core.errors import UnreadableError

T = TypeVar("T")
_READ_BYTES = 1 << 15  # most records are small, and what is read past their end is wasted
_MOST_HEADERS = 2000  # far more than any server sends, and it bounds the memory for a record
_HEADER_BYTES = 1 << 21  # in all; the longest head that a crawl takes fits, even escaped as JSON
_GZIP_START = GZIP_MARK + b"\x08"
_STATUS_LINE = re.compile(rb"HTTP/[\d.]+ +(\d{3})")


@dataclass(frozen=True)
class Record:
    """A record whose WARC header has been read."""

    fields: dict[str, str]  # names in lower case
    block: Reader

    @property
    def type(self) -> str:
        return self.fields.get("warc-type", "").lower()

    def uri(self, name: str = "warc-target-uri") -> str:
        return self.fields.get(name, "").strip("<>")  # wget puts brackets round every URI

    @property
    def digest(self) -> str:
        """The digest of the body, which a revisit record shares with its original."""
        # A response record under a file: URL has it in a field of our own.
        return self.uri("warehouse-payload-digest") or self.uri("warc-payload-digest")

    def date(self, name: str = "warc-date") -> datetime:
        try:
            when = datetime.fromisoformat(self.fields.get(name, ""))
            return when.astimezone(UTC) if when.tzinfo else when.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            raise UnreadableError("the record has no valid date") from None

    def head(self) -> Response:
        """Read the status and headers, which leaves ``block`` at the body."""
        status, headers = 200, Headers()
        if "warehouse-response" in self.fields:
            status, headers = _head_in_field(self.fields["warehouse-response"])
        elif self.type == "resource":
            headers = (("Content-Type", self.fields.get("content-type", "")),)
        else:
            while found := _STATUS_LINE.match(self.block.peek(32)):
                self.block.line()
                status, headers = int(found[1]), _read_headers(self.block, "latin-1")
                # "100 Continue" and "103 Early Hints" come before the answer
                if status >= HTTPStatus.OK:
                    break
        is_segment = "warc-segment-number" in self.fields  # the rest is in another record
        truncated = self.fields.get("warc-truncated") or ("length" if is_segment else None)
        return Response(self.uri(), status, headers, b"", self.date(), truncated)

    def body(self, head: Response) -> Pieces:
        is_chunked = "chunked" in head.header("Transfer-Encoding").lower()
        return dechunked(self.block) if is_chunked else self.block.rest()


def _head_in_field(text: str) -> tuple[int, Headers]:
    try:
        status, headers = json.loads(text)
        return int(status), tuple((str(name), str(value)) for name, value in headers)
    except (ValueError, TypeError):
        raise UnreadableError("the record's field Warehouse-Response is damaged") from None


def _read_headers(source: Reader, encoding: str) -> Headers:
    headers: list[tuple[str, str]] = []
    room = _HEADER_BYTES
    for _ in range(_MOST_HEADERS):
        line = source.line(room)
        if not (room := room - len(line)):
            raise UnreadableError(f"the record has more than {_HEADER_BYTES >> 20} MiB of headers")
        if not (line := line.rstrip(b"\r\n")):
            return tuple(headers)
        if line[:1] in b" \t" and headers:
            name, value = headers.pop()
            headers.append((name, f"{value} {line.strip().decode(encoding, 'replace')}"))
        else:
            key, _, text = line.partition(b":")
            headers.append(
                (key.strip().decode("latin-1"), text.strip().decode(encoding, "replace"))
            )
    raise UnreadableError(f"the record has more than {_MOST_HEADERS:,} headers")


def next_record(source: Reader) -> Record | None:
    """Start the next record; None at the end of the stream."""
    while (line := source.line()) in (b"\r\n", b"\n"):
        pass
    if not line:
        return None
    if not line.startswith(b"WARC/"):
        raise UnreadableError("no WARC record starts there")
    fields = {name.lower(): value for name, value in _read_headers(source, "utf-8")}
    length = fields.get("content-length", "")
    if not re.fullmatch(r"[0-9]{1,18}", length):
        raise UnreadableError("the record has no length")
    return Record(fields, Reader(source.exactly(int(length))))


def file_pieces(stream: BinaryIO, end: int) -> Pieces:
    while piece := stream.read(max(0, min(_READ_BYTES, end - stream.tell()))):
        yield piece


@contextmanager
def open_record(path: Path, offset: int, length: int) -> Iterator[Record]:
    """Open a record. On leaving, read it to its end, where the gzip checksum is."""
    place = f"{path}, at byte {offset:,}"
    advice = "Restore the file from a copy, or fetch the document again."
    try:
        stream = path.open("rb")
    except OSError as error:
        raise UnreadableError(f"{path}: {error.strerror}. {advice}") from None
    with stream:
        try:
            stream.seek(offset)
            stored = Reader(file_pieces(stream, offset + length))
            is_gzip = stored.peek(2) == GZIP_MARK
            source = Reader(one_member(gzip_decoder(), stored.rest())) if is_gzip else stored
            record = next_record(source)
            if record is None:
                raise CutShortError("the file ends before the record")
            yield record
            drain(record.block)
            drain(source)
        except UnreadableError as error:
            raise type(error)(f"{place}: {error}. {advice}") from None


@dataclass
class Scanned(Generic[T]):
    """A stretch of a WARC file: one record, or damage."""

    offset: int
    length: int = 0
    value: T | None = None  # what was read from the record, even if its end is then damaged
    damage: UnreadableError | None = None


class GzippedAsOneError(UnreadableError):
    """A gzip member holds several records, so they have no offsets."""


def scan(
    path: Path,
    read: Callable[[Record], T],
    start: int = 0,
    end: int | None = None,
    is_gzip: bool | None = True,
) -> Iterator[Scanned[T]]:
    """Apply *read* to each record of a file. After damage, go on from the next readable one.

    With *is_gzip* None, the first bytes say whether the records are compressed.
    """
    end = path.stat().st_size if end is None else end
    with path.open("rb") as stream:
        stream.seek(start)
        is_gzip = stream.read(2) == GZIP_MARK if is_gzip is None else is_gzip
        damaged: Scanned[T] | None = None
        while start < end:
            stream.seek(start)
            found: Scanned[T] = Scanned(start)
            try:
                _read_next(found, Reader(file_pieces(stream, end)), is_gzip, read)
            except UnreadableError as error:
                found.damage = error
                damaged = damaged or found
                start = _find(stream, _GZIP_START if is_gzip else b"WARC/1.", start + 1, end)
                damaged.length = start - damaged.offset
                continue
            yield from filter(None, [damaged, found])
            start, damaged = start + found.length, None
        if damaged:
            yield damaged


def _read_next(
    found: Scanned[T], stored: Reader, is_gzip: bool, read: Callable[[Record], T]
) -> None:
    decoder = gzip_decoder() if is_gzip else None
    source = Reader(one_member(decoder, stored.rest())) if decoder else stored
    if record := next_record(source):
        found.value = read(record)
        drain(record.block)
    while source.peek(1) in (b"\r", b"\n"):
        source.line(2)
    if decoder:
        if source.peek(5) == b"WARC/":
            raise GzippedAsOneError("the records are compressed as one stream")
        drain(source)
    found.length = stored.position - (len(decoder.unused_data) if decoder else 0)


def _find(stream: BinaryIO, mark: bytes, start: int, end: int) -> int:
    """Return the next offset of *mark*, or *end*."""
    for at in range(start, end, PIECE):
        stream.seek(at)
        if (found := stream.read(PIECE + len(mark)).find(mark)) >= 0:
            return min(at + found, end)
    return end


def drain(source: Reader) -> None:
    for _ in source.rest():
        pass


def load(record: Record, limit: int | None = None) -> Response:
    """Read a whole response, or the first *limit* bytes of its body."""
    head = record.head()
    pieces, size, truncated = [], 0, head.truncated
    try:
        for piece in record.body(head):
            size += len(piece)
            if limit is not None and size > limit:
                pieces.append(piece[: len(piece) - (size - limit)])
                truncated = "length"
                break
            pieces.append(piece)
    except CutShortError:
        # Either the archiver lost the connection, or the file is cut, which draining reveals.
        if "chunked" not in head.header("Transfer-Encoding").lower():
            raise
        truncated = "disconnect"
    headers = head.headers
    if head.header("Transfer-Encoding"):
        dropped = ("transfer-encoding", "content-length")
        headers = tuple(pair for pair in headers if pair[0].lower() not in dropped)
    return replace(head, headers=headers, body=b"".join(pieces), truncated=truncated)


def read_original(folder: Path | str, location: Location) -> Original:
    """Describe a record for a revisit to refer to, having checked that it is still whole."""
    with open_record(Path(folder, location.file), location.offset, location.length) as record:
        head = record.head()
        of_body = tuple(pair for pair in head.headers if pair[0].lower() in BODY_HEADERS)
        return Original(head.url, head.fetched_at, record.digest, of_body)


def copy_body(
    folder: Path | str, location: Location, out: BinaryIO, limit: int | None = None
) -> None:
    """Stream an archived body into *out*, HTTP-decoded. After an error, discard the output."""
    with open_record(Path(folder, location.file), location.offset, location.length) as record:
        if record.type == "revisit":
            raise UnreadableError("this is a revisit record, whose body is in an earlier one")
        head = record.head()
        if head.truncated:
            raise CutShortError(f"only part of the body was archived ({head.truncated})")
        for piece in decoded(record.body(head), head.header("Content-Encoding"), limit):
            out.write(piece)
