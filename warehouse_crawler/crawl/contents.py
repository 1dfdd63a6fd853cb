"""Decide what a whole response holds, archive it, and find its version and its links."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from http import HTTPStatus
from pathlib import Path

from warehouse_crawler import archive
from warehouse_crawler.archive.decoding import PIECE, decoded
from warehouse_crawler.core import clock
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.keys import hash_of
from warehouse_crawler.crawl.discovery import Discovery
from warehouse_crawler.crawl.hosts import Task
from warehouse_crawler.crawl.limits import CrawlLimits
from warehouse_crawler.crawl.partials import Partials
from warehouse_crawler.crawl.transfer import past
from warehouse_crawler.formats.filetypes import download_name, sniff, type_in_name
from warehouse_crawler.frontier import Link, Page, Scope, read_page, read_sitemap, resolve
from warehouse_crawler.portals import query_of
from warehouse_crawler.store import versions
from warehouse_crawler.store.journal import Journal
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

_REFRESH = re.compile(r"""url\s*=\s*['"]?([^'"]+)""", re.IGNORECASE)


@dataclass(frozen=True)
class Content:
    """What a response turned out to hold, and where it is archived."""

    kind: str  # page, file, sitemap (or a catalogue's listing), own (a spider's request), other
    location: archive.Location | None
    sha256: str | None = None
    body: bytes | None = None  # None for a large data file, which is in the archive only
    version: Version | None = None
    before: Version | None = None  # the URL's latest version until this fetch
    is_new: bool = False
    page: Page | None = None
    links: Sequence[Link] = ()
    further: Sequence[Link] = ()  # of a data file: to the rest of its table, or to those it lists
    remark: str | None = None
    unreached: str | None = None  # what it offers that a crawl cannot get

    @property
    def version_body(self) -> bytes | None:
        """The version's bytes, if they are at hand: a page with a new stamp keeps its old ones."""
        return self.body if self.version and self.version.sha256 == self.sha256 else None


def cited_url(task: Task) -> str:
    return versions.cited_url(task.first_url, task.url)


