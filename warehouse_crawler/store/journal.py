"""Record one run's fetches: into the archive at once, into the catalogue at each commit."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from warehouse_crawler import archive
from warehouse_crawler.core import clock
from warehouse_crawler.store import schema, versions
from warehouse_crawler.store.catalogue import insert, upsert
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

COMMIT_FETCHES = 50
COMMIT_SECONDS = 2.0
_DOCUMENT = sa.select(schema.documents).where(schema.documents.c.sha256 == sa.bindparam("sha256"))


@dataclass(frozen=True, slots=True)
class Fetch:
    """One request and its outcome, or the reason why a link was not requested."""

    url: str
    fetched_at: str
    # page, file, sitemap, robots, probe, redirect, other, retried, postponed, failed, gone, refused
    outcome: str
    status: int | None = None
    bytes: int = 0
    error: str | None = None
    linked_from: str | None = None
    link_text: str | None = None
    redirected_from: str | None = None


def warc_prefix(crawl: int) -> str:
    return f"crawl-{crawl:06}"


class Journal:
    def __init__(
        self,
        warehouse: Warehouse,
        options: Mapping[str, Any],
        site: str | None = None,
        round: int = 0,
        mirror: str | None = None,
    ) -> None:
        self._warehouse, self._mirror = warehouse, mirror
        started = {"site": site, "round": round, "options": options, "started_at": clock.now()}
        with warehouse.catalogue.writing() as connection:
            statement = schema.crawls.insert().values(started).returning(schema.crawls.c.id)
            self.crawl: int = connection.execute(statement).scalar_one()
        self._writer = archive.WarcWriter(warehouse.archive, warc_prefix(self.crawl))
        self._fetches: list[dict[str, Any]] = []
        self._documents: dict[str, Mapping[str, Any]] = {}
        self._new: dict[str, list[Version]] = {}  # by URL
        self._amended: dict[str, Version] = {}
        self._committed = time.monotonic()

    @property
    def due(self) -> bool:
        waited = time.monotonic() - self._committed
        return len(self._fetches) >= (1 if waited >= COMMIT_SECONDS else COMMIT_FETCHES)

    def history(self, url: str) -> list[Version]:
        """Return the versions of a URL, committed or not, newest first."""
        known = [*self._new.get(url, ()), *versions.history(self._warehouse, url)]
        known.sort(key=lambda version: (version.fetched_at, version.serial), reverse=True)
        return [self._amended.get(version.id, version) for version in known]

    def _first_record(self, sha256: str) -> Mapping[str, Any] | None:
        if sha256 in self._documents:
            return self._documents[sha256]
        row = self._warehouse.catalogue.first(_DOCUMENT, sha256=sha256)
        return row._asdict() if row else None

    def write(self, response: archive.Response, sha256: str | None = None) -> archive.Location:
        """Archive a response. With *sha256* it is a document, whose bytes are stored only once."""
        first = self._first_record(sha256) if sha256 else None
        same_as = (first["url"], datetime.fromisoformat(first["fetched_at"])) if first else None
        location = self._writer.write(response, same_as=same_as, mirror=self._mirror)
        if sha256 and not first:
            self._note_document(sha256, response.url, clock.stamp(response.fetched_at), location)
        return location

    def write_file(self, version: Version, path: Path) -> archive.Location:
        if first := self._first_record(version.sha256):
            return archive.Location(first["warc"], first["offset"], first["length"])
        moment = datetime.fromisoformat(version.fetched_at)
        location = self._writer.write_file(version.url, path, moment)
        self._note_document(version.sha256, version.url, version.fetched_at, location)
        return location

    def _note_document(self, sha256: str, url: str, at: str, location: archive.Location) -> None:
        self._documents[sha256] = {"sha256": sha256, "url": url, "fetched_at": at}
        self._documents[sha256] |= _columns(location)  # type: ignore[operator]

    def keep(self, seen: Version, history: list[Version]) -> tuple[Version, bool]:
        """Note what a URL holds. Return its version, and whether that is a new one."""
        for known in history:
            if (known.sha256, known.sheet) != (seen.sha256, seen.sheet):
                continue
            replayed_again = seen.mirror and known.fetched_at == seen.fetched_at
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
        row = {name: _storable(getattr(fetch, name)) for name in Fetch.__slots__}
        row |= {"crawl": self.crawl, "version": version and version.id, **_columns(location)}
        self._fetches.append(row)

    def commit(
        self,
        also: Callable[[sa.Connection], None] | None = None,
        tally: Mapping[str, int] | None = None,
    ) -> None:
        """Sync the archive, then name what it holds, in one transaction with *also*."""
        lengths = [{"name": name, "length": size} for name, size in self._writer.sync().items()]
        new = [
            {name: _storable(getattr(version, name)) for name in versions.FIELDS}
            | {"id": version.id, "subject": version.subject, "crawl": self.crawl}
            for each_url in self._new.values()
            for version in each_url
        ]
        with self._warehouse.catalogue.writing() as connection:
            upsert(connection, schema.warcs, lengths)
            insert(
                connection, schema.documents, [row for _, row in sorted(self._documents.items())]
            )
            insert(connection, schema.versions, new)
            insert(connection, schema.fetches, self._fetches)
            for key, version in self._amended.items():
                _update_version(connection, key, version)
            if tally:
                self._update_crawl(connection, tally=tally)
            if also:
                also(connection)
        for pending in (self._fetches, self._documents, self._new, self._amended):
            pending.clear()
        self._committed = time.monotonic()

    def end(self, outcome: str, message: str | None, tally: Mapping[str, int]) -> None:
        with self._warehouse.catalogue.writing() as connection:
            self._update_crawl(
                connection, finished_at=clock.now(), outcome=outcome, message=message, tally=tally
            )

    def _update_crawl(self, connection: sa.Connection, **values: Any) -> None:
        this = schema.crawls.c.id == self.crawl
        connection.execute(schema.crawls.update().where(this).values(values))

    def close(self) -> None:
        self._writer.close()


def _storable(value: Any) -> Any:
    """Drop NUL characters, which PostgreSQL refuses in text."""
    return value.replace("\0", "") if isinstance(value, str) else value


def _columns(location: archive.Location | None) -> dict[str, Any]:
    if location is None:
        return dict.fromkeys(("warc", "offset", "length"))
    return {"warc": location.file, "offset": location.offset, "length": location.length}


def _update_version(connection: sa.Connection, key: str, version: Version) -> None:
    changes = {name: getattr(version, name) for name in ("etag", "last_modified", "vanished_at")}
    connection.execute(schema.versions.update().where(schema.versions.c.id == key).values(changes))


def drop_uncommitted(warehouse: Warehouse, crawl: int) -> None:
    """Cut a dead run's WARC files back to what it committed, so that any tool can read them."""
    prefix, warcs = warc_prefix(crawl), schema.warcs.c
    query = sa.select(warcs.name, warcs.length).where(warcs.name.startswith(prefix + "-"))
    lengths = {row.name: row.length for row in warehouse.catalogue.rows(query)}
    for path in warehouse.archive.glob(f"{prefix}-*"):
        if path.name not in lengths:
            path.unlink()
        elif path.stat().st_size > lengths[path.name]:
            with path.open("r+b") as file:
                file.truncate(lengths[path.name])
