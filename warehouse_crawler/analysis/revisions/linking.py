"""Link each stored table to its earlier and later editions, and keep the links in the index."""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from email.utils import parsedate_to_datetime
from functools import cmp_to_key, lru_cache
from heapq import nsmallest
from itertools import groupby
from typing import NamedTuple, cast

import sqlalchemy as sa

from warehouse_crawler.analysis.indexing import DerivedIndex
from warehouse_crawler.analysis.observations import Observations
from warehouse_crawler.analysis.revisions import editions, history, index
from warehouse_crawler.analysis.revisions.editions import Dating
from warehouse_crawler.analysis.revisions.figures import Figures
from warehouse_crawler.analysis.revisions.labels import hash_of
from warehouse_crawler.analysis.revisions.matching import Table
from warehouse_crawler.analysis.revisions.pairing import pair_figures
from warehouse_crawler.analysis.revisions.pairs import Pairs
from warehouse_crawler.analysis.revisions.records import Comparison
from warehouse_crawler.analysis.series import SeriesIndex
from warehouse_crawler.analysis.series.blocks import split
from warehouse_crawler.analysis.series.captions import Names
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.language.spans import end_of
from warehouse_crawler.store import removals, schema
from warehouse_crawler.store.catalogue import Row
from warehouse_crawler.store.parts import Part, find_part
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse
from warehouse_crawler.tables import NAME as TABLES

FORMAT = "7"  # raised whenever the same tables would be linked or paired otherwise
# These bound the work for one new table, however many tables the warehouse has.
TABLES_PER_MARK = 500
CANDIDATES = 30
TRIES = 4  # comparisons for an earlier edition, and again for a later one
SIGNED_FIGURES = 1_000_000  # a larger table is read whole only if another may be its edition
KEPT_TABLES = 4  # in memory: neighbours are often compared with the same few
_parts, _extractions, _versions = schema.parts.c, schema.extractions.c, schema.versions.c


class Entry(NamedTuple):
    """A row of the index's ``tables``."""

    part: int
    key: str
    first: int
    url: str
    crawl: int
    content: str  # the same for one table of the same bytes, at any URL
    dating: Dating

    def stored(self, warehouse: Warehouse) -> tuple[Version, Part]:
        if not (found := find_part(warehouse, self.key, self.first)):
            raise WarehouseError(f"{self.url} is being extracted again. Try once that is done.")
        return found


def entry_of(connection: sqlite3.Connection, part: int) -> Entry | None:
    row = connection.execute("SELECT * FROM tables WHERE part = ?", (part,)).fetchone()
    return Entry._make([*row[:6], Dating.from_json(row[6])]) if row and row[6] else None


def update_index(warehouse: Warehouse) -> None:
    """Link the tables that are new to their other versions and editions."""
    EditionIndex(warehouse).update()


class EditionIndex(DerivedIndex):
    """Links every stored table, current or not, to its other versions, editions and copies."""

    name = "editions"
    tables = index.SCHEMA
    passes = 2

    def version(self) -> str:
        # The neighbours of a removed edition must be compared with each other.
        removed = sorted(removals.removed(self.warehouse))
        return key_of(FORMAT, SeriesIndex(self.warehouse).version(), removed)

    def covered(self) -> Iterable[Row]:
        rows = self.warehouse.catalogue.rows(
            sa.select(_parts.id.label("part"), _parts.first, _extractions.key, _versions.url)
            .add_columns(sa.func.min(_versions.crawl).label("crawl"))
            .join_from(schema.parts, schema.extractions, _parts.extraction == _extractions.key)
            .join(schema.versions, _versions.subject == _extractions.subject)
            .where(_extractions.extractor == TABLES, ~_extractions.superseded)
            .group_by(_parts.id, _parts.first, _extractions.key, _versions.url)
        )
        self._stamps = _stamps(rows, SeriesIndex(self.warehouse).datasets())
        return rows

    def stamp(self, row: Row) -> str:
        return self._stamps[row.part]

    def add(self, db: sqlite3.Connection, rows: list[Row]) -> Iterator[Row | None]:
        # Crawl by crawl, so that the links do not depend on when the index is brought up to date.
        linker = _Linker(self.warehouse, db)
        ordered = sorted(rows, key=lambda row: (row.crawl, row.url, row.first))
        for crawl, group in groupby(ordered, lambda row: row.crawl):
            yield from linker.add(list(group), crawl)

    def forget(self, db: sqlite3.Connection, part: int) -> None:
        index.forget(db, part)


