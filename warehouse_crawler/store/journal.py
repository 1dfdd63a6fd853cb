"""Record one run's fetches: into the archive at once, into the catalogue at each commit.

Each commit first appends its rows to the archive, as a journal entry. The catalogue can therefore
be rebuilt from the archive, and an entry that it lacks shows that it is out of date.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import sqlalchemy as sa

from warehouse_crawler import archive
from warehouse_crawler.core import clock
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.store import recovery, schema, versions
from warehouse_crawler.store.catalogue import insert, upsert
from warehouse_crawler.store.descriptions import Descriptions
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

ENTRY_FORMAT = 2  # format 1 has no descriptions and no partial versions
# A crash costs the fetches since the last commit, and each commit costs a sync of the disk.
COMMIT_FETCHES = 50
COMMIT_SECONDS = 2.0
_AMENDABLE = ("etag", "last_modified", "vanished_at")


@dataclass(frozen=True, slots=True)
class Fetch:
    """One request and its outcome, or the reason why a link was not requested."""

    url: str
    fetched_at: str
    # page, file, sitemap, robots, probe, redirect, other, retried, postponed, failed, gone,
    # refused; or a person's removed and restored
    outcome: str
    status: int | None = None
    bytes: int = 0
    error: str | None = None
    linked_from: str | None = None
    link_text: str | None = None
    redirected_from: str | None = None


class Entry(TypedDict):
    """The rows of one commit. They name no crawl, since a repair may have to renumber it."""

    format: int
    run: dict[str, Any]  # columns of `crawls`
    sites: list[dict[str, Any]]
    documents: list[dict[str, Any]]
    versions: list[dict[str, Any]]
    fetches: list[dict[str, Any]]
    amended: dict[str, dict[str, Any]]  # by the version's id
    descriptions: NotRequired[list[dict[str, Any]]]
    partial: NotRequired[list[dict[str, Any]]]


class Journal:
    """The writing side of one run of `crawl` or `add`. Opening it clears up after dead runs."""

    def __init__(
        self,
        warehouse: Warehouse,
        options: Mapping[str, Any],
        site: str | None = None,
        round: int = 0,
        mirror: str | None = None,
    ) -> None:
        self._warehouse, self._mirror = warehouse, mirror
        self._run = {"site": site, "round": round, "started_at": clock.now()}
        with recovery.no_run_starting(warehouse.folder):
            for note in recovery.clear_up(warehouse):
                say(f"note: {note}")
            with warehouse.catalogue.writing() as connection:
                statement = schema.crawls.insert().values(options=options, **self._run)
                self.crawl: int = connection.scalars(statement.returning(schema.crawls.c.id)).one()
            self._alive = recovery.RunLock(warehouse, self.crawl)
        sites = schema.sites.c
        query = sa.select(sites.id, sites.url, sites.mirror).where(sites.id == site)
        self._sites = [row._asdict() for row in warehouse.catalogue.rows(query)]
        self._writer = archive.WarcWriter(warehouse.archive, recovery.warc_prefix(self.crawl))
        self._fetches: list[dict[str, Any]] = []
        self._documents: dict[str, dict[str, Any]] = {}
        self._new: dict[str, list[Version]] = {}  # by URL
        self._amended: dict[str, Version] = {}
        self.descriptions = Descriptions(warehouse.catalogue)
        self._committed = time.monotonic()
        # A fetch asks about its document twice: before the request, and with the response.
        self._original_at = lru_cache(maxsize=64)(self._read_original)

    @property
    def due(self) -> bool:
        waited = time.monotonic() - self._committed
        return len(self._fetches) >= (1 if waited >= COMMIT_SECONDS else COMMIT_FETCHES)

    def history(self, url: str) -> list[Version]:
        """Return the versions of a URL, committed or not, newest first.

        If the archive has lost the newest, it has no validators, so that it is fetched whole.
        """
        known = [*self._new.get(url, ()), *versions.history(self._warehouse, url)]
        known.sort(key=lambda version: (version.fetched_at, version.serial), reverse=True)
        known = [self._amended.get(version.id, version) for version in known]
        if known and (known[0].etag or known[0].last_modified) and not self._held(known[0].sha256):
            known[0] = replace(known[0], etag=None, last_modified=None)
        return known

    def _held(self, sha256: str) -> tuple[archive.Location, archive.Original] | None:
        """Find a document's record, unless it is missing or damaged."""
        if row := self._documents.get(sha256):
            location = archive.Location(row["warc"], row["offset"], row["length"])
        elif found := versions.find_location(self._warehouse, sha256):
            location = found
        else:
            return None
        original = self._original_at(location)
        return (location, original) if original else None

    def _read_original(self, location: archive.Location) -> archive.Original | None:
        try:
            return archive.read_original(self._warehouse.archive, location)
        except UnreadableError:
            return None

    def write(self, response: archive.Response, sha256: str | None = None) -> archive.Location:
        """Archive a response. With *sha256* it is a document, whose bytes are stored only once."""
        held = self._held(sha256) if sha256 else None
        # Replay tools cannot follow a revisit from a web address to a local file.
        if held and (held[1].url.startswith("http") or not response.url.startswith("http")):
            return self._writer.write(response, held[1], self._mirror)
        location = self._writer.write(response, mirror=self._mirror)
        if sha256 and response.status != HTTPStatus.NOT_MODIFIED:
            at = clock.stamp(response.fetched_at)
            self._documents[sha256] = document_row(sha256, response.url, at, location)
        return location

    def write_file(self, version: Version, path: Path) -> archive.Location:
        url, sha256, at = version.url, version.sha256, version.fetched_at
        if held := self._held(sha256):
            return held[0]
        location = self._writer.write_file(url, path, datetime.fromisoformat(at), sha256)
        self._documents[sha256] = document_row(sha256, url, at, location)
        return location

    def keep(self, seen: Version, history: list[Version]) -> tuple[Version, bool]:
        """Note what a URL holds. Return its version, and whether that is a new one."""
        for known in history:
            if (known.sha256, known.sheet) != (seen.sha256, seen.sheet):
                continue
            replayed_again = self._mirror and known.fetched_at == seen.fetched_at
            # A live fetch is better proof than a mirror of the same bytes.
            proof_holds = seen.mirror or not known.mirror
            if replayed_again or (known.sha256 == history[0].sha256 and proof_holds):
                return self.confirm(known, seen), False
        version = replace(seen, serial=time.time_ns())
        self._new.setdefault(version.url, []).append(version)
        return version, True

    def confirm(self, known: Version, seen: Version) -> Version:
        """Note that a URL still holds a known version."""
        if seen.mirror != known.mirror:
            return known
        return self._amend(
            known, etag=seen.etag, last_modified=seen.last_modified, vanished_at=None
        )

    def vanished(self, known: Version, at: str) -> bool:
        """Mark a version whose URL is gone, and tell whether that is news."""
        # A mirror's gaps say nothing of the live site, nor of another mirror.
        if known.vanished_at or (self._mirror and known.mirror != self._mirror):
            return False
        self._amend(known, vanished_at=at)
        return True

    def _amend(self, known: Version, **changes: Any) -> Version:
        version = replace(known, **changes)
        if version != known:
            self._amended[version.id] = version
        return version

    def record(
        self, fetch: Fetch, location: archive.Location | None, version: Version | None = None
    ) -> None:
        self._fetches.append(fetch_row(fetch, location, version))

    def commit(
        self,
        also: Callable[[sa.Connection], None] | None = None,
        tally: Mapping[str, int] | None = None,
    ) -> None:
        """Sync the archive, then name what it holds, in one transaction with *also*."""
        described, partial = self.descriptions.new, self.descriptions.partial
        entry = Entry(
            format=ENTRY_FORMAT,
            run=self._run | ({"tally": dict(tally)} if tally else {}),
            sites=self._sites,
            documents=[row for _, row in sorted(self._documents.items())],
            versions=[version_row(each) for of_url in self._new.values() for each in of_url],
            fetches=self._fetches,
            amended={
                key: {name: _storable(getattr(version, name)) for name in _AMENDABLE}
                for key, version in self._amended.items()
            },
            descriptions=[row for _, row in sorted(described.items())],
            partial=[{"version": key, "reason": reason} for key, reason in partial.items()],
        )
        if self._fetches or self._documents or self._new or self._amended:
            self._writer.write_metadata(recovery.JOURNAL_URI, entry)
        lengths = [{"name": name, "length": size} for name, size in self._writer.sync().items()]
        with self._warehouse.catalogue.writing() as connection:
            upsert(connection, schema.warcs, lengths)
            apply_entry(connection, self.crawl, entry)
            if also:
                also(connection)
        for pending in (
            self._fetches,
            self._documents,
            self._new,
            self._amended,
            described,
            partial,
        ):
            pending.clear()
        self._committed = time.monotonic()

    def end(self, outcome: str, message: str | None, tally: Mapping[str, int]) -> None:
        with self._warehouse.catalogue.writing() as connection:
            ending = {"finished_at": clock.now(), "outcome": outcome, "message": message}
            _update(connection, schema.crawls, self.crawl, ending | {"tally": tally})

    def close(self) -> None:
        try:
            self._writer.close()
        finally:
            self._alive.release()


