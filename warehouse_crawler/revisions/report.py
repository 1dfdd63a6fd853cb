"""List what crawls changed: between versions of one URL, and between editions across URLs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from warehouse_crawler.errors import UsageError
from warehouse_crawler.extraction.toolkit import TABLES
from warehouse_crawler.revisions import history
from warehouse_crawler.revisions.history import State
from warehouse_crawler.revisions.linking import current_index, entry_of
from warehouse_crawler.revisions.records import KINDS, Comparison, Record
from warehouse_crawler.revisions.tuples import tuple_changes
from warehouse_crawler.store import schema
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.warehouse import Warehouse

_crawls, _versions, _extractions = schema.crawls.c, schema.versions.c, schema.extractions.c


@dataclass(frozen=True)
class _Wanted:
    since: str | None
    as_of: str | None
    url: re.Pattern[str]
    kinds: Collection[str]

    def covers(self, *fetched: str) -> bool:
        """Whether the later of two documents came within the time asked for."""
        return (self.since or "") <= max(fetched) <= (self.as_of or "9")


def changes(
    warehouse: Warehouse,
    crawl: int | None = None,
    since: str | None = None,
    *,
    as_of: str | None = None,
    url: str | None = None,
    kinds: Collection[str] = KINDS,
) -> Iterator[Record]:
    """Yield what one crawl changed, or all since a time; by default, each site's latest crawl.

    *url* is a regular expression, searched in both sources. A document seen for the first time
    gives no changes, unless it is an edition of another.
    """
    try:
        wanted = _Wanted(since, as_of, re.compile(url or ""), kinds)
    except re.error as error:
        raise UsageError(f"--url: {url!r} is not a regular expression ({error}).") from None
    for each in _crawls_of(warehouse, crawl, wanted):
        for change in _between_versions(warehouse, each, wanted):
            yield change | {"crawl": each}
        for change in _between_editions(warehouse, each, wanted):
            yield change | {"crawl": each}


def _crawls_of(warehouse: Warehouse, crawl: int | None, wanted: _Wanted) -> list[int]:
    if crawl is not None:
        if not warehouse.catalogue.first(sa.select(_crawls.id).where(_crawls.id == crawl)):
            raise UsageError(f"there is no crawl {crawl}. `warehouse status` lists them.")
        return [crawl]
    brought = sa.select(_versions.crawl).where(_versions.fetched_at <= (wanted.as_of or "9"))
    query = sa.select(sa.func.max(_crawls.id)).group_by(_crawls.site)
    if wanted.since:
        query = brought.where(_versions.fetched_at >= wanted.since).distinct()
    elif wanted.as_of:
        query = query.where(_crawls.id.in_(brought) | (_crawls.started_at <= wanted.as_of))
    return sorted(row[0] for row in warehouse.catalogue.rows(query))


def _between_versions(warehouse: Warehouse, crawl: int, wanted: _Wanted) -> Iterator[Record]:
    other = schema.versions.alias().c
    again = sa.exists().where(other.url == _versions.url, other.sha256 != _versions.sha256)
    changed = sa.select(_versions.url).where(_versions.crawl == crawl, again)
    any_time = schema.versions.alias()
    query = (
        sa.select(any_time.c.url, _extractions.extractor)
        .join_from(any_time, schema.extractions, any_time.c.subject == _extractions.subject)
        .where(any_time.c.url.in_(changed), ~_extractions.superseded)
        .distinct()
    )
    for url, extractor in sorted(map(tuple, warehouse.catalogue.rows(query))):
        known = history.states(warehouse, url, crawl) if wanted.url.search(url) else []
        for old, new in history.steps(warehouse, known, extractor, crawl):
            if wanted.covers(new.fetched_at):
                yield from _step(warehouse, old, new, extractor, wanted.kinds)


def _step(
    warehouse: Warehouse, old: State, new: State, extractor: str, kinds: Collection[str]
) -> Iterator[Record]:
    before, after = (state.parts(warehouse, extractor) for state in (old, new))
    if extractor == TABLES:
        whole = all(s.whole and not s.trouble(warehouse, TABLES) for s in (old, new))
        yield from Comparison(before, after).changes(kinds, whole)
        return
    found = tuple_changes(_tuples(before), _tuples(after))
    yield from (change for change in found if change["change"] in kinds)


def _tuples(parts: list[Part]) -> list[Record]:
    return [record for part in parts for record in part.tuples()]


def _between_editions(warehouse: Warehouse, crawl: int, wanted: _Wanted) -> Iterator[Record]:
    query = "SELECT old, new, ordered_by FROM links WHERE kind = 'edition' AND crawl = ?"
    with current_index(warehouse) as index:
        rows = index.execute(query, (crawl,)).fetchall()
        links = [(entry_of(index, old), entry_of(index, new), why) for old, new, why in rows]
    found = [(old, new, why) for old, new, why in links if old and new]
    for old, new, why in sorted(found, key=lambda e: (e[1].url, e[1].first, e[0].url, e[0].first)):
        if not (wanted.url.search(old.url) or wanted.url.search(new.url)):
            continue
        (first, before), (second, after) = old.stored(warehouse), new.stored(warehouse)
        if wanted.covers(first.fetched_at, second.fetched_at):
            for change in Comparison([before], [after]).changes(wanted.kinds, whole=False):
                yield change | {"ordered_by": why}
