"""Write WARC 1.1 files: each record is its own gzip member, so it can be read by its offset."""

from __future__ import annotations

import hashlib
import mimetypes
import os
import re
import threading
import uuid
from base64 import b32encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from http.client import responses as reason_phrases
from io import FileIO
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from isal import isal_zlib

from warehouse_crawler import __version__
from warehouse_crawler.archive.decoding import PIECE
from warehouse_crawler.archive.responses import Location, Response
from warehouse_crawler.core.disk import sync_folder
from warehouse_crawler.core.errors import UnreadableError

FILE_SIZE = 1_000_000_000
_PROFILE = "http://netpreserve.org/warc/1.1/revisit/"
_SECRET_HEADER = re.compile(
    r"cookie|authorization|authentication|(api|access)-?key|(^|-)token$|session-?id", re.I
)
_USER_INFO = re.compile(r"((?:^|\b[a-z]+:)//)[^/?#\s]*@", re.IGNORECASE)
_LINE_BREAKS = re.compile(r"[\r\n\0]+")

Fields = dict[str, str | None]


class WarcWriter:
    """Appends records to new files in *folder*, and never touches a file that it did not make.

    A record can be read as soon as it is written, and survives a crash once synced. A write that
    fails raises OSError and leaves the file ending at the record before.
    """

    def __init__(self, folder: Path | str, prefix: str, file_size: int = FILE_SIZE) -> None:
        self._folder = Path(folder)
        prefix = re.sub(r"[^\w.-]+", "-", prefix)[:100]
        self._stem = f"{prefix}-{datetime.now(UTC):%Y%m%d%H%M%S}-{uuid.uuid4().hex[:8]}"
        self._file_size = file_size
        self._file: FileIO | None = None
        self._name = ""
        self._lengths: dict[str, int] = {}
        self._lock = threading.Lock()

    def write(
        self,
        response: Response,
        same_as: tuple[str, datetime] | None = None,
        mirror: str | None = None,
    ) -> Location:
        """Archive a response. With *same_as*, an earlier fetch's URL and time, omit its body."""
        head = _http_head(response)
        body = b"" if same_as else response.body
        block_hash = hashlib.sha256(head)
        block_hash.update(body)
        fields = _fields("revisit" if same_as else "response", response.url, response.fetched_at)
        if not (same_as and response.status == 304):
            # Under a file: URL other readers take the headers for payload, and fail the check.
            owner = "WARC" if response.url.startswith("http") else "Warehouse"
            fields[f"{owner}-Payload-Digest"] = _label(hashlib.sha256(response.body).digest())
        if same_as:
            kind = "server-not-modified" if response.status == 304 else "identical-payload-digest"
            fields["WARC-Profile"] = _PROFILE + kind
            fields["WARC-Refers-To-Target-URI"] = _uri(same_as[0])
            fields["WARC-Refers-To-Date"] = _date(same_as[1])
        fields["WARC-Block-Digest"] = _label(block_hash.digest())
        fields["WARC-Truncated"] = response.truncated
        fields["Warehouse-Mirror"] = mirror
        fields["Content-Type"] = "application/http; msgtype=response"
        return self._append(_record(fields, len(head) + len(body), [head, body]))

    def write_file(self, url: str, path: Path | str, fetched_at: datetime) -> Location:
        """Archive a local file as a resource record."""
        path = Path(path)
        with path.open("rb") as stream:
            digest, size = hashlib.file_digest(stream, "sha256").digest(), stream.tell()
        fields = _fields("resource", url, fetched_at)
        fields["WARC-Block-Digest"] = fields["WARC-Payload-Digest"] = _label(digest)
        fields["Content-Type"] = media_type_of(path.name) or "application/octet-stream"
        return self._append(_record(fields, size, _unchanged(path, digest)))

    def sync(self) -> dict[str, int]:
        """Make all records durable, and return the length of each file written."""
        with self._lock:
            if self._file:
                os.fsync(self._file.fileno())
            return dict(self._lengths)

    def close(self) -> None:
        with self._lock:
            self._finish_file()

    def _finish_file(self) -> None:
        file, self._file = self._file, None
        if file:
            with file:
                os.fsync(file.fileno())

    def _append(self, record: Iterable[bytes]) -> Location:
        with self._lock:
            if self._file and self._lengths[self._name] >= self._file_size:
                self._finish_file()
            return self._put(self._file or self._start_file(), record)

    def _start_file(self) -> FileIO:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._name = f"{self._stem}-{len(self._lengths):05}.warc.gz"
        path = self._folder / self._name
        file = FileIO(path, "x")
        about = f"software: warehouse-crawler/{__version__}\r\nformat: WARC File Format 1.1\r\n"
        fields = _fields("warcinfo", None, datetime.now(UTC))
        fields |= {"WARC-Filename": self._name, "Content-Type": "application/warc-fields"}
        try:
            self._put(file, _record(fields, len(about), [about.encode()]))
        except BaseException:
            file.close()
            path.unlink()
            raise
        sync_folder(self._folder)
        self._file = file
        return file

    def _put(self, file: FileIO, record: Iterable[bytes]) -> Location:
        offset = self._lengths.get(self._name, 0)
        try:
            for piece in record:
                view = memoryview(piece)
                while view:
                    view = view[file.write(view) :]
        except BaseException as error:
            file.seek(offset)
            with suppress(OSError):
                file.truncate()
            if isinstance(error, OSError) and not error.filename:
                error.filename = str(self._folder / self._name)
            raise
        self._lengths[self._name] = end = file.tell()
        return Location(self._name, offset, end - offset)