def apply_entry(connection: sa.Connection, crawl: int, entry: Entry) -> None:
    """Enter the rows of a commit in the catalogue."""
    insert(connection, schema.sites, entry["sites"])
    upsert(connection, schema.documents, entry["documents"])  # a new copy replaces a lost one
    insert(connection, schema.versions, [row | {"crawl": crawl} for row in entry["versions"]])
    insert(connection, schema.fetches, [row | {"crawl": crawl} for row in entry["fetches"]])
    upsert(connection, schema.descriptions, entry.get("descriptions", ()))
    upsert(connection, schema.partial_versions, entry.get("partial", ()))
    for key, changes in entry["amended"].items():
        _update(connection, schema.versions, key, changes)
    if entry["run"]:
        _update(connection, schema.crawls, crawl, entry["run"])


def document_row(sha256: str, url: str, at: str, location: archive.Location) -> dict[str, Any]:
    return {"sha256": sha256, "url": url, "fetched_at": at, **_columns(location)}


def version_row(version: Version) -> dict[str, Any]:
    row = {name: _storable(getattr(version, name)) for name in versions.FIELDS}
    return row | {"id": version.id, "subject": version.subject}


def fetch_row(
    fetch: Fetch, location: archive.Location | None, version: Version | None
) -> dict[str, Any]:
    row = {name: _storable(getattr(fetch, name)) for name in Fetch.__slots__}
    return row | {"version": version and version.id, **_columns(location)}


def _storable(value: Any) -> Any:
    """Drop NUL characters, which PostgreSQL refuses in text."""
    return value.replace("\0", "") if isinstance(value, str) else value


def _columns(location: archive.Location | None) -> dict[str, Any]:
    if location is None:
        return dict.fromkeys(("warc", "offset", "length"))
    return {"warc": location.file, "offset": location.offset, "length": location.length}


def _update(connection: sa.Connection, table: sa.Table, id: object, values: dict[str, Any]) -> None:
    connection.execute(table.update().where(table.c.id == id).values(values))
