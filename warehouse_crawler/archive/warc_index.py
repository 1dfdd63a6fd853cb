"""Find the responses in WARC and WACZ files, in one pass over each."""

from __future__ import annotations

import json
import re
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urljoin

from warehouse_crawler.archive.decoding import PIECE, decoded
from warehouse_crawler.archive.reading import GzippedAsOneError, Record, file_pieces, scan
from warehouse_crawler.archive.responses import Response
from warehouse_crawler.core.errors import UnreadableError, UsageError
from warehouse_crawler.core.system import scratch_folder

WARC_SUFFIXES = (".warc", ".warc.gz", ".warc.gz.open", ".warc.open")
# An archive that cannot be read in place is unpacked, to at most this many times its size.
_MOST_GROWTH = 200
_ALWAYS_UNPACKED_BYTES = 1 << 26
_PAGE_LIST_BYTES = 1 << 22  # only the first entries of a WACZ's list are wanted
_REDIRECT_CLASS = 3  # the first digit of every status that redirects


@dataclass(slots=True)
class Capture:
    """One archived answer to one URL."""

    url: str
    date: datetime
    status: int
    is_page: bool
    is_whole: bool
    is_useful: bool  # neither a passing failure nor a redirect to itself
    record_id: str
    digest: str
    # Of a revisit record: the id, URL and date of the record that has the body, where given.
    refers_to: tuple[str, str, datetime | None] | None
    path: Path = Path()
    offset: int = 0
    length: int = 0


