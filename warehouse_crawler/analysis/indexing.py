"""The one way to build and read an index that is derived from the stored parts."""

from __future__ import annotations

import logging
import os
import sqlite3
import time
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import ClassVar, TypeVar

import sqlalchemy as sa

from warehouse_crawler.core import progress
from warehouse_crawler.core.errors import WarehouseError, disk_full
from warehouse_crawler.core.garbage import collecting_seldom
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.core.system import sqlite_uri
from warehouse_crawler.core.terminal import PROGRESS_LOG
from warehouse_crawler.language.vocabulary import known_codes, written
from warehouse_crawler.store import removals, schema
from warehouse_crawler.store.catalogue import Row
from warehouse_crawler.store.warehouse import Warehouse

COMMIT_SECONDS = 5.0  # an interrupted build loses no more work than this
PATIENCE = 1.0  # seconds that a reader waits for a crawl that is indexing, then reads what is there
BUSY_SECONDS = 120  # without WAL, a reader has to outwait the slowest step of a build
LARGE_TUPLES = 500_000  # a table of more takes minutes to index
_BOOKKEEPING = """
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE indexed (part INTEGER PRIMARY KEY, stamp TEXT NOT NULL);
"""
_PENDING = "pending"  # the stamp of a part that may be half done
_put_off: ContextVar[frozenset[int]] = ContextVar("put_off", default=frozenset())
_Result = TypeVar("_Result")
_log = logging.getLogger(PROGRESS_LOG)


class DamagedError(Exception):
    """The index is unreadable or has another version, and must be built again."""