def _stamps(rows: Iterable[Row], datasets: dict[int, str]) -> dict[int, str]:
    """Stamp each table with those that it should have been compared with.

    Tables do not arrive in the order of their crawls: a resumed crawl reads last what a killed one
    left unread, and a correction reads an old file again. The later editions are then linked anew.
    A table with no dataset may be an edition of any other such, so only a count of them stands in.
    """
    stamps: dict[int, str] = {}
    so_far: Counter[str] = Counter()
    undated = 0
    for _, group in groupby(sorted(rows, key=lambda row: row.crawl), lambda row: row.crawl):
        parts = {row.part: datasets.get(row.part) for row in group}
        for part, dataset in parts.items():
            so_far.update({dataset: part} if dataset else {})
        stamps |= {part: str(so_far[of] if of else undated) for part, of in parts.items()}
        undated += list(parts.values()).count(None)
    return stamps


class _Linker:
    def __init__(self, warehouse: Warehouse, connection: sqlite3.Connection) -> None:
        self.warehouse, self.index = warehouse, connection
        self.tried: set[tuple[int, int]] = set()
        self.datasets = SeriesIndex(warehouse).datasets()
        self.outlines: dict[int, tuple[Names, int]] = {}
        self._read = lru_cache(KEPT_TABLES)(self._table_at)

    def add(self, rows: list[Row], crawl: int) -> Iterator[Row | None]:
        """Link the tables of one crawl. All are signed first, as any may be another's edition."""
        for url, own in groupby(rows, lambda row: row.url):
            self._link_versions(url, crawl)
            for row in own:
                if not entry_of(self.index, row.part):
                    self._sign(row.key, row.first, crawl)
                yield None
        for row in rows:
            if entry := entry_of(self.index, row.part):
                self._link_editions(entry)
            yield row

    def _sign(self, key: str, first: int, crawl: int) -> None:
        if not (found := find_part(self.warehouse, key, first)):
            return
        version, part = found
        relation, dating = part.relation, None
        content = key_of(
            version.sha256, relation.member, relation.sheet, relation.place, part.count
        )
        head = part.slice(first, SIGNED_FIGURES // max(1, len(relation.measures)))
        if relation.measures and len((table := self._table_of(head)).figures):
            last: tuple[int, ...] = max(map(end_of, table.figures.periods), default=())
            if head.count == part.count:
                self.outlines[part.id] = table.caption, len(table.figures)
            else:  # its last period may lie further down
                last = self._last_period(part)
            dating = json.dumps(Dating(table.caption.dates(last), _modified(version), crawl))
            dataset = [hash_of(self.datasets[part.id])] if part.id in self.datasets else []
            marks = [(mark >> 1, part.id) for mark in editions.signature(table) + dataset]
            self.index.executemany("INSERT OR IGNORE INTO marks VALUES (?, ?)", marks)
        row = part.id, key, first, version.url, crawl, content, dating
        self.index.execute("INSERT OR REPLACE INTO tables VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def _last_period(self, part: Part) -> tuple[int, ...]:
        periods = {each for piece in split(part) for each in Observations(piece).period.values}
        return max(map(end_of, filter(None, periods)), default=())

    def _link(self, old: int, new: int, pairs: Pairs, kind: str, crawl: int, why: str = "") -> None:
        row = old, new, kind, crawl, why
        self.index.execute("INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?, ?)", row)
        here, there = pairs.both()
        here, there = pairs.old.positions[here], pairs.new.positions[there]
        index.store_partners(self.index, old, new, here, there)
        index.store_partners(self.index, new, old, there, here)

    def _link_versions(self, url: str, crawl: int) -> None:
        known = history.states(self.warehouse, url, crawl)
        for step in history.steps(self.warehouse, known, TABLES, crawl) if known[1:] else ():
            compared = Comparison(*(state.parts(self.warehouse, TABLES) for state in step))
            for match in compared.matches:
                old, new = compared.olds[match.old], compared.news[match.new]
                self._link(old.id, new.id, match.pairs, "version", crawl)

    def _link_editions(self, entry: Entry) -> None:
        query = "SELECT 1 FROM links WHERE new = ? AND kind = 'version'"
        if self.index.execute(query, (entry.part,)).fetchone():
            return
        if not (others := self._candidates(entry)):
            return
        for twin in [other for other in others if other.content == entry.content][:1]:
            if (twin.crawl, twin.url) < (entry.crawl, entry.url):
                figures = self._read(entry.part).figures
                pairs = pair_figures(figures, figures)
                self._link(twin.part, entry.part, pairs, "copy", entry.crawl)
                return
        others = [other for other in others if other.content != entry.content]
        # The sort is stable: of two formats of one edition, the one that shares more comes first.
        for way in (-1, 1, 0):
            side = [other for other in others if entry.dating.order(other.dating)[0] == way]
            side.sort(key=cmp_to_key(lambda a, b, way=way: -way * a.dating.order(b.dating)[0]))  # type: ignore[misc]
            best = [other for other in others if other in side][:1]
            # Unrelated tables may fill the first tries, and the best need not be the nearest.
            related = [other for other in side if self._share_dataset(entry, other)][:1]
            for other in [*side[: TRIES - 1], *related, *best]:
                if self._try(entry, other):
                    break

    def _candidates(self, entry: Entry) -> list[Entry]:
        """Return the tables of other URLs that share most marks; of each URL, the latest."""
        query = """
            SELECT content != :content, crawl, url, first, part FROM marks JOIN tables USING (part)
            WHERE mark = :mark AND url != :url AND crawl <= :crawl LIMIT :most"""
        own = {"content": entry.content, "url": entry.url, "crawl": entry.crawl}
        votes: Counter[tuple[bool, int, str, int, int]] = Counter()
        marks = self.index.execute("SELECT mark FROM marks WHERE part = ?", (entry.part,))
        for (mark,) in marks.fetchall():
            votes.update(self.index.execute(query, own | {"mark": mark, "most": TABLES_PER_MARK}))
        best = nsmallest(CANDIDATES, votes, key=lambda row: (row[0], -votes[row], row))
        replaced = "SELECT 1 FROM links WHERE old = ? AND kind = 'version' AND crawl <= ?"
        return [
            each
            for each in filter(None, (entry_of(self.index, row[-1]) for row in best))
            if each.content == entry.content
            or not self.index.execute(replaced, (each.part, entry.crawl)).fetchone()
        ]

    def _share_dataset(self, entry: Entry, other: Entry) -> bool:
        return self.datasets.get(entry.part, "") == self.datasets.get(other.part)

    def _may_be_linked(self, ids: tuple[int, int], ordered_by: str) -> bool:
        """Tell from two tables' names and sizes alone whether to compare their figures."""
        for part in set(ids).difference(self.outlines):
            table = self._read(part)
            self.outlines[part] = table.caption, len(table.figures)
        (old, before), (new, after) = (self.outlines[part] for part in ids)
        return before == after or bool(
            ordered_by and editions.may_be_editions(old, new, ordered_by)
        )

    def _try(self, entry: Entry, other: Entry) -> bool:
        """Link two tables if they are editions or copies, and tell whether they are editions."""
        way, why = entry.dating.order(other.dating)
        backwards = way < 0 or (way == 0 and other.url < entry.url)
        ids = (other.part, entry.part) if backwards else (entry.part, other.part)
        if ids not in self.tried and self._may_be_linked(ids, why):
            self.tried.add(ids)
            old, new = map(self._read, ids)
            pairs = pair_figures(old.figures, new.figures, old.caption.redated(new.caption))
            one_dataset = self._share_dataset(entry, other)
            if editions.is_copy(pairs):
                self._link(*ids, pairs, "copy", entry.crawl)
            elif way and editions.are_editions(old.caption, new.caption, pairs, why, one_dataset):
                self._link(*ids, pairs, "edition", entry.crawl, why)
        query = "SELECT 1 FROM links WHERE old = ? AND new = ? AND kind = 'edition'"
        return bool(self.index.execute(query, ids).fetchone())

    def _table_at(self, part: int) -> Table:
        return self._table_of(cast(Entry, entry_of(self.index, part)).stored(self.warehouse)[1])

    def _table_of(self, part: Part) -> Table:
        return Table(Figures.of(self.warehouse, part), Names.of(part.relation, part.origin.url))


def _modified(version: Version) -> float:
    try:
        return parsedate_to_datetime(version.last_modified or "").timestamp()
    except (ValueError, OverflowError):
        return 0.0
