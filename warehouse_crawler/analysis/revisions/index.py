"""The tables of the index of editions, and how it packs the pairs of figures."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Iterator

import numpy as np

from warehouse_crawler.analysis.revisions.keys import Indexes

CHUNK = 1 << 16  # positions whose partners are stored together
SCHEMA = """
CREATE TABLE tables (
    part INTEGER PRIMARY KEY, key TEXT, first INTEGER, url TEXT, crawl INTEGER,
    content TEXT, dating TEXT
);
CREATE TABLE marks (mark INTEGER, part INTEGER, PRIMARY KEY (mark, part)) WITHOUT ROWID;
CREATE INDEX marks_by_part ON marks (part);
-- kind: version (of one URL), edition or copy. crawl: the one that brought the two together.
CREATE TABLE links (
    old INTEGER, new INTEGER, kind TEXT, crawl INTEGER, ordered_by TEXT, PRIMARY KEY (old, new)
);
CREATE INDEX links_by_new ON links (new);
CREATE TABLE partners (
    part INTEGER, chunk INTEGER, other INTEGER, shifts BLOB, PRIMARY KEY (part, chunk, other)
);
"""


def forget(index: sqlite3.Connection, part: int) -> None:
    for table in ("tables", "marks", "partners"):
        index.execute(f"DELETE FROM {table} WHERE part = ?", (part,))
    index.execute("DELETE FROM links WHERE old = ?1 OR new = ?1", (part,))


def store_partners(
    index: sqlite3.Connection, part: int, other: int, here: Indexes, there: Indexes
) -> None:
    """Keep where each figure of a table stands in another, as shifts, which compress well."""
    order = np.argsort(here)
    here, there = here[order], there[order]
    chunks, starts = np.unique(here // CHUNK, return_index=True)
    for chunk, start, end in zip(chunks.tolist(), starts, [*starts[1:], len(here)], strict=False):
        own = here[start:end]
        shifts = np.full(own[-1] % CHUNK + 1, np.iinfo(np.int64).min, "<i8")
        shifts[own % CHUNK] = there[start:end] - own
        row = part, chunk, other, zlib.compress(shifts.tobytes(), 1)
        index.execute("INSERT OR REPLACE INTO partners VALUES (?, ?, ?, ?)", row)


def partners(index: sqlite3.Connection, part: int, position: int) -> Iterator[tuple[int, int]]:
    """Yield the table and position of each figure that is paired with this one."""
    chunk, at = divmod(position, CHUNK)
    query = "SELECT other, shifts FROM partners WHERE part = ? AND chunk = ?"
    for other, packed in index.execute(query, (part, chunk)).fetchall():
        shifts = np.frombuffer(zlib.decompress(packed), "<i8")
        if at < len(shifts) and shifts[at] != np.iinfo(np.int64).min:
            yield other, position + int(shifts[at])