class DerivedIndex(ABC):
    """A SQLite file in the warehouse's folder that is worked out from the stored parts.

    A subclass says which parts it covers, and how to add and forget one. This class creates the
    file, lets one process write at a time, passes on only the parts that changed, commits as the
    work goes so that it resumes after an interruption, and rebuilds a file that is damaged or has
    another version. It holds no connection between calls, so threads may share it.
    """

    name: ClassVar[str]  # of the file, and of its lock
    tables: ClassVar[str]  # the SQL that creates them
    passes: ClassVar[int] = 1  # over the new parts. Each but the last yields None for each part

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse
        self.path = warehouse.folder / f"{self.name}.sqlite"

    @abstractmethod
    def version(self) -> str:
        """Return a text that differs whenever the same parts would give another index."""

    @abstractmethod
    def covered(self) -> Iterable[Row]:
        """Return a row of the catalogue for each part to be indexed, with its id as ``part``.

        The parts of a removed URL are left out afterwards.
        """

    def stamp(self, row: Row) -> str:
        """Return a text that differs whenever this part must be indexed again."""
        return ""

    @abstractmethod
    def add(self, db: sqlite3.Connection, rows: list[Row]) -> Iterator[Row | None]:
        """Index these parts in any order, and yield each when it is done.

        The work so far may be committed at each yield. Yield None after a step that finishes no
        part; such a step is offered again after an interruption.
        """

    @abstractmethod
    def forget(self, db: sqlite3.Connection, part: int) -> None:
        """Delete all that came from a part, even from one that is only half done."""

    def update(self, patience: float | None = None) -> None:
        """Catch up with the catalogue. When nothing has changed, that takes one query.

        If another process is doing so, wait for it; but once there is a whole index to read
        meanwhile, wait no longer than *patience* seconds.
        """
        state: dict[str, str] = {}
        with suppress(DamagedError), self._connected() as db:
            state = self._state(db)
        if state.get("catalogue") == _fingerprint(self.warehouse):
            return
        from filelock import Timeout  # slow to import, and most readers never lock

        patience = patience if "catalogue" in state else None
        if patience is None and self.is_busy():
            _log.info(f"Waiting for the index ({self.name}), which is being built elsewhere.")
        with suppress(Timeout), self._lock(patience):
            self._repairing(self._update, self._delete)

    def read(
        self, job: Callable[[sqlite3.Connection], _Result], patience: float | None = None
    ) -> _Result:
        """Catch up, then run *job* on one state of the index, whatever is committed meanwhile.

        If *job* meets damage, or raises DamagedError, it runs again on a rebuilt index.
        """

        def attempt() -> _Result:
            self.update(patience=patience)
            with self._connected() as db:
                db.execute("BEGIN")
                return job(db)

        if all(os.access(at, os.W_OK) for at in (self.path.parent, self.path) if at.exists()):
            return self._repairing(attempt, self.discard)
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
            self._copy_to(db)
            self._catch_up(db)
            return job(db)

    def backlog(self) -> int:
        """Count the parts that have yet to be indexed."""
        query = "SELECT part FROM indexed WHERE stamp != ?"
        held = self.glance(lambda db: {part for (part,) in db.execute(query, (_PENDING,))}) or ()
        return sum(row.part not in held for row in self.covered())

    def is_busy(self) -> bool:
        """Whether another process is writing the index, and does not end within ``PATIENCE``."""
        from filelock import Timeout

        try:
            with self._lock(PATIENCE):
                return False
        except OSError as error:  # nobody builds in a folder that cannot be written to
            return isinstance(error, Timeout)

    def glance(self, job: Callable[[sqlite3.Connection], _Result]) -> _Result | None:
        """Run *job* on what has been committed so far, or return None if that is nothing."""
        with suppress(DamagedError), self._connected() as db:
            db.execute("BEGIN")
            return job(db) if self._state(db) else None
        return None

    def discard(self) -> None:
        """Delete the index. Its next use builds it again."""
        with self._lock():
            self._delete()

    def _lock(self, patience: float | None = None) -> AbstractContextManager[object]:
        from filelock import FileLock

        path = self.warehouse.locks / f"{self.name}.lock"
        return FileLock(path, timeout=-1 if patience is None else patience)

    def _delete(self) -> None:
        for suffix in ("-wal", "-shm", "-journal", ""):
            self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)

    def _repairing(self, attempt: Callable[[], _Result], repair: Callable[[], None]) -> _Result:
        with suppress(DamagedError):
            return attempt()
        repair()
        try:
            return attempt()
        except DamagedError as error:
            raise WarehouseError(
                f"{self.path}: this index cannot be built ({error.__cause__}). Check the disk, "
                "and that Python's SQLite has FTS5."
            ) from error

    @contextmanager
    def _connected(self, mode: str = "mode=rwc") -> Iterator[sqlite3.Connection]:
        uri = f"{sqlite_uri(self.path)}?{mode}"
        try:
            connection = sqlite3.connect(uri, timeout=BUSY_SECONDS, isolation_level=None, uri=True)
            with closing(connection) as db:
                yield db
        except zlib.error as error:
            raise DamagedError from error
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name == "SQLITE_FULL":
                raise disk_full(self.path) from error
            if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                raise DamagedError from error
            raise WarehouseError(
                f"{self.path}: this index cannot be used ({error}). Check that you may write in "
                "this folder, and that the disk has room."
            ) from error

    def _copy_to(self, memory: sqlite3.Connection) -> None:
        """Start a read-only warehouse's index from its file, if that is usable."""
        # Unless a writer has left its log there, SQLite would try to create one.
        logged = self.path.with_name(f"{self.path.name}-wal").exists()
        mode = "mode=ro" if logged else "mode=ro&immutable=1"
        with suppress(DamagedError, WarehouseError), self._connected(mode) as stored:
            if self._state(stored):
                stored.backup(memory)

    def _state(self, db: sqlite3.Connection) -> dict[str, str]:
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            return {}
        state = dict(db.execute("SELECT name, value FROM state"))
        if state.get("version") != self.version():
            raise DamagedError
        return state

    def _update(self) -> None:
        with self._connected() as db:
            # WAL needs shared memory, which the machines that share a folder do not have.
            if self.warehouse.catalogue.on_sqlite:
                db.execute("PRAGMA journal_mode = WAL").fetchall()
            self._catch_up(db)

    @collecting_seldom()
    def _catch_up(self, db: sqlite3.Connection) -> None:
        # Taken before the work: what the catalogue gains meanwhile is left for the next call.
        fingerprint, state = _fingerprint(self.warehouse), self._state(db)
        if state.get("catalogue") == fingerprint:
            return
        creation = "" if state else _BOOKKEEPING + self.tables
        db.executescript(f"PRAGMA synchronous = NORMAL; BEGIN; {creation}")
        db.execute("REPLACE INTO state VALUES ('version', ?)", (self.version(),))
        db.execute("UPDATE state SET value = 'behind' WHERE name = 'catalogue'")
        due = self._reconcile(db)
        new = [row for row in due if row.part not in _put_off.get()]
        committed = time.monotonic()
        with progress.step(f"Indexing ({self.name})", len(new), "tables") as step:
            for row in self.add(db, new):
                if row is not None:
                    db.execute("REPLACE INTO indexed VALUES (?, ?)", (row.part, self.stamp(row)))
                if time.monotonic() - committed >= COMMIT_SECONDS:
                    db.execute("COMMIT")
                    db.execute("BEGIN")
                    committed = time.monotonic()
                if row is not None or self.passes > 1:
                    step.advance(1 / self.passes)
        if len(new) == len(due):
            db.execute("REPLACE INTO state VALUES ('catalogue', ?)", (fingerprint,))
        db.execute("COMMIT")

    def _reconcile(self, db: sqlite3.Connection) -> list[Row]:
        """Forget the parts that are gone or changed, and return those that are to be added."""
        stale, new = dict(db.execute("SELECT part, stamp FROM indexed")), []
        removed = removals.removed_parts(self.warehouse)
        for row in self.covered():
            if row.part in removed:
                continue
            held, wanted = stale.get(row.part), self.stamp(row)
            if held in (wanted, _PENDING):
                del stale[row.part]
            if held != wanted:
                new.append(row)
        for part in stale:
            self.forget(db, part)
            db.execute("DELETE FROM indexed WHERE part = ?", (part,))
        db.executemany("REPLACE INTO indexed VALUES (?, ?)", [(row.part, _PENDING) for row in new])
        return new


