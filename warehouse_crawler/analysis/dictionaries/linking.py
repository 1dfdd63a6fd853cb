"""Bring the stored links up to date.

A part's links depend only on the part, on its candidates in the index and on the user's choices.
So they are the same in any order of arrival, and are redone only when one of those changes.
"""

from __future__ import annotations

import logging
import time
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.analysis.dictionaries.choices import stored_choices
from warehouse_crawler.analysis.dictionaries.index import Index, Profile, profile_of
from warehouse_crawler.analysis.dictionaries.inference import Match
from warehouse_crawler.analysis.dictionaries.matching import Choice, ScannedTable, matches
from warehouse_crawler.analysis.dictionaries.sources import TableSource, current_sources, tables_of
from warehouse_crawler.core import progress
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.store import schema
from warehouse_crawler.store.catalogue import upsert
from warehouse_crawler.store.links import Link, LinkWriter
from warehouse_crawler.store.locks import try_lock
from warehouse_crawler.store.warehouse import Warehouse

CACHED_CELLS = 4_000_000  # room for the largest dictionary, and the tables that use it
MAX_SHOWN = 64  # columns whose labels go into figures: each costs the SQL view a join
BATCH = 2000  # sources in one transaction
_DECLARES = "declares "
_index = schema.dictionary_index
logger = logging.getLogger(__name__)


@contextmanager
def locked(warehouse: Warehouse) -> Iterator[None]:
    """Wait for any other process that is linking."""
    while not (lock := try_lock(warehouse, "dictionaries")):
        time.sleep(0.1)
    try:
        yield
    finally:
        lock.release()


class TableCache:
    """Reads and scans tables, and keeps the latest: one dictionary serves many tables."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._kept: OrderedDict[str, tuple[list[ScannedTable], int]] = OrderedDict()
        self._cells = 0
        self.failed: set[str] = set()

    def scans(self, source: TableSource) -> list[ScannedTable]:
        if source.id in self._kept:
            self._kept.move_to_end(source.id)
            return self._kept[source.id][0]
        try:
            tables = tables_of(self._warehouse, source)
        except WarehouseError as error:  # one damaged file must not keep the others unlinked
            logger.warning("%s was not searched for codes: %s", source.version.url, error)
            self.failed.add(source.id)
            tables = []
        columns = [each for table in tables for each in (*table.cells, *table.distinct.values())]
        scans, cells = list(map(ScannedTable, tables)), 100 + sum(map(len, columns))
        self._kept[source.id] = scans, cells
        self._cells += cells
        while self._cells > CACHED_CELLS and len(self._kept) > 1:
            self._cells -= self._kept.popitem(last=False)[1][1]
        return scans


@dataclass
class _Entry:
    source: TableSource
    method: str
    profile: Profile
    declares: bool
    matched: str = ""

    def row(self) -> dict[str, Any]:
        return {
            "holder": self.source.id,
            "method": _DECLARES * self.declares + self.method,
            "wants": self.profile.wants,
            "offers": self.profile.offers,
            "matched": self.matched,
        }


def relink(warehouse: Warehouse, method: str) -> bool:
    """Redo the links that may have changed; tell whether all could be read."""
    cache = TableCache(warehouse)
    entries = _entries(warehouse, cache, method)
    index, choices = Index([each.profile for each in entries]), defaultdict(list)
    for choice in stored_choices(warehouse):
        choices[choice.file.url].append(choice)
    at_url = defaultdict(set)
    for position, entry in enumerate(entries):
        at_url[entry.source.version.url].add(position)
    reread = {each.source.id: at for at, each in enumerate(entries) if not each.source.row}
    writer, changed = LinkWriter(), list[_Entry]()
    for position, entry in enumerate(entries):
        own = choices.get(entry.source.version.url, [])
        found = index.offering(position) if entry.source.row else set()
        found.update(*(index.offering(at) for at in found if entries[at].declares))
        found.update(*(at_url[each.dictionary.url] for each in own if each.dictionary))
        if found and entry.source.version.subject in reread:
            found.add(reread[entry.source.version.subject])
        others = [entries[at] for at in found - {position}]
        matched = key_of(entry.method, sorted((e.source.id, e.method) for e in others), own)
        if matched != entry.matched and entry.source.id not in cache.failed:
            if entry.source.row:
                links = _links(cache, entry.source, [each.source for each in others], own, writer)
                writer.replace(entry.source.row.part, links)
            whole = not any(each.source.id in cache.failed for each in (entry, *others))
            entry.matched = matched if whole else ""
            changed.append(entry)
        if len(changed) >= BATCH or position == len(entries) - 1:
            with warehouse.catalogue.writing() as connection:
                writer.write(connection)
                upsert(connection, _index, [each.row() for each in changed])
            writer, changed = LinkWriter(), []
    return not cache.failed


def _entries(warehouse: Warehouse, cache: TableCache, method: str) -> list[_Entry]:
    """Profile the sources that are new, and forget those that are no longer current."""
    known = {row.holder: row for row in warehouse.catalogue.rows(sa.select(_index))}
    entries = []
    sources = sorted(current_sources(warehouse), key=lambda each: each.order)
    for source in progress.through(sources, "Looking for codes", "tables"):
        own, row = key_of(method, source.pages), known.pop(source.id, None)
        if row and row.method.removeprefix(_DECLARES) == own:
            profile = Profile(row.wants, row.offers)
            entries.append(_Entry(source, own, profile, row.method != own, row.matched))
        else:
            scans = cache.scans(source)
            declares = any(scan.declarations for scan in scans)
            entries.append(_Entry(source, own, profile_of(scans), declares))
    if known:
        with warehouse.catalogue.writing() as connection:
            gone = _index.delete().where(_index.c.holder == sa.bindparam("id"))
            connection.execute(gone, [{"id": source} for source in known])
    return entries


def _links(
    cache: TableCache,
    source: TableSource,
    others: Sequence[TableSource],
    choices: Sequence[Choice],
    writer: LinkWriter,
) -> list[Link]:
    if not others:
        return []
    scans = [each for other in sorted(others, key=lambda h: h.order) for each in cache.scans(other)]
    found = (each for scan in cache.scans(source) for each in matches(scan, scans, choices))
    links = [_link(match, writer.keep_codes(match.codes)) for match in found]
    return [*links[:MAX_SHOWN], *(replace(each, echoed=True) for each in links[MAX_SHOWN:])]


def _link(match: Match, codes: str) -> Link:
    column, listed = match.column, match.listed
    return Link(
        column.name,
        column.field,
        listed.table.source,
        listed.name,
        match.kind,
        match.confidence,
        match.evidence,
        codes,
        column.separator,
        column.component,
        match.echoed,
    )