class WarcIndex:
    """The captures of some files, in the order in which they were written."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.warnings: list[str] = []
        self.listed_pages: list[str] = []  # the entry points that a WACZ names
        self._found: list[Capture] = []
        self._not_get: set[str] = set()
        self._answers: dict[str, str] = {}
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        try:
            for path in paths:
                self._add_file(path)
        except BaseException:
            self.close()
            raise
        # The answer to a form or a HEAD request is not the page at that URL.
        skipped = self._not_get | {self._answers.get(each) for each in self._not_get}
        self.captures = [each for each in self._found if each.record_id not in skipped]
        del self._found, self._answers, self._not_get

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def _add_file(self, path: Path) -> None:
        with path.open("rb") as stream:
            is_zip = stream.read(4) == b"PK\x03\x04"
        if is_zip:
            self._add_wacz(path)
        else:
            self._add_warc(str(path), path, 0, path.stat().st_size)

    def _add_wacz(self, path: Path) -> None:
        try:
            with zipfile.ZipFile(path) as package:
                self.listed_pages += _listed_pages(package)
                for member in sorted(package.infolist(), key=lambda each: each.filename):
                    if member.filename.lower().endswith(WARC_SUFFIXES):
                        self._add_member(path, package, member)
        except (zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError) as error:
            raise UsageError(f"{path}: a damaged WACZ ({error}). Download it again.") from None

    def _add_member(self, path: Path, package: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        name = f"{path}, {member.filename}"
        if member.compress_type != zipfile.ZIP_STORED:
            with package.open(member) as packed:
                self._add_unpacked(name, iter(lambda: packed.read(PIECE), b""), path)
            return
        with path.open("rb") as stream:
            stream.seek(member.header_offset + 26)  # the lengths of the name and the extra field
            start = member.header_offset + 30 + sum(struct.unpack("<HH", stream.read(4)))
        self._add_warc(name, path, start, start + member.file_size)

    def _add_unpacked(self, name: str, pieces: Iterable[bytes], source: Path) -> None:
        self._scratch = self._scratch or scratch_folder()
        most = max(_MOST_GROWTH * source.stat().st_size, _ALWAYS_UNPACKED_BYTES)
        with tempfile.NamedTemporaryFile(dir=self._scratch.name, delete=False) as copy:
            try:
                for piece in pieces:
                    if copy.tell() > most:
                        raise UsageError(
                            f"{name}: unpacks to over {_MOST_GROWTH} times its size. "
                            "If you trust it, unpack it and give the result as the mirror."
                        )
                    copy.write(piece)
            except UnreadableError as error:
                self.warnings.append(f"{name}: {error}; the records before that are replayed.")
            size = copy.tell()
        self._add_warc(name, Path(copy.name), 0, size)

    def _add_warc(self, name: str, path: Path, start: int, end: int) -> None:
        for found in scan(path, self._read, start, end, is_gzip=None):
            if isinstance(found.damage, GzippedAsOneError):
                with path.open("rb") as stream:
                    stream.seek(found.offset)
                    self._add_unpacked(name, decoded(file_pieces(stream, end), "gzip"), path)
                return
            if found.damage:
                place = f"{name}, at byte {found.offset - start:,}"
                self.warnings.append(f"{place}: {found.damage}. The whole records are replayed.")
            if capture := found.value:
                capture.path, capture.offset, capture.length = path, found.offset, found.length
                capture.is_whole &= not found.damage
                self._found.append(capture)

    def _read(self, record: Record) -> Capture | None:
        record_id, partner = record.uri("warc-record-id"), record.uri("warc-concurrent-to")
        if record.type == "request" and record.block.peek(4) not in (b"GET ", b""):
            self._not_get.update(filter(None, [record_id, partner]))
        is_answer = record.type in ("response", "revisit", "resource")
        if not is_answer or not record.uri().lower().startswith(("http:", "https:", "file:")):
            return None
        if partner:
            self._answers[partner] = record_id
        head = record.head()
        is_whole = not head.truncated
        stated = head.header("Content-Length")
        is_sized = record.type == "response" and not head.header("Transfer-Encoding")
        if is_sized and re.fullmatch(r"[0-9]{1,18}", stated):
            is_whole &= int(record.fields["content-length"]) - record.block.position >= int(stated)
        return _capture(record, head, is_whole)


def _capture(record: Record, head: Response, is_whole: bool) -> Capture:
    refers_to = None
    if record.type == "revisit":
        date = (
            record.date("warc-refers-to-date") if "warc-refers-to-date" in record.fields else None
        )
        refers_to = record.uri("warc-refers-to"), record.uri("warc-refers-to-target-uri"), date
    is_failure = head.status >= HTTPStatus.INTERNAL_SERVER_ERROR or head.status in (
        HTTPStatus.PARTIAL_CONTENT,
        HTTPStatus.UNAUTHORIZED,
        HTTPStatus.FORBIDDEN,
        HTTPStatus.REQUEST_TIMEOUT,
        HTTPStatus.TOO_MANY_REQUESTS,
    )
    is_bare_304 = head.status == HTTPStatus.NOT_MODIFIED and not refers_to
    return Capture(
        url=head.url,
        date=head.fetched_at,
        status=head.status,
        is_page="html" in head.header("Content-Type").lower(),
        is_whole=is_whole,
        is_useful=not (is_failure or is_bare_304 or _redirects_to_itself(head)),
        record_id=record.uri("warc-record-id"),
        digest=record.digest,
        refers_to=refers_to,
    )


def _redirects_to_itself(head: Response) -> bool:
    with suppress(ValueError):
        target = head.header("Location")
        return (
            head.status // 100 == _REDIRECT_CLASS
            and bool(target)
            and urljoin(head.url, target) == head.url
        )
    return False


def _listed_pages(package: zipfile.ZipFile) -> list[str]:
    pages = []
    for name, key in [("datapackage.json", "mainPageUrl"), ("pages/pages.jsonl", "url")]:
        with suppress(KeyError, ValueError, AttributeError), package.open(name) as member:
            text = member.read(_PAGE_LIST_BYTES)
            for entry in text.splitlines()[:2] if name.endswith("l") else [text]:
                pages.append(json.loads(entry).get(key))
    return [each for each in pages if isinstance(each, str)]