@contextmanager
def putting_off_large(warehouse: Warehouse) -> Iterator[frozenset[int]]:
    """Meanwhile every index leaves out the large tables, which it takes in at its next use."""
    parts = schema.parts.c
    large = warehouse.catalogue.rows(sa.select(parts.id).where(parts.tuples > LARGE_TUPLES))
    before = _put_off.set(frozenset(row.id for row in large))
    try:
        yield _put_off.get()
    finally:
        _put_off.reset(before)


@cache
def language_version() -> str:
    """Return a text that differs whenever a language file does, for what depends on their words."""
    return key_of(*map(written, known_codes()))


def _fingerprint(warehouse: Warehouse) -> str:
    """Return a text that differs whenever the stored parts, or their labels, may have changed."""
    extractions, count = schema.extractions, sa.func.count()
    totals = (
        sa.select(count).select_from(schema.parts),
        sa.select(sa.func.max(schema.parts.c.id)),
        sa.select(count).select_from(schema.versions),
        removals.marks(sa.func.max(schema.fetches.c.id)),
        sa.select(sa.func.max(extractions.c.key)).where(extractions.c.superseded),
        sa.select(count).select_from(extractions).where(extractions.c.superseded),
        sa.select(count).select_from(schema.dictionary_links),
        sa.select(sa.func.max(schema.dictionary_state.c.fingerprint)),
    )
    row = warehouse.catalogue.first(sa.select(*(each.scalar_subquery() for each in totals)))
    return key_of(*(row or ()))
