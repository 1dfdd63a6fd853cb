"""Work out a journal entry from archived responses alone.

This serves WARC files that were written without a journal, and records whose entry is damaged. It
follows a crawl's own steps, without knowing its scope: every page and data file is kept.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from http import HTTPStatus
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from warehouse_crawler import archive
from warehouse_crawler.core import clock
from warehouse_crawler.core.documents import Document, name_in
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.keys import hash_of
from warehouse_crawler.core.system import scratch_folder
from warehouse_crawler.formats.filetypes import download_name, sniff
from warehouse_crawler.frontier import read_page, read_sitemap, resolve
from warehouse_crawler.store import journal, versions
from warehouse_crawler.store.journal import Entry, Fetch
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

# A response that a crawl refused for its size is archived too, so its limits are needed here.
MAX_FILE_BYTES = 1 << 32
MAX_PAGE_BYTES = 32_000_000


@dataclass(frozen=True)
class Archived:
    """The head of a record that holds a response or a local file."""

    response: archive.Response
    is_added: bool  # by `warehouse add`, so it had no response
    digest: str
    mirror: str | None
    refers_to: tuple[str, str] | None  # of a revisit: the URL and the time of its original

    @classmethod
    def read(cls, record: archive.Record) -> Archived | None:
        if record.type not in ("response", "revisit", "resource"):
            return None
        refers_to = None
        if record.type == "revisit":
            date = clock.stamp(record.date("warc-refers-to-date"))
            refers_to = record.uri("warc-refers-to-target-uri"), date
        is_added = record.type == "resource" and "warehouse-response" not in record.fields
        mirror = record.fields.get("warehouse-mirror")
        return cls(record.head(), is_added, record.digest, mirror, refers_to)


class Inference:
    """Infers the entries of runs, oldest first. Apply each before asking for the next."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._originals: dict[object, archive.Location] = {}  # by digest, and by URL and time
        self._links: dict[str, tuple[str | None, str]] = {}  # to a URL: the page, the text
        self._redirects: dict[str, str] = {}  # to a URL: the URL that was first asked for
        self._fingerprints: dict[str, str] = {}  # of the latest version of each page

    def notice(self, location: archive.Location, record: Archived) -> None:
        """Remember a record that a later revisit may refer to."""
        head = record.response
        if (
            not record.refers_to
            and head.status in (HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION)
            and not head.truncated
        ):
            self._originals[record.digest] = location
            self._originals[head.url, clock.stamp(head.fetched_at)] = location

    def entry(self, opened_at: str, records: Iterable[tuple[archive.Location, Archived]]) -> Entry:
        self._entry = entry = Entry(
            format=journal.ENTRY_FORMAT,
            run={},
            sites=[],
            documents=[],
            versions=[],
            fetches=[],
            amended={},
        )
        self._new: dict[str, Version] = {}
        self._hashes: set[str] = set()
        self._serials = count(int(datetime.fromisoformat(opened_at).timestamp()) * 10**9)
        with scratch_folder() as folder:
            self._scratch = Path(folder, "document")
            for location, record in records:
                entry["fetches"].append(self._fetch_row(location, record))
        return entry

    def _fetch_row(self, location: archive.Location, record: Archived) -> dict[str, Any]:
        head, version, error = record.response, None, None
        first_url = self._redirects.pop(head.url, head.url)
        url = versions.cited_url(first_url, head.url)
        if HTTPStatus.MULTIPLE_CHOICES <= head.status < HTTPStatus.BAD_REQUEST and head.header(
            "Location"
        ):
            outcome = "redirect"
            self._redirects[resolve(head.url, head.header("Location"), tidy=False) or ""] = (
                first_url
            )
        elif urlsplit(head.url).path == "/robots.txt":
            outcome = "robots"
        elif head.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            outcome = "gone"
            known = self._known(url, head)
            if known and not known.vanished_at and record.mirror in (None, known.mirror):
                self._amend(known, vanished_at=clock.stamp(head.fetched_at))
        elif head.status == HTTPStatus.NOT_MODIFIED and (version := self._known(url, head)):
            outcome = version.role
            self._amend(version, vanished_at=None)
        elif head.status in (HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION):
            try:
                outcome, version = self._content(url, location, record)
            except UnreadableError as cause:
                outcome, error = "failed", str(cause)
        else:
            outcome, error = "failed", f"HTTP {head.status}"
        page, text = self._links.get(first_url, (None, None if outcome == "robots" else ""))
        fetch = Fetch(
            head.url,
            clock.stamp(head.fetched_at),
            outcome,
            None if record.is_added else head.status,
            version.bytes if version and head.status != HTTPStatus.NOT_MODIFIED else 0,
            error,
            page,
            text,
            first_url if first_url != head.url else None,
        )
        return journal.fetch_row(fetch, location, version)

    def _content(
        self, url: str, location: archive.Location, record: Archived
    ) -> tuple[str, Version | None]:
        head, at = record.response, clock.stamp(record.response.fetched_at)
        body = self._body_of(record) if record.refers_to else location
        with self._scratch.open("wb") as out:
            archive.copy_body(self._warehouse.archive, body, out, MAX_FILE_BYTES)
        sha256, size = hash_of(self._scratch), self._scratch.stat().st_size
        if sha256 not in self._hashes and not record.refers_to:
            self._hashes.add(sha256)
            self._entry["documents"].append(journal.document_row(sha256, head.url, at, body))
        name, content_type = name_in(url), ""
        if not record.is_added:
            name = download_name(head.url, head.header("Content-Disposition"))
            content_type = head.header("Content-Type")
        document = Document(self._scratch, head.url, name, content_type)
        kind, fingerprint = sniff(document), None
        if kind.role != "file" and size > MAX_PAGE_BYTES:
            return "other", None
        if kind.role == "sitemap":
            for link in read_sitemap(head.url, document.read()) or ():
                self._links.setdefault(link.url, (head.url, ""))
        if kind.role not in ("page", "file"):
            return "sitemap" if kind.role == "sitemap" else "other", None
        if kind.role == "page" and not record.is_added:
            page = read_page(head.url, document.read(), content_type)
            fingerprint = page.fingerprint
            self._links.setdefault(head.url, (None, ""))  # a start page has no link to it
            for link in page.links:
                if link.url not in self._links:
                    self._links[link.url] = head.url, link.text
        seen = Version(url, sha256, kind.role, kind.type, name, content_type, size, at)
        validators = head.header("ETag") or None, head.header("Last-Modified") or None
        seen = replace(seen, mirror=record.mirror, etag=validators[0], last_modified=validators[1])
        return kind.role, self._keep(seen, self._known(url, head), fingerprint)

    def _body_of(self, revisit: Archived) -> archive.Location:
        if found := self._originals.get(revisit.digest) or self._originals.get(revisit.refers_to):
            return found
        raise UnreadableError("the earlier record with its body is lost")

    def _keep(
        self, seen: Version, known: Version | None, fingerprint: str | None
    ) -> Version | None:
        if known and known.role == "file" and fingerprint:
            return None  # an error page, in the place of a data file
        if known and (seen.mirror or not known.mirror):
            only_stamps_differ = fingerprint and self._fingerprints.get(seen.url) == fingerprint
            if known.sha256 == seen.sha256 or (only_stamps_differ and seen.mirror == known.mirror):
                self._amend(known, vanished_at=None)
                return known
        self._new[seen.url] = version = replace(seen, serial=next(self._serials))
        self._fingerprints[seen.url] = fingerprint or ""
        self._entry["versions"].append(journal.version_row(version))
        return version

    def _known(self, url: str, head: archive.Response) -> Version | None:
        """Return what a URL held at the time of a response, or failing that, first held after."""
        if url in self._new:
            return self._new[url]
        history, at = versions.history(self._warehouse, url), clock.stamp(head.fetched_at)
        earlier = (version for version in history if version.fetched_at <= at)
        return next(earlier, history[-1] if history else None)

    def _amend(self, version: Version, **changes: Any) -> None:
        self._entry["amended"][version.id] = changes
