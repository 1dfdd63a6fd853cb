"""The documents of the archive."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO, Self
from urllib.parse import unquote

from warehouse_crawler.api.base import Methods
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.text import fold
from warehouse_crawler.formats.pdf import page_image
from warehouse_crawler.store import versions
from warehouse_crawler.store.trace import locate
from warehouse_crawler.store.versions import Version
from warehouse_crawler.tables.archives import open_member

PIXELS_PER_POINT = 2  # 144 dpi: sharp on a dense screen


@dataclass(frozen=True)
class Archived:
    """One version of a page or a data file, as it was fetched."""

    warehouse: Methods
    version: Version

    @classmethod
    def by_id(cls, warehouse: Methods, version_id: str) -> Self:
        return cls(warehouse, versions.by_id(warehouse._store, version_id))

    @classmethod
    def of_record(cls, warehouse: Methods, record_id: str) -> Self:
        """Return the document that a tuple or a figure was read from."""
        return cls(warehouse, locate(warehouse._store, record_id)[0])

    def copy_to(self, out: BinaryIO) -> None:
        versions.copy_document(self.warehouse._store, self.version.sha256, out)

    @contextmanager
    def open(self, member: str | None = None) -> Iterator[Document]:
        """Open the document, or a *member* of it if it is a ZIP or the like."""
        with versions.opened(self.warehouse._store, self.version) as document:
            if member:
                with open_member(document, member) as inner:
                    yield inner
            else:
                yield document

    def pdf_picture(self, page: int, member: str | None = None) -> bytes:
        """Draw one page of a PDF, as PNG."""
        with self.open(member) as document:
            return page_image(document, page, PIXELS_PER_POINT)[0]


def archived_pages(warehouse: Methods, words: str) -> list[Version]:
    """List the pages that have each of the words in their URL."""
    wanted, pages = fold(words).split(), versions.pages(warehouse._store)
    return [page for page in pages if all(word in fold(unquote(page.url)) for word in wanted)]
