"""What each URL held over time, and the way back to its archived bytes."""

from __future__ import annotations

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, BinaryIO

import sqlalchemy as sa

from warehouse_crawler import archive
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import NotFoundError, UnreadableError
from warehouse_crawler.core.keys import key_of, subject_of
from warehouse_crawler.core.system import scratch_folder
from warehouse_crawler.store import removals, schema
from warehouse_crawler.store.catalogue import Row
from warehouse_crawler.store.warehouse import Warehouse

IN_MEMORY = 32 << 20  # a larger document is unpacked to a temporary file
# Object stores hand out a new signed address at each visit. The one to cite is the one before.
_SIGNED = re.compile(r"[?&](?:x-(?:amz|goog)-)?sig(?:nature)?=", re.IGNORECASE)
_versions, _documents = schema.versions.c, schema.documents.c


@dataclass(frozen=True, slots=True)
class Version:
    """The document that a URL held, from one fetch until it held another."""

    url: str
    sha256: str
    role: str  # page or file
    type: str
    name: str
    content_type: str
    bytes: int
    fetched_at: str  # when these bytes were first seen there
    sheet: str = ""
    mirror: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    vanished_at: str | None = None
    serial: int = 0

    @property
    def subject(self) -> str:
        return subject_of(self.url, self.sha256, self.sheet)

    @property
    def id(self) -> str:
        return key_of(self.url, self.sha256, self.sheet, self.serial)

    @classmethod
    def from_row(cls, row: Row) -> Version:
        columns = row._mapping
        return cls(*(columns[name] for name in FIELDS))

    def document(self, content: Any) -> Document:
        return Document(content, self.url, self.name, self.content_type, self.sheet or None)

    def source(self) -> dict[str, Any]:
        return {
            "url": self.url,
            "sha256": self.sha256,
            "fetched_at": self.fetched_at,
            "mirror": self.mirror,
        }


FIELDS = [field.name for field in fields(Version)]
NEWEST_FIRST = (_versions.fetched_at.desc(), _versions.serial.desc())
_HISTORY = sa.select(*(_versions[name] for name in FIELDS))
_HISTORY = _HISTORY.where(_versions.url == sa.bindparam("key")).order_by(*NEWEST_FIRST)
_LOCATION = sa.select(_documents.warc, _documents.offset, _documents.length)
_LOCATION = _LOCATION.where(_documents.sha256 == sa.bindparam("key"))
# The URL has an index. A signed download is fetched under another, and goes without.
_LINK_TEXT = (
    sa.select(schema.fetches.c.link_text)
    .filter_by(version=sa.bindparam("version"), url=sa.bindparam("url"))
    .order_by(schema.fetches.c.id)
    .limit(1)
)


def cited_url(asked: str, reached: str) -> str:
    """Return the URL that a document is known by, given the two ends of its redirects."""
    return asked if _SIGNED.search(reached) else reached


def history(warehouse: Warehouse, url: str) -> list[Version]:
    """Return the versions of a URL, newest first."""
    return [Version(*row) for row in warehouse.catalogue.look_up(_HISTORY, url)]


def current(as_of: str | None = None, *where: sa.ColumnElement[bool]) -> sa.Subquery:
    """Select each URL's latest document. *where* must keep or drop all of a URL's versions.

    A document that was added both whole and by single sheets counts once, whole. A URL that
    was removed has none.
    """
    url, sha256, sheet = _versions.url, _versions.sha256, _versions.sheet
    ranked = sa.select(
        schema.versions,
        sa.func.first_value(sha256).over(partition_by=url, order_by=NEWEST_FIRST).label("latest"),
        sa.func.row_number()
        .over(partition_by=(url, sha256, sheet), order_by=NEWEST_FIRST)
        .label("rank"),
        sa.func.min(sheet).over(partition_by=(url, sha256)).label("widest"),
    ).where(_versions.url.not_in(removals.removed_urls(as_of)), *where)
    if as_of:
        ranked = ranked.where(_versions.fetched_at <= as_of)
    found = ranked.subquery().c
    return (
        sa.select(*(found[column.name] for column in schema.versions.c))
        .where(found.sha256 == found.latest, found.rank == 1)
        .where((found.sheet == "") | (found.widest != ""))
        .subquery("shown")
    )


def link_text(warehouse: Warehouse, version: Version) -> str | None:
    """Return the text of the link that first led to a version; None if no fetch is recorded."""
    row = warehouse.catalogue.first(_LINK_TEXT, version=version.id, url=version.url)
    return (row.link_text or "") if row else None


def by_id(warehouse: Warehouse, id: str) -> Version:
    row = warehouse.catalogue.first(sa.select(schema.versions).where(_versions.id == id))
    if row is None:
        raise NotFoundError("this warehouse holds no such document.")
    return Version.from_row(row)


def pages(warehouse: Warehouse) -> list[Version]:
    """List the latest version of each page."""
    shown = current()
    query = sa.select(shown).where(shown.c.role == "page").order_by(shown.c.url)
    return [Version.from_row(row) for row in warehouse.catalogue.rows(query)]


def find_location(warehouse: Warehouse, sha256: str) -> archive.Location | None:
    rows = warehouse.catalogue.look_up(_LOCATION, sha256)
    return archive.Location(*rows[0]) if rows else None


def location_of(warehouse: Warehouse, sha256: str) -> archive.Location:
    if location := find_location(warehouse, sha256):
        return location
    raise UnreadableError(f"document {sha256} is not in the archive. Run `warehouse verify`.")


class _Hashing(io.RawIOBase):
    """Hashes what is written to it, and passes it on."""

    def __init__(self, out: BinaryIO | None) -> None:
        self.out, self.hash = out, hashlib.sha256()

    def write(self, data: Any) -> int:
        self.hash.update(data)
        return self.out.write(data) if self.out else len(data)


def copy_document(warehouse: Warehouse, sha256: str, out: BinaryIO | None) -> None:
    """Write a document's archived bytes to *out*, if any, and check them against their hash."""
    location, hashing = location_of(warehouse, sha256), _Hashing(out)
    archive.copy_body(warehouse.archive, location, hashing)  # type: ignore[arg-type]
    if hashing.hash.hexdigest() != sha256:
        raise UnreadableError(
            f"{location.file}: the record at byte {location.offset} no longer has its hash. "
            "Restore the file from a backup, or fetch the document again."
        )


def read_document(warehouse: Warehouse, sha256: str) -> bytes:
    buffer = io.BytesIO()
    copy_document(warehouse, sha256, buffer)
    return buffer.getvalue()


@contextmanager
def opened(warehouse: Warehouse, version: Version) -> Iterator[Document]:
    """Give a version's document back from the archive."""
    if version.bytes <= IN_MEMORY:
        yield version.document(read_document(warehouse, version.sha256))
        return
    with scratch_folder() as folder:
        path = Path(folder, "document")
        with path.open("wb") as out:
            copy_document(warehouse, version.sha256, out)
        yield version.document(path)
