"""Write WARC 1.1 files with warcio. Each record is a gzip member, and can be read by its offset."""

from __future__ import annotations

import hashlib
import json
import mimetypes
import os
import re
import threading
import uuid
from base64 import b32encode
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPStatus
from http.client import responses as reason_phrases
from io import BytesIO, FileIO
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from isal import isal_zlib
from warcio import StatusAndHeaders, WARCWriter

from warehouse_crawler import __version__
from warehouse_crawler.archive.decoding import PIECE
from warehouse_crawler.archive.responses import BODY_HEADERS, Headers, Location, Original, Response
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.system import sync_file, sync_folder

FILE_SIZE = 1_000_000_000  # the size that the WARC standard recommends
_PROFILE = "http://netpreserve.org/warc/1.1/revisit/"
_ANY_TYPE = "application/octet-stream"
_SECRET_HEADER = re.compile(
    r"cookie|authorization|authentication|(api|access)-?key|(^|-)token$|session-?id", re.I
)
_USER_INFO = re.compile(r"((?:^|\b[a-z]+:)//)[^/?#\s]*@", re.IGNORECASE)
_LINE_BREAKS = re.compile(r"[\r\n\0]+")
_MEDIA_TYPES = mimetypes.MimeTypes().types_map[True]  # Python's own, the same on every machine

Fields = dict[str, str | None]


class WarcWriter:
    """Appends records to new files in *folder*, and never touches a file that it did not make.

    A record can be read as soon as it is written, and survives a crash once synced. A write that
    fails raises OSError and leaves the file ending at the record before.
    """

    def __init__(self, folder: Path | str, prefix: str, file_size: int = FILE_SIZE) -> None:
        self._folder = Path(folder)
        self._stem = f"{prefix}-{datetime.now(UTC):%Y%m%d%H%M%S}-{uuid.uuid4().hex[:8]}"
        self._file_size = file_size
        self._file: FileIO | None = None
        self._name = ""
        self._lengths: dict[str, int] = {}
        self._lock = threading.Lock()
        self._warcio = WARCWriter(None, gzip=False, warc_version="1.1")

    def write(
        self, response: Response, same_as: Original | None = None, mirror: str | None = None
    ) -> Location:
        """Archive a response: as a revisit record, if *same_as* already holds its body."""
        with response.open() as body:
            return self._write(response, body, same_as, mirror)

    def _write(
        self, response: Response, body: BinaryIO, same_as: Original | None, mirror: str | None
    ) -> Location:
        fields: Fields = {"WARC-Truncated": response.truncated, "Warehouse-Mirror": mirror}
        fields["Warehouse-Resumed-At"] = ", ".join(map(str, response.resumed_at))
        kind, headers = "response", _public(response.headers)
        fields["WARC-Payload-Digest"] = digest = _digest(b"", body)
        is_unmodified = same_as and response.status == HTTPStatus.NOT_MODIFIED
        if same_as:
            kind, body = "revisit", BytesIO()
            profile = "server-not-modified" if is_unmodified else "identical-payload-digest"
            fields["WARC-Profile"] = _PROFILE + profile
            fields["WARC-Payload-Digest"] = same_as.digest
            fields["WARC-Refers-To-Target-URI"] = _uri(same_as.url)
            fields["WARC-Refers-To-Date"] = _date(same_as.date)
            if digest != same_as.digest and not is_unmodified:
                # The same document, compressed differently: replay needs the original's coding.
                headers = _renamed(headers, BODY_HEADERS) + same_as.body_headers
        head = None
        if response.url.startswith("http") and not is_unmodified:
            head = _HttpHead(response.status, headers)
        else:
            # Other tools would take a head for the body of a file: URL, and replay a 304 as empty.
            fields["Warehouse-Response"] = json.dumps([response.status, headers])
            if not same_as:
                kind = "resource"
                fields["Content-Type"] = response.header("Content-Type") or _ANY_TYPE
        fields["WARC-Block-Digest"] = _digest(head.headers_buff if head else b"", body)
        url, when = response.url, response.fetched_at
        return self._append(self._record(kind, url, when, fields, head, body))

    def write_file(self, url: str, path: Path | str, fetched_at: datetime, sha256: str) -> Location:
        """Archive a local file as a resource record, if its bytes still have the hash *sha256*."""
        path = Path(path)
        digest = "sha256:" + b32encode(bytes.fromhex(sha256)).decode()
        fields: Fields = dict.fromkeys(("WARC-Block-Digest", "WARC-Payload-Digest"), digest)
        fields["Content-Type"] = media_type_of(path.name) or _ANY_TYPE
        with path.open("rb") as stream:
            record = self._record("resource", url, fetched_at, fields, None, stream)
            record.raw_stream = _HashChecked(stream, path, sha256)
            return self._append(record)

    def write_metadata(self, url: str, content: Any) -> Location:
        """Archive a JSON value as a metadata record."""
        body = json.dumps(content, separators=(",", ":")).encode()
        digest = _label(hashlib.sha256(body))
        fields: Fields = dict.fromkeys(("WARC-Block-Digest", "WARC-Payload-Digest"), digest)
        fields["Content-Type"] = "application/json"
        now = datetime.now(UTC)
        return self._append(self._record("metadata", url, now, fields, None, BytesIO(body)))

    def sync(self) -> dict[str, int]:
        """Make all records durable, and return the length of each file written."""
        with self._lock:
            if self._file:
                sync_file(self._file)
            return dict(self._lengths)

    def close(self) -> None:
        with self._lock:
            self._finish_file()

    def _record(
        self,
        kind: str,
        url: str,
        when: datetime,
        fields: Fields,
        head: _HttpHead | None,
        body: BinaryIO,
    ) -> Any:
        length = body.seek(0, os.SEEK_END)
        body.seek(0)
        given = {"WARC-Type": kind, "WARC-Date": _date(when)}
        given |= {name: _one_line(value) for name, value in fields.items() if value}
        return self._warcio.create_warc_record(
            _uri(url),
            kind,
            body if length else None,
            length,
            warc_headers_dict=given,
            http_headers=head,
        )

    def _finish_file(self) -> None:
        file, self._file = self._file, None
        if file:
            with file:
                sync_file(file)

    def _append(self, record: Any) -> Location:
        with self._lock:
            if self._file and self._lengths[self._name] >= self._file_size:
                self._finish_file()
            return self._put(self._file or self._start_file(), record)

    def _start_file(self) -> FileIO:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._name = f"{self._stem}-{len(self._lengths):05}.warc.gz"
        path = self._folder / self._name
        file = FileIO(path, "x")
        about = {"software": f"warehouse-crawler/{__version__}", "format": "WARC File Format 1.1"}
        try:
            self._put(file, self._warcio.create_warcinfo_record(self._name, about))
        except BaseException:
            file.close()
            path.unlink()  # it was made just now, and holds no record
            raise
        sync_folder(self._folder)
        self._file = file
        return file

    def _put(self, file: FileIO, record: Any) -> Location:
        offset = self._lengths.get(self._name, 0)
        self._warcio.out = _GzipMember(file)
        try:
            self._warcio.write_record(record)
        except BaseException as error:
            file.seek(offset)  # nobody was given this record's location, so it is not committed
            with suppress(OSError):
                file.truncate()
            if isinstance(error, OSError) and not error.filename:
                error.filename = str(self._folder / self._name)
            raise
        self._lengths[self._name] = end = file.tell()
        return Location(self._name, offset, end - offset)