_MEDIA_TYPES = mimetypes.MimeTypes().types_map[True]  # Python's own, the same on every machine


def media_type_of(name: str) -> str | None:
    """Return the Content-Type that a static server would give a file."""
    return _MEDIA_TYPES.get("." + name.rpartition(".")[2].lower()) if "." in name else None


def _unchanged(path: Path, digest: bytes) -> Iterator[bytes]:
    """The digest precedes the bytes in a record, so the file is read twice."""
    seen = hashlib.sha256()
    with path.open("rb") as stream:
        while piece := stream.read(PIECE):
            seen.update(piece)
            yield piece
    if seen.digest() != digest:
        raise UnreadableError(f"{path}: the file changed while it was read. Add it again.")


def _fields(kind: str, url: str | None, when: datetime) -> Fields:
    return {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<urn:uuid:{uuid.uuid4()}>",
        "WARC-Date": _date(when),
        "WARC-Target-URI": url and _uri(url),
    }


def _record(fields: Fields, length: int, block: Iterable[bytes]) -> Iterator[bytes]:
    lines = [f"{name}: {_LINE_BREAKS.sub(' ', value)}" for name, value in fields.items() if value]
    head = "\r\n".join(["WARC/1.1", *lines, f"Content-Length: {length}", "", ""])
    packer = isal_zlib.compressobj(1, wbits=31)
    packed = b""
    for piece in chain([head.encode("utf-8", "replace")], block, [b"\r\n\r\n"]):
        for at in range(0, len(piece), PIECE):
            packed += packer.compress(piece[at : at + PIECE])
            if len(packed) >= PIECE:
                yield packed
                packed = b""
    yield packed + packer.flush()


def _http_head(response: Response) -> bytes:
    lines = [f"HTTP/1.1 {response.status} {reason_phrases.get(response.status, 'Unknown')}"]
    for name, value in response.headers:
        if _SECRET_HEADER.search(name):
            continue
        if name.lower() == "transfer-encoding":  # the chunks are gone: readers must not seek them
            name = "X-Crawler-Transfer-Encoding"
        if "@" in value:
            value = _USER_INFO.sub(r"\1", value)
        lines.append(_LINE_BREAKS.sub(" ", f"{name.strip()}: {value}"))
    return b"\r\n".join([*map(_header_bytes, lines), b"", b""])


def _header_bytes(line: str) -> bytes:
    try:
        return line.encode("latin-1")
    except UnicodeError:
        return line.encode("utf-8", "replace")


def _uri(url: str) -> str:
    url = re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)
    return re.sub(r"[\x00-\x20<>]", lambda found: quote(found[0]), url)


def _date(when: datetime) -> str:
    return when.astimezone(UTC).isoformat().replace("+00:00", "Z")


def _label(digest: bytes) -> str:
    return "sha256:" + b32encode(digest).decode()
