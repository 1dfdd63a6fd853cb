"""The index: one SQLite file beside the catalogue. It can always be made again."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from warehouse_crawler.analysis.search import lexicon
from warehouse_crawler.analysis.search.blocks import Array, Block
from warehouse_crawler.analysis.search.words import number_of, root_of
from warehouse_crawler.core.errors import WarehouseError, disk_full
from warehouse_crawler.core.keys import key_of

NAME = "search.sqlite"
FORMAT = 1  # raised whenever the same parts would give another index
SCHEMA = """
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE parts (id INTEGER PRIMARY KEY, stamp TEXT NOT NULL);
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY, part INTEGER NOT NULL, extraction TEXT NOT NULL,
    first INTEGER NOT NULL, last_day TEXT NOT NULL
);
CREATE INDEX blocks_by_part ON blocks (part);
CREATE TABLE arrays (block INTEGER PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE words (root TEXT, key TEXT, PRIMARY KEY (root, key)) WITHOUT ROWID;
CREATE VIRTUAL TABLE terms USING fts5(head, labels, notes, detail=column, columnsize=0);
"""
_Result = TypeVar("_Result")


class DamagedError(Exception):
    """The index must be built again."""


class Entry(NamedTuple):
    part: int
    extraction: str
    first: int  # the ordinal of the block's first tuple
    last_day: str  # of the table's last period
    block: Block


def version() -> str:
    return key_of(FORMAT, lexicon.fingerprint())


def term(key: str) -> str:
    """Spell a key in letters and digits alone, so that no text is ever read as FTS syntax."""
    return f"{number_of(root_of(key)) & 0xFFFFFFFFFFFF:x}"


@contextmanager
def opened(path: Path) -> Iterator[Index]:
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
            yield Index(connection)
    except zlib.error as error:
        raise DamagedError from error
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_FULL":
            raise disk_full(path) from error
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            raise DamagedError from error
        raise WarehouseError(
            f"{path}: the search index cannot be used ({error}). Check that you may write in "
            "this folder, and that the disk has room."
        ) from error


def repairing(attempt: Callable[[], _Result], repair: Callable[[], object], path: Path) -> _Result:
    try:
        return attempt()
    except DamagedError:
        repair()
    try:
        return attempt()
    except DamagedError as error:
        raise WarehouseError(
            f"{path}: the search index cannot be built ({error.__cause__}). Check the disk, and "
            "that Python's SQLite has FTS5."
        ) from error


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.sql = connection.execute
        self.sql_many = connection.executemany
        self.script = connection.executescript

    def state(self) -> dict[str, str]:
        if not self.sql("SELECT 1 FROM sqlite_master WHERE name = 'state'").fetchone():
            return {}
        return dict(self.sql("SELECT name, value FROM state"))

    def size(self) -> int:
        return self.sql("SELECT count(*) FROM blocks").fetchone()[0]

    def keys_with_root(self, root: str) -> list[str]:
        return [key for (key,) in self.sql("SELECT key FROM words WHERE root = ?", (root,))]

    def words_from(self, start: str, most: int = 2000) -> list[tuple[str, str]]:
        """Return the roots that start so, each with a key."""
        query = "SELECT root, key FROM words WHERE root >= ? AND root < ? LIMIT ?"
        return self.sql(query, (start, start + "\U0010ffff", most)).fetchall()

    def holders(self, column: str, keys: Iterable[str]) -> Array:
        """Return the blocks that have the root of any of the keys in that column."""
        wanted = " OR ".join(sorted({f'"{term(key)}"' for key in keys}))
        query = "SELECT group_concat(rowid) FROM terms WHERE terms MATCH ?"
        found = wanted and self.sql(query, (f"{column}: ({wanted})",)).fetchone()[0]
        return np.fromstring(found or "", np.int64, sep=",")

    def entry(self, block: int) -> Entry:
        query = "SELECT part, extraction, first, last_day, packed FROM blocks, arrays "
        row = self.sql(query + "WHERE id = ?1 AND block = ?1", (block,)).fetchone()
        if row is None:
            raise DamagedError
        return Entry(row[0], row[1], row[2], row[3], Block.unpack(row[4]))