class _GzipMember:
    """Compresses one record with ISA-L: warcio's own gzip, fixed at level 9, is much slower."""

    def __init__(self, file: FileIO) -> None:
        self._file, self._packed = file, b""
        self._packer = isal_zlib.compressobj(1, wbits=31)

    def write(self, data: bytes) -> None:
        self._packed += self._packer.compress(data)
        if len(self._packed) >= PIECE:
            self._drain()

    def flush(self) -> None:
        self._packed += self._packer.flush()
        self._drain()

    def _drain(self) -> None:
        while self._packed:
            self._packed = self._packed[self._file.write(self._packed) :]


class _HttpHead(StatusAndHeaders):
    """A status line and headers that keep their bytes, where warcio would percent-encode them."""

    def __init__(self, status: int, headers: Headers) -> None:
        super().__init__(f"{status} {reason_phrases.get(status, 'Unknown')}", [], "HTTP/1.1")
        self.headers = list(headers)
        try:
            self.headers_buff = self.to_bytes(encoding="latin-1")
        except UnicodeError:
            self.headers_buff = self.to_str().encode("utf-8", "replace") + b"\r\n"

    def compute_headers_buffer(self, header_filter: object = None) -> None:
        """Keep the buffer that was made at the start."""


class _HashChecked:
    """A file that refuses to end if what was read from it does not have the expected hash."""

    def __init__(self, stream: BinaryIO, path: Path, sha256: str) -> None:
        self._stream, self._path, self._expected = stream, path, sha256
        self._hash = hashlib.sha256()

    def read(self, size: int) -> bytes:
        self._hash.update(piece := self._stream.read(size))
        if not piece and self._hash.hexdigest() != self._expected:
            raise UnreadableError(f"{self._path}: it changed while it was read. Add it again.")
        return piece


def media_type_of(name: str) -> str | None:
    """Return the Content-Type that a static server would give a file."""
    return _MEDIA_TYPES.get("." + name.rpartition(".")[2].lower()) if "." in name else None


def _public(headers: Headers) -> Headers:
    """Leave out secrets. The body's chunks are gone, so readers must not be told to seek them."""
    kept = (
        (_one_line(name.strip()), _one_line(_USER_INFO.sub(r"\1", text) if "@" in text else text))
        for name, text in headers
        if not _SECRET_HEADER.search(name)
    )
    return _renamed(tuple(kept), ("transfer-encoding",))


def _renamed(headers: Headers, names: tuple[str, ...]) -> Headers:
    return tuple(
        (f"X-Crawler-{name.title()}" if name.lower() in names else name, value)
        for name, value in headers
    )


def _one_line(text: str) -> str:
    if text.isprintable():
        return text
    return _LINE_BREAKS.sub(" ", text).encode(errors="replace").decode()


def _uri(url: str) -> str:
    url = re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)
    return _one_line(re.sub(r"[\x00-\x20<>]", lambda found: quote(found[0]), url))


def _date(when: datetime) -> str:
    return when.astimezone(UTC).isoformat().replace("+00:00", "Z")


def _digest(head: bytes, body: BinaryIO) -> str:
    hash = hashlib.sha256(head)
    body.seek(0)
    while piece := body.read(PIECE):
        hash.update(piece)
    return _label(hash)


def _label(hash: Any) -> str:
    return "sha256:" + b32encode(hash.digest()).decode()