class Contents:
    """Archives whole responses, and tells pages, data files and sitemaps from the rest."""

    def __init__(
        self,
        warehouse: Warehouse,
        journal: Journal,
        partials: Partials,
        scope: Scope,
        limits: CrawlLimits,
        mirror: str | None,
        discovery: Discovery,
    ) -> None:
        self._discovery = discovery
        self._warehouse, self._journal, self._scope = warehouse, journal, scope
        self._partials, self._limits, self._mirror = partials, limits, mirror

    def decoded(self, response: archive.Response, limit: int | None = None) -> bytes:
        with self._decoded(response, limit) as content:
            return Document(content).read()

    @contextmanager
    def _decoded(
        self, response: archive.Response, most: int | None = None
    ) -> Iterator[bytes | Path]:
        """Undo the body's Content-Encoding. A large result is a file, until the block ends."""
        coding, limit = response.header("Content-Encoding"), self._limits.max_file_bytes
        if "html" in response.header("Content-Type") and not type_in_name(_name_of(response)):
            limit = self._limits.max_page_bytes if coding else limit
        limit = min(limit, most or limit)
        if not coding:
            yield response.body_file or response.body
            return
        with response.open() as body, closing(self._partials.spool()) as spool:
            try:
                for piece in decoded(iter(partial(body.read, PIECE), b""), coding, limit):
                    spool.write(piece)
            except archive.TooLargeError:
                is_file = limit == self._limits.max_file_bytes
                why = past("max_file_bytes" if is_file else "max_page_bytes", limit)
                raise archive.TooLargeError(f"once decompressed, {why}") from None
            yield spool.content()

    def take(self, task: Task, response: archive.Response, history: list[Version]) -> Content:
        """Take in a 200 response. An UnreadableError means that nothing was archived."""
        with self._decoded(response) as content:
            name, content_type = _name_of(response), response.header("Content-Type")
            return self._take(
                task, response, history, Document(content, task.url, name, content_type)
            )

    def _take(
        self, task: Task, response: archive.Response, history: list[Version], document: Document
    ) -> Content:
        name, content_type, kind = document.name, document.content_type, sniff(document)
        if kind.role == "page" and document.size > self._limits.max_page_bytes:
            raise archive.TooLargeError(past("max_page_bytes", self._limits.max_page_bytes))
        if isinstance(document.content, Path):
            body, sha256 = None, hash_of(document.content)
        else:
            body, sha256 = document.content, hashlib.sha256(document.content).hexdigest()
        location = self._journal.write(response, sha256)
        before = history[0] if history else None
        content = Content("other", location, sha256, before=before)
        may_list = kind.role == "sitemap" or (task.entry and task.entry.is_sitemap)
        if may_list and (links := read_sitemap(task.url, document.read())) is not None:
            return replace(content, kind="sitemap", links=links)
        listing = self._discovery.on_document(task, document, kind.type)
        if listing and not listing.is_data:
            return replace(
                content, kind="sitemap", links=listing.links, unreached=listing.unreached
            )
        if kind.role == "page" and task.entry and task.entry.is_listing:
            return replace(content, remark="a page stands where a catalogue was looked for")
        content = replace(content, further=listing.links if listing else ())
        if remark := self._unwanted(kind.role, kind.type, name, task.url):
            return replace(content, remark=remark if kind.role != "other" else kind.reason)
        seen = Version(
            cited_url(task),
            sha256,
            kind.role,
            kind.type,
            name,
            content_type,
            document.size,
            clock.stamp(response.fetched_at),
            mirror=self._mirror,
            etag=response.header("ETag") or None,
            last_modified=response.header("Last-Modified") or None,
        )
        if kind.role == "page":
            body = document.read()
            content = self._with_links(replace(content, kind="page"), task, body, content_type)
            content = replace(content, links=[*content.links, *_refresh(task.url, response)])
            if before and before.role == "file":
                return replace(content, remark="a page stands where a data file was")
            if before and content.page and self._only_stamps_differ(before, seen, content.page):
                return replace(content, body=body, version=self._journal.confirm(before, seen))
        version, is_new = self._journal.keep(seen, history)
        if kind.role == "file":
            rest = self._discovery.on_file(task, document, version)
            content = replace(content, further=[*content.further, *rest])
        return replace(content, kind=kind.role, body=body, version=version, is_new=is_new)

    def for_spider(self, task: Task, response: archive.Response) -> Content:
        """Take in the answer to a spider's own request. It is archived, but is no version."""
        body = self.decoded(response) if response.body else b""
        sha256, location = hashlib.sha256(body).hexdigest(), None
        if task.is_get:
            location = self._journal.write(
                response, sha256 if response.status == HTTPStatus.OK else None
            )
        return Content("own", location, sha256, body)

    def unchanged(self, task: Task, response: archive.Response, known: Version) -> Content:
        """Take in a 304 response. A page still gives its links, from the archive."""
        location = self._journal.write(response, known.sha256)
        version = self._journal.confirm(known, known)
        content = Content(known.role, location, known.sha256, version=version, before=known)
        if known.role != "page":
            return content
        body = versions.read_document(self._warehouse, known.sha256)
        return self._with_links(replace(content, body=body), task, body, known.content_type)

    def archived(self, url: str) -> Document | None:
        """Return the page that a URL held when it was last fetched."""
        for version in self._journal.history(url)[:1]:
            with suppress(UnreadableError):
                if version.role == "page":
                    return version.document(versions.read_document(self._warehouse, version.sha256))
        return None

    def _unwanted(self, role: str, type: str, name: str, url: str) -> str | None:
        if role == "page":
            return None if self._scope.on_site(url) else "a page of another site"
        if role == "file" and {type, type_in_name(name)} & self._scope.types:
            return None
        return f"type {type} is not among the wanted types"

    def _with_links(self, content: Content, task: Task, body: bytes, content_type: str) -> Content:
        try:
            page = read_page(task.url, body, content_type, self._limits.max_links)
        except UnreadableError as error:
            return replace(content, remark=f"its links were not read: {error}")
        remark = f"links {past('max_links', self._limits.max_links, 'links')}" if page.cut else None
        found = self._discovery.on_page(task, page)
        links = [*found.links, *page.links]  # of two links to one URL, the first says what it is
        return replace(content, page=page, links=links, remark=remark, unreached=found.unreached)

    def _only_stamps_differ(self, before: Version, seen: Version, page: Page) -> bool:
        if before.sha256 == seen.sha256 or before.mirror != seen.mirror:
            return False
        try:
            body = versions.read_document(self._warehouse, before.sha256)
            earlier = read_page(before.url, body, before.content_type, self._limits.max_links)
            return earlier.fingerprint == page.fingerprint
        except UnreadableError:
            return False


def _refresh(url: str, response: archive.Response) -> list[Link]:
    """Browsers follow a Refresh header as they do a meta refresh."""
    found = _REFRESH.search(response.header("Refresh"))
    target = found and resolve(url, found[1])
    return [Link(target, "refresh")] if target else []


def _name_of(response: archive.Response) -> str:
    name = download_name(response.url, response.header("Content-Disposition"))
    return f"{name}.json" if query_of(response.url) and not name.endswith(".json") else name
