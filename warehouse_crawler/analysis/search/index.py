"""The search index: how parts get into it, and what can be looked up in it."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from warehouse_crawler.analysis.catalogue import Selection
from warehouse_crawler.analysis.indexing import (
    DamagedError,
    DerivedIndex,
    language_version,
)
from warehouse_crawler.analysis.search import times
from warehouse_crawler.analysis.search.building import build
from warehouse_crawler.analysis.search.chunks import Array, Chunk, number_of
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.language.stems import root_of
from warehouse_crawler.store import parts
from warehouse_crawler.store.catalogue import Row
from warehouse_crawler.store.links import Links
from warehouse_crawler.store.warehouse import Warehouse

FORMAT = 11  # raised whenever the same parts would give another index
REMEMBERED_WORDS = 1_000_000  # a build skips words that it has stored; this bounds that memory


def update_index(warehouse: Warehouse) -> None:
    """Index the parts that are new, and forget those that are no longer current."""
    SearchIndex(warehouse).update()


class SearchIndex(DerivedIndex):
    """Holds each current part as chunks, with a full-text index of the words of each chunk."""

    name = "search"
    tables = """
    CREATE TABLE chunks (
        id INTEGER PRIMARY KEY, part INTEGER NOT NULL, extraction TEXT NOT NULL,
        first INTEGER NOT NULL, last_day TEXT NOT NULL
    );
    CREATE INDEX chunks_by_part ON chunks (part);
    CREATE TABLE arrays (chunk INTEGER PRIMARY KEY, packed BLOB NOT NULL);
    CREATE TABLE words (root TEXT, key TEXT, PRIMARY KEY (root, key)) WITHOUT ROWID;
    CREATE VIRTUAL TABLE terms USING fts5(head, labels, notes, detail=column, columnsize=0);
    """

    def version(self) -> str:
        return key_of(FORMAT, language_version())

    def covered(self) -> Iterable[Row]:
        return self.warehouse.catalogue.stream(parts.without_relations(parts.select_current()))

    def stamp(self, row: Row) -> str:
        """A part is also found by the labels that dictionaries give to its codes."""
        return Links(row.links or "").key

    def add(self, db: sqlite3.Connection, rows: list[Row]) -> Iterator[Row]:
        stored: set[str] = set()
        for row in sorted(rows, key=lambda row: (row.segment, row.position)):  # as on the disk
            if part := parts.part_at(self.warehouse, row):
                _add_part(db, part, stored)
            yield row

    def forget(self, db: sqlite3.Connection, part: int) -> None:
        of_part = "SELECT id FROM chunks WHERE part = ?"
        for table, column in (("terms", "rowid"), ("arrays", "chunk"), ("chunks", "id")):
            db.execute(f"DELETE FROM {table} WHERE {column} IN ({of_part})", (part,))


def _add_part(db: sqlite3.Connection, part: parts.Part, stored: set[str]) -> None:
    last = ""
    for built in build(part):
        row = (part.id, part.origin.key, built.first)
        chunk = db.execute("INSERT INTO chunks VALUES (NULL, ?, ?, ?, '')", row).lastrowid
        db.execute("INSERT INTO arrays VALUES (?, ?)", (chunk, built.chunk.pack()))
        columns = built.head, built.labels, built.notes
        db.execute(
            "INSERT INTO terms (rowid, head, labels, notes) VALUES (?, ?, ?, ?)",
            (chunk, *(" ".join(map(_token, keys)) for keys in columns)),
        )
        new = set().union(*columns) - stored
        db.executemany("INSERT OR IGNORE INTO words VALUES (?, ?)", [(root_of(k), k) for k in new])
        stored.update(new if len(stored) < REMEMBERED_WORDS else ())
        last = max(last, built.chunk.periods[-1], key=times.order)
    last_day = times.order(last)[0].isoformat()
    db.execute("UPDATE chunks SET last_day = ? WHERE part = ?", (last_day, part.id))


class Entry(NamedTuple):
    """A stored chunk, with the part and the rows that it stands for."""

    part: int
    extraction: str
    first: int  # the ordinal of the chunk's first tuple
    last_day: str  # of the table's last period
    chunk: Chunk


def _token(key: str) -> str:
    """Spell a key in letters and digits alone, so that no text is ever read as FTS syntax."""
    return f"{number_of(root_of(key)) & 0xFFFFFFFFFFFF:x}"


class Index:
    """The look-ups that an open search index offers, over all its cells or *only* some."""

    def __init__(self, db: sqlite3.Connection, only: Selection | None = None) -> None:
        self.sql, self._only = db.execute, only

    def selected(self, chunks: Array) -> Array:
        """Return those of the chunks whose parts pass the filters."""
        if self._only is None:
            return chunks
        query = "SELECT chunks.id FROM json_each(?) CROSS JOIN chunks ON part = value"
        passing = [id for (id,) in self.sql(query, (json.dumps(list(self._only.parts)),))]
        return chunks[np.isin(chunks, passing)]

    def size(self) -> int:
        return self.sql("SELECT count(*) FROM chunks").fetchone()[0]

    def keys_with_root(self, root: str) -> list[str]:
        return [key for (key,) in self.sql("SELECT key FROM words WHERE root = ?", (root,))]

    def words_from(self, start: str, most: int = 2000) -> list[tuple[str, str]]:
        """Return the roots that start so, each with a key."""
        query = "SELECT root, key FROM words WHERE root >= ? AND root < ? LIMIT ?"
        return self.sql(query, (start, start + "\U0010ffff", most)).fetchall()

    def postings(self, column: str, keys: Iterable[str]) -> Array:
        """Return the chunks that have the root of any of the keys in that column."""
        wanted = " OR ".join(sorted({f'"{_token(key)}"' for key in keys}))
        query = "SELECT group_concat(rowid) FROM terms WHERE terms MATCH ?"
        found = wanted and self.sql(query, (f"{column}: ({wanted})",)).fetchone()[0]
        return np.fromstring(found or "", np.int64, sep=",")

    def entry(self, chunk: int) -> Entry:
        query = "SELECT part, extraction, first, last_day, packed FROM chunks, arrays "
        row = self.sql(query + "WHERE id = ?1 AND chunk = ?1", (chunk,)).fetchone()
        if row is None:
            raise DamagedError
        held = Chunk.unpack(row[4])
        if self._only:
            held = held.where(self._only.has_area, self._only.has_period)
        return Entry(row[0], row[1], row[2], row[3], held)
