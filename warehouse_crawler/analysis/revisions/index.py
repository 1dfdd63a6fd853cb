"""The index of editions: a SQLite file in the warehouse, which can be deleted and is rebuilt."""

from __future__ import annotations

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np

from warehouse_crawler.analysis.revisions.keys import Indexes
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.store.warehouse import Warehouse

NAME = "editions.sqlite"
FORMAT = 2  # raised whenever the same tables would be linked or paired otherwise
CHUNK = 1 << 16  # positions whose partners are stored together
_TABLES = {
    "tables": "(part INTEGER PRIMARY KEY, key TEXT, first INTEGER, url TEXT, crawl INTEGER,"
    " content TEXT, dating TEXT, linked INTEGER)",
    "marks": "(mark INTEGER, part INTEGER, PRIMARY KEY (mark, part)) WITHOUT ROWID",
    # kind: version (of one URL), edition or copy. crawl: the one that brought the two together.
    "links": "(old INTEGER, new INTEGER, kind TEXT, crawl INTEGER, ordered_by TEXT,"
    " PRIMARY KEY (old, new))",
    "partners": "(part INTEGER, chunk INTEGER, other INTEGER, shifts BLOB,"
    " PRIMARY KEY (part, chunk, other))",
    "state": "(stamp TEXT)",
}


@contextmanager
def opened(warehouse: Warehouse) -> Iterator[sqlite3.Connection]:
    """Open the index; that of a read-only warehouse is copied to memory."""
    path = warehouse.folder / NAME
    writable = os.access(warehouse.folder, os.W_OK)
    writable &= not path.exists() or os.access(path, os.W_OK)
    try:
        with closing(sqlite3.connect(path if writable else ":memory:", timeout=120)) as index:
            if not writable and path.exists():
                with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as stored:
                    stored.backup(index)
            if _format(index) != FORMAT:
                _create(index)
            yield index
    except sqlite3.DatabaseError as error:
        raise WarehouseError(
            f"{path}: this index cannot be used ({error}). Delete it; it is built again."
        ) from error


def _format(index: sqlite3.Connection) -> int:
    return int(index.execute("PRAGMA user_version").fetchone()[0])


def _create(index: sqlite3.Connection) -> None:
    with index:
        index.execute("BEGIN IMMEDIATE")
        if _format(index) == FORMAT:  # another process was quicker
            return
        for name, columns in _TABLES.items():
            index.execute(f"DROP TABLE IF EXISTS {name}")
            index.execute(f"CREATE TABLE {name} {columns}")
        for table, column in (("links", "new"), ("marks", "part"), ("tables", "content")):
            index.execute(f"CREATE INDEX {table}_by_{column} ON {table} ({column})")
        index.execute(f"PRAGMA user_version = {FORMAT}")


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
